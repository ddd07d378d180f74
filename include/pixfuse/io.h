/* Image files: PNG, EXR, JPEG, TIFF, PFM, PGM/PPM and NPY are read and written, and WebP, BMP, GIF
 * and Radiance HDR are read. Link with libpixfuse-io.
 *
 *     pxf_image image;
 *     if (pxf_load("in.png", NULL, &image) || pxf_save("out.tif", &image, NULL))
 *         puts(pxf_last_error());
 *     pxf_image_free(&image);
 *
 * Content decides the format on reading, and the extension on writing. An image's `meta` has what
 * its file says the samples mean. A message begins with the file's name. Every `params` may be
 * NULL, and a zero field picks the default. Threads: all calls may overlap, but one pxf_file
 * belongs to one thread at a time. */
#ifndef PIXFUSE_IO_H
#define PIXFUSE_IO_H

#include "pixfuse/image.h"

typedef enum pxf_format {
    PXF_PNG = 1,
    PXF_EXR,
    PXF_JPEG,
    PXF_TIFF,
    PXF_PFM,
    PXF_PNM, /* PGM and PPM; PBM is read too */
    PXF_NPY,
    PXF_WEBP, /* these four are only read */
    PXF_BMP,
    PXF_GIF,
    PXF_HDR,
} pxf_format;

/* The enumerator's name in lower case, such as "jpeg"; NULL for a number that is no format. */
PXF_API const char *pxf_format_name(pxf_format format);
/* The format that the path's extension, in any letter case, stands for, or 0. */
PXF_API pxf_format pxf_format_from_path(const char *path);
/* False for a format that was left out of this build. */
PXF_API bool pxf_format_available(pxf_format format);

/* Whether a file is a picture by its extension or its content, in a format that this library reads
 * or in one that it does not, such as TGA or AVIF. Checks use it to tell pictures from notes. */
PXF_API bool pxf_path_is_picture(const char *path);

/* ---- Loading ---- */

#define PXF_DEFAULT_MAX_BYTES (UINT64_C(16) << 30)

typedef struct pxf_load_params {
    /* What to make of the samples. By default they keep their type, in host memory. */
    pxf_type type;      /* at the same brightness, as by `convert` */
    bool cast;          /* reach `type` at the same values instead, as by `cast` */
    int32_t channels;   /* 1 is `gray`, 2 is that and alpha, 3 is `rgb` and 4 is `rgba` */
    pxf_device *device; /* the image is ready for work on `stream` */
    pxf_stream stream;

    /* Which samples. By default all pages as a batch, with the channels that a part's `shape`
     * counts; an EXR of several parts needs a choice. For the first alone, set `part` to "0". */
    const char *part;  /* a part's name, or else its index in decimal */
    size_t part_index; /* used when `part` is NULL */
    size_t level;      /* of that part's mip or rip levels; 0 is the largest */
    /* `name_count` channels in this order, each by its name or else its index in decimal; or the
     * name of one layer; or "*" for every channel. */
    const char *const *names;
    size_t name_count;

    /* How to read. A pxf_file takes these when it is opened, and ignores them later. */
    bool raw;           /* the stored samples: no palette, inversion, turning, holes or scale */
    bool nhw;           /* an NPY of three dimensions is (N, H, W), not (H, W, C) */
    uint64_t max_bytes; /* refuse to decode to more; 0 is PXF_DEFAULT_MAX_BYTES */
    int threads;        /* for EXR and TIFF; 0 is one for each core that the process may use */
    /* A width and a height, for a later resize. A JPEG then loads at 1/2, 1/4 or 1/8 of its size,
     * whichever is the smallest that is still this large when upright. Other formats ignore it. */
    int32_t at_least[2];
} pxf_load_params;

/* Reads a file or a pipe. You own *out, which is packed, with no gaps, and goes to pxf_image_free;
 * it is all zeros on failure. */
PXF_API pxf_status pxf_load(const char *path, const pxf_load_params *params, pxf_image *out);
PXF_API pxf_status pxf_load_memory(const void *data, size_t size, const pxf_load_params *params,
                                   pxf_image *out);

/* ---- Headers and parts ---- */

typedef struct pxf_window {
    int32_t x_min, y_min, x_max, y_max; /* both ends are included, as in EXR */
} pxf_window;

typedef struct pxf_channel {
    const char *name; /* in a format with no names: Y; Y, A; or R, G, B, A, 4, 5 and so on */
    pxf_type type;
} pxf_channel;

typedef struct pxf_part {
    const char *name; /* "" if it has none; any bytes, like a channel's name */
    /* What pxf_load gives by default: the first `shape.channels` of `channels`. The height is 0 for
     * an NPY with no rows, such as an empty list of rectangles, which cannot be read. */
    pxf_shape shape;
    const pxf_channel *channels; /* R, G, B and A first; an EXR's others in byte order */
    size_t channel_count;
    pxf_type type;                          /* the smallest that holds every channel */
    pxf_window data_window, display_window; /* outside EXR, both are the whole image */
    bool deep;                              /* a deep EXR part, which cannot be read */
    size_t level_count;                     /* 1, but in an EXR with mip or rip levels */
    int rank;                               /* of an NPY's array, from 1 to 4; otherwise 0 */
    pxf_meta meta;                          /* of what pxf_load gives by default */

    /* What the file declares, and loading applies unless it is raw. */
    bool palette, min_is_white;
    bool has_mask, has_scale; /* a TIFF's mask of the valid pixels; GDAL's scale or offset */
    int orientation;          /* as in EXIF: 1 is upright */
    bool has_nodata;
    double nodata;
} pxf_part;

typedef struct pxf_file_info {
    pxf_format format;
    const pxf_part *parts;
    size_t part_count;    /* the parts of an EXR, or the pages of another format */
    bool has_more_images; /* frames that cannot be decoded, such as an APNG's; they are no parts */
} pxf_file_info;

typedef struct pxf_file pxf_file;

/* Reads the headers, and decodes no pixels. You own *out; it is NULL on failure. */
PXF_API pxf_status pxf_file_open(const char *path, const pxf_load_params *params, pxf_file **out);
/* `data` is borrowed until the file is closed. `name` is for messages, and may be NULL. */
PXF_API pxf_status pxf_file_open_memory(const void *data, size_t size, const char *name,
                                        const pxf_load_params *params, pxf_file **out);
/* Clears the handle. Accepts an empty one. */
PXF_API void pxf_file_close(pxf_file **file);

/* Valid, with all that it points to, until the file is closed. */
PXF_API const pxf_file_info *pxf_file_describe(const pxf_file *file);

/* The index of the part with this name, or else with this index in decimal. */
PXF_API pxf_status pxf_file_find_part(const pxf_file *file, const char *part, size_t *out);

/* Which of a part's `channels` a name picks by itself, as in `params->names`. It writes their
 * indices to `out`, which has room for all of the part's, and tells how many there are. */
PXF_API size_t pxf_part_find_channels(const pxf_part *part, const char *name, size_t *out);

/* As pxf_load. A file, even a pipe, can be read any number of times. */
PXF_API pxf_status pxf_file_read(pxf_file *file, const pxf_load_params *params, pxf_image *out);

/* Reads one part alone, even if it is the first page of a batch, with every channel of the part or
 * of the layer that is named. Channels of mixed types arrive in the smallest that holds them all.
 * `params->channels` must be 0. */
PXF_API pxf_status pxf_file_read_part(pxf_file *file, const pxf_load_params *params,
                                      pxf_image *out);

/* Named channels, four to an image, as textures hold them: names[i] is channel i % 4 of
 * images[i / 4]. */
typedef struct pxf_layers {
    pxf_image *images;
    size_t image_count;
    char **names;
    size_t channel_count;
} pxf_layers;

/* As pxf_file_read_part. You own *out, which outlives the file; it is all zeros on failure. */
PXF_API pxf_status pxf_file_read_layers(pxf_file *file, const pxf_load_params *params,
                                        pxf_layers *out);
/* Frees the images and names, and clears the struct. Accepts a cleared one. */
PXF_API void pxf_layers_free(pxf_layers *layers);

/* ---- Saving ---- */

typedef struct pxf_save_params {
    pxf_format format; /* overrides the extension; pxf_save_memory needs it */
    pxf_stream stream; /* on which a device's image is ready */
    int quality;       /* JPEG, 1 to 100; 0 is 95 */
    int rank;          /* NPY: at least this many axes; 3 is (H, W, C), and 4 is (N, H, W, C) */
    bool strip;        /* replace a file without keeping its metadata, or whatever else it holds */
    bool raw;          /* the samples were loaded raw, even if their meta no longer says so */

    /* For EXR; other formats ignore them. More than four channels are named by `meta.names`. */
    const char *names[PXF_FEW_CHANNELS]; /* one for each channel, or none for the meta's */
    const pxf_window *data_window;       /* of the image's size; by default at (0, 0) */
    const pxf_window *display_window;    /* by default the data window */
} pxf_save_params;

/* Writes an image of any layout, from any device. A type, channel count or batch that the format
 * cannot hold is an error. The image's meta goes along where the format can hold it. The file
 * appears whole or not at all. One that it replaces keeps its permissions and, without `strip`, its
 * metadata; if more of it would be lost, such as other pages, the call fails with PXF_INVALID.
 * A symbolic link is followed, and a pipe or a device is written to. */
PXF_API pxf_status pxf_save(const char *path, const pxf_image *image,
                            const pxf_save_params *params);

/* Fails as pxf_save would for an image of this shape, so that a program can ask before it does the
 * work. With no `shape`, it asks only whether the format can be written. It looks at no file, and
 * `path` may be NULL if `params` gives the format. */
PXF_API pxf_status pxf_save_check(const char *path, const pxf_shape *shape,
                                  const pxf_save_params *params);

/* You own *data, which goes to free(); it is NULL on failure. */
PXF_API pxf_status pxf_save_memory(const pxf_image *image, const pxf_save_params *params,
                                   void **data, size_t *size);

/* Puts any bytes, such as those of pxf_save_memory or a report, in a file as pxf_save does: whole
 * or not at all. A file that is replaced keeps only its permissions. */
PXF_API pxf_status pxf_save_bytes(const char *path, const void *data, size_t size);

#endif
