/* Statistics. Each gives a result for every channel of every image, and skips holes: samples that
 * are NaN or infinite. Read results with pxf_read, or use them as operands on the device. */
#ifndef PIXFUSE_STATISTICS_H
#define PIXFUSE_STATISTICS_H

#include "pixfuse/pipeline.h"

#define PXF_MAX_BINS (1 << 24)
#define PXF_MAX_QUANTILES 1024

/* Which samples share one result. By default each channel of each image has its own. */
typedef enum pxf_pool {
    PXF_POOL_NONE,
    PXF_POOL_CHANNELS,
    PXF_POOL_BATCH,
    PXF_POOL_ALL,
} pxf_pool;

/* A NULL pointer to this means the defaults. */
typedef struct pxf_stat_params {
    pxf_value mask; /* only samples where it is not zero are looked at */
    pxf_pool pool;
    /* Reduces along that axis alone, and gives an image. It is for count, sum, mean, std, l1, l2,
     * min, max, argmin, argmax, any and all. */
    pxf_axis axis;
    pxf_per per; /* for count and count_nonzero */
} pxf_stat_params;

PXF_API pxf_value pxf_count(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_count_nan(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_count_inf(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_count_nonzero(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_count_in_range(pxf_value a, pxf_value lo, pxf_value hi,
                                     const pxf_stat_params *params);
PXF_API pxf_value pxf_fraction_below(pxf_value a, pxf_value t, const pxf_stat_params *params);
PXF_API pxf_value pxf_sum(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_mean(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_std(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_l1(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_l2(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_linf(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_rms(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_min(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_max(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_argmin(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_argmax(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_any(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_all(pxf_value a, const pxf_stat_params *params);
PXF_API pxf_value pxf_median(pxf_value a, const pxf_stat_params *params);

/* `q` is plain numbers from 0 to 1. One from pxf_real gives a statistic; a list gives a series. */
PXF_API pxf_value pxf_quantile(pxf_value a, pxf_value q, const pxf_stat_params *params);

/* `bins`, `lo` and `hi` are plain numbers. For u8 and u16 any of them may be PXF_NONE: the default
 * is a bin for each value, from 0 to 256 or to 65,536. */
PXF_API pxf_value pxf_histogram(pxf_value a, pxf_value bins, pxf_value lo, pxf_value hi,
                                const pxf_stat_params *params);

/* How near `a` is to the reference `b`. A `data_range` of PXF_NONE is white. Holes of `b` are left
 * out, but a hole in `a` alone makes the score NaN. */
PXF_API pxf_value pxf_ssim(pxf_value a, pxf_value b, pxf_value data_range,
                           const pxf_stat_params *params);
PXF_API pxf_value pxf_psnr(pxf_value a, pxf_value b, pxf_value data_range,
                           const pxf_stat_params *params);

/* All the figures of pxf_channel_summary, in one pass. Read them with pxf_read_stats. */
PXF_API pxf_value pxf_stats(pxf_value a, const pxf_stat_params *params);

/* All -1 when there was nothing to count. */
typedef struct pxf_position {
    int32_t x, y;
    int32_t channel;
    int64_t image; /* in the batch; merged summaries number their images one after another */
} pxf_position;

typedef struct pxf_channel_summary {
    int64_t count, nan, inf, nonzero;
    double sum, mean, std, min, max, l1, l2, linf, rms;
    pxf_position argmin, argmax;
    /* Unrounded, for integer images. The sums are for types of up to 32 bits, and saturate. */
    struct {
        int64_t sum, l1, min, max;
    } exact;
    uint64_t state[32]; /* private: what pxf_summary_merge needs, in this or a later version */
} pxf_channel_summary;

typedef struct pxf_summary {
    pxf_type type;
    int32_t channels;
    int64_t images; /* how many it covers */
    pxf_channel_summary channel[PXF_FEW_CHANNELS];
} pxf_summary;

/* Waits for `stream`, and copies a summary for each image. `capacity` is the room in `out`. */
PXF_API pxf_status pxf_read_stats(pxf_value stats, pxf_stream stream, pxf_summary *out,
                                  size_t capacity);

/* Makes `total` the summary of its images followed by those of `next`, which has the same type and
 * channels. A total that is all zeros is empty, and takes anything. */
PXF_API pxf_status pxf_summary_merge(pxf_summary *total, const pxf_summary *next);

/* A pxf_summary has room for four channels, and these two calls serve any number.
 *
 * The first copies a summary for each channel of each image, in that order. Unless `images` is
 * NULL, it sets *images to the number of images that each summary covers. The second merges the
 * summaries of one channel of images of `type`, where `total` covers `images_before` images. */
PXF_API pxf_status pxf_read_channel_stats(pxf_value stats, pxf_stream stream,
                                          pxf_channel_summary *out, size_t capacity,
                                          int64_t *images);
PXF_API pxf_status pxf_channel_summary_merge(pxf_channel_summary *total,
                                             const pxf_channel_summary *next, pxf_type type,
                                             int64_t images_before);

#endif
