/* NumPy's NPY, versions 1 to 3: a Python dictionary as text, then the samples. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/samples.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE 6
#define MAX_HEADER (1 << 20)
#define MAX_RANK 4

static const char *const dtypes[] = {
    [PXF_BOOL] = "b1", [PXF_U8] = "u1",  [PXF_I8] = "i1",  [PXF_U16] = "u2",
    [PXF_I16] = "i2",  [PXF_U32] = "u4", [PXF_I32] = "i4", [PXF_I64] = "i8",
    [PXF_F16] = "f2",  [PXF_F32] = "f4", [PXF_F64] = "f8",
};

typedef struct header {
    pxf_type type;
    bool big_endian, fortran;
    int rank;
    int32_t sizes[MAX_RANK];
    uint64_t end;
} header;

#define CORRUPT() PXF_BAD("corrupt NPY header")

/* Steps over white space, and over `token` if it is next. */
static bool accept(const char **text, const char *token)
{
    *text += strspn(*text, " \t\r\n");
    bool found = strncmp(*text, token, strlen(token)) == 0;
    *text += found ? strlen(token) : 0;
    return found;
}

static bool parse_string(const char **text, char *out, size_t capacity)
{
    if (!accept(text, "'") && !accept(text, "\""))
        return false;
    const char *end = strchr(*text, (*text)[-1]);
    if (!end)
        return false;
    snprintf(out, capacity, "%.*s", (int)(end - *text), *text);
    *text = end + 1;
    return true;
}

static pxf_status parse_dtype(const char **text, header *out)
{
    char name[24];
    if (accept(text, "["))
        return PXF_BAD("structured arrays are not supported; save one field");
    if (!parse_string(text, name, sizeof name) || !name[0])
        return CORRUPT();
    out->big_endian = name[0] == '>';
    const char *code = name + (strchr("<>|=", name[0]) != NULL);
    for (out->type = PXF_BOOL; out->type <= PXF_F64; out->type++)
        if (strcmp(code, dtypes[out->type]) == 0)
            return PXF_OK;
    return PXF_BAD("dtype '%s'%s is not supported; use astype to get bool, an integer of up to 32 "
                   "bits, int64, or a float of up to 64 bits",
                   name, strcmp(code, "u8") == 0 ? " (uint64)" : "");
}

static pxf_status parse_shape(const char **text, header *out)
{
    if (!accept(text, "("))
        return CORRUPT();
    for (out->rank = 0; !accept(text, ")"); out->rank++) {
        if (**text < '0' || **text > '9')
            return CORRUPT();
        if (out->rank == MAX_RANK)
            return PXF_BAD("the array has more than 4 dimensions; (N, H, W, C) is the most");
        char *end;
        unsigned long long size = strtoull(*text, &end, 10);
        if (size > INT32_MAX)
            return pxf_fail(PXF_TOO_LARGE, "too large: a dimension is past the limit of %d",
                            INT32_MAX);
        out->sizes[out->rank] = (int32_t)size;
        *text = end;
        accept(text, "L"); /* from Python 2 */
        if (!accept(text, ",") && **text != ')')
            return CORRUPT();
    }
    return PXF_OK;
}

static pxf_status parse_order(const char **text, header *out)
{
    out->fortran = accept(text, "True");
    return out->fortran || accept(text, "False") ? PXF_OK : CORRUPT();
}

static pxf_status parse_dictionary(const char *text, header *out)
{
    static const struct {
        const char *key;
        pxf_status (*parse)(const char **, header *);
    } fields[3] = {{"descr", parse_dtype}, {"fortran_order", parse_order}, {"shape", parse_shape}};

    unsigned seen = 0;
    if (!accept(&text, "{"))
        return CORRUPT();
    while (!accept(&text, "}")) {
        char key[16];
        if (!parse_string(&text, key, sizeof key) || !accept(&text, ":"))
            return CORRUPT();
        int i = 0;
        while (i < 3 && strcmp(key, fields[i].key) != 0)
            i++;
        if (i == 3)
            return CORRUPT();
        PXF_TRY(fields[i].parse(&text, out));
        seen |= 1U << i;
        if (!accept(&text, ",") && *text != '}')
            return CORRUPT();
    }
    return seen == 7 && accept(&text, "") && !*text ? PXF_OK : CORRUPT();
}

static pxf_status read_header(pxf_source *source, uint64_t start, header *out)
{
    uint8_t version[2];
    PXF_TRY(pxf_source_read(source, start + MAGIC_SIZE, version, sizeof version));
    if (version[0] < 1 || version[0] > 3)
        return PXF_BAD("NPY version %d.%d is not supported", version[0], version[1]);
    uint32_t size = 0;
    size_t size_bytes = version[0] == 1 ? 2 : 4;
    PXF_TRY(pxf_source_read(source, start + MAGIC_SIZE + 2, &size, size_bytes));
    if (size > MAX_HEADER)
        return CORRUPT();
    char *text = calloc(size + 1, 1);
    if (!text)
        return PXF_OUT_OF_MEMORY();
    out->end = start + MAGIC_SIZE + 2 + size_bytes + size;
    pxf_status status = pxf_source_read(source, out->end - size, text, size);
    if (status == PXF_OK)
        status = parse_dictionary(text, out);
    free(text);
    return status;
}

static pxf_status shape_of(const header *head, bool nhw, pxf_shape *out)
{
    if (head->rank == 0)
        return PXF_BAD("the array is a single number with no dimensions; reshape it to (1, 1)");
    int32_t nhwc[MAX_RANK] = {1, 1, 1, 1};
    bool batched = head->rank == 4 || (head->rank == 3 && nhw);
    memcpy(nhwc + !batched, head->sizes, head->rank * sizeof *nhwc);
    *out = (pxf_shape){head->type, nhwc[2], nhwc[1], nhwc[3], nhwc[0]};
    if (out->width == 0 || out->channels == 0 || out->batch == 0)
        return PXF_BAD("the array is empty");
    if (out->channels > PXF_MAX_CHANNELS && batched)
        return PXF_BAD("as (N, H, W, C), the array has %d channels, and an image has at most %d; "
                       "transpose (N, C, H, W) before saving it",
                       out->channels, PXF_MAX_CHANNELS);
    if (out->channels > PXF_MAX_CHANNELS)
        return PXF_BAD("as (H, W, C), the array has %d channels, and an image has at most %d; "
                       "ask for the layout nhw if it is a batch",
                       out->channels, PXF_MAX_CHANNELS);
    return PXF_OK;
}

/* Only another array may follow: more samples mean that the header is wrong. */
static pxf_status check_end(pxf_source *source, uint64_t offset, bool *more)
{
    char next[MAGIC_SIZE];
    size_t got;
    PXF_TRY(pxf_source_read_some(source, offset, next, sizeof next, &got));
    if (memcmp(next, MAGIC, got) != 0)
        return PXF_BAD("corrupt: there are more samples than the header gives");
    *more = got > 0;
    return PXF_OK;
}

static pxf_status open_npy(pxf_file *file)
{
    pxf_stored stored = {0};
    for (bool more = true; more;) {
        header head = {0};
        pxf_status status = read_header(&file->source, stored.offset, &head);
        if (status == PXF_OK)
            status = shape_of(&head, file->nhw, &stored.shape);
        /* A whole header that is refused, after the first, is an array that is no image. */
        file->info.has_more_images = status == PXF_BAD_FILE && stored.offset > 0 && head.end &&
                                     pxf_source_require(&file->source, head.end, 0) == PXF_OK;
        if (status != PXF_OK)
            return file->info.has_more_images ? PXF_OK : status;
        PXF_TRY(pxf_add_part(file, (pxf_part){.rank = head.rank}, stored));
        PXF_TRY(pxf_require_samples(file, head.end, pxf_shape_bytes(stored.shape)));
        stored.offset = head.end + pxf_shape_bytes(stored.shape);
        PXF_TRY(check_end(&file->source, stored.offset, &more));
    }
    return PXF_OK;
}

static pxf_status read_npy(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    header head = {0};
    pxf_shape shape;
    PXF_TRY(read_header(&file->source, stored->offset, &head));
    PXF_TRY(shape_of(&head, file->nhw, &shape));
    PXF_TRY(pxf_read_samples(&file->source, head.end, shape, head.big_endian, out));
    if (!head.fortran)
        return PXF_OK;
    pxf_image columns = *out;
    columns.batch_stride = (int64_t)pxf_type_size(shape.type);
    columns.y_stride = columns.batch_stride * shape.batch;
    columns.x_stride = columns.y_stride * shape.height;
    columns.channel_stride = columns.x_stride * shape.width;
    return pxf_repack(out, columns);
}

static pxf_status write_npy(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                            pxf_file *old)
{
    (void)old;
    bool batched = image->batch > 1 || params->rank >= 4;
    char batch[16] = "", channels[16] = "";
    if (batched)
        snprintf(batch, sizeof batch, "%d, ", image->batch);
    if (batched || image->channels > 1 || params->rank == 3)
        snprintf(channels, sizeof channels, ", %d", image->channels);

    /* The longest dictionary fits in 128 bytes, which keeps the samples aligned to 64. */
    enum { SIZE = 128, PREFIX = MAGIC_SIZE + 4 };
    char head[SIZE] = MAGIC "\x01";
    head[PREFIX - 2] = SIZE - PREFIX;
    int length = snprintf(head + PREFIX, SIZE - PREFIX,
                          "{'descr': '%c%s', 'fortran_order': False, 'shape': (%s%d, %d%s), }",
                          pxf_type_size(image->type) == 1 ? '|' : '<', dtypes[image->type], batch,
                          image->height, image->width, channels);
    memset(head + PREFIX + length, ' ', SIZE - PREFIX - length);
    head[SIZE - 1] = '\n';
    return pxf_write_samples(sink, head, SIZE, image, false);
}

const pxf_codec pxf_npy_codec = {.open = open_npy, .read = read_npy, .write = write_npy};
