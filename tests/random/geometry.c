/* Random arguments for operations whose pixels come from other places: sizes, borders, boxes and
 * windows. */
#include "random/generator.h"

/* ---- Sizes and borders ---- */

int32_t pxf_pick_size(generator *g, int32_t size)
{
    switch (between(g, 0, 5)) {
    case 0:
        return size;
    case 1:
        return (size + 1) / 2;
    case 2:
        return slip(g) ? 0 : between(g, 1, 4);
    default:
        return between(g, 1, size < 40 ? 2 * size + 3 : size + size / 4);
    }
}

static void choose_resize(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    node->options.width = pxf_pick_size(g, a->shape.width);
    node->options.height = pxf_pick_size(g, a->shape.height);
    if (one_in(g, 4))
        node->options.sides = slip(g) ? SIDES_NEITHER
                              : one_in(g, 3)
                                  ? SIDES_SHORTER
                                  : (pxf_oracle_sides)between(g, SIDES_WIDTH, SIDES_HEIGHT);
    if (node->options.sides == SIDES_SHORTER && a->shape.height < a->shape.width)
        node->options.width = node->options.height;
    node->options.method = (pxf_method)between(g, PXF_LINEAR, PXF_AREA);
    node->options.align = (pxf_align)between(g, PXF_ALIGN_DEFAULT, PXF_ALIGN_CORNERS);
    node->options.no_antialias = one_in(g, 3);
    node->options.holes = one_in(g, 3) ? PXF_HOLES_PROPAGATE : PXF_HOLES_SKIP;
    if (one_in(g, 4))
        node->operands[MASK_SLOT] = pxf_pick_image_for(g, a);
}

static void choose_crop(generator *g, pxf_oracle_options *box, pxf_shape shape)
{
    box->x = between(g, 0, shape.width / 2);
    box->y = between(g, 0, shape.height / 2);
    box->width = between(g, 1, shape.width - box->x) + slip(g) * shape.width;
    box->height = between(g, 1, shape.height - box->y);
}

static int32_t new_offset(generator *g, int32_t size)
{
    if (one_in(g, 12))
        return (int32_t)pxf_test_wild_sample(&g->random, PXF_I32);
    return one_in(g, 4) ? between(g, -size, size) : between(g, -1, 1) * between(g, 1, 1 + size / 8);
}

static int32_t new_margin(generator *g)
{
    if (g->careless && one_in(g, 12))
        return -1;
    return one_in(g, 3) ? 0 : between(g, 1, one_in(g, 5) ? 20 : 3);
}

/* ---- Boxes ---- */

/* Mostly around the image, with some that are empty or reversed, and a few of any value at all. */
static long double box_number(generator *g, pxf_type type, int32_t size, bool is_start)
{
    if (one_in(g, 20))
        return pxf_test_wild_sample(&g->random, type);
    long double x = is_start ? between(g, -3, size) : between(g, -2, size + 4);
    if (one_in(g, 2))
        x += one_in(g, 2) ? 0.5 : pxf_test_unit(&g->random);
    return pxf_test_round(type, x);
}

static int new_boxes(generator *g, pxf_program_node *node, int32_t count, pxf_shape shape)
{
    pxf_type type = one_in(g, 3) ? any_type(g) : one_in(g, 2) ? PXF_I32 : PXF_F32;
    int32_t columns = 4 - slip(g);
    bool plain = count >= 1 && count <= 3 && one_in(g, 4);
    if (plain)
        type = pxf_test_is_float(type) ? PXF_F64 : PXF_I64;
    int id = plain ? pxf_pick_numbers(g, type, count * columns, true)
                   : pxf_pick_list(g, type, count, columns);
    node->options.format = one_in(g, 2) ? PXF_XYXY : PXF_XYWH;
    const pxf_oracle_value *boxes = value_of(g, id);
    for (int64_t i = 0; i < pxf_oracle_size(boxes); i++) {
        long double x = box_number(g, type, i % 2 ? shape.height : shape.width, i % 4 < 2);
        /* Integers to draw have to fit i32. */
        bool narrowed = node->op == DO_DRAW_RECTS && !pxf_test_is_float(type);
        boxes->samples[i] = narrowed ? pxf_test_round(PXF_I32, x) : x;
    }
    return plain ? id : pxf_pick_list_form(g, id);
}

/* Only an image, which the host cannot see, may have an index outside the batch. */
static int new_index(generator *g, int32_t count, int32_t batch)
{
    pxf_type type = one_in(g, 2)   ? PXF_I32
                    : one_in(g, 2) ? PXF_I64
                                   : (pxf_type)between(g, PXF_U8, PXF_U32);
    bool plain = count >= 1 && count <= 7 && one_in(g, 3);
    count += slip(g);
    int id = plain ? pxf_pick_numbers(g, PXF_I64, count, true)
                   : pxf_pick_list(g, one_in(g, 6) ? PXF_F32 : type, count, 1);
    pxf_program_node *node = &g->program->nodes[id];
    if (!plain && count > 0 && one_in(g, 3))
        node->value.kind = PXF_IMAGE;
    node->on_device &= !g->careless;
    for (int32_t i = 0; i < count; i++) {
        bool strays = node->value.kind == PXF_IMAGE ? one_in(g, 4) : slip(g);
        long double image = !strays ? between(g, 0, batch - 1)
                            : one_in(g, 2)
                                ? batch
                                : pxf_test_wild_sample(&g->random, node->value.shape.type);
        node->value.samples[i] = pxf_test_round(node->value.shape.type, image);
    }
    return id;
}

static void choose_drawing(generator *g, pxf_program_node *node, pxf_shape shape)
{
    int *operands = node->operands;
    int32_t count = between(g, 0, 7);
    operands[1] = new_boxes(g, node, count, shape);
    if (one_in(g, 2)) {
        operands[2] = pxf_pick_list_form(
            g, pxf_pick_list(g, shape.type, count + 2 * slip(g), shape.channels));
    } else {
        int32_t length = shape.channels == 1 && count > 0 && one_in(g, 2) ? count : shape.channels;
        bool real = pxf_test_is_float(shape.type);
        operands[2] = pxf_pick_numbers(g, real ? PXF_F64 : PXF_I64, length, length > 1);
        for (int32_t i = 0; i < length; i++)
            value_of(g, operands[2])->samples[i] = pxf_test_wild_sample(&g->random, shape.type);
    }
    if (!one_in(g, 3))
        operands[3] = pxf_pick_number(g, PXF_I64, one_in(g, 3) ? -1 - slip(g) : between(g, 1, 4));
    if (one_in(g, shape.batch > 1 ? 2 : 6))
        operands[INDEX_SLOT] = new_index(g, count, shape.batch);
}

static void choose_cutouts(generator *g, pxf_program_node *node, pxf_shape shape)
{
    bool indexed = one_in(g, shape.batch > 1 ? 2 : 6);
    int32_t count =
        shape.batch > 1 && !indexed ? shape.batch + slip(g) : between(g, 1 - slip(g), 5);
    node->operands[1] = new_boxes(g, node, count, shape);
    node->options.width = pxf_pick_size(g, shape.width);
    node->options.height = pxf_pick_size(g, shape.height);
    node->operands[INDEX_SLOT] = indexed ? new_index(g, count, shape.batch) : 0;
    node->options.method = one_in(g, 3) ? PXF_LINEAR : (pxf_method)between(g, PXF_LINEAR, PXF_AREA);
    node->options.no_antialias = one_in(g, 2);
    node->options.isolate = one_in(g, 3);
}

/* ---- Windows ---- */

static pxf_type float_type_for(generator *g, const pxf_oracle_value *a)
{
    return pxf_test_is_float(a->shape.type) ? a->shape.type
                                            : (pxf_type)between(g, PXF_F16, PXF_BF16);
}

static void choose_hole_filling(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    int *image = &node->operands[0];
    if (one_in(g, 2)) { /* makes holes to fill */
        int kept = one_in(g, 2) ? pxf_pick_numbers_for(g, a, false) : 0;
        pxf_program_node holed = {.op = DO_VALID, .operands = {*image}};
        if (kept)
            holed = (pxf_program_node){
                .op = DO_KEEP, .operands = {*image, kept, pxf_pick_number(g, PXF_F64, INFINITY)}};
        int id = pxf_program_add(g->program, holed);
        *image = id ? id : *image;
    } else {
        *image = pxf_pick_adapted(g, *image, float_type_for(g, a), false);
    }
    node->options.reach = pxf_pick_radius(g, value_of(g, *image), INT32_MAX);
    node->options.pick = one_in(g, 2) ? PXF_PICK_MIN : PXF_PICK_MAX;
}

/* ---- Planes and batches ---- */

/* It is an input, or is computed from one by a flip or a resize. */
static int new_chroma(generator *g, pxf_shape y, int32_t samples)
{
    int32_t channels = between(g, 1, samples);
    pxf_shape uv = {PXF_U8, (y.width + 1) / 2 * samples / channels, (y.height + 1) / 2 + slip(g),
                    channels, y.batch};
    if (one_in(g, 5))
        uv.batch = y.batch > 1 ? 1 : 2;
    pxf_program_node step = {.op = one_in(g, 2) ? DO_FLIP_X : DO_RESIZE,
                             .options = {.width = uv.width, .height = uv.height}};
    bool computed = one_in(g, 4);
    uv.width += computed && step.op == DO_RESIZE ? 3 : 0;
    step.operands[0] = pxf_pick_input(g, uv);
    return computed ? pxf_program_add(g->program, step) : step.operands[0];
}

static void choose_frame(generator *g, pxf_program_node *node)
{
    int *operands = node->operands;
    pxf_shape y = value_of(g, operands[0])->shape;
    if (node->op == DO_FROM_YUYV && (y.channels != 2 || y.width % 2 != 0) && !slip(g))
        operands[0] =
            pxf_pick_input(g, (pxf_shape){PXF_U8, y.width + y.width % 2, y.height, 2, y.batch});
    operands[0] = pxf_pick_adapted(g, operands[0], PXF_U8, node->op != DO_FROM_YUYV);
    if (node->op != DO_FROM_YUYV)
        operands[1] = new_chroma(g, y, node->op == DO_FROM_NV12 ? 2 : 1);
    if (node->op == DO_FROM_I420)
        operands[2] = new_chroma(g, y, 1);
    node->options.matrix = (pxf_matrix)between(g, PXF_BT601 - slip(g), PXF_BT2020);
    node->options.range = (pxf_range)between(g, PXF_RANGE_LIMITED - slip(g), PXF_RANGE_FULL);
}

static void choose_mosaic(generator *g, pxf_program_node *node)
{
    static const char *const patterns[] = {"rggb", "bggr", "grbg", "gbrg"};
    node->options.pattern = patterns[between(g, 0, 3)];
    node->operands[0] =
        pxf_pick_adapted(g, node->operands[0], one_in(g, 2) ? PXF_U8 : PXF_U16, true);
}

static long double new_seed(generator *g)
{
    return pxf_test_wild_sample(&g->random, one_in(g, 2) ? PXF_I64 : PXF_F32);
}

static void choose_stack(generator *g, int *operands, const pxf_oracle_value *a)
{
    for (int i = one_in(g, 8) ? 0 : between(g, 1, 3); i > 0; i--)
        operands[i] = pxf_pick_image_for(g, a);
}

void pxf_pick_geometry(generator *g, pxf_program_node *node)
{
    const pxf_oracle_value *a = value_of(g, node->operands[0]);
    pxf_oracle_options *options = &node->options;
    if (node->op == DO_SHIFT || node->op == DO_PAD)
        node->operands[1] = pxf_pick_border(g, node);
    if (node->op == DO_LETTERBOX || node->op == DO_CENTER_CROP)
        node->operands[1] = pxf_pick_filling_for(g, a, true);
    switch (node->op) {
    case DO_CROP:
        choose_crop(g, options, a->shape);
        break;
    case DO_SHIFT:
        options->x = new_offset(g, a->shape.width);
        options->y = new_offset(g, a->shape.height);
        break;
    case DO_PAD:
        options->x = new_margin(g);
        options->y = new_margin(g);
        options->right = new_margin(g);
        options->bottom = new_margin(g);
        break;
    case DO_RESIZE:
        choose_resize(g, node, a);
        break;
    case DO_ROT90:
        options->default_reach = one_in(g, 4);
        options->reach = new_offset(g, 40);
        break;
    case DO_CENTER_CROP:
    case DO_LETTERBOX:
    case DO_LETTERBOX_MAP:
        options->width = pxf_pick_size(g, a->shape.width);
        options->height = pxf_pick_size(g, a->shape.height);
        options->no_antialias = !one_in(g, 3);
        if (node->op == DO_LETTERBOX && one_in(g, 2))
            options->method = (pxf_method)between(g, PXF_LINEAR, PXF_AREA);
        break;
    case DO_REMAP:
    case DO_WARP:
    case DO_ROTATE:
    case DO_SCATTER:
        pxf_pick_warp(g, node);
        break;
    case DO_CROP_RESIZE:
        choose_cutouts(g, node, a->shape);
        break;
    case DO_DRAW_RECTS:
        choose_drawing(g, node, a->shape);
        break;
    case DO_DECIMATE:
        options->reach = one_in(g, 3) ? 2 - slip(g) : between(g, 2, 8) + slip(g);
        node->operands[MASK_SLOT] = one_in(g, 3) ? pxf_pick_image_for(g, a) : 0;
        break;
    case DO_FILL_HOLES:
        choose_hole_filling(g, node, a);
        break;
    case DO_FROM_NV12:
    case DO_FROM_I420:
    case DO_FROM_YUYV:
        choose_frame(g, node);
        break;
    case DO_DEMOSAIC:
        choose_mosaic(g, node);
        break;
    case DO_NOISE:
        options->normal = one_in(g, 2);
        node->operands[1] = pxf_pick_setting(g, a, one_in(g, 4) ? PXF_F64 : PXF_I64, new_seed);
        break;
    case DO_STACK:
        choose_stack(g, node->operands, a);
        break;
    default:
        pxf_pick_filter(g, node);
    }
}
