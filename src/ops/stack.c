/* Stacking. Each part is stored in its own images of a temporary, which the scheduler puts in the
 * output if that is where the stack goes. */
#include "image/geometry.h"
#include "ops/meta.h"

static void add_to_shape(pxf_lowering *ctx, size_t i, pxf_shape *all)
{
    const pxf_value_info *part = &ctx->parts[i]->info;
    pxf_shape own = part->shape, before = *all;
    if (part->kind != PXF_IMAGE) {
        pxf_ctx_refuse(ctx, "number %zu of `images` is %s, but must be an image", i + 1,
                       pxf_kind_name(part->kind));
    } else if (own.width != all->width || own.height != all->height ||
               (own.channels != all->channels && own.channels != 1 && all->channels != 1)) {
        before.batch = 1;
        pxf_ctx_refuse(ctx,
                       "number %zu of `images` is %s, but those before it are %s; they need one "
                       "size and the same channels",
                       i + 1, pxf_name_shape(own).text, pxf_name_shape(before).text);
    } else if (own.batch > INT32_MAX - all->batch) {
        pxf_ctx_refuse(ctx, "`images` make a batch of over 2^31 - 1");
    } else {
        all->type = own.type > all->type ? own.type : all->type;
        all->channels = own.channels > all->channels ? own.channels : all->channels;
        all->batch += own.batch;
    }
}

static void lower_stack(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->parts[0]->info.shape;
    shape.batch = 0;
    for (size_t i = 0; ctx->status == PXF_OK && i < ctx->part_count; i++)
        add_to_shape(ctx, i, &shape);
    if (ctx->status != PXF_OK)
        return;
    /* from the float type on, if there is one; see merged_type in channels.c */
    for (size_t i = 0; i < ctx->part_count; i++)
        shape.type = pxf_type_holding(shape.type, ctx->parts[i]->info.shape.type);
    ctx->out->info = (pxf_value_info){PXF_IMAGE, shape, 1};

    int32_t buffer = pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
    int32_t first = 0;
    for (size_t i = 0; i < ctx->part_count; i++) {
        const pxf_lowered *part = ctx->parts[i];
        pxf_ir_value channels[PXF_FEW_CHANNELS];
        for (int32_t c = 0; c < pxf_unrolled_channels(shape.channels); c++)
            channels[c] = pxf_emit_cast(
                ir, part->channels[c % pxf_unrolled_channels(part->info.shape.channels)],
                shape.type);
        pxf_emit_store_images(ir, buffer, first, part->info.shape.batch, channels);
        first += part->info.shape.batch;
    }
    for (int32_t c = 0; c < pxf_unrolled_channels(shape.channels); c++)
        ctx->out->channels[c] = pxf_emit_load(ir, buffer, c, PXF_IR_NONE);
}

static pxf_meta stack_meta(const pxf_lowering *ctx)
{
    pxf_shape shape = ctx->out->info.shape;
    pxf_meta meta = {0};
    bool first = true;
    for (size_t i = 0; i < ctx->part_count; i++) {
        if (ctx->parts[i]->info.shape.channels != shape.channels)
            continue;
        pxf_meta own = pxf_meta_after(ctx->parts[i], shape, PXF_KEEPS_SAMPLES);
        meta = first ? own : pxf_meta_of_both(meta, &own);
        first = false;
    }
    return meta;
}

// clang-format off
const pxf_op pxf_stack_ops[] = {
    {{"stack", NULL, "Geometry",
      "Joins images or batches of one size into one batch. If the stack is an output, each part is "
      "computed straight into its place, so stacking last saves a copy.",
      "the smallest type that holds the images", "stack(a, a.flip_x())",
      {{.name = "images", .kind = PXF_TAKES_IMAGES}}},
     .lower = lower_stack, .meta = stack_meta, .one_size = true},
    {.doc.name = NULL},
};

/* The graph lowers this one, as it does other inputs. */
const pxf_op pxf_batch_ops[] = {
    {.doc = {"batch", NULL, "Geometry",
      "Makes a batch of mixed sizes, with no copy. The images must be inputs with the same type and "
      "channels, and may have any size up to 65,535 a side. Pointwise operations, filters and "
      "statistics work on the batch, and its `width` and `height` have a value for each image. "
      "Before it can be an output, `resize`, `letterbox`, `crop_resize`, `center_crop` or `warp` "
      "must give it one size.",
      "the type of the images", "batch(a, a).resize(8, 6)", {{.name = "images", .kind = PXF_TAKES_IMAGES}}}},
    {.doc.name = NULL},
};
// clang-format on
