/* Samplers: two loops over the taps, around the program that gives each tap's samples. */
#include "kernel/printer.h"

#include "portable/prelude.h"
#include "portable/window.h"

#define MOST_UNROLLED_WINDOW 8

/* Few taps are a constant, so that the loop unrolls. */
static void open_taps(const pxf_printer *printer, int32_t s, char axis, int32_t most_unrolled)
{
    const pxf_sampler *sampler = &printer->stage->samplers[s];
    int32_t count = axis == 'x' ? sampler->x.count : sampler->y.count;
    char tap = axis == 'x' ? 'i' : 'j';
    if (count <= most_unrolled) {
        LINE(printer, "#pragma unroll");
        LINE(printer, "for (u32 %c = 0; %c < %d; %c++) {", tap, tap, count, tap);
    } else {
        LINE(printer, "for (u32 %c = 0; %c < (u32)%c_taps%d; %c++) {", tap, tap, axis, s, tap);
    }
}

static void print_firsts(const pxf_printer *printer, int32_t s)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "const u32 first_x = %s;",
         pxf_sample_code(printer, stage->samplers[s].x.first, PXF_U32, "x", NULL, "0").text);
    LINE(printer, "const u32 first_y = %s;",
         pxf_sample_code(printer, stage->samplers[s].y.first, PXF_U32, "y", NULL, "0").text);
}

static pxf_code value_of(const pxf_printer *printer, int32_t s, int32_t k)
{
    return pxf_value_code(printer->stage, s, printer->stage->samplers[s].values[k]);
}

static const char *type_of(const pxf_sampler *sampler)
{
    return pxf_type_name(sampler->program.code[sampler->values[0]].type);
}

/* ---- Filters ---- */

static void open_weighed_taps(const pxf_printer *printer, int32_t s, char axis, int32_t weights)
{
    const char *tap = axis == 'x' ? "i" : "j";
    open_taps(printer, s, axis, PXF_MOST_UNROLLED_TAPS);
    LINE(printer, "const i64 tap_%c = (i64)first_%c + %s;", axis, axis, tap);
    if (weights >= 0) {
        pxf_type type = printer->stage->views[weights].type;
        LINE(printer, "const %s weight_%c = %s;", pxf_type_name(type), axis,
             pxf_sample_code(printer, weights, type, axis == 'x' ? "x" : "y", NULL, tap).text);
    }
}

/* Sums start at -0, to which adding anything gives exactly that. */
static void print_filter(const pxf_printer *printer, int32_t s)
{
    const pxf_sampler *sampler = &printer->stage->samplers[s];
    bool picks = pxf_sampler_picks(sampler);
    for (int32_t k = 0; k < sampler->value_count; k++)
        LINE(printer, "sample%d_%d[u] = %s;", s, k, picks ? "0" : "-0.0f");
    if (sampler->padded)
        LINE(printer, "if (y >= (u32)top%d && y < (u32)bottom%d) {", s, s);
    else
        LINE(printer, "{");
    print_firsts(printer, s);

    open_weighed_taps(printer, s, 'y', sampler->y.weights);
    for (int32_t k = 0; !picks && k < sampler->value_count; k++)
        LINE(printer, "%s row_%d = -0.0f;", type_of(sampler), k);
    open_weighed_taps(printer, s, 'x', sampler->x.weights);
    pxf_print_tap(printer, s);
    for (int32_t k = 0; k < sampler->value_count; k++) {
        if (picks)
            LINE(printer, "sample%d_%d[u] = %s;", s, k, value_of(printer, s, k).text);
        else
            LINE(printer, "row_%d += weight_x * %s;", k, value_of(printer, s, k).text);
    }
    LINE(printer, "}");
    for (int32_t k = 0; !picks && k < sampler->value_count; k++)
        LINE(printer, "sample%d_%d[u] += weight_y * row_%d;", s, k, k);
    LINE(printer, "}");
    LINE(printer, "}");
}

/* ---- Windows ---- */

/* Opens both loops. A tap outside the source, which wraps if it is before it, reads the last pixel
 * and is not `inside`: that costs less than a branch. */
static void open_window(const pxf_printer *printer, int32_t s, int32_t most_unrolled_rows)
{
    open_taps(printer, s, 'y', most_unrolled_rows);
    LINE(printer, "const u32 tap_y = min(first_y + j, (u32)rows%d - 1);", s);
    open_taps(printer, s, 'x', MOST_UNROLLED_WINDOW);
    LINE(printer, "const u32 tap_x = min(first_x + i, (u32)columns%d - 1);", s);
    LINE(printer, "const bool inside = tap_x == first_x + i && tap_y == first_y + j;");
    pxf_print_tap(printer, s);
}

static void print_least(const pxf_printer *printer, int32_t s, const char *type)
{
    LINE(printer, "%s least = MISSING_%s;", type, type);
    open_window(printer, s, MOST_UNROLLED_WINDOW);
    LINE(printer, "least = min(least, inside ? (%s)%s : least);", type,
         value_of(printer, s, 0).text);
    LINE(printer, "}");
    LINE(printer, "}");
    LINE(printer, "sample%d_0[u] = least;", s);
}

/* The sorting network is spelled out, so that the keys stay in registers. */
static void print_median(const pxf_printer *printer, int32_t s, const char *type)
{
    int32_t n = printer->stage->samplers[s].x.count;
    LINE(printer, "%s keys[%d];", type, n * n);
    open_window(printer, s, MOST_UNROLLED_WINDOW);
    LINE(printer, "keys[%d * j + i] = inside ? %s : MISSING_%s;", n, value_of(printer, s, 0).text,
         type);
    LINE(printer, "}");
    LINE(printer, "}");
    for (int level = 0; 1 << level < n * n; level++)
        for (int gap = 1 << level; gap > 0; gap /= 2)
            for (int i = 0; i + gap < n * n; i++)
                if (merge_orders(i, level, gap))
                    LINE(printer, "order_%s(&keys[%d], &keys[%d]);", type, i, i + gap);
    LINE(printer, "sample%d_0[u] = keys[0];", s);
    for (int i = 1; 2 * i < n * n; i++)
        LINE(printer, "sample%d_0[u] = keys[%d] == MISSING_%s ? sample%d_0[u] : keys[%d];", s,
             2 * i, type, s, i);
}

static void print_bilateral(const pxf_printer *printer, int32_t s, const char *type)
{
    LINE(printer, "const u32 radius = (u32)x_taps%d / 2;", s);
    LINE(printer, "%s centre, sum = 0, weight = 0, row_sum = 0, row_weight = 0;", type);
    LINE(printer, "{");
    LINE(printer, "const u32 tap_x = first_x + radius, tap_y = first_y + radius;");
    pxf_print_tap(printer, s);
    LINE(printer, "centre = %s;", value_of(printer, s, 0).text);
    LINE(printer, "}");
    open_window(printer, s, 1);
    LINE(printer, "const %s distance = squared_distance(i, j, radius) * %s;", type,
         value_of(printer, s, 1).text);
    LINE(printer,
         "bilateral_add_%s(&row_sum, &row_weight, inside ? %s : MISSING_%s, centre, distance, %s);",
         type, value_of(printer, s, 0).text, type, value_of(printer, s, 2).text);
    LINE(printer, "}");
    LINE(printer, "sum += row_sum, weight += row_weight;");
    LINE(printer, "row_sum = row_weight = 0;");
    LINE(printer, "}");
    LINE(printer, "sample%d_0[u] = bilateral_mean_%s(centre, sum, weight);", s, type);
}

void pxf_print_sampler(const pxf_printer *printer, int32_t s)
{
    static void (*const windows[])(const pxf_printer *, int32_t, const char *) = {
        [PXF_WINDOW_LEAST] = print_least,
        [PXF_WINDOW_MEDIAN] = print_median,
        [PXF_WINDOW_BILATERAL] = print_bilateral,
    };
    const pxf_sampler *sampler = &printer->stage->samplers[s];
    if (!sampler->window) {
        print_filter(printer, s);
        return;
    }
    LINE(printer, "{");
    print_firsts(printer, s);
    windows[sampler->window](printer, s, type_of(sampler));
    LINE(printer, "}");
}
