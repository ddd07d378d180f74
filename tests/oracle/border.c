/* An image placed inside a border: shift, pad, center_crop and letterbox. */
#include "oracle/taps.h"

/* Where the top left of an image goes, and the size of the result. */
typedef struct frame {
    int64_t left, top, width, height;
    pxf_border border;
} frame;

static bool place_image(const pxf_oracle_value *a, frame f, const pxf_oracle_value *fill,
                        long double fallback, pxf_oracle_value *out)
{
    pxf_shape shape;
    if ((fill && f.border != PXF_BORDER_CONSTANT) || pxf_oracle_has_pixels(fill) ||
        !pxf_oracle_fits(fill, a->shape.type) || !pxf_oracle_joint_shape(a, fill, &shape) ||
        !pxf_oracle_create_sized(shape, f.width, f.height, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        out->samples[i] =
            pxf_test_round(shape.type, fill ? pxf_oracle_reading(fill, place) : fallback);
        place.x = pxf_oracle_source_of(f.border, place.x - f.left, a->shape.width);
        place.y = pxf_oracle_source_of(f.border, place.y - f.top, a->shape.height);
        if (!pxf_oracle_is_inside(a->shape, place))
            continue;
        int64_t from = pxf_oracle_index_of(a->shape, place);
        out->samples[i] = a->samples[from];
        if (a->low)
            pxf_oracle_allow_between(out, i, a->low[from], a->high[from]);
    }
    return true;
}

/* shift and pad. */
bool pxf_oracle_border(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_options *o = &call->options;
    frame f = {o->x, o->y, a->shape.width, a->shape.height, pxf_oracle_border_of(call)};
    pxf_oracle_value exact = *a; /* only a letterbox hands on a tolerance */
    exact.low = exact.high = NULL;
    if (call->op == DO_SHIFT)
        return place_image(&exact, f, call->operands[1], pxf_oracle_hole(a->shape.type), out);
    f.width += f.left + o->right;
    f.height += f.top + o->bottom;
    return o->x >= 0 && o->y >= 0 && o->right >= 0 && o->bottom >= 0 &&
           place_image(&exact, f, call->operands[1], 0, out);
}

/* A margin is rounded down, and an offset into the image half to even. */
static int64_t centred(int64_t in, int64_t out)
{
    return out > in ? (out - in) / 2 : -(int64_t)pxf_oracle_divide(in - out, 2);
}

bool pxf_oracle_center_crop(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_oracle_value exact = *call->operands[0];
    exact.low = exact.high = NULL;
    const pxf_oracle_options *o = &call->options;
    frame f = {centred(exact.shape.width, o->width), centred(exact.shape.height, o->height),
               o->width, o->height, PXF_BORDER_CONSTANT};
    return place_image(&exact, f, call->operands[1], 0, out);
}

typedef struct fit {
    int64_t over, under; /* the scale */
    int32_t width, height;
    frame frame;
} fit;

static fit fit_into(pxf_shape in, int64_t width, int64_t height)
{
    bool by_width = width * in.height <= height * in.width;
    fit f = {.over = by_width ? width : height, .under = by_width ? in.width : in.height};
    f.width = (int32_t)fmaxl(1, pxf_oracle_divide((__int128)in.width * f.over, f.under));
    f.height = (int32_t)fmaxl(1, pxf_oracle_divide((__int128)in.height * f.over, f.under));
    f.frame =
        (frame){(width - f.width) / 2, (height - f.height) / 2, width, height, PXF_BORDER_CONSTANT};
    return f;
}

/* letterbox and letterbox_map. */
bool pxf_oracle_letterbox(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_options *o = &call->options;
    if (o->width < 1 || o->height < 1)
        return false;
    fit f = fit_into(a->shape, o->width, o->height);
    if (call->op == DO_LETTERBOX_MAP) {
        *out = pxf_oracle_create(PXF_NUMBERS, (pxf_shape){PXF_F64, 1, 1, 3, 1}, 1);
        out->flat_list = true;
        out->samples[0] = (double)f.over / (double)f.under;
        out->samples[1] = f.frame.left;
        out->samples[2] = f.frame.top;
        return true;
    }
    if ((a->shape.type == PXF_BOOL || pxf_test_is_float(a->shape.type)) && !call->operands[1])
        return false; /* a bool cannot hold 114, and floats have no default */
    pxf_oracle_call resize = {DO_RESIZE,
                              {a},
                              {.width = f.width,
                               .height = f.height,
                               .method = o->method,
                               .no_antialias = o->no_antialias}};
    pxf_oracle_value inner;
    bool valid = pxf_oracle_evaluate(&resize, &inner) &&
                 place_image(&inner, f.frame, call->operands[1], 114, out);
    pxf_oracle_free(&inner);
    return valid;
}
