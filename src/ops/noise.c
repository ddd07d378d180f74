/* Noise from a counter-based generator. The seed and the plane choose a stream, and a sample's
 * position is its counter, so no sample depends on the image's size or on the order of the work. */
#include "ops/lowering.h"

enum { SOURCE, SEED, KIND };
enum { UNIFORM, NORMAL };

static const char *const kinds[] = {"uniform", "normal", NULL};

/* As an i64. A whole float is that integer, and any other is its bits, so 0.1 and 0.2 differ. */
static pxf_ir_value seed_of(const pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value seed = pxf_ctx_channel(ctx, SEED, 0), whole = pxf_emit_cast(ir, seed, PXF_I64);
    if (!pxf_type_is_float(ir_type(ir, seed)))
        return whole;
    seed = pxf_emit_cast(ir, seed, PXF_F64);
    pxf_ir_value has_fraction = ir_binary(ir, PXF_IR_LT, ir_unary(ir, PXF_IR_FLOOR, seed), seed);
    return pxf_emit_select(ir, has_fraction, ir_bitcast(ir, seed, PXF_I64), whole);
}

/* Two words that stand for the seed and the image. The routine's key has room for only one. */
static void stream_of(const pxf_lowering *ctx, pxf_ir_value stream[2])
{
    pxf_ir_graph *ir = ctx->ir;
    int32_t batch = ctx->out->info.shape.batch;
    pxf_ir_value seed = seed_of(ctx), low = ir_convert(ir, seed, PXF_I32);
    pxf_ir_value high = ir_binary(ir, PXF_IR_SHR, seed, ir_int(ir, PXF_I64, 32));
    /* One image keeps its noise where it is broadcast over a longer batch. */
    bool counts_images = batch > 1 && pxf_ctx_argument(ctx, SEED)->info.shape.batch == 1;
    pxf_ir_value image = counts_images ? ir_coord(ir, PXF_COORD_IMAGE, (pxf_grid){0, 0, batch, 1})
                                       : ir_int(ir, PXF_I32, 0);
    for (int64_t i = 0; i < 2; i++)
        stream[i] = ir_call(ir, PXF_ROUTINE_threefry, low, ir_convert(ir, high, PXF_I32),
                            ir_binary(ir, PXF_IR_XOR, image, ir_int(ir, PXF_I32, i * INT32_MIN)));
}

/* 24 of the bits, which an f32 holds exactly, as a fraction. */
static pxf_ir_value uniform_of_bits(pxf_ir_graph *ir, pxf_ir_value bits)
{
    bits = ir_binary(ir, PXF_IR_AND, bits, ir_int(ir, PXF_I32, 0xffffff));
    return ir_binary(ir, PXF_IR_MUL, ir_convert(ir, bits, PXF_F32), ir_real(ir, PXF_F32, 0x1p-24));
}

static void lower_noise(pxf_lowering *ctx)
{
    pxf_ctx_want_scalar(ctx, SEED);
    pxf_ctx_want_one_channel(ctx, SEED);
    if (ctx->status != PXF_OK)
        return;

    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    pxf_grid pixels = {shape.width, shape.height, 1, 1};
    pxf_ir_value stream[2];
    stream_of(ctx, stream);
    pxf_ir_value x = ir_coord(ir, PXF_COORD_X, pixels);
    pxf_ir_value y = ir_binary(ir, PXF_IR_XOR, ir_coord(ir, PXF_COORD_Y, pixels), stream[1]);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape.channels); c++) {
        pxf_ir_value channel =
            shape.channels > PXF_FEW_CHANNELS
                ? ir_coord(ir, PXF_COORD_CHANNEL, (pxf_grid){0, 0, 1, shape.channels})
                : ir_int(ir, PXF_I32, c);
        /* The key is added to x first, so keys that are close would start from equal words. */
        pxf_ir_value key = ir_binary(ir, PXF_IR_MUL, channel, ir_int(ir, PXF_I32, 0x61c88647));
        key = ir_binary(ir, PXF_IR_ADD, key, stream[0]);
        pxf_ir_value bits = ir_call(ir, PXF_ROUTINE_threefry, x, y, key);
        ctx->out->channels[c] =
            pxf_ctx_fixed(ctx, KIND, UNIFORM) == UNIFORM
                ? uniform_of_bits(ir, bits)
                : ir_call(ir, PXF_ROUTINE_normal_of_bits, bits, PXF_IR_NONE, PXF_IR_NONE);
    }
}

// clang-format off
const pxf_op pxf_noise_ops[] = {
    {{"noise", NULL, "Drawing",
      "Random samples in the shape of `a`, whose pixels are not read. They are uniform in [0, 1), "
      "or with kind=\"normal\" have a mean of 0 and a standard deviation of 1. The generator is "
      "Threefry-2x32-13.\n"
      "A sample depends only on `seed`, its column, row and channel, and its image's place in the "
      "batch, so it is the same on every device. `seed` may be a statistic. With a seed for each "
      "image, the place in the batch plays no part, so an image gets the same noise however it is "
      "batched.",
      "f32", "a + 0.1 * a.noise(7, \"normal\")",
      {IMAGE("a"), OPERAND("seed"), OPTIONAL_CHOICE("kind", kinds, "\"uniform\"")}},
     .lower = lower_noise, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};
// clang-format on
