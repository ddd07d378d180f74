/* Expressions: parsed against a few small images, then run and read. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/devices.h"
#include "fuzz/outcome.h"

/* The last name stands for two images, as a batch of mixed sizes. */
enum { INPUTS = 7, MIXED = INPUTS - 1, IMAGES = INPUTS + 1, MAX_OUTPUTS = 4 };

static const char *const names[INPUTS] = {"a", "b", "c", "d", "e", "f", "m"};
static pxf_image inputs[IMAGES];

typedef struct outputs {
    pxf_test_image images[MAX_OUTPUTS];
    size_t count;
} outputs;

void pxf_fuzz_start(void)
{
    static const pxf_shape shapes[IMAGES] = {
        {PXF_U8, 6, 4, 3, 1},   {PXF_F32, 6, 4, 1, 1}, {PXF_U16, 6, 4, 1, 2}, {PXF_I64, 6, 4, 4, 1},
        {PXF_BF16, 6, 4, 7, 2}, {PXF_U16, 6, 4, 4, 1}, {PXF_U8, 6, 4, 3, 1},  {PXF_U8, 3, 9, 3, 1}};
    static const uint16_t facts[IMAGES] = {[4] = UINT16_MAX, [5] = UINT16_MAX};
    static pxf_test_image images[IMAGES];
    for (size_t i = 0; i < IMAGES; i++) {
        images[i] = pxf_fuzz_image(NULL, shapes[i], &(pxf_test_layout){.planar = i % 2}, 1 + i);
        inputs[i] = images[i].image;
        inputs[i].meta = pxf_fuzz_meta(facts[i], shapes[i]);
    }

    const pxf_operation *row;
    for (size_t i = 0; (row = pxf_operation_at(i)); i++) {
        pxf_fuzz_seed_text(row->example);
        for (const char *other = "efm"; *other; other++) {
            char text[256];
            snprintf(text, sizeof text, "a = %c; (%s)%s", *other, row->example,
                     *other == 'm' ? ".resize(5, 3)" : "");
            pxf_fuzz_seed_text(text);
        }
    }
    pxf_fuzz_seed_text("c.gaussian(c.mean() / 9, radius=2, border='wrap').erode(1, shape='disc')");
    pxf_fuzz_seed_text("m.rotate(m.width, method='bicubic', border='reflect').letterbox(4, 4)");
    pxf_fuzz_seed_text(
        "e.resize(12, 8).argmax(axis='channels'), e.sum(axis='x').max(axis='batch')");
    pxf_fuzz_seed_text("e = (c / 1e3).keep(.3, 8) - b; (e.abs().mean(), (e.rms(), e),)");
    pxf_fuzz_seed_text("[0x_f, 0o7, -0b1, 1_0.5e-1] # comment\n");
    pxf_fuzz_seed_text("where(~(d >> 2 != 1) | True, -2 ** -inf, nan).cast('f16')");
    pxf_fuzz_seed_text("c.resize(c.width * 2, 1, method=\"lanczos\", mask=c > 0, antialias=False)");
    pxf_fuzz_seed_text("b.quantile([0, 0.5], pool=\"all\"), \"caf\xc3\xa9\\n\"");
}

static void store_images(const pxf_result *result, size_t text_size, outputs *out)
{
    assert_true(result->start + result->length <= text_size);
    for (size_t i = 0; result->is_tuple && i < result->count; i++)
        store_images(&result->items[i], text_size, out);
    pxf_value_info info;
    if (!result->is_tuple && pxf_fuzz_is_small(result->value, &info) && info.kind == PXF_IMAGE &&
        info.shape.width > 0 && out->count < MAX_OUTPUTS) {
        pxf_test_image *image = &out->images[out->count++];
        *image = pxf_fuzz_image(NULL, info.shape, NULL, 0);
        pxf_output(result->value, &image->image);
    }
}

static void run(pxf_pipeline *pipeline, const pxf_result *result, size_t text_size)
{
    outputs out = {0};
    store_images(result, text_size, &out);
    pxf_fuzz_run(pipeline);
    pxf_fuzz_read_all(pipeline);
    for (size_t i = 0; i < out.count; i++) {
        assert_true(pxf_test_image_pull(&out.images[i]));
        pxf_test_image_destroy(&out.images[i]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    pxf_pipeline *pipeline = pxf_pipeline_create(pxf_fuzz_cpu(size));
    pxf_named_value values[INPUTS];
    for (size_t i = 0; i < MIXED; i++)
        values[i] = (pxf_named_value){names[i], pxf_input(pipeline, &inputs[i])};
    values[MIXED] =
        (pxf_named_value){names[MIXED], pxf_input_batch(pipeline, &inputs[MIXED], IMAGES - MIXED)};

    bool looks_right = pxf_fuzz_passed(pxf_parse_check(text, values, INPUTS));
    pxf_result *result;
    if (pxf_fuzz_passed(pxf_parse(pipeline, text, values, INPUTS, &result))) {
        assert_true(looks_right);
        run(pipeline, result, strlen(text));
    } else {
        assert_null(result);
        assert_contains(pxf_last_error(), "^");
    }
    pxf_result_free(&result);
    pxf_pipeline_destroy(&pipeline);
    free(text);
    return 0;
}
