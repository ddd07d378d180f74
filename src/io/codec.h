/* What a format implements. A codec's messages give the cause; callers add the file's name. */
#ifndef PXF_IO_CODEC_H
#define PXF_IO_CODEC_H

#include "io/layers.h"
#include "io/sink.h"
#include "io/source.h"
#include "pixfuse/io.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The codecs swap bytes for a little-endian host"
#endif

/* Pixels seldom repeat exactly, so a longer search takes thrice the time to save a few percent. */
#define PXF_DEFLATE_LEVEL 1

/* A stored sample stands for `factor` times itself, plus `offset`. */
typedef struct pxf_scale {
    double factor, offset;
} pxf_scale;

/* A part as its codec decodes it: before it is turned upright, scaled or given holes. */
typedef struct pxf_stored {
    pxf_shape shape;          /* with every channel */
    pxf_meta meta;            /* `names` has one for every channel, in a format that names them */
    size_t alpha_channel;     /* the one that `meta.alpha` speaks of; an EXR's go by name instead */
    const pxf_window *levels; /* of each level, where there are several */
    /* Loading applies these two, which a file that is open raw does not have. */
    const pxf_scale *scales;       /* one for each channel, or NULL */
    const struct pxf_stored *mask; /* one channel that is 0 where a pixel is missing, or NULL */
    uint64_t offset;               /* where its header is */
    uint64_t shift; /* in a TIFF stack, how far its samples are past the first page's */
} pxf_stored;

/* Channels of one level of one part, to be decoded to one type. */
typedef struct pxf_channel_pick {
    size_t part, level;
    size_t *channels; /* indices into the part's, no two alike */
    size_t count;
    pxf_type type;
} pxf_channel_pick;

typedef struct pxf_codec {
    /* Reads the headers, and calls pxf_add_part for each part. If it finds the file corrupt after
     * the first part, the file opens all the same, and every read gives that failure. */
    pxf_status (*open)(pxf_file *file);

    /* A codec has one of these two. The caller has checked the limit, and frees the image after a
     * failure. `read` allocates *out and decodes every channel into it.
     * `read_pick` calls pxf_alloc_picked once it trusts the header. */
    pxf_status (*read)(pxf_file *file, const pxf_stored *stored, pxf_image *out);
    pxf_status (*read_pick)(pxf_file *file, const pxf_channel_pick *pick, pxf_image *out);

    /* Frees the file's `state`. It may be NULL. */
    void (*close)(pxf_file *file);

    /* `image` is one that the format holds, on the host, with no gaps inside a row. `old` is NULL,
     * or the file of this format that is being replaced, whose metadata goes into the new one.
     * The caller reports a failure of the sink, whatever this returns. A format that is only read
     * has none. */
    pxf_status (*write)(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                        pxf_file *old);
} pxf_codec;

extern const pxf_codec pxf_png_codec, pxf_exr_codec, pxf_jpeg_codec, pxf_tiff_codec, pxf_pfm_codec,
    pxf_pnm_codec, pxf_npy_codec, pxf_webp_codec, pxf_bmp_codec, pxf_gif_codec, pxf_hdr_codec;

struct pxf_file {
    pxf_source source;
    const pxf_codec *codec;
    void *state; /* the codec's */
    char *name;
    bool raw, nhw;
    uint64_t max_bytes;
    int threads;
    int32_t at_least[2];

    pxf_file_info info;
    pxf_part *parts;    /* the same as in `info` */
    pxf_stored *stored; /* one for each part */
    size_t capacity;    /* of those two */
    struct pxf_block *blocks;

    pxf_status damage; /* what `open` found wrong after the first part */
    const char *damage_message;
    const char *unwritable; /* something in it that no writer here can make, as in "its palette" */
    bool has_notes;         /* metadata, such as EXIF, that only its own format's writer keeps */
};

/* Zeroed memory that lasts until the file is closed, or NULL. */
void *pxf_file_alloc(pxf_file *file, size_t size);

/* Adds a part. `part` has what the file declares; the rest of it is worked out from `stored`. A
 * codec that lists the channels itself also fills in `shape`, `type` and the windows. */
pxf_status pxf_add_part(pxf_file *file, pxf_part part, pxf_stored stored);

/* Gives the last part a mask of its size, which is copied. */
pxf_status pxf_add_mask(pxf_file *file, pxf_stored mask);

/* The type that a part loads as, by default, if its samples decode to `type`. */
pxf_type pxf_loaded_type(const pxf_file *file, const pxf_stored *stored, pxf_type type);

/* What some of a part's channels mean, as decoded. A NULL `channels` stands for the first ones. The
 * result may point to `names`, which has room for `count`. */
pxf_meta pxf_meta_of_picked(const pxf_file *file, size_t part, const size_t *channels, size_t count,
                            const char **names);

/* Names for up to four channels that have none: Y, Y A, R G B or R G B A. */
const char *pxf_usual_name(int32_t channels, int32_t index);

/* The name that a channel gets in an EXR, which may be put in `room`. It is NULL if `params` names
 * only other channels. */
const char *pxf_saved_name(const pxf_image *image, const pxf_save_params *params, int32_t channel,
                           pxf_numbered_name *room);

/* Whether there are chromaticities, and all are from 0 to 1, as PNG and TIFF need them to be. */
bool pxf_has_real_primaries(const pxf_meta *meta);

/* Whether an ICC profile is one for the grey or RGB samples of an image with that many channels. */
bool pxf_profile_suits(const pxf_meta *meta, int32_t channels);

/* The smallest type for two channels of one part; `a` may be 0. Only u32, f16 and f32 ever mix. */
static inline pxf_type pxf_mixed_type(pxf_type a, pxf_type b)
{
    if (!a || a == b)
        return b;
    return a == PXF_U32 || b == PXF_U32 || a == PXF_F64 ? PXF_F64 : PXF_F32;
}

/* Fails if `bytes` are past the file's limit. A double, as a header's product can pass 2^64. */
pxf_status pxf_check_limit(const pxf_file *file, double bytes);

/* Fails unless a part's samples are at `offset`. A pipe is not read past the limit to find out. */
pxf_status pxf_require_samples(pxf_file *file, uint64_t offset, uint64_t bytes);

/* Allocates the image that takes the picked channels. */
pxf_status pxf_alloc_picked(const pxf_file *file, const pxf_channel_pick *pick, pxf_image *out);

#endif
