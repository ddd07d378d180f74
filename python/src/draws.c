/* The instructions. Each draws from the distribution that torchvision's transform has. */
#include "draws.h"

#include "portable/prelude.h"

#include "portable/limits.h"
#include "portable/transcendental.h"
#include "portable/trigonometry.h"

enum { X, Y };

static double lesser(double a, double b)
{
    return b < a ? b : a;
}

static double greater(double a, double b)
{
    return b > a ? b : a;
}

/* ---- The generator, which is SplitMix64 ---- */

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t pxf_py_mix(uint64_t key, uint64_t number)
{
    return scramble(scramble(key + GOLDEN_STEP) + number);
}

/* From `low` up to `high`. */
static double uniform(py_sample *s, double low, double high)
{
    s->random += GOLDEN_STEP;
    return low + (high - low) * ((double)(scramble(s->random) >> 11) * 0x1p-53);
}

/* A whole number from 0 to `highest`, both included. */
static double whole_up_to(py_sample *s, double highest)
{
    return (double)(int64_t)uniform(s, 0, lesser(highest + 1, 0x1p53));
}

/* in: low, high. out: a number between them. */
static void number(py_sample *s, const double *in)
{
    s->out[0] = (float)uniform(s, in[0], in[1]);
}

/* in: a probability, and how many instructions it governs. out: whether they apply. */
static void chance(py_sample *s, const double *in)
{
    bool applies = uniform(s, 0, 1) < in[0];
    if (!applies && !s->skipped)
        s->skipped = (size_t)in[1] + 1; /* this one is counted off too */
    s->out[0] = applies;
}

/* ---- Moving boxes ---- */

/* It takes a point (x, y, 1) of the image to where a transform puts it. */
typedef struct matrix {
    double at[3][3];
} matrix;

static void map_point(const matrix *m, double x, double y, double out[2])
{
    double depth = m->at[2][0] * x + m->at[2][1] * y + m->at[2][2];
    for (int axis = X; axis <= Y; axis++)
        out[axis] = (m->at[axis][0] * x + m->at[axis][1] * y + m->at[axis][2]) / depth;
}

void pxf_py_clip_boxes(py_sample *s)
{
    for (size_t i = 0; i < 4 * s->box_count; i++)
        s->boxes[i] = lesser(greater(s->boxes[i], 0), s->size[i % 2]);
}

/* Each box becomes the bounds of its corners. One that a crop has flattened to a line would regain
 * an area from a rotation, so there it shrinks to a point. */
static void move_boxes(py_sample *s, const matrix *m)
{
    if (s->skipped)
        return;
    bool turns = m->at[X][Y] != 0 || m->at[Y][X] != 0;
    for (double *box = s->boxes; box != s->boxes + 4 * s->box_count; box += 4) {
        bool is_flat = box[0] == box[2] || box[1] == box[3];
        double low[2], high[2], corner[2];
        for (int i = 0; i < (turns && is_flat ? 1 : 4); i++) {
            map_point(m, box[i & 1 ? 2 : 0], box[i & 2 ? 3 : 1], corner);
            for (int axis = X; axis <= Y; axis++) {
                low[axis] = i ? lesser(low[axis], corner[axis]) : corner[axis];
                high[axis] = i ? greater(high[axis], corner[axis]) : corner[axis];
            }
        }
        memcpy(box, low, sizeof low);
        memcpy(box + 2, high, sizeof high);
    }
    pxf_py_clip_boxes(s);
}

/* ---- Crops, resizes and flips ---- */

/* Along one axis, the image becomes that part of itself, resized to `size`. Products come before
 * quotients, so that a window of whole pixels stays exact. */
static void show(py_sample *s, int axis, py_span part, double size)
{
    py_span *window = &s->window[axis];
    window->start += window->length * part.start / s->size[axis];
    window->length = window->length * part.length / s->size[axis];
    s->size[axis] = size;
    if (s->box_count == 0)
        return;
    matrix m = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    m.at[axis][axis] = size / part.length;
    m.at[axis][2] = -part.start * m.at[axis][axis];
    move_boxes(s, &m);
}

static void cut(py_sample *s, int axis, double start, double size)
{
    show(s, axis, (py_span){start, size}, size);
}

/* out: width, height. */
static void size(py_sample *s, const double *in)
{
    (void)in;
    s->out[X] = (float)s->size[X];
    s->out[Y] = (float)s->size[Y];
}

static void open_window(py_sample *s, const double *in)
{
    (void)in;
    s->window[X] = (py_span){0, s->size[X]};
    s->window[Y] = (py_span){0, s->size[Y]};
}

/* out: the window, as a box for crop_resize. */
static void window_box(py_sample *s, const double *in)
{
    (void)in;
    for (int axis = X; axis <= Y; axis++) {
        s->out[axis] = (float)s->window[axis].start;
        s->out[axis + 2] = (float)s->window[axis].length;
    }
}

/* out: the window, as an inverse matrix of 2x3 for warp. */
static void window_matrix(py_sample *s, const double *in)
{
    (void)in;
    float *row = s->out;
    for (int axis = X; axis <= Y; axis++, row += 3) {
        double step = s->window[axis].length / s->size[axis];
        row[axis] = (float)step;
        row[!axis] = 0;
        row[2] = (float)(s->window[axis].start + (step - 1) / 2);
    }
}

/* in: a probability, and the axis. out: whether it is flipped. */
static void flip(py_sample *s, const double *in)
{
    int axis = in[1] != 0;
    bool flips = uniform(s, 0, 1) < in[0];
    if (flips)
        show(s, axis, (py_span){s->size[axis], -s->size[axis]}, s->size[axis]);
    s->out[0] = flips;
}

/* in: width, height. */
static void resize(py_sample *s, const double *in)
{
    for (int axis = X; axis <= Y; axis++)
        show(s, axis, (py_span){0, s->size[axis]}, in[axis]);
}

/* in: the shorter side, and the most that the longer may be. One of them may be 0, for none. */
static void resize_by_side(py_sample *s, const double *in)
{
    int shorter = s->size[Y] < s->size[X], longer = !shorter;
    double to[2] = {s->size[X], s->size[Y]}, most = in[1];
    if (in[0] != 0) {
        to[longer] = floor(in[0] * to[longer] / to[shorter]);
        to[shorter] = in[0];
    }
    if (in[0] == 0 || (most != 0 && to[longer] > most)) {
        to[shorter] = greater(floor(most * to[shorter] / to[longer]), 1);
        to[longer] = most;
    }
    resize(s, to);
}

/* in: left, top, right, bottom. */
static void pad(py_sample *s, const double *in)
{
    for (int axis = X; axis <= Y; axis++)
        cut(s, axis, -in[axis], s->size[axis] + in[axis] + in[axis + 2]);
}

/* in: width, height, and whether a smaller image may be padded. */
static void center_crop(py_sample *s, const double *in)
{
    if ((s->too_small = in[2] == 0 && (s->size[X] < in[X] || s->size[Y] < in[Y])))
        return;
    for (int axis = X; axis <= Y; axis++) {
        double spare = s->size[axis] - in[axis];
        cut(s, axis, spare < 0 ? -floor(-spare / 2) : rint(spare / 2), in[axis]);
    }
}

/* in: as for center_crop. What an image lacks is padded on both of its sides. */
static void random_crop(py_sample *s, const double *in)
{
    if ((s->too_small = in[2] == 0 && (s->size[X] < in[X] || s->size[Y] < in[Y])))
        return;
    for (int axis = X; axis <= Y; axis++) {
        double spare = s->size[axis] - in[axis];
        cut(s, axis, lesser(spare, 0) + whole_up_to(s, fabs(spare)), in[axis]);
    }
}

/* The ranges of a rectangle's share of the image's area, and of its aspect ratio. */
enum { LEAST_AREA, MOST_AREA, LEAST_RATIO, MOST_RATIO, AFTER_RANGES };
enum { LOG_OF_RATIOS = MAX_DRAW_ARGUMENTS - 1 };

static void prepare_ranges(double *in)
{
    in[LOG_OF_RATIOS] = log_f64(in[MOST_RATIO] / in[LEAST_RATIO]);
}

/* Tries ten times for a rectangle whose sides are from `least` to the image's less `margin`. The
 * ratio is that of the side along `axis` to the other, and its logarithm is uniform. */
static bool find_rectangle(py_sample *s, const double *in, int axis, double least, double margin,
                           py_span found[2])
{
    for (int tries = 0; tries < 10; tries++) {
        double area = s->size[X] * s->size[Y] * uniform(s, in[LEAST_AREA], in[MOST_AREA]);
        double ratio = in[LEAST_RATIO] * exp_f32((float)uniform(s, 0, in[LOG_OF_RATIOS]));
        found[axis].length = rint(sqrt(area * ratio));
        found[!axis].length = rint(sqrt(area / ratio));
        if (lesser(found[X].length, found[Y].length) >= least &&
            found[X].length <= s->size[X] - margin && found[Y].length <= s->size[Y] - margin) {
            found[X].start = whole_up_to(s, s->size[X] - found[X].length);
            found[Y].start = whole_up_to(s, s->size[Y] - found[Y].length);
            return true;
        }
    }
    return false;
}

/* in: the ranges, width, height. If no rectangle fits, it is the largest in the middle. */
static void resized_crop(py_sample *s, const double *in)
{
    py_span part[2];
    if (!find_rectangle(s, in, X, 1, 0, part)) {
        part[X].length = lesser(s->size[X], greater(rint(s->size[Y] * in[MOST_RATIO]), 1));
        part[Y].length = lesser(s->size[Y], greater(rint(s->size[X] / in[LEAST_RATIO]), 1));
        for (int axis = X; axis <= Y; axis++)
            part[axis].start = floor((s->size[axis] - part[axis].length) / 2);
    }
    for (int axis = X; axis <= Y; axis++)
        show(s, axis, part[axis], in[AFTER_RANGES + axis]);
}

/* in: the ranges. out: left, top, right, bottom, and a seed for noise. */
static void erase(py_sample *s, const double *in)
{
    py_span part[2];
    bool found = find_rectangle(s, in, Y, 0, 1, part);
    for (int axis = X; axis <= Y; axis++) {
        s->out[axis] = found ? (float)part[axis].start : 0;
        s->out[axis + 2] = found ? (float)(part[axis].start + part[axis].length) : 0;
    }
    s->out[4] = (float)whole_up_to(s, 0xffffff);
}

/* ---- Warps ---- */

/* Moves the boxes, and writes the inverse as warp takes it, with pixels' centres at whole numbers.
 */
static void warp(py_sample *s, const matrix *m)
{
    move_boxes(s, m);
    double inverse[3][3], determinant = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            const double *next = m->at[(j + 1) % 3], *last = m->at[(j + 2) % 3];
            inverse[i][j] =
                next[(i + 1) % 3] * last[(i + 2) % 3] - next[(i + 2) % 3] * last[(i + 1) % 3];
        }
        determinant += m->at[0][i] * inverse[i][0];
        inverse[i][2] += (inverse[i][X] + inverse[i][Y]) / 2;
    }
    float *out = s->out;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            *out++ = (float)((inverse[i][j] - (i < 2 ? inverse[2][j] / 2 : 0)) / determinant);
}

static double radians(double degrees)
{
    return degrees * (3.14159265358979323846 / 180);
}

/* The image grows about its centre by whole pixels each way, until it holds the turned corners.
 * After quarter turns it fits them exactly. */
static void expand(py_sample *s, matrix *m)
{
    const double slack = 1e-4, old[2] = {s->size[X], s->size[Y]};
    bool is_upright = fabs(m->at[X][X] * m->at[X][Y]) < 1e-12;
    for (int axis = X; axis <= Y; axis++) {
        double extent = fabs(m->at[axis][X]) * old[X] + fabs(m->at[axis][Y]) * old[Y];
        double margin = -floor((old[axis] - extent) / 2 + slack);
        s->size[axis] = is_upright ? rint(extent) : old[axis] + 2 * margin;
        m->at[axis][2] += (s->size[axis] - old[axis]) / 2;
    }
}

/* Angles are in degrees, clockwise. A shift is the most either way, as a share of the side. A
 * centre of NaN is the middle. out: a matrix of 3x3, whose last row is 0, 0, 1. */
static void affine(py_sample *s, const double *in)
{
    enum {
        ANGLES = 0,
        SCALES = 2,
        SHEARS_X = 4,
        SHEARS_Y = 6,
        SHIFTS = 8,
        CENTRE = 10,
        EXPAND = 12
    };
    double angle = radians(uniform(s, in[ANGLES], in[ANGLES + 1]));
    double scale = uniform(s, in[SCALES], in[SCALES + 1]);
    double shear_x = radians(uniform(s, in[SHEARS_X], in[SHEARS_X + 1]));
    double shear_y = radians(uniform(s, in[SHEARS_Y], in[SHEARS_Y + 1]));

    /* A shear along x, then one along y, then the rotation. */
    double slant_x = sin_f64(shear_x) / cos_f64(shear_x);
    double slant_y = sin_f64(shear_y) / cos_f64(shear_y);
    double cosine = scale * cos_f64(angle), sine = scale * sin_f64(angle);
    matrix m = {{{cosine, -sine, 0}, {sine, cosine, 0}, {0, 0, 1}}};
    double centre[2];
    for (int axis = X; axis <= Y; axis++)
        centre[axis] = isnan(in[CENTRE + axis]) ? s->size[axis] / 2 : in[CENTRE + axis];
    for (int axis = X; axis <= Y; axis++) {
        double *row = m.at[axis], most = in[SHIFTS + axis] * s->size[axis];
        row[X] -= row[Y] * slant_y;
        row[Y] -= row[X] * slant_x;
        row[2] = centre[axis] + rint(uniform(s, -most, most));
        row[2] -= row[X] * centre[X] + row[Y] * centre[Y];
    }
    if (in[EXPAND] != 0)
        expand(s, &m);
    warp(s, &m);
}

/* in: the share of half a side by which each corner may move inward. out: a matrix of 3x3. */
static void perspective(py_sample *s, const double *in)
{
    enum { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT };
    double last[2], at[2][4], skew[2], right[2], bottom[2];
    for (int axis = X; axis <= Y; axis++) {
        last[axis] = greater(s->size[axis] - 1, 1);
        for (int corner = 0; corner < 4; corner++) {
            double inward = whole_up_to(s, floor(in[0] * floor(s->size[axis] / 2)));
            at[axis][corner] = corner >> axis & 1 ? last[axis] - inward : inward;
        }
        right[axis] = at[axis][TOP_RIGHT] - at[axis][BOTTOM_RIGHT];
        bottom[axis] = at[axis][BOTTOM_LEFT] - at[axis][BOTTOM_RIGHT];
        skew[axis] = at[axis][TOP_LEFT] - at[axis][TOP_RIGHT] - bottom[axis];
    }
    /* The map from the unit square has a closed form, in which the last row comes first. */
    double area = right[X] * bottom[Y] - right[Y] * bottom[X];
    double tilt_x = (skew[X] * bottom[Y] - skew[Y] * bottom[X]) / area;
    double tilt_y = (skew[Y] * right[X] - skew[X] * right[Y]) / area;
    matrix m = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; /* which stays if three corners are in line */
    if (area != 0 && (1 + tilt_x) * (1 + tilt_y) * (1 + tilt_x + tilt_y) != 0) {
        m.at[2][X] = tilt_x / last[X];
        m.at[2][Y] = tilt_y / last[Y];
        for (int axis = X; axis <= Y; axis++) {
            double origin = m.at[axis][2] = at[axis][TOP_LEFT];
            m.at[axis][X] = (at[axis][TOP_RIGHT] * (1 + tilt_x) - origin) / last[X];
            m.at[axis][Y] = (at[axis][BOTTOM_LEFT] * (1 + tilt_y) - origin) / last[Y];
        }
    }
    warp(s, &m);
}

/* ---- Colour ---- */

enum { BRIGHTNESS = 1, CONTRAST, SATURATION, HUE };

/* in: the ranges of the four adjustments, which are NaN for one that is not made; and then the
 * slots, each of which can make one of them. An image's adjustments take the first slots that keep
 * its order. out: for each slot, its factor or shift, which does nothing if the slot is not taken.
 */
static void jitter(py_sample *s, const double *in)
{
    enum { NEUTRAL, DRAWN };
    float amounts[][HUE + 1] = {[NEUTRAL] = {[BRIGHTNESS] = 1, 1, 1, 0}, [DRAWN] = {0}};
    const double *end = in + MAX_DRAW_ARGUMENTS;
    int order[HUE + 1] = {0}, count = 0;
    for (int kind = BRIGHTNESS; kind <= HUE; kind++, in += 2) {
        amounts[DRAWN][kind] = (float)uniform(s, in[0], in[1]);
        if (!isnan(in[0])) { /* shuffles it in */
            int place = (int)whole_up_to(s, count);
            order[count++] = order[place];
            order[place] = kind;
        }
    }
    const int *next = order;
    for (float *out = s->out; in < end && *in >= BRIGHTNESS && *in <= HUE; in++) {
        int kind = (int)*in, is_taken = kind == *next; /* no branch, which would be mispredicted */
        *out++ = amounts[is_taken][kind];
        next += is_taken;
    }
}

const py_draw *pxf_py_find_draw(const char *name)
{
    static const py_draw draws[] = {
        {"number", number, .is_random = true},
        {"chance", chance, .is_random = true},
        {"size", size, .is_random = false},
        {"open_window", open_window, .is_random = false},
        {"window_box", window_box, .is_random = false},
        {"window_matrix", window_matrix, .is_random = false},
        {"flip", flip, .is_random = true},
        {"resize", resize, .is_random = false},
        {"resize_by_side", resize_by_side, .is_random = false},
        {"pad", pad, .is_random = false},
        {"center_crop", center_crop, .is_random = false},
        {"random_crop", random_crop, .is_random = true},
        {"resized_crop", resized_crop, prepare_ranges, .is_random = true},
        {"erase", erase, prepare_ranges, .is_random = true},
        {"affine", affine, .is_random = true},
        {"perspective", perspective, .is_random = true},
        {"jitter", jitter, .is_random = true},
    };
    for (size_t i = 0; i < sizeof draws / sizeof *draws; i++)
        if (strcmp(draws[i].name, name) == 0)
            return &draws[i];
    return NULL;
}
