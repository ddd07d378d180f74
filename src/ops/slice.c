/* Evenly spaced samples along any axis. They end up as offsets and strides of the inputs. */
#include <inttypes.h>

#include "image/geometry.h"
#include "image/meta.h"
#include "ops/axis.h"
#include "ops/meta.h"

enum { SOURCE, ALONG, START, COUNT, STEP };

static pxf_ir_value slice_pixels(const pxf_lowering *ctx, pxf_ir_value a, pxf_coord axis,
                                 pxf_slice_map slice)
{
    pxf_shape in = pxf_ctx_argument(ctx, SOURCE)->info.shape, out = ctx->out->info.shape;
    pxf_index_map map = {{pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)},
                         .size = {in.width, in.height}};
    map.axes[axis].offset = slice.offset;
    map.axes[axis].step = slice.step;
    return pxf_ir_read(ctx->ir, a, map, out.width, out.height, PXF_IR_NONE, PXF_IR_NONE);
}

static void lower_slice(pxf_lowering *ctx)
{
    pxf_coord axis = (pxf_coord)pxf_ctx_fixed(ctx, ALONG, 0);
    if (axis != PXF_COORD_CHANNEL)
        pxf_ctx_want_one_size(ctx, pxf_ctx_argument(ctx, SOURCE), "a");
    int32_t *length = pxf_shape_side(&ctx->out->info.shape, axis);
    int32_t start = pxf_ctx_integer(ctx, START, 0, *length - 1), count = pxf_ctx_size(ctx, COUNT);
    int64_t step = pxf_ctx_fixed(ctx, STEP, 1);
    double last = start + (double)step * (count - 1);
    if (step == 0)
        pxf_ctx_refuse(ctx, "`step` is 0");
    else if (last < 0 || last >= *length)
        pxf_ctx_refuse(
            ctx, "`start` %d with `count` %d and `step` %" PRId64 " is outside the %s of %s", start,
            count, step, (const char *[]){"columns", "rows", "images", "channels"}[axis],
            pxf_name_shape(pxf_ctx_argument(ctx, SOURCE)->info.shape).text);
    if (ctx->status != PXF_OK)
        return;

    *length = count;
    pxf_slice_map slice = {count > 1 ? (pxf_follow)axis : PXF_FOLLOWS_NOTHING,
                           count > 1 ? (int32_t)step : 1, start, .taps = 1, count};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c);
        if (axis <= PXF_COORD_Y)
            ctx->out->channels[c] = slice_pixels(ctx, a, axis, slice);
        else if (axis == PXF_COORD_CHANNEL && count <= PXF_FEW_CHANNELS)
            pxf_ctx_take_channel(ctx, start + c * slice.step, c);
        else
            ctx->out->channels[c] = pxf_ir_slice(ctx->ir, a, axis, slice, PXF_IR_NONE);
    }
}

static pxf_meta slice_meta(const pxf_lowering *ctx)
{
    const pxf_lowered *source = pxf_ctx_argument(ctx, SOURCE);
    pxf_meta meta = pxf_meta_after(source, ctx->out->info.shape, PXF_KEEPS_SAMPLES);
    int32_t count = ctx->out->info.shape.channels;
    if (pxf_ctx_fixed(ctx, ALONG, 0) != PXF_COORD_CHANNEL)
        return meta;
    if (count > 1 && pxf_ctx_fixed(ctx, STEP, 1) != 1)
        return pxf_meta_without_channels(meta);
    return pxf_meta_of_channels(meta, source->info.shape.channels,
                                (int32_t)pxf_ctx_fixed(ctx, START, 0), count);
}

// clang-format off
const pxf_op pxf_slice_ops[] = {
    {{"slice", NULL, "Geometry",
      "Takes `count` columns, rows, images or channels along `axis`, starting at `start` and `step` "
      "apart. The step may be negative. All of them must be inside the image.",
      "the type of `a`", "a.slice(\"x\", 1, 2, step=2)",
      {IMAGE("a"), CHOICE("axis", pxf_axis_names), INTEGER("start"), INTEGER("count"), DEFAULTED("step", PXF_TAKES_INTEGER, "1")}},
     .lower = lower_slice, .meta = slice_meta},
    {.doc.name = NULL},
};
// clang-format on
