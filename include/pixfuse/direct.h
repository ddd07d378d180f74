/* One-call forms: every statistic and operation, for when you want one answer and no pipeline.
 *
 *     double mean[3];
 *     pxf_image_mean(&photo, NULL, mean, 3);
 *
 *     pxf_image small = {0};
 *     pxf_image_resize(&photo, 320, 240, NULL, &small, NULL);
 *
 * pxf_image_NAME means what pxf_NAME does, and runs on the device of its first image. Behind it is
 * a cached pipeline, so a call that differs from an earlier one only in its pixels or its numbers
 * just binds and runs. Calls do not fuse, and a CUDA graph must not capture one: use a pipeline.
 * Arguments are only borrowed. On failure, see pxf_last_error. Threads: all calls may overlap. */
#ifndef PIXFUSE_DIRECT_H
#define PIXFUSE_DIRECT_H

#include "pixfuse/operations.h"
#include "pixfuse/statistics.h"

/* ---- Arguments that may be an image or numbers ---- */

/* Make one with the calls below. All zeros, or PXF_NO_ARG, leaves an optional argument out. */
typedef struct pxf_arg {
    int kind; /* all members are private */
    size_t count;
    union {
        const void *pointer;
        int64_t integer;
        double real;
    } as;
} pxf_arg;

#ifdef __cplusplus
#define PXF_NO_ARG (pxf_arg{})
#else
#define PXF_NO_ARG ((pxf_arg){0})
#endif

PXF_API pxf_arg pxf_arg_image(const pxf_image *image);
PXF_API pxf_arg pxf_arg_int(int64_t number);
PXF_API pxf_arg pxf_arg_real(double number);
PXF_API pxf_arg pxf_arg_ints(const int64_t *numbers, size_t count);
PXF_API pxf_arg pxf_arg_reals(const double *numbers, size_t count);
PXF_API pxf_arg pxf_arg_list(const pxf_list *list);
/* Numbers for each image of a batch, as a batch of 1x1 images. They count as a statistic does, so
 * they go with images of any size, and an infinity among them is a hole. */
PXF_API pxf_arg pxf_arg_statistic(const pxf_image *numbers);

/* ---- Any operation by its name, for front ends such as the C++ header ---- */

/* A choice, or the name of a type. */
PXF_API pxf_arg pxf_arg_text(const char *text);
/* Images of mixed sizes, with one type, channels and device. */
PXF_API pxf_arg pxf_arg_batch(const pxf_image *images, size_t count);

/* As pxf_argument. An integer or a flag comes from pxf_arg_int. */
typedef struct pxf_image_argument {
    const char *name; /* a keyword; NULL means the parameter at this position */
    pxf_arg value;
} pxf_image_argument;

/* Runs the operation of table.h with that name, on the device of its first image. `out` and
 * `stream` are as in the operations that give images, below. */
PXF_API pxf_status pxf_image_call(const char *name, const pxf_image_argument *arguments,
                                  size_t count, pxf_image *out, pxf_stream stream);

/* It may describe and read `result`, and must not keep it. */
typedef pxf_status pxf_result_reader(pxf_value result, pxf_stream stream, void *user);

/* Likewise runs a statistic, and then returns what `read` does. */
PXF_API pxf_status pxf_image_measure(const char *name, const pxf_image_argument *arguments,
                                     size_t count, pxf_result_reader *read, void *user,
                                     pxf_stream stream);

/* ---- Statistics ----
 * These wait for the stream. Results are ordered by image, then channel, then entry, and
 * `capacity` is the room in `out`. */

/* A NULL pointer to this means the defaults. */
typedef struct pxf_image_stat_params {
    const pxf_image *mask; /* only samples where it is not zero are looked at */
    pxf_pool pool;
    pxf_stream stream;
} pxf_image_stat_params;

PXF_API pxf_status pxf_image_count(const pxf_image *a, const pxf_image_stat_params *params,
                                   int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_count_nan(const pxf_image *a, const pxf_image_stat_params *params,
                                       int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_count_inf(const pxf_image *a, const pxf_image_stat_params *params,
                                       int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_count_nonzero(const pxf_image *a, const pxf_image_stat_params *params,
                                           int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_count_in_range(const pxf_image *a, pxf_arg lo, pxf_arg hi,
                                            const pxf_image_stat_params *params, int64_t *out,
                                            size_t capacity);
PXF_API pxf_status pxf_image_fraction_below(const pxf_image *a, pxf_arg t,
                                            const pxf_image_stat_params *params, double *out,
                                            size_t capacity);
PXF_API pxf_status pxf_image_sum(const pxf_image *a, const pxf_image_stat_params *params,
                                 double *out, size_t capacity);
PXF_API pxf_status pxf_image_mean(const pxf_image *a, const pxf_image_stat_params *params,
                                  double *out, size_t capacity);
PXF_API pxf_status pxf_image_std(const pxf_image *a, const pxf_image_stat_params *params,
                                 double *out, size_t capacity);
PXF_API pxf_status pxf_image_l1(const pxf_image *a, const pxf_image_stat_params *params,
                                double *out, size_t capacity);
PXF_API pxf_status pxf_image_l2(const pxf_image *a, const pxf_image_stat_params *params,
                                double *out, size_t capacity);
PXF_API pxf_status pxf_image_linf(const pxf_image *a, const pxf_image_stat_params *params,
                                  double *out, size_t capacity);
PXF_API pxf_status pxf_image_rms(const pxf_image *a, const pxf_image_stat_params *params,
                                 double *out, size_t capacity);
PXF_API pxf_status pxf_image_min(const pxf_image *a, const pxf_image_stat_params *params,
                                 double *out, size_t capacity);
PXF_API pxf_status pxf_image_max(const pxf_image *a, const pxf_image_stat_params *params,
                                 double *out, size_t capacity);
PXF_API pxf_status pxf_image_median(const pxf_image *a, const pxf_image_stat_params *params,
                                    double *out, size_t capacity);
PXF_API pxf_status pxf_image_quantile(const pxf_image *a, pxf_arg q,
                                      const pxf_image_stat_params *params, double *out,
                                      size_t capacity);
PXF_API pxf_status pxf_image_histogram(const pxf_image *a, pxf_arg bins, pxf_arg lo, pxf_arg hi,
                                       const pxf_image_stat_params *params, int64_t *out,
                                       size_t capacity);

/* `count` and `count_nonzero` with per="pixel": one number for each image. */
PXF_API pxf_status pxf_image_count_pixels(const pxf_image *a, const pxf_image_stat_params *params,
                                          int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_count_nonzero_pixels(const pxf_image *a,
                                                  const pxf_image_stat_params *params, int64_t *out,
                                                  size_t capacity);

/* 1 for true, and 0 for false. */
PXF_API pxf_status pxf_image_any(const pxf_image *a, const pxf_image_stat_params *params,
                                 int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_all(const pxf_image *a, const pxf_image_stat_params *params,
                                 int64_t *out, size_t capacity);

/* How near `a` is to the reference `b`. `data_range` is optional. */
PXF_API pxf_status pxf_image_ssim(const pxf_image *a, const pxf_image *b, pxf_arg data_range,
                                  const pxf_image_stat_params *params, double *out,
                                  size_t capacity);
PXF_API pxf_status pxf_image_psnr(const pxf_image *a, const pxf_image *b, pxf_arg data_range,
                                  const pxf_image_stat_params *params, double *out,
                                  size_t capacity);

/* Two entries for each channel: x, then y. */
PXF_API pxf_status pxf_image_argmin(const pxf_image *a, const pxf_image_stat_params *params,
                                    int64_t *out, size_t capacity);
PXF_API pxf_status pxf_image_argmax(const pxf_image *a, const pxf_image_stat_params *params,
                                    int64_t *out, size_t capacity);

/* A summary for each image. It has the sums and extrema of integers unrounded, too. */
PXF_API pxf_status pxf_image_stats(const pxf_image *a, const pxf_image_stat_params *params,
                                   pxf_summary *out, size_t capacity);

/* The same for any number of channels, where a pxf_summary has room for four: a summary for each
 * channel of each image. */
PXF_API pxf_status pxf_image_channel_stats(const pxf_image *a, const pxf_image_stat_params *params,
                                           pxf_channel_summary *out, size_t capacity);

/* ---- Operations that give images ----
 * These queue their work on `stream`. `out` has the result's shape and type, and may be an input.
 * If it is all zeros it is allocated, and is then yours to give to pxf_image_free.
 * If an argument is wrong, `out` and its pixels are left alone. */

/* Statistics along one axis, which has length 1 in `out`. The stream is that of `params`. */
PXF_API pxf_status pxf_image_count_along(const pxf_image *a, pxf_axis axis,
                                         const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_sum_along(const pxf_image *a, pxf_axis axis,
                                       const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_mean_along(const pxf_image *a, pxf_axis axis,
                                        const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_std_along(const pxf_image *a, pxf_axis axis,
                                       const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_l1_along(const pxf_image *a, pxf_axis axis,
                                      const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_l2_along(const pxf_image *a, pxf_axis axis,
                                      const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_min_along(const pxf_image *a, pxf_axis axis,
                                       const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_max_along(const pxf_image *a, pxf_axis axis,
                                       const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_argmin_along(const pxf_image *a, pxf_axis axis,
                                          const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_argmax_along(const pxf_image *a, pxf_axis axis,
                                          const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_any_along(const pxf_image *a, pxf_axis axis,
                                       const pxf_image_stat_params *params, pxf_image *out);
PXF_API pxf_status pxf_image_all_along(const pxf_image *a, pxf_axis axis,
                                       const pxf_image_stat_params *params, pxf_image *out);

/* Arithmetic. Here alone `out` may be of any type, which the result reaches as by `cast`: the sum
 * of two u8 images, stored as u8, saturates. */
/* Written by `make generate`: */
PXF_API pxf_status pxf_image_add(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_sub(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_mul(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_div(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_floor_div(const pxf_image *a, pxf_arg b, pxf_image *out,
                                       pxf_stream stream);
PXF_API pxf_status pxf_image_mod(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_neg(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_abs(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_sign(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_absdiff(const pxf_image *a, pxf_arg b, pxf_image *out,
                                     pxf_stream stream);
PXF_API pxf_status pxf_image_square(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_floor(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_ceil(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_round(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_minimum(const pxf_image *a, pxf_arg b, pxf_image *out,
                                     pxf_stream stream);
PXF_API pxf_status pxf_image_maximum(const pxf_image *a, pxf_arg b, pxf_image *out,
                                     pxf_stream stream);
PXF_API pxf_status pxf_image_clamp(const pxf_image *a, pxf_arg lo, pxf_arg hi, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_shift_left(const pxf_image *a, pxf_arg count, pxf_image *out,
                                        pxf_stream stream);
PXF_API pxf_status pxf_image_shift_right(const pxf_image *a, pxf_arg count, pxf_image *out,
                                         pxf_stream stream);
PXF_API pxf_status pxf_image_pow(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_sqrt(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_exp(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_log(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_sin(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_cos(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_atan2(const pxf_image *a, pxf_arg b, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_hypot(const pxf_image *a, pxf_arg b, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_tanh(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_sigmoid(const pxf_image *a, pxf_image *out, pxf_stream stream);
/* End of what it writes. */

/* The same, with the image on the right: b - a, b / a, and b to the power a. */
PXF_API pxf_status pxf_image_rsub(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_rdiv(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_rpow(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);

/* Comparisons and logic. */
/* Written by `make generate`: */
PXF_API pxf_status pxf_image_lt(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_le(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_gt(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_ge(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_eq(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_ne(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_isnan(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_isfinite(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_bit_and(const pxf_image *a, pxf_arg b, pxf_image *out,
                                     pxf_stream stream);
PXF_API pxf_status pxf_image_bit_or(const pxf_image *a, pxf_arg b, pxf_image *out,
                                    pxf_stream stream);
PXF_API pxf_status pxf_image_bit_xor(const pxf_image *a, pxf_arg b, pxf_image *out,
                                     pxf_stream stream);
PXF_API pxf_status pxf_image_bit_not(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_where(const pxf_image *cond, pxf_arg x, pxf_arg y, pxf_image *out,
                                   pxf_stream stream);
/* End of what it writes. */

/* To another type: the same value, the same brightness, or the same bits. */
PXF_API pxf_status pxf_image_cast(const pxf_image *a, pxf_type type, pxf_image *out,
                                  pxf_stream stream);
PXF_API pxf_status pxf_image_convert(const pxf_image *a, pxf_type type, pxf_image *out,
                                     pxf_stream stream);
PXF_API pxf_status pxf_image_reinterpret(const pxf_image *a, pxf_type type, pxf_image *out,
                                         pxf_stream stream);

/* Replacing samples. `below`, `above`, `fill` and `nodata` are optional. */
PXF_API pxf_status pxf_image_fill(const pxf_image *a, pxf_arg value, pxf_image *out,
                                  pxf_stream stream);
PXF_API pxf_status pxf_image_replace(const pxf_image *a, pxf_arg old_value, pxf_arg new_value,
                                     pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_threshold(const pxf_image *a, pxf_arg t, pxf_arg below, pxf_arg above,
                                       pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_mask(const pxf_image *a, const pxf_image *m, pxf_arg fill,
                                  pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_keep(const pxf_image *a, pxf_arg lo, pxf_arg hi, pxf_image *out,
                                  pxf_stream stream);
PXF_API pxf_status pxf_image_valid(const pxf_image *a, pxf_arg nodata, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_lut(const pxf_image *a, pxf_arg table, pxf_image *out,
                                 pxf_stream stream);
PXF_API pxf_status pxf_image_lut_with_fill(const pxf_image *a, pxf_arg table, pxf_arg fill,
                                           pxf_image *out, pxf_stream stream);
/* `replace` with per="pixel". */
PXF_API pxf_status pxf_image_replace_pixels(const pxf_image *a, pxf_arg old_value,
                                            pxf_arg new_value, pxf_image *out, pxf_stream stream);

/* The channels of each pixel as a vector. `m` is a list, an image of one channel, or numbers, which
 * are one column. It has a row for each channel of `a`. */
PXF_API pxf_status pxf_image_softmax(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_matmul(const pxf_image *a, pxf_arg m, pxf_image *out,
                                    pxf_stream stream);
PXF_API pxf_status pxf_image_dot(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_cross(const pxf_image *a, pxf_arg b, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_outer(const pxf_image *a, pxf_arg b, pxf_image *out,
                                   pxf_stream stream);

/* Colour spaces, of floats. */
PXF_API pxf_status pxf_image_to_srgb(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_from_srgb(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_to_hsv(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_from_hsv(const pxf_image *a, pxf_image *out, pxf_stream stream);

/* Colour and channels. `alpha` is optional. */
PXF_API pxf_status pxf_image_gray(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_rgb(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_rgba(const pxf_image *a, pxf_arg alpha, pxf_image *out,
                                  pxf_stream stream);
PXF_API pxf_status pxf_image_channels(const pxf_image *a, const int *indices, size_t count,
                                      pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_merge(const pxf_image *parts, size_t count, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_from_nv12(const pxf_image *y, const pxf_image *uv, pxf_matrix matrix,
                                       pxf_range range, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_from_i420(const pxf_image *y, const pxf_image *u, const pxf_image *v,
                                       pxf_matrix matrix, pxf_range range, pxf_image *out,
                                       pxf_stream stream);
PXF_API pxf_status pxf_image_from_yuyv(const pxf_image *a, pxf_matrix matrix, pxf_range range,
                                       pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_demosaic(const pxf_image *a, pxf_bayer pattern, pxf_image *out,
                                      pxf_stream stream);

/* A NULL pointer to this means the defaults. */
typedef struct pxf_image_colormap_params {
    pxf_arg lo, hi; /* the image's minimum and maximum by default */
    pxf_palette name;
    pxf_arg hole; /* the colour of holes; black by default */
} pxf_image_colormap_params;

PXF_API pxf_status pxf_image_colormap(const pxf_image *a, const pxf_image_colormap_params *params,
                                      pxf_image *out, pxf_stream stream);

/* A NULL pointer to this means the defaults. `fill` is only for PXF_BORDER_CONSTANT. */
typedef struct pxf_image_border_params {
    pxf_border border;
    pxf_arg fill;
} pxf_image_border_params;

/* Geometry. These copy; pxf_view_crop and its kin do not. `fill` is optional. */
PXF_API pxf_status pxf_image_crop(const pxf_image *a, int32_t x, int32_t y, int32_t width,
                                  int32_t height, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_center_crop(const pxf_image *a, int32_t width, int32_t height,
                                         pxf_arg fill, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_slice(const pxf_image *a, pxf_axis axis, int32_t start, int32_t count,
                                   int32_t step, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_flip_x(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_flip_y(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_transpose(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_rot90(const pxf_image *a, int32_t k, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_shift(const pxf_image *a, int32_t dx, int32_t dy, pxf_arg fill,
                                   pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_pad(const pxf_image *a, int32_t left, int32_t top, int32_t right,
                                 int32_t bottom, pxf_arg fill, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_shift_with_border(const pxf_image *a, int32_t dx, int32_t dy,
                                               const pxf_image_border_params *params,
                                               pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_pad_with_border(const pxf_image *a, int32_t left, int32_t top,
                                             int32_t right, int32_t bottom,
                                             const pxf_image_border_params *params, pxf_image *out,
                                             pxf_stream stream);
PXF_API pxf_status pxf_image_coord_x(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_coord_y(const pxf_image *a, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_stack(const pxf_image *parts, size_t count, pxf_image *out,
                                   pxf_stream stream);

/* A NULL pointer to this means the defaults. */
typedef struct pxf_image_resize_params {
    pxf_method method;
    pxf_align align;
    bool no_antialias;
    const pxf_image *mask; /* samples where it is zero are left out, like holes */
    pxf_holes holes;
} pxf_image_resize_params;

PXF_API pxf_status pxf_image_resize(const pxf_image *a, int32_t width, int32_t height,
                                    const pxf_image_resize_params *params, pxf_image *out,
                                    pxf_stream stream);
PXF_API pxf_status pxf_image_resize_side(const pxf_image *a, pxf_side side, int32_t length,
                                         const pxf_image_resize_params *params, pxf_image *out,
                                         pxf_stream stream);

/* A NULL pointer to this means the defaults. */
typedef struct pxf_image_letterbox_params {
    pxf_arg fill; /* 114 by default */
    bool antialias;
    pxf_method method;
} pxf_image_letterbox_params;

PXF_API pxf_status pxf_image_letterbox(const pxf_image *a, int32_t width, int32_t height,
                                       const pxf_image_letterbox_params *params, pxf_image *out,
                                       pxf_stream stream);

/* The point (x, y) of a letterbox is ((x - left) / scale, (y - top) / scale) in its source. */
typedef struct pxf_placement {
    double scale, left, top;
} pxf_placement;

/* It needs only sizes, and touches no device. */
PXF_API pxf_status pxf_image_letterbox_map(int32_t source_width, int32_t source_height,
                                           int32_t width, int32_t height, pxf_placement *out);

/* `out` is a batch, with an image for each row of `boxes`. */
PXF_API pxf_status pxf_image_crop_resize(const pxf_image *a, const pxf_list *boxes, int32_t width,
                                         int32_t height, pxf_box_format format, pxf_image *out,
                                         pxf_stream stream);

/* Each of the next four structs is as its namesake in operations.h, and a NULL pointer to one
 * means the defaults. */
typedef struct pxf_image_crop_resize_params {
    pxf_box_format format;
    pxf_method method;
    bool antialias;
    pxf_arg index;
    bool isolate;
} pxf_image_crop_resize_params;

PXF_API pxf_status pxf_image_crop_resize_with_params(const pxf_image *a, const pxf_list *boxes,
                                                     int32_t width, int32_t height,
                                                     const pxf_image_crop_resize_params *params,
                                                     pxf_image *out, pxf_stream stream);

typedef struct pxf_image_remap_params {
    pxf_method method;
    pxf_border border;
    pxf_arg fill;
} pxf_image_remap_params;

PXF_API pxf_status pxf_image_remap(const pxf_image *a, const pxf_image *x, const pxf_image *y,
                                   const pxf_image_remap_params *params, pxf_image *out,
                                   pxf_stream stream);

typedef struct pxf_image_warp_params {
    int32_t width, height;
    bool inverse;
    pxf_method method;
    pxf_border border;
    pxf_arg fill;
} pxf_image_warp_params;

/* `matrix` is 6 or 9 numbers, a list or an image, as for pxf_warp. */
PXF_API pxf_status pxf_image_warp(const pxf_image *a, pxf_arg matrix,
                                  const pxf_image_warp_params *params, pxf_image *out,
                                  pxf_stream stream);

typedef struct pxf_image_rotate_params {
    bool expand;
    pxf_method method;
    pxf_border border;
    pxf_arg fill;
} pxf_image_rotate_params;

PXF_API pxf_status pxf_image_rotate(const pxf_image *a, pxf_arg degrees,
                                    const pxf_image_rotate_params *params, pxf_image *out,
                                    pxf_stream stream);
PXF_API pxf_status pxf_image_scatter(const pxf_image *a, const pxf_image *x, const pxf_image *y,
                                     int32_t width, int32_t height, pxf_pick combine,
                                     pxf_image *out, pxf_stream stream);

/* From `count` images of mixed sizes, with one type, channels and device, to a batch of one size.
 * Other sizes and another count use the same cached pipeline. A warp must be given a size. */
PXF_API pxf_status pxf_image_batch_resize(const pxf_image *images, size_t count, int32_t width,
                                          int32_t height, const pxf_image_resize_params *params,
                                          pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_batch_letterbox(const pxf_image *images, size_t count, int32_t width,
                                             int32_t height,
                                             const pxf_image_letterbox_params *params,
                                             pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_batch_center_crop(const pxf_image *images, size_t count, int32_t width,
                                               int32_t height, pxf_arg fill, pxf_image *out,
                                               pxf_stream stream);
PXF_API pxf_status pxf_image_batch_crop_resize(const pxf_image *images, size_t count,
                                               const pxf_list *boxes, int32_t width, int32_t height,
                                               const pxf_image_crop_resize_params *params,
                                               pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_batch_warp(const pxf_image *images, size_t count, pxf_arg matrix,
                                        const pxf_image_warp_params *params, pxf_image *out,
                                        pxf_stream stream);

/* Neighbourhoods. `mask` may be NULL. */
PXF_API pxf_status pxf_image_decimate(const pxf_image *a, int32_t n, const pxf_image *mask,
                                      pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_bilateral(const pxf_image *a, int32_t radius, double sigma_space,
                                       double sigma_range, pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_fill_holes(const pxf_image *a, int32_t radius, pxf_pick pick,
                                        pxf_image *out, pxf_stream stream);

/* Filters. Each struct is as its namesake in operations.h, and a NULL pointer to one means the
 * defaults. */
typedef struct pxf_image_filter_params {
    const pxf_image *mask;
    pxf_border border;
    pxf_arg fill;
} pxf_image_filter_params;

PXF_API pxf_status pxf_image_box(const pxf_image *a, int32_t radius,
                                 const pxf_image_filter_params *params, pxf_image *out,
                                 pxf_stream stream);
PXF_API pxf_status pxf_image_pyr_down(const pxf_image *a, const pxf_image_filter_params *params,
                                      pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_median_filter(const pxf_image *a, int32_t radius,
                                           const pxf_image_filter_params *params, pxf_image *out,
                                           pxf_stream stream);

typedef struct pxf_image_gaussian_params {
    int32_t radius;
    const pxf_image *mask;
    pxf_border border;
    pxf_arg fill;
} pxf_image_gaussian_params;

PXF_API pxf_status pxf_image_gaussian(const pxf_image *a, pxf_arg sigma,
                                      const pxf_image_gaussian_params *params, pxf_image *out,
                                      pxf_stream stream);

typedef struct pxf_image_morphology_params {
    pxf_footprint shape;
    const pxf_image *mask;
    pxf_border border;
    pxf_arg fill;
} pxf_image_morphology_params;

PXF_API pxf_status pxf_image_erode(const pxf_image *a, int32_t radius,
                                   const pxf_image_morphology_params *params, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_dilate(const pxf_image *a, int32_t radius,
                                    const pxf_image_morphology_params *params, pxf_image *out,
                                    pxf_stream stream);

/* `kernel` is a list, an image of one channel, or numbers, which are one row. */
PXF_API pxf_status pxf_image_correlate(const pxf_image *a, pxf_arg kernel,
                                       const pxf_image_border_params *params, pxf_image *out,
                                       pxf_stream stream);
PXF_API pxf_status pxf_image_convolve(const pxf_image *a, pxf_arg kernel,
                                      const pxf_image_border_params *params, pxf_image *out,
                                      pxf_stream stream);

typedef struct pxf_image_sobel_params {
    int32_t size;
    pxf_border border;
    pxf_arg fill;
} pxf_image_sobel_params;

PXF_API pxf_status pxf_image_sobel(const pxf_image *a, int32_t dx, int32_t dy,
                                   const pxf_image_sobel_params *params, pxf_image *out,
                                   pxf_stream stream);
PXF_API pxf_status pxf_image_laplacian(const pxf_image *a, const pxf_image_border_params *params,
                                       pxf_image *out, pxf_stream stream);
PXF_API pxf_status pxf_image_equalize(const pxf_image *a, pxf_image *out, pxf_stream stream);

/* `thickness` is 1 or more, or -1 to fill. */
PXF_API pxf_status pxf_image_draw_rects(const pxf_image *a, const pxf_list *rects, pxf_arg color,
                                        int32_t thickness, pxf_box_format format, pxf_image *out,
                                        pxf_stream stream);
/* `index` has, for each rectangle, the image of the batch that it belongs to. */
PXF_API pxf_status pxf_image_draw_rects_with_index(const pxf_image *a, const pxf_list *rects,
                                                   pxf_arg color, int32_t thickness,
                                                   pxf_box_format format, pxf_arg index,
                                                   pxf_image *out, pxf_stream stream);

/* Random f32 samples in the shape of `a`. */
PXF_API pxf_status pxf_image_noise(const pxf_image *a, pxf_arg seed, pxf_distribution kind,
                                   pxf_image *out, pxf_stream stream);

/* Gives back the memory of the device's cached pipelines. There is no need to: the cache is
 * bounded, and goes with the device. */
PXF_API void pxf_direct_release(pxf_device *device);

#endif
