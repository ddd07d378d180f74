/* Drawing: every pixel asks every rectangle whether it is covered. */
#include "oracle/rules.h"

static bool covers(const long double *rect, long double thickness, pxf_oracle_place place)
{
    long double x = place.x - rect[0];
    long double y = place.y - rect[1];
    long double depth = fminl(fminl(x, rect[2] - 1 - x), fminl(y, rect[3] - 1 - y));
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
    pxf_oracle_value colors = as_rows(call->operands[2], a->shape.channels);
    long double thickness = call->operands[3] ? call->operands[3]->samples[0] : 1;
    int64_t count = rects->shape.height;
    if ((count > 0 && rects->shape.width != 4) || thickness == 0 || thickness < -1 ||
        !pxf_oracle_fits(&colors, a->shape.type) ||
        (colors.shape.width != 1 && colors.shape.width != a->shape.channels) ||
        (colors.shape.height != 1 && colors.shape.height != count))
        return false;
    *out = pxf_oracle_copy(a);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        for (int64_t r = 0; r < count; r++)
            if (covers(rects->samples + 4 * r, thickness, place))
                out->samples[i] = pxf_test_round(
                    a->shape.type,
                    pxf_oracle_at(&colors, (pxf_oracle_place){.x = place.channel, .y = r}));
    }
    return true;
}
