/* Statistics along one axis, whose results are images. Their rows are in reduce.c. */
#include "ops/axis.h"
#include "ops/keys.h"
#include "ops/meta.h"
#include "ops/statistic.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/exact.h"
#include "portable/statistics.h"

/* The samples of one result. */
typedef struct line {
    pxf_along along;
    pxf_ir_value samples[PXF_FEW_CHANNELS]; /* never f16 or bf16 */
    pxf_ir_value masks[PXF_FEW_CHANNELS];
    pxf_ir_value valid[PXF_FEW_CHANNELS]; /* on the mask, and finite */
} line;

static pxf_type type_of(const line *l)
{
    return ir_type(l->along.ir, l->samples[0]);
}

static bool is_all_valid(const line *l)
{
    bool all = true;
    for (int32_t i = 0; i < l->along.count; i++)
        all &= l->valid[i] == PXF_IR_NONE;
    return all;
}

/* The line with each sample that does not count replaced by `other`. */
static line filled(line l, pxf_ir_value other)
{
    for (int32_t i = 0; i < l.along.count; i++)
        l.samples[i] = pxf_emit_select(l.along.ir, l.valid[i], l.samples[i], other);
    return l;
}

static line converted(line l, pxf_type type)
{
    for (int32_t i = 0; i < l.along.count; i++)
        l.samples[i] = ir_convert(l.along.ir, l.samples[i], type);
    return l;
}

/* ---- Sums ---- */

static pxf_ir_value count_of(line l)
{
    pxf_ir_graph *ir = l.along.ir;
    if (is_all_valid(&l))
        return ir_convert(ir, ir_index(ir, l.along.length), PXF_I64);
    for (int32_t i = 0; i < l.along.count; i++)
        l.samples[i] = ir_both(ir, l.valid[i], ir_int(ir, PXF_BOOL, true));
    return pxf_count_along(&l.along, l.samples);
}

static pxf_ir_value f64_sum_of(line l)
{
    l = converted(filled(l, ir_int(l.along.ir, type_of(&l), 0)), PXF_F64);
    return pxf_fold_along(&l.along, l.samples, PXF_COMBINE_SUM);
}

/* An i64 or an f64. */
static pxf_ir_value total_of(line l)
{
    if (pxf_type_is_float(type_of(&l)))
        return f64_sum_of(l);
    l = filled(l, ir_int(l.along.ir, type_of(&l), 0));
    return pxf_exact_sum_along(&l.along, l.samples);
}

static pxf_ir_value l1_of(line l)
{
    pxf_ir_graph *ir = l.along.ir;
    pxf_type type = type_of(&l);
    for (pxf_ir_value *a = l.samples; a < l.samples + l.along.count; a++) {
        if (pxf_type_is_float(type)) {
            *a = ir_unary(ir, PXF_IR_ABS, *a);
        } else {
            *a = ir_convert(ir, *a, PXF_I64);
            pxf_ir_value negated =
                ir_call(ir, PXF_ROUTINE_sub_saturated, ir_int(ir, PXF_I64, 0), *a, PXF_IR_NONE);
            *a = pxf_type_lowest(type) < 0 ? ir_binary(ir, PXF_IR_MAX, *a, negated) : *a;
        }
    }
    return total_of(l);
}

/* In f64, or in f32 if that is wanted and holds the sum exactly. */
static pxf_ir_value mean_of(line l, pxf_type wanted)
{
    pxf_ir_graph *ir = l.along.ir;
    pxf_type type = type_of(&l);
    bool is_short = pxf_type_size(type) <= 2 && pxf_type_highest(type) * l.along.length < 1 << 23;
    pxf_type work = is_short ? wanted : PXF_F64;
    pxf_ir_value sum = pxf_type_sums_exactly(type) ? total_of(l) : f64_sum_of(l);
    return ir_binary(ir, PXF_IR_DIV, pxf_emit_cast(ir, sum, work),
                     pxf_emit_cast(ir, count_of(l), work));
}

/* The root of the sum of the squares of f64s times `scale`, over `count`. */
static pxf_ir_value root_of(line l, double scale, pxf_ir_value count)
{
    pxf_ir_graph *ir = l.along.ir;
    for (pxf_ir_value *a = l.samples; a < l.samples + l.along.count; a++) {
        *a = ir_binary(ir, PXF_IR_MUL, *a, ir_real(ir, PXF_F64, scale));
        *a = ir_binary(ir, PXF_IR_MUL, *a, *a);
    }
    return ir_unary(ir, PXF_IR_SQRT, ir_binary(ir, PXF_IR_DIV, f64_sum_of(l), count));
}

/* The l2, or the standard deviation. That is taken about the mean, which a first fold finds. */
static pxf_ir_value norm_of(line l, bool about_mean)
{
    pxf_ir_graph *ir = l.along.ir;
    bool may_underflow = type_of(&l) == PXF_F64;
    pxf_ir_value count =
        about_mean ? pxf_emit_cast(ir, count_of(l), PXF_F64) : ir_real(ir, PXF_F64, 1);
    pxf_ir_value mean =
        about_mean ? pxf_spread_along(&l.along, mean_of(l, PXF_F64)) : ir_real(ir, PXF_F64, 0);
    l = converted(l, PXF_F64);
    for (int32_t i = 0; i < l.along.count; i++)
        l.samples[i] = ir_binary(ir, PXF_IR_SUB, l.samples[i], mean);
    pxf_ir_value root = root_of(l, 1, count);
    return may_underflow ? ir_call(ir, PXF_ROUTINE_better_root, root,
                                   root_of(l, MAGNIFICATION, count), PXF_IR_NONE)
                         : root;
}

/* ---- Extrema ---- */

/* The line with the number that every sample would beat in place of those that do not count. */
static line filled_with_worst(line l, pxf_combiner combiner)
{
    pxf_type type = type_of(&l);
    pxf_ir_node worst = {pxf_fold_start(combiner, type), PXF_IR_CONST, .type = type};
    return filled(l, ir_source(l.along.ir, worst));
}

static pxf_ir_value best_of(line l, pxf_combiner combiner)
{
    l = filled_with_worst(l, combiner);
    return pxf_fold_along(&l.along, l.samples, combiner);
}

static pxf_ir_value extremum_along(line l, pxf_combiner combiner)
{
    pxf_ir_graph *ir = l.along.ir;
    pxf_ir_value best = best_of(l, combiner), any = pxf_emit_finite(ir, best);
    pxf_type type = type_of(&l);
    if (!pxf_type_is_float(type) && !is_all_valid(&l))
        any = pxf_emit_cast(ir, count_of(l), PXF_BOOL);
    return pxf_emit_select(ir, any, best, pxf_emit_hole(ir, type));
}

/* What PXF_COMBINE_ARGMAX folds, for samples that f32 holds. */
static pxf_ir_value contender(const line *l, pxf_combiner combiner)
{
    pxf_ir_graph *ir = l->along.ir;
    pxf_ir_value a = ir_convert(ir, l->samples[0], PXF_F32);
    a = combiner == PXF_COMBINE_MIN ? ir_unary(ir, PXF_IR_NEG, a) : a;
    return pxf_emit_select(ir, l->masks[0], a, pxf_emit_hole(ir, PXF_F32));
}

/* The bits of an index, which are the low ones of a key of that type. */
static int64_t index_bits(pxf_type type)
{
    return type == PXF_I32 ? INT16_MAX : INT32_MAX;
}

/* An integer that has a sample's key above its index, and is least for the first of the best. A
 * sample that does not count has the highest, whose low bits are no index. */
static pxf_ir_value keyed_index(const line *l, pxf_combiner combiner, pxf_ir_value key,
                                pxf_ir_value index, pxf_ir_value valid)
{
    pxf_ir_graph *ir = l->along.ir;
    pxf_keys keys = pxf_keys_for(type_of(l));
    bool is_short = keys.bits <= 16 && l->along.length < INT16_MAX;
    pxf_type type = is_short ? PXF_I32 : PXF_I64;
    if (pxf_type_is_float(keys.samples)) /* so that -0 ties with +0 */
        key = ir_binary(ir, PXF_IR_ADD, key, ir_real(ir, PXF_F32, 0));
    key = pxf_emit_key(ir, key, keys);
    key =
        combiner == PXF_COMBINE_MAX ? ir_binary(ir, PXF_IR_XOR, key, ir_int(ir, PXF_I32, -1)) : key;
    key =
        ir_binary(ir, PXF_IR_SHL, ir_convert(ir, key, type), ir_int(ir, type, is_short ? 15 : 32));
    key = ir_binary(ir, PXF_IR_OR, key, ir_convert(ir, index, type));
    return pxf_emit_select(ir, valid, key, ir_int(ir, type, pxf_type_highest(type)));
}

/* The keys of f32s take 64 bits. So the first round folds the samples themselves, and only the
 * best of each result gets a key. */
static pxf_ir_value least_key_of_floats(const line *l, pxf_combiner combiner, pxf_ir_value keys)
{
    pxf_ir_graph *ir = l->along.ir;
    pxf_cut cut = pxf_first_cut(&l->along);
    pxf_ir_value best =
        pxf_fold_round(&l->along, &cut, filled_with_worst(*l, combiner).samples[0], combiner);
    pxf_ir_value piece =
        pxf_fold_round(&l->along, &cut, contender(l, combiner), PXF_COMBINE_ARGMAX);
    pxf_ir_value index = ir_binary(ir, PXF_IR_MUL, piece, ir_index(ir, cut.next.length));
    index = ir_binary(ir, PXF_IR_ADD, index, pxf_index_along(&cut.next, 0));
    best = keyed_index(l, combiner, best, index, pxf_emit_finite(ir, best));
    return pxf_fold_rest(&l->along, &cut, best, keys, PXF_COMBINE_MIN);
}

static pxf_ir_value position_by_keys(line l, pxf_combiner combiner)
{
    pxf_ir_graph *ir = l.along.ir;
    pxf_ir_value keys =
        keyed_index(&l, combiner, l.samples[0], pxf_index_along(&l.along, 0), l.valid[0]);
    pxf_ir_value least = type_of(&l) == PXF_F32 && !is_all_valid(&l)
                             ? least_key_of_floats(&l, combiner, keys)
                             : pxf_fold_along(&l.along, &keys, PXF_COMBINE_MIN);
    pxf_ir_value none = ir_int(ir, ir_type(ir, keys), index_bits(ir_type(ir, keys)));
    pxf_ir_value index = ir_binary(ir, PXF_IR_AND, least, none);
    return pxf_emit_select(ir, ir_binary(ir, PXF_IR_NE, index, none),
                           ir_convert(ir, index, PXF_I32), ir_int(ir, PXF_I32, -1));
}

/* Among a few samples, or wide ones, it is the first that equals the best. */
static pxf_ir_value position_of(line l, pxf_combiner combiner)
{
    pxf_ir_graph *ir = l.along.ir;
    if (pxf_is_one_loop(&l.along) && pxf_type_holding(type_of(&l), PXF_F32) == PXF_F32) {
        pxf_ir_value a = contender(&l, combiner);
        return pxf_fold_along(&l.along, &a, PXF_COMBINE_ARGMAX);
    }
    if (l.along.length > l.along.count && pxf_type_size(type_of(&l)) <= 4)
        return position_by_keys(l, combiner);
    pxf_ir_value best = pxf_spread_along(&l.along, best_of(l, combiner));
    pxf_ir_value none = ir_int(ir, PXF_U32, UINT32_MAX); /* which is -1 as an i32 */
    for (int32_t i = 0; i < l.along.count; i++) {
        pxf_ir_value is_best =
            ir_both(ir, l.valid[i], ir_binary(ir, PXF_IR_EQ, l.samples[i], best));
        l.samples[i] = pxf_emit_select(ir, is_best,
                                       ir_convert(ir, pxf_index_along(&l.along, i), PXF_U32), none);
    }
    return ir_convert(ir, pxf_fold_along(&l.along, l.samples, PXF_COMBINE_MIN), PXF_I32);
}

/* ---- The statistic ---- */

/* Whether the device folds the whole line in one loop; see PXF_LONGEST_LINE. Many channels may
 * be packed, and rounds then read them in order. */
static bool is_long_line(const line *l, uint32_t kind)
{
    const pxf_ir_graph *ir = l->along.ir;
    pxf_ir_value source = l->samples[0];
    while (ir->values.items[source].op == PXF_IR_READ &&
           pxf_map_only_moves(&ir->maps.items[ir->values.items[source].index]))
        source = ir->values.items[source].args[0];
    pxf_type type = type_of(l);
    bool suits = kind == RESULT_SUM || kind == RESULT_MEAN
                     ? type == PXF_U8 || type == PXF_U16
                     : (kind == RESULT_MIN || kind == RESULT_MAX || kind == RESULT_ARGMIN ||
                        kind == RESULT_ARGMAX) &&
                           pxf_type_holding(type, PXF_F32) == PXF_F32;
    return suits && ir->folds_long_lines && l->along.axis == PXF_COORD_X &&
           l->along.grid.channels == 1 && l->along.length <= PXF_LONGEST_LINE &&
           l->masks[0] == PXF_IR_NONE && ir->values.items[source].op == PXF_IR_LOAD;
}

static pxf_ir_value result_along(line l, uint32_t kind, pxf_type real)
{
    if (is_long_line(&l, kind))
        l.along.longest_loop = PXF_LONGEST_LINE;
    pxf_combiner extremum =
        kind == RESULT_MIN || kind == RESULT_ARGMIN ? PXF_COMBINE_MIN : PXF_COMBINE_MAX;
    switch (kind) {
    case RESULT_COUNT:
        return count_of(l);
    case RESULT_SUM:
        return total_of(l);
    case RESULT_L1:
        return l1_of(l);
    case RESULT_MEAN:
        return mean_of(l, real);
    case RESULT_STD:
    case RESULT_L2:
        return norm_of(l, kind == RESULT_STD);
    case RESULT_MIN:
    case RESULT_MAX:
        return extremum_along(l, extremum);
    default:
        return position_of(l, extremum);
    }
}

pxf_along pxf_ctx_along(pxf_lowering *ctx)
{
    if (pxf_ctx_has(ctx, pxf_ctx_find(ctx, "pool")))
        pxf_ctx_refuse(ctx, "it takes `axis` or `pool`, but not both");
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_coord axis = (pxf_coord)pxf_ctx_fixed(ctx, pxf_ctx_find(ctx, "axis"), 0);
    if (axis != PXF_COORD_CHANNEL && pxf_shape_is_mixed(*shape)) {
        pxf_ctx_want_one_size(ctx, ctx->out, "a");
        axis = PXF_COORD_CHANNEL; /* which the lowering can go on with */
    }
    pxf_along along = pxf_along_axis(ctx->ir, *shape, axis);
    *pxf_shape_side(shape, along.axis) = 1;
    return along;
}

void pxf_lower_along_axis(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    uint32_t kind = (uint32_t)ctx->variant;
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type,
             real = type == PXF_F64 ? PXF_F64 : PXF_F32;
    line l = {.along = pxf_ctx_along(ctx)};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        for (int32_t i = 0; i < l.along.count; i++) {
            l.samples[i] = pxf_ctx_channel_as(ctx, 0, c + i,
                                              type == PXF_BOOL ? PXF_U8 : pxf_type_widened(type));
            l.masks[i] = pxf_ctx_condition(ctx, pxf_ctx_find(ctx, "mask"), c + i);
            l.valid[i] = ir_both(ir, l.masks[i], pxf_emit_finite(ir, l.samples[i]));
        }
        pxf_ir_value result = result_along(l, kind, real);
        if (pxf_type_is_float(ir_type(ir, result)))
            result = ir_convert(ir, result, real);
        else if (kind == RESULT_MIN || kind == RESULT_MAX)
            result = pxf_emit_cast(ir, result, type);
        ctx->out->channels[c] = result;
    }
}

pxf_meta pxf_meta_along_axis(const pxf_lowering *ctx)
{
    const pxf_lowered *source = pxf_ctx_argument(ctx, 0);
    pxf_shape shape = ctx->out->info.shape;
    bool is_like_samples =
        ctx->variant == RESULT_MEAN || ctx->variant == RESULT_MIN || ctx->variant == RESULT_MAX;
    return is_like_samples && shape.channels == source->info.shape.channels
               ? pxf_meta_after(source, shape, PXF_KEEPS_SCALE)
               : (pxf_meta){.pixel_aspect = source->meta.pixel_aspect,
                            .orientation = source->meta.orientation};
}
