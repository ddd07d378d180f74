/* Drawing: every pixel asks every rectangle whether it is covered. */
#include "oracle/rules.h"

/* How far inside the nearer edge of one axis a pixel is; negative outside. */
static long double depth_along(const long double *rect, pxf_box_format format, int64_t x)
{
    long double first = rintl(rect[0]);
    long double past = rintl(rect[2]) + (format == PXF_XYWH ? first : 0);
    return x >= first && x < past ? fminl(x - first, past - 1 - x) : -1;
}

static bool covers(const long double *rect, pxf_box_format format, long double thickness,
                   pxf_oracle_place place)
{
    long double depth =
        fminl(depth_along(rect, format, place.x), depth_along(rect + 1, format, place.y));
    return depth >= 0 && (thickness < 0 || depth < thickness);
}

/* Colours as rows, of which there is one or one for each rectangle. */
static pxf_oracle_value as_rows(const pxf_oracle_value *color, int32_t channels)
{
    pxf_oracle_value rows = *color;
    if (color->kind == PXF_NUMBERS) {
        rows.shape.width = channels == 1 ? 1 : color->shape.channels;
        rows.shape.height = channels == 1 ? color->shape.channels : 1;
        rows.shape.channels = 1;
    }
    return rows;
}

bool pxf_oracle_draw(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *rects = call->operands[1];
    const pxf_oracle_value *index = call->operands[INDEX_SLOT];
    pxf_oracle_value colors = as_rows(call->operands[2], a->shape.channels);
    long double thickness = call->operands[3] ? call->operands[3]->samples[0] : 1;
    int64_t count = pxf_oracle_box_count(rects);
    bool plain_integers = rects->kind == PXF_NUMBERS && rects->shape.type == PXF_I64;
    if ((plain_integers && !pxf_oracle_fits(rects, PXF_I32)) || count < 0 || thickness == 0 ||
        thickness < -1 || !pxf_oracle_is_index(index, count, a->shape.batch) ||
        !pxf_oracle_fits(&colors, a->shape.type) ||
        (colors.shape.width != 1 && colors.shape.width != a->shape.channels) ||
        (colors.shape.height != 1 && colors.shape.height != count))
        return false;
    *out = pxf_oracle_copy(a);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        for (int64_t r = 0; r < count; r++)
            if ((!index || index->samples[r] == place.image) &&
                covers(rects->samples + 4 * r, call->options.format, thickness, place))
                out->samples[i] = pxf_test_round(
                    a->shape.type,
                    pxf_oracle_at(&colors, (pxf_oracle_place){.x = place.channel, .y = r}));
    }
    return true;
}
