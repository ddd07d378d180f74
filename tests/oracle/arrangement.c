/* Channels, crops, flips, turns, coordinates and stacks. */
#include "oracle/rules.h"

static long double channel_at(const pxf_oracle_value *a, pxf_oracle_place place, int64_t channel)
{
    place.channel = channel;
    return pxf_oracle_reading(a, place);
}

static long double luma(pxf_type type, long double r, long double g, long double b)
{
    if (type == PXF_F64)
        return 0.299 * (double)r + 0.587 * (double)g + 0.114 * (double)b;
    if (pxf_test_is_float(type))
        return pxf_test_round(type, 0.299F * (float)r + 0.587F * (float)g + 0.114F * (float)b);
    return pxf_oracle_divide(299 * (__int128)r + 587 * (__int128)g + 114 * (__int128)b, 1000);
}

bool pxf_oracle_gray(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_shape shape = a->shape;
    shape.channels = 1;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        out->samples[i] = channel_at(a, place, 0);
        if (a->shape.channels >= 3)
            out->samples[i] =
                luma(shape.type, out->samples[i], channel_at(a, place, 1), channel_at(a, place, 2));
    }
    return true;
}

static long double alpha_at(const pxf_oracle_value *a, const pxf_oracle_value *alpha,
                            pxf_oracle_place place)
{
    if (alpha)
        return pxf_test_round(a->shape.type, pxf_oracle_reading(alpha, place));
    if (a->shape.channels % 2 == 0)
        return channel_at(a, place, a->shape.channels - 1);
    return pxf_test_is_float(a->shape.type) ? 1 : pxf_test_highest(a->shape.type);
}

/* rgb and rgba. */
bool pxf_oracle_colour(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *alpha = call->operands[1];
    if (!pxf_oracle_broadcast(call->operands, 2, a->shape.type, out) ||
        !pxf_oracle_fits(alpha, a->shape.type) || (alpha && alpha->shape.channels > 1))
        return false;
    pxf_shape shape = out->shape;
    shape.channels = call->op == DO_RGB ? 3 : 4;
    pxf_oracle_free(out);
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        out->samples[i] = place.channel == 3
                              ? alpha_at(a, alpha, place)
                              : channel_at(a, place, a->shape.channels < 3 ? 0 : place.channel);
    }
    return true;
}

bool pxf_oracle_channels(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const int *indices = call->options.indices;
    pxf_shape shape = a->shape;
    shape.channels = call->options.index_count;
    if (a->kind != PXF_IMAGE && shape.channels > 4) /* that is a merge */
        return false;
    for (int i = 0; i < shape.channels; i++)
        if (indices[i] < 0 || indices[i] >= a->shape.channels)
            return false;
    *out = pxf_oracle_create(a->kind, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        out->samples[i] = channel_at(a, place, indices[place.channel]);
    }
    return true;
}

bool pxf_oracle_merge(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_oracle_company company = pxf_oracle_company_of(call->operands, 4, false);
    pxf_oracle_value planes[4]; /* the parts' shapes, with one channel each */
    const pxf_oracle_value *list[4] = {0};
    pxf_type types[4] = {0};
    int32_t channels = 0;
    for (int i = 0; i < 4 && call->operands[i]; i++) {
        types[i] = pxf_oracle_counts_as(call->operands[i], company);
        channels += call->operands[i]->shape.channels;
        planes[i] = *call->operands[i];
        planes[i].shape.channels = 1;
        list[i] = &planes[i];
    }
    pxf_type type = pxf_oracle_holding_all(types);
    pxf_oracle_value plane;
    if (!list[0] || !pxf_oracle_broadcast(list, 4, type, &plane))
        return false;
    if (plane.kind != PXF_IMAGE && channels > 4) {
        pxf_oracle_free(&plane);
        return false;
    }
    plane.shape.channels = channels;
    *out = pxf_oracle_create(plane.kind, plane.shape, 1);
    pxf_oracle_free(&plane);

    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        const pxf_oracle_value *const *part = call->operands;
        for (; part[1] && place.channel >= (*part)->shape.channels; part++)
            place.channel -= (*part)->shape.channels;
        pxf_type own = pxf_oracle_counts_as(*part, company);
        out->samples[i] = pxf_test_round(type, pxf_test_round(own, pxf_oracle_at(*part, place)));
        if (isnan(pxf_oracle_reading(*part, place)) &&
            (out->kind == PXF_STATISTIC || pxf_test_is_float(type)))
            out->samples[i] = NAN;
    }
    return true;
}

/* crop, flip_x and flip_y. */
bool pxf_oracle_move(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_options *box = &call->options;
    pxf_shape shape = a->shape;
    if (call->op == DO_CROP) {
        if (box->x < 0 || box->y < 0 || box->width < 1 || box->height < 1 ||
            (int64_t)box->x + box->width > shape.width ||
            (int64_t)box->y + box->height > shape.height)
            return false;
        shape.width = box->width;
        shape.height = box->height;
    }
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        if (call->op == DO_CROP) {
            place.x += box->x;
            place.y += box->y;
        } else if (call->op == DO_FLIP_X) {
            place.x = shape.width - 1 - place.x;
        } else {
            place.y = shape.height - 1 - place.y;
        }
        out->samples[i] = pxf_oracle_at(a, place);
    }
    return true;
}

/* transpose and rot90. */
bool pxf_oracle_turn(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    bool transposes = call->op == DO_TRANSPOSE;
    int turns = transposes || call->options.default_reach ? 1 : (call->options.reach % 4 + 4) % 4;
    int64_t size[] = {a->shape.width, a->shape.height};
    pxf_oracle_create_sized(a->shape, size[turns % 2], size[1 - turns % 2], out);
    for (int64_t i = 0; i < pxf_oracle_size(a); i++) {
        pxf_oracle_place to = pxf_oracle_place_of(a->shape, i);
        for (int turn = 0; turn < turns; turn++) { /* the right edge becomes the top */
            int64_t x = to.x;
            to.x = to.y;
            to.y = transposes ? x : size[turn % 2] - 1 - x;
        }
        out->samples[pxf_oracle_index_of(out->shape, to)] = a->samples[i];
    }
    return true;
}

/* coord_x and coord_y. */
bool pxf_oracle_coordinate(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape shape = call->operands[0]->shape;
    shape.type = PXF_I32;
    shape.channels = 1;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        out->samples[i] = call->op == DO_COORD_X ? place.x : place.y;
    }
    return true;
}

bool pxf_oracle_stack(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape shape = call->operands[0]->shape;
    pxf_type types[4] = {0};
    shape.batch = 0;
    for (int i = 0; i < 4 && call->operands[i]; i++) {
        pxf_shape part = call->operands[i]->shape;
        shape.channels = shape.channels == 1 ? part.channels : shape.channels;
        if (call->operands[i]->kind != PXF_IMAGE || part.width != shape.width ||
            part.height != shape.height || (part.channels != 1 && part.channels != shape.channels))
            return false;
        shape.batch += part.batch;
        types[i] = part.type;
    }
    shape.type = pxf_oracle_holding_all(types);
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        const pxf_oracle_value *const *part = call->operands;
        for (; part[1] && place.image >= (*part)->shape.batch; part++)
            place.image -= (*part)->shape.batch;
        out->samples[i] = pxf_test_round(shape.type, pxf_oracle_at(*part, place));
    }
    return true;
}
