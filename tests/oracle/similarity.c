/* Scores of an image against a reference: psnr, and ssim as Wang and others define it. */
#include "oracle/taps.h"

enum { RADIUS = 5, SIDE = 2 * RADIUS + 1 };

typedef struct comparison {
    const pxf_oracle_call *call;
    pxf_shape grid;
    long double range;
    long double weights[SIDE];
} comparison;

/* Sums over the samples or windows of one result. */
typedef struct tally {
    long double count, sum;
    long double slack; /* infinite where the engine's arithmetic has nothing left to go by */
    bool hole;
} tally;

static bool counts(const comparison *c, pxf_oracle_place place)
{
    const pxf_oracle_value *const *in = c->call->operands;
    return isfinite(pxf_oracle_at(in[1], place)) &&
           (!in[MASK_SLOT] || pxf_oracle_at(in[MASK_SLOT], place) != 0);
}

/* An i64 is read as an f64. */
static long double sample_of(const comparison *c, int slot, pxf_oracle_place place)
{
    return (double)pxf_oracle_at(c->call->operands[slot], place);
}

static pxf_type joint_type(const comparison *c)
{
    return pxf_oracle_holding(c->call->operands[0]->shape.type, c->call->operands[1]->shape.type);
}

static void add_difference(const comparison *c, pxf_oracle_place place, tally *t)
{
    long double difference = sample_of(c, 0, place) - sample_of(c, 1, place);
    t->count++;
    t->sum += difference * difference;
    if (fabsl(difference) > (joint_type(c) == PXF_F32 ? FLT_MAX : 0x1p490L))
        t->slack = INFINITY;
}

typedef struct moments {
    long double means[2], variances[2], covariance;
} moments;

static moments moments_around(const comparison *c, pxf_oracle_place centre)
{
    long double weight = 0, sums[2] = {0}, squares[2] = {0}, products = 0;
    long double origin[2] = {sample_of(c, 0, centre), sample_of(c, 1, centre)};
    pxf_oracle_place at = centre;
    for (int i = 0; i < SIDE * SIDE; i++) {
        at.x = centre.x - RADIUS + i % SIDE;
        at.y = centre.y - RADIUS + i / SIDE;
        if (!counts(c, at))
            continue;
        long double w = c->weights[i % SIDE] * c->weights[i / SIDE];
        long double x[2] = {sample_of(c, 0, at) - origin[0], sample_of(c, 1, at) - origin[1]};
        weight += w;
        products += w * x[0] * x[1];
        for (int k = 0; k < 2; k++) {
            sums[k] += w * x[k];
            squares[k] += w * x[k] * x[k];
        }
    }
    moments m = {.covariance = (products - sums[0] * sums[1] / weight) / weight};
    for (int k = 0; k < 2; k++) {
        m.means[k] = origin[k] + sums[k] / weight;
        m.variances[k] = (squares[k] - sums[k] * sums[k] / weight) / weight;
    }
    return m;
}

/* Samples far past the range can drown a variance in the rounding of their squares, or overflow.
 * Bytes are worked on in f32, and so overflow with a smaller range. */
static long double window_slack(const comparison *c, long double power, const long double below[2])
{
    long double limit = joint_type(c) == PXF_U8 ? 0x1p120L : 0x1p1000L, whole = below[0] * below[1];
    long double slack = 1e-14L * power / fminl(below[0], below[1]);
    return whole < limit && whole > 1 / limit && power < limit && slack < 0.1L ? slack : INFINITY;
}

static void add_window(const comparison *c, pxf_oracle_place place, tally *t)
{
    if (place.x < RADIUS || place.x >= c->grid.width - RADIUS || place.y < RADIUS ||
        place.y >= c->grid.height - RADIUS)
        return;
    moments m = moments_around(c, place);
    long double c1 = 0.01L * c->range * 0.01L * c->range, c2 = 9 * c1;
    long double brightness = m.means[0] * m.means[0] + m.means[1] * m.means[1];
    long double variance = m.variances[0] + m.variances[1];
    long double below[2] = {brightness + c1, variance + c2};
    t->count++;
    t->sum += (2 * m.means[0] * m.means[1] + c1) * (2 * m.covariance + c2) / (below[0] * below[1]);
    t->slack += window_slack(c, brightness + variance, below);
}

static tally tally_of(const comparison *c, pxf_shape result, pxf_oracle_place wanted)
{
    tally t = {0};
    int64_t count =
        pxf_oracle_size(&(pxf_oracle_value){.shape = c->grid, .entries = 1}) / result.batch;
    for (int64_t i = wanted.channel; i < count; i += result.channels) {
        pxf_oracle_place place = pxf_oracle_place_of(c->grid, wanted.image * count + i);
        if (!counts(c, place))
            continue;
        t.hole |= !isfinite(sample_of(c, 0, place));
        (c->call->op == DO_SSIM ? add_window : add_difference)(c, place, &t);
    }
    return t;
}

static void store_score(const comparison *c, tally t, pxf_oracle_value *out, int64_t index)
{
    long double score = t.sum / t.count, slack = 1e-4L + t.slack / t.count;
    if (c->call->op == DO_PSNR) {
        long double rms = sqrtl(score);
        score = 20 * log10l(c->range / rms);
        bool past_f64 = isfinite(score) && (fabsl(score) > 6000 || rms < DBL_MIN);
        slack = past_f64 || isinf(t.slack) ? INFINITY : isinf(score) ? 0 : 1e-5L;
    }
    bool has_score = !t.hole && t.count > 0 && !isnan(c->range);
    out->samples[index] = has_score ? (double)score : NAN;
    if (has_score && slack > 0)
        pxf_oracle_allow(out, index, score, slack);
}

/* ssim and psnr. A range for each image has nothing to go with once the batch is pooled. */
bool pxf_oracle_similarity(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *const *in = call->operands;
    const pxf_oracle_value *range = in[2];
    long double white = pxf_oracle_white(in[1]->shape.type);
    pxf_oracle_value joint;
    if (!pxf_oracle_is_image(in[1]) ||
        (range ? !pxf_oracle_is_scale(range) : pxf_oracle_white(in[0]->shape.type) != white) ||
        !pxf_oracle_broadcast(in, OPERAND_SLOTS, PXF_F64, &joint))
        return false;
    comparison c = {call, joint.shape, white, {0}};
    pxf_oracle_free(&joint);
    pxf_shape shape = pxf_oracle_pooled(c.grid, call->options.pool);
    if ((call->op == DO_SSIM && (c.grid.width < SIDE || c.grid.height < SIDE)) ||
        (range && range->shape.batch > shape.batch))
        return false;
    for (int i = 0; i < SIDE; i++)
        c.weights[i] = expl(-(i - RADIUS) * (i - RADIUS) / (2 * 1.5L * 1.5L));
    *out = pxf_oracle_create(PXF_STATISTIC, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        c.range = range ? fabsl(pxf_oracle_reading(range, place)) : white;
        store_score(&c, tally_of(&c, shape, place), out, i);
    }
    return true;
}
