/* Gives a program to the engine, through the public API alone, and reads back what it computed. */
#include <math.h>
#include <stdlib.h>

#include "random/program.h"

static const struct {
    pxf_value (*unary)(pxf_value);
    pxf_value (*binary)(pxf_value, pxf_value);
    pxf_value (*ternary)(pxf_value, pxf_value, pxf_value);
    pxf_value (*typed)(pxf_value, pxf_type);
    pxf_value (*statistic)(pxf_value, const pxf_stat_params *);
} functions[DO_END] = {
    [DO_FILL].binary = pxf_fill,
    [DO_VALID].binary = pxf_valid,
    [DO_LUT].ternary = pxf_lut_with_fill,
    [DO_SOFTMAX].unary = pxf_softmax,
    [DO_MATMUL].binary = pxf_matmul,
    [DO_DOT].binary = pxf_dot,
    [DO_CROSS].binary = pxf_cross,
    [DO_OUTER].binary = pxf_outer,
    [DO_ANY].statistic = pxf_any,
    [DO_ALL].statistic = pxf_all,
    [DO_RGBA].binary = pxf_rgba,
    [DO_TO_SRGB].unary = pxf_to_srgb,
    [DO_FROM_SRGB].unary = pxf_from_srgb,
    [DO_TO_HSV].unary = pxf_to_hsv,
    [DO_FROM_HSV].unary = pxf_from_hsv,
    [DO_GRAY].unary = pxf_gray,
    [DO_RGB].unary = pxf_rgb,
    [DO_FLIP_X].unary = pxf_flip_x,
    [DO_FLIP_Y].unary = pxf_flip_y,
    [DO_COORD_X].unary = pxf_coord_x,
    [DO_COORD_Y].unary = pxf_coord_y,
    [DO_MASK].ternary = pxf_mask,
    [DO_KEEP].ternary = pxf_keep,
    [DO_CAST].typed = pxf_cast,
    [DO_CONVERT].typed = pxf_convert,
    [DO_REINTERPRET].typed = pxf_reinterpret,
    [DO_COUNT].statistic = pxf_count,
    [DO_COUNT_NAN].statistic = pxf_count_nan,
    [DO_COUNT_INF].statistic = pxf_count_inf,
    [DO_COUNT_NONZERO].statistic = pxf_count_nonzero,
    [DO_MIN].statistic = pxf_min,
    [DO_MAX].statistic = pxf_max,
    [DO_LINF].statistic = pxf_linf,
    [DO_ARGMIN].statistic = pxf_argmin,
    [DO_ARGMAX].statistic = pxf_argmax,
    [DO_MEDIAN].statistic = pxf_median,
    [DO_SUM].statistic = pxf_sum,
    [DO_MEAN].statistic = pxf_mean,
    [DO_STD].statistic = pxf_std,
    [DO_L1].statistic = pxf_l1,
    [DO_L2].statistic = pxf_l2,
    [DO_RMS].statistic = pxf_rms,
    [DO_STATS].statistic = pxf_stats,
};

static pxf_value call_by_name(const pxf_program_node *node, const pxf_value *values)
{
    const pxf_operation *row = pxf_operation_find(pxf_oracle_name(node->op));
    pxf_pipeline *p = values[node->operands[0]].pipeline;
    pxf_argument arguments[PXF_MAX_PARAMETERS];
    size_t count = 0;
    for (; count < PXF_MAX_PARAMETERS && row->parameters[count].name; count++) {
        const char *name = row->parameters[count].name;
        pxf_program_argument given = pxf_program_argument_of(node, name);
        pxf_value value = given.kind == AS_OPERAND   ? values[given.number]
                          : given.kind == AS_INTEGER ? pxf_int(p, given.number)
                          : given.kind == AS_FLAG    ? pxf_bool(p, given.number)
                                                     : PXF_NONE;
        arguments[count] = (pxf_argument){name, value, given.text};
    }
    return pxf_call(p, row->name, arguments, count);
}

static pxf_value build_operation(const pxf_program_node *node, const pxf_value *values)
{
    const pxf_oracle_options *o = &node->options;
    pxf_value in[OPERAND_SLOTS];
    size_t given = 0;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        in[slot] = values[node->operands[slot]];
        given += node->operands[slot] != 0;
    }
    pxf_stat_params params = {
        .mask = in[MASK_SLOT], .pool = o->pool, .axis = o->axis, .per = o->per};
    if (functions[node->op].unary)
        return functions[node->op].unary(in[0]);
    if (functions[node->op].binary)
        return functions[node->op].binary(in[0], in[1]);
    if (functions[node->op].ternary)
        return functions[node->op].ternary(in[0], in[1], in[2]);
    if (functions[node->op].typed)
        return functions[node->op].typed(in[0], o->type);
    if (functions[node->op].statistic)
        return functions[node->op].statistic(in[0], &params);
    if (pxf_program_is_by_name(node))
        return call_by_name(node, values);
    switch (node->op) {
    case DO_REPLACE:
        return (o->per ? pxf_replace_pixels : pxf_replace)(in[0], in[1], in[2]);
    case DO_SLICE:
        return pxf_slice(in[0], o->axis, o->start, o->count, o->step);
    case DO_THRESHOLD:
        return pxf_threshold(in[0], in[1], in[2], in[3]);
    case DO_CHANNELS:
        return pxf_channels(in[0], o->indices, (size_t)o->index_count);
    case DO_MERGE:
        return pxf_merge(in, given);
    case DO_CROP:
        return pxf_crop(in[0], o->x, o->y, o->width, o->height);
    case DO_COLORMAP:
        return pxf_colormap(in[0], &(pxf_colormap_params){in[1], in[2], o->palette, in[3]});
    case DO_FROM_NV12:
        return pxf_from_nv12(in[0], in[1], o->matrix, o->range);
    case DO_STACK:
        return pxf_stack(in, given);
    case DO_RESIZE:
        return pxf_resize(
            in[0], o->width, o->height,
            &(pxf_resize_params){o->method, o->align, o->no_antialias, in[MASK_SLOT], o->holes});
    case DO_LETTERBOX:
        return pxf_letterbox(in[0], o->width, o->height,
                             &(pxf_letterbox_params){.fill = in[1], .antialias = !o->no_antialias});
    case DO_LETTERBOX_MAP:
        return pxf_letterbox_map(in[0], o->width, o->height);
    case DO_CROP_RESIZE:
        return pxf_crop_resize(in[0], in[1], o->width, o->height, o->format);
    case DO_DECIMATE:
        return pxf_decimate(in[0], o->reach, in[MASK_SLOT]);
    case DO_BILATERAL:
        return pxf_bilateral(in[0], o->reach, in[1], in[2]);
    case DO_FILL_HOLES:
        return pxf_fill_holes(in[0], o->reach, o->pick);
    case DO_DRAW_RECTS:
        return pxf_draw_rects(in[0], in[1], in[2], in[3], o->format);
    case DO_FRACTION_BELOW:
        return pxf_fraction_below(in[0], in[1], &params);
    case DO_QUANTILE:
        return pxf_quantile(in[0], in[1], &params);
    case DO_HISTOGRAM:
        return pxf_histogram(in[0], in[1], in[2], in[3], &params);
    case DO_COUNT_IN_RANGE:
        return pxf_count_in_range(in[0], in[1], in[2], &params);
    default: /* arithmetic and logic, whose typed calls are generated */
        return pxf_call(in[0].pipeline, pxf_oracle_name(node->op),
                        (pxf_argument[]){{.value = in[0]}, {.value = in[1]}, {.value = in[2]}},
                        given);
    }
}

typedef struct numbers {
    size_t count;
    double reals[MOST_CHANNELS + 1];
    int64_t ints[MOST_CHANNELS + 1];
} numbers;

static numbers numbers_of(const pxf_oracle_value *value)
{
    numbers n = {.count = (size_t)pxf_oracle_size(value)};
    assert_true(n.count <= COUNT_OF(n.reals));
    for (size_t i = 0; i < n.count; i++) {
        n.reals[i] = (double)value->samples[i];
        n.ints[i] = value->shape.type == PXF_F64 ? 0 : (int64_t)value->samples[i];
    }
    return n;
}

static pxf_value build_numbers(pxf_pipeline *pipeline, const pxf_oracle_value *value)
{
    numbers n = numbers_of(value);
    if (value->shape.type == PXF_BOOL)
        return pxf_bool(pipeline, n.ints[0]);
    if (value->shape.type == PXF_F64)
        return value->flat_list ? pxf_reals(pipeline, n.reals, n.count)
                                : pxf_real(pipeline, n.reals[0]);
    return value->flat_list ? pxf_ints(pipeline, n.ints, n.count) : pxf_int(pipeline, n.ints[0]);
}

/* A bool cannot be set, and a variant leaves it alone. */
static void set_numbers(pxf_value handle, const pxf_oracle_value *value)
{
    numbers n = numbers_of(value);
    if (value->shape.type == PXF_F64 && value->flat_list)
        pxf_set_reals(handle, n.reals, n.count);
    else if (value->shape.type == PXF_F64)
        pxf_set_real(handle, n.reals[0]);
    else if (value->flat_list)
        pxf_set_ints(handle, n.ints, n.count);
    else if (value->shape.type == PXF_I64)
        pxf_set_int(handle, n.ints[0]);
}

static void write_samples(const pxf_test_image *image, const pxf_oracle_value *value)
{
    for (int64_t i = 0, size = pxf_oracle_size(value); i < size; i++) {
        if (value->shape.type == PXF_BOOL && value->samples[i] != 0) /* any byte but 0 is true */
            *(uint8_t *)pxf_test_sample_at(&image->host, i) = (uint8_t)(1 + i % 3 * 127);
        else
            pxf_test_set(image, i, value->samples[i]);
    }
    pxf_test_image_push(image);
}

static void create_images(pxf_program_instance *instance, pxf_device *device)
{
    for (int id = 1; id <= instance->program->last; id++) {
        const pxf_program_node *node = &instance->program->nodes[id];
        pxf_shape shape = node->value.shape;
        instance->images[id] = (pxf_test_image){0};
        if (node->value.kind == PXF_LIST) {
            shape.height += shape.height == 0;
            instance->images[id] = pxf_test_image_create(device, shape, NULL);
            write_samples(&instance->images[id], &node->value);
        } else if (node->is_leaf ? node->value.kind == PXF_IMAGE : node->stored && !node->over) {
            instance->images[id] = pxf_test_image_create(device, shape, &node->layout);
        }
    }
}

static pxf_list list_of(const pxf_program_instance *instance, int id)
{
    const pxf_program_node *node = &instance->program->nodes[id];
    const pxf_image *rows =
        node->on_device ? &instance->images[id].image : &instance->images[id].host;
    pxf_shape shape = node->value.shape;
    return (pxf_list){rows->data, rows->offset, rows->device,
                      shape.type, shape.height, shape.width};
}

/* The memory of an input or an output. */
static const pxf_test_image *image_of(const pxf_program_instance *instance, int id)
{
    int over = instance->program->nodes[id].over;
    return &instance->images[over ? over : id];
}

static const pxf_image *input_of(pxf_program_instance *instance, int id)
{
    pxf_image *image = &instance->images[id].image;
    image->meta.alpha = instance->program->nodes[id].value.straight ? PXF_ALPHA_STRAIGHT : 0;
    return image;
}

pxf_program_instance *pxf_program_instantiate(const pxf_program *program, pxf_device *device)
{
    pxf_program_instance *instance = pxf_test_alloc(1, sizeof *instance);
    pxf_pipeline *pipeline = instance->pipeline = pxf_pipeline_create(device);
    instance->program = program;
    create_images(instance, device);
    for (int id = 1; id <= program->last; id++) {
        const pxf_program_node *node = &program->nodes[id];
        pxf_value *value = &instance->values[id];
        pxf_list list = list_of(instance, id);
        if (!node->is_leaf)
            *value = build_operation(node, instance->values);
        else if (node->value.kind == PXF_IMAGE)
            *value = pxf_input(pipeline, input_of(instance, id));
        else if (node->value.kind == PXF_LIST)
            *value = pxf_input_list(pipeline, &list);
        else
            *value = build_numbers(pipeline, &node->value);
        if (node->stored)
            instance->outputs[id] = pxf_output(*value, &image_of(instance, id)->image);
    }
    return instance;
}

void pxf_program_rebind(pxf_program_instance *instance, const pxf_program *program,
                        pxf_device *device)
{
    pxf_program_instance old =
        *instance; /* its images stay for now, so the new ones are elsewhere */
    instance->program = program;
    create_images(instance, device);
    for (int id = 1; id <= program->last; id++) {
        const pxf_program_node *node = &program->nodes[id];
        pxf_list list = list_of(instance, id);
        if (node->stored)
            pxf_bind(instance->outputs[id], &image_of(instance, id)->image);
        else if (node->is_leaf && node->value.kind == PXF_IMAGE)
            pxf_bind(instance->values[id], input_of(instance, id));
        else if (node->value.kind == PXF_LIST)
            pxf_bind_list(instance->values[id], &list);
        else if (node->is_leaf && node->value.kind == PXF_NUMBERS)
            set_numbers(instance->values[id], &node->value);
        pxf_test_image_destroy(&old.images[id]);
    }
}

void pxf_program_release(pxf_program_instance *instance)
{
    pxf_pipeline_destroy(&instance->pipeline);
    for (int id = 1; id <= instance->program->last; id++)
        pxf_test_image_destroy(&instance->images[id]);
    free(instance);
}

/* An integer result comes both rounded and exact. If the two disagree, this is no integer. */
static long double reconcile(double rounded, int64_t exact)
{
    if (isnan(rounded) && exact == 0)
        return NAN;
    return rounded == (double)exact ? (long double)exact : 0.5L;
}

static void unpack_summary(const pxf_channel_summary *s, pxf_type type, long double *out)
{
    const long double figures[SUMMARY_ENTRIES] = {
        s->count,        s->nan,      s->inf,      s->nonzero,
        s->sum,          s->mean,     s->std,      s->min,
        s->max,          s->l1,       s->l2,       s->linf,
        s->rms,          s->argmin.x, s->argmin.y, s->argmin.channel,
        s->argmin.image, s->argmax.x, s->argmax.y, s->argmax.channel,
        s->argmax.image};
    for (int i = 0; i < SUMMARY_ENTRIES; i++)
        out[i] = figures[i];
    if (!pxf_test_is_float(type) && s->count > 0) {
        out[AT_MIN] = reconcile(s->min, s->exact.min);
        out[AT_MAX] = reconcile(s->max, s->exact.max);
    }
    if (!pxf_test_is_float(type) && type != PXF_I64) {
        out[AT_SUM] = reconcile(s->sum, s->exact.sum);
        out[AT_L1] = reconcile(s->l1, s->exact.l1);
    }
}

static pxf_status read_summaries(pxf_value value, pxf_oracle_value *out)
{
    size_t count = (size_t)out->shape.batch * (size_t)out->shape.channels;
    pxf_channel_summary *summaries = pxf_test_alloc(count, sizeof *summaries);
    pxf_status status = pxf_read_channel_stats(value, NULL, summaries, count, NULL);
    for (size_t i = 0; i < count; i++)
        unpack_summary(&summaries[i], out->shape.type, out->samples + i * SUMMARY_ENTRIES);
    free(summaries);
    return status;
}

static pxf_status read_numbers(pxf_value value, pxf_oracle_value *out)
{
    size_t size = (size_t)pxf_oracle_size(out);
    bool real = pxf_test_is_float(out->shape.type);
    double *reals = pxf_test_alloc(size, sizeof *reals);
    int64_t *ints = pxf_test_alloc(size, sizeof *ints);
    pxf_status status = pxf_read(value, NULL, reals, size);
    if (status == PXF_OK && !real)
        status = pxf_read_ints(value, NULL, ints, size);
    for (size_t i = 0; i < size; i++)
        out->samples[i] = real ? reals[i] : reconcile(reals[i], ints[i]);
    free(reals);
    free(ints);
    return status;
}

/* `loose` says that a bool may be any byte, as it was in the input that it is written over. */
static long double read_sample(const pxf_test_image *image, int64_t index, bool loose)
{
    if (image->host.type == PXF_BOOL && !loose)
        return *(const uint8_t *)pxf_test_sample_at(&image->host, index);
    return pxf_test_get(image, index);
}

static pxf_status read_result(const pxf_program_instance *instance, int id, pxf_oracle_value *out)
{
    const pxf_program_node *node = &instance->program->nodes[id];
    const pxf_test_image *image = image_of(instance, id);
    *out = pxf_oracle_create(node->value.kind, node->value.shape, node->value.entries);
    if (out->kind == PXF_SUMMARY)
        return read_summaries(instance->values[id], out);
    if (out->kind == PXF_IMAGE) {
        for (int64_t i = 0, size = pxf_oracle_size(out); i < size; i++)
            out->samples[i] = read_sample(image, i, node->over);
        return PXF_OK;
    }
    pxf_status status = read_numbers(instance->values[id], out);
    for (int64_t i = 0; status == PXF_OK && node->stored && i < pxf_oracle_size(out); i++)
        if (!pxf_test_same(read_sample(image, i, false),
                           pxf_oracle_at(out, pxf_oracle_place_of(out->shape, i))))
            status = pxf_fail(PXF_DEVICE_ERROR, "v%d is stored as %Lg, but read as %Lg", id,
                              read_sample(image, i, false), out->samples[i]);
    return status;
}

static bool is_left_alone(const pxf_program_instance *instance, int input)
{
    const pxf_program *program = instance->program;
    for (int id = 1; id <= program->last; id++)
        if (program->nodes[id].over == input)
            return true;
    const pxf_oracle_value *value = &program->nodes[input].value;
    for (int64_t i = 0, size = pxf_oracle_size(value); i < size; i++)
        if (!pxf_test_same(pxf_test_get(&instance->images[input], i), value->samples[i]))
            return false;
    return true;
}

pxf_status pxf_program_run(const pxf_program_instance *instance,
                           pxf_oracle_value results[PROGRAM_CAPACITY])
{
    const pxf_program *program = instance->program;
    for (int id = 1; id <= program->last; id++)
        if (program->nodes[id].is_leaf && program->nodes[id].value.kind == PXF_IMAGE)
            write_samples(&instance->images[id], &program->nodes[id].value);
    pxf_status status = pxf_run(instance->pipeline, NULL);
    for (int id = 1; id <= program->last && status == PXF_OK; id++) {
        if (!instance->images[id].host.data)
            continue;
        if (!pxf_test_image_pull(&instance->images[id]))
            status = pxf_fail(PXF_DEVICE_ERROR, "bytes outside v%d were written", id);
        else if (program->nodes[id].is_leaf && !is_left_alone(instance, id))
            status = pxf_fail(PXF_DEVICE_ERROR, "the input v%d was changed", id);
    }
    for (int id = 1; id <= program->last && status == PXF_OK; id++) {
        const pxf_program_node *node = &program->nodes[id];
        if (!node->is_leaf && (node->stored || node->value.kind != PXF_IMAGE))
            status = read_result(instance, id, &results[id]);
    }
    return status;
}
