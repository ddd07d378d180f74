/* Every one-call form describes its call as a pxf_request, and these do the work. */
#ifndef PXF_DIRECT_CALL_H
#define PXF_DIRECT_CALL_H

#include "pixfuse/cache.h"
#include "pixfuse/direct.h"
#include "pixfuse/table.h"

/* pxf_arg.kind */
enum {
    ARG_NONE,
    /* A cached pipeline is bound to new values of these. */
    ARG_IMAGE,
    ARG_IMAGES, /* the only argument of `stack` or `merge` */
    ARG_BATCH,  /* images of mixed sizes, as the first argument */
    ARG_STATISTIC,
    ARG_LIST,
    ARG_INT,
    ARG_REAL,
    ARG_INTS,
    ARG_REALS,
    /* These are built into the pipeline, so each value has its own. */
    ARG_FIXED,
    ARG_FLAG,
    ARG_TEXT,    /* which is static, so its address stands for it */
    ARG_INDICES, /* of `channels` */
};

typedef struct pxf_request {
    const char *name; /* of a row of the table; static */
    pxf_stream stream;
    pxf_arg args[PXF_MAX_PARAMETERS];         /* at least one is an image */
    const char *keywords[PXF_MAX_PARAMETERS]; /* NULL goes by position */
    bool casts;                               /* the result is cast to the output's type */
    /* A size that follows from the numbers in the arguments, such as a kernel's rows; or 0. It is
     * part of the cache's key, so that each size has a pipeline of its own. */
    int64_t size;
} pxf_request;

static inline pxf_arg pxf_arg_fixed(int64_t number)
{
    return (pxf_arg){.kind = ARG_FIXED, .as.integer = number};
}

/* An integer of a params struct, where 0 leaves the argument out. */
static inline pxf_arg pxf_arg_optional_fixed(int32_t number)
{
    return number ? pxf_arg_fixed(number) : PXF_NO_ARG;
}

static inline pxf_arg pxf_arg_flag(bool truth)
{
    return (pxf_arg){.kind = ARG_FLAG, .as.integer = truth};
}

static inline pxf_arg pxf_arg_optional(const pxf_image *image)
{
    return image ? pxf_arg_image(image) : PXF_NO_ARG;
}

/* The text of a choice. A parameter lists its choices in the order of their enum, from `first` on.
 */
pxf_status pxf_arg_choice(const char *operation, int arg_index, unsigned given, unsigned first,
                          const char *type, pxf_arg *out);

/* The texts of choices that many operations take, in different places. */
pxf_status pxf_arg_axis(const char *operation, pxf_axis axis, pxf_arg *out);
pxf_status pxf_arg_border(const char *operation, pxf_border border, pxf_arg *out);
pxf_status pxf_arg_method(const char *operation, pxf_method method, pxf_arg *out);

/* The default radius for a plain sigma, or else 0. It only serves as pxf_request.size. */
int64_t pxf_default_radius(pxf_arg sigma);

extern const pxf_cache_client pxf_direct_client;

typedef enum pxf_read_as {
    READ_REALS,
    READ_INTS,
    READ_SUMMARIES,
    READ_CHANNEL_SUMMARIES
} pxf_read_as;

/* These run a request. The first stores its image, the second hands its statistic to `read`, and
 * the third copies that to an array. */
pxf_status pxf_direct_store(const pxf_request *request, pxf_image *out);
pxf_status pxf_direct_measure(const pxf_request *request, pxf_result_reader *read, void *user);
pxf_status pxf_direct_read(const pxf_request *request, pxf_read_as reading, void *out,
                           size_t capacity);

/* The body of a form that has `out` and `stream`. The arguments go by position. */
#define APPLY(operation, ...)                                                                      \
    pxf_direct_store(&(pxf_request){.name = (operation), .stream = stream, .args = {__VA_ARGS__}}, \
                     out)

#endif
