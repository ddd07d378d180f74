/* What a format implements. A codec's messages give the cause; callers add the file's name. */
#ifndef PXF_IO_CODEC_H
#define PXF_IO_CODEC_H

#include "io/sink.h"
#include "io/source.h"
#include "pixfuse/io.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The codecs swap bytes for a little-endian host"
#endif

/* Channels of one part, to be decoded to one type. */
typedef struct pxf_channel_pick {
    size_t part;
    size_t *channels; /* indices into the part's, no two alike */
    size_t count;
    pxf_type type;
} pxf_channel_pick;

typedef struct pxf_codec {
    /* A format with one image sets this alone. It reads the header into *shape and, unless `out`
     * is NULL, allocates *out and decodes into it. The caller has checked the limit by then, and
     * frees *out after a failure. For more than four channels, see pxf_alloc_stored. */
    pxf_status (*read)(pxf_file *file, pxf_shape *shape, pxf_image *out);

    /* A format with parts and named channels sets these instead. `open` fills in the parts.
     * `read_pick` calls pxf_alloc_picked once it trusts the header. `close` always follows. */
    pxf_status (*open)(pxf_file *file);
    pxf_status (*read_pick)(pxf_file *file, const pxf_channel_pick *pick, pxf_image *images);
    void (*close)(pxf_file *file);

    /* `image` is one that the format holds, on the host, with no gaps inside a row.
     * The caller reports a failure of the sink, whatever this returns. */
    pxf_status (*write)(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params);
} pxf_codec;

extern const pxf_codec pxf_png_codec, pxf_exr_codec, pxf_jpeg_codec, pxf_tiff_codec, pxf_pfm_codec,
    pxf_pnm_codec, pxf_npy_codec;

struct pxf_file {
    pxf_source source;
    const pxf_codec *codec;
    void *state; /* the codec's */
    pxf_file_info info;
    pxf_part only_part; /* for a codec with `read` */
    pxf_channel *only_channels;
    bool nhw;
    uint64_t max_bytes;
    int threads;
    char *name;
};

/* Names for an image that has none: Y, Y A, R G B or R G B A. */
const char *pxf_usual_name(int32_t channels, int32_t index);

/* The smallest type for two channels of one part; `a` may be 0. Only u32, f16 and f32 ever mix. */
static inline pxf_type pxf_mixed_type(pxf_type a, pxf_type b)
{
    if (!a || a == b)
        return b;
    return a == PXF_U32 || b == PXF_U32 || a == PXF_F64 ? PXF_F64 : PXF_F32;
}

/* Fails if `bytes` are past the file's limit. A double, as a header's product can pass 2^64. */
pxf_status pxf_check_limit(const pxf_file *file, double bytes);

/* Allocates the images that take the picked channels, four to each. */
pxf_status pxf_alloc_picked(const pxf_file *file, const pxf_channel_pick *pick, pxf_image *images);

#endif
