/* Copies between images. A copy does not care which axis is which, so the two layouts are reduced
 * to a few axes with a stride on each side. If that leaves long runs of bytes, the back end moves
 * them. Anything else is rearranged by a pipeline: on the host where that is enough, since a device
 * would have to compile a kernel. */
#include <stdlib.h>

#include "backend/backend.h"
#include "backend/device.h"
#include "base/error.h"
#include "image/geometry.h"
#include "pixfuse/pipeline.h"

enum {
    AXES = 4,
    MIN_RUN = 32,          /* bytes; shorter rows move faster through a pipeline */
    FEW_ROWS = 32,         /* so few are quick to move however short they are */
    FEW_CALLS = 8,         /* to a driver, each of which may wait for the device */
    LARGE_CALL = 256 << 10 /* bytes that make one more such call cheap in comparison */
};

typedef enum direction { TO_DEVICE, TO_HOST } direction;

typedef struct axis {
    int64_t count, host_stride, device_stride;
} axis;

/* A copy as calls to a back end. Between two host images, "device" is the destination. */
typedef struct route {
    int64_t host_offset, device_offset;
    int64_t bytes;    /* in a row */
    axis rows;        /* of one call */
    axis outer[AXES]; /* from call to call */
    int64_t calls;
} route;

static bool is_on_host(const pxf_image *image)
{
    return pxf_device_describe(image->device)->kind == PXF_CPU;
}

static int finest_first(const void *a, const void *b)
{
    int64_t difference = ((const axis *)a)->device_stride - ((const axis *)b)->device_stride;
    return (difference > 0) - (difference < 0);
}

/* The axes with more than one step, reversed where needed and sorted so that the device's strides
 * rise. */
static int sorted_axes(const pxf_image *host, const pxf_image *device, axis *axes, route *way)
{
    const axis all[AXES] = {
        {host->channels, host->channel_stride, device->channel_stride},
        {host->width, host->x_stride, device->x_stride},
        {host->height, host->y_stride, device->y_stride},
        {host->batch, host->batch_stride, device->batch_stride},
    };
    int count = 0;
    for (int i = 0; i < AXES; i++) {
        axis one = all[i];
        if (one.count == 1)
            continue;
        if (one.device_stride < 0) {
            way->host_offset += one.host_stride * (one.count - 1);
            way->device_offset += one.device_stride * (one.count - 1);
            one = (axis){one.count, -one.host_stride, -one.device_stride};
        }
        axes[count++] = one;
    }
    qsort(axes, (size_t)count, sizeof *axes, finest_first);
    return count;
}

static bool continues(const axis *inner, const axis *outer)
{
    return outer->host_stride == inner->host_stride * inner->count &&
           outer->device_stride == inner->device_stride * inner->count;
}

static route find_route(const pxf_image *host, const pxf_image *device)
{
    route way = {.host_offset = host->offset, .device_offset = device->offset, .calls = 1};
    axis axes[AXES];
    int count = sorted_axes(host, device, axes, &way);
    int next = 0;

    axis run = {(int64_t)pxf_type_size(host->type), 1, 1};
    while (next < count && continues(&run, &axes[next]))
        run.count *= axes[next++].count;
    way.bytes = run.count;

    way.rows = (axis){1, way.bytes, way.bytes};
    if (next < count && axes[next].host_stride >= way.bytes &&
        axes[next].device_stride >= way.bytes)
        way.rows = axes[next++];
    while (next < count && continues(&way.rows, &axes[next]))
        way.rows.count *= axes[next++].count;

    for (int i = 0; i < AXES; i++) {
        way.outer[i] = next < count ? axes[next++] : (axis){.count = 1};
        way.calls *= way.outer[i].count;
    }
    return way;
}

static bool suits_memcpy(const route *way)
{
    return way->bytes >= MIN_RUN || way->calls * way->rows.count <= FEW_ROWS;
}

static bool suits_driver(const route *way)
{
    return suits_memcpy(way) &&
           (way->calls <= FEW_CALLS || way->bytes * way->rows.count >= LARGE_CALL);
}

static pxf_status follow(const route *way, const pxf_image *host, const pxf_image *device,
                         direction heading, pxf_stream stream)
{
    pxf_device *owner = pxf_device_resolve(device->device);
    for (int64_t call = 0; call < way->calls; call++) {
        int64_t host_offset = way->host_offset;
        int64_t device_offset = way->device_offset;
        int64_t rest = call;
        for (const axis *outer = way->outer; outer < way->outer + AXES; outer++) {
            host_offset += rest % outer->count * outer->host_stride;
            device_offset += rest % outer->count * outer->device_stride;
            rest /= outer->count;
        }
        const pxf_transfer transfer = {
            .host = (char *)host->data + host_offset,
            .device = {device->data, device_offset},
            .host_pitch = (size_t)way->rows.host_stride,
            .device_pitch = (size_t)way->rows.device_stride,
            .bytes = (size_t)way->bytes,
            .rows = (size_t)way->rows.count,
        };
        if (heading == TO_HOST)
            PXF_TRY(pxf_device_watch(owner, stream));
        PXF_TRY(heading == TO_DEVICE ? owner->backend->upload(owner, &transfer, stream)
                                     : owner->backend->download(owner, &transfer, stream));
    }
    return PXF_OK;
}

/* ---- Within one device ---- */

/* As integers, since a pipeline is free to change the bits of a NaN or of a true bool. */
static pxf_image as_bits(const pxf_image *image)
{
    static const pxf_type by_size[] = {[1] = PXF_U8, [2] = PXF_U16, [4] = PXF_U32, [8] = PXF_I64};
    pxf_image bits = *image;
    bits.type = by_size[pxf_type_size(image->type)];
    return bits;
}

/* The scheduler also handles images that overlap. */
static pxf_status rearrange(const pxf_image *from, const pxf_image *to, pxf_stream stream)
{
    const pxf_image source = as_bits(from);
    const pxf_image target = as_bits(to);
    pxf_pipeline *pipeline = pxf_pipeline_create(to->device ? to->device : from->device);
    pxf_output(pxf_input(pipeline, &source), &target);
    pxf_status status = pxf_run(pipeline, stream);
    if (status != PXF_OK)
        pxf_fail(status, "%s", pxf_pipeline_error(pipeline));
    pxf_pipeline_destroy(&pipeline);
    return status;
}

static pxf_image in_flat_space(const pxf_image *image)
{
    pxf_image flat = *image;
    flat.offset += (int64_t)(intptr_t)flat.data;
    flat.data = NULL;
    return flat;
}

static pxf_status copy_on_host(const pxf_image *from, const pxf_image *to)
{
    const pxf_image source = in_flat_space(from);
    const pxf_image target = in_flat_space(to);
    route way = find_route(from, to);
    if (suits_memcpy(&way) && pxf_images_overlap(&source, &target) == PXF_APART)
        return follow(&way, from, to, TO_DEVICE, NULL);
    return rearrange(from, to, NULL);
}

/* ---- Between the host and a device ---- */

/* A host image with no gaps and no memory yet, whose samples come in the order of `model`'s. */
static pxf_image gapless_twin(const pxf_image *model)
{
    pxf_image twin = pxf_image_wrap(NULL, NULL, pxf_image_shape(model), NULL);
    const int64_t counts[AXES] = {model->channels, model->width, model->height, model->batch};
    const int64_t strides[AXES] = {model->channel_stride, model->x_stride, model->y_stride,
                                   model->batch_stride};
    int64_t *gapless[AXES] = {&twin.channel_stride, &twin.x_stride, &twin.y_stride,
                              &twin.batch_stride};
    for (int i = 0; i < AXES; i++) {
        int64_t stride = (int64_t)pxf_type_size(model->type);
        for (int j = 0; j < AXES; j++) {
            int64_t finer_by = llabs(strides[i]) - llabs(strides[j]);
            if (finer_by > 0 || (finer_by == 0 && j < i))
                stride *= counts[j];
        }
        *gapless[i] = strides[i] < 0 ? -stride : stride;
        twin.offset += strides[i] < 0 ? stride * (counts[i] - 1) : 0;
    }
    return twin;
}

static pxf_status through_host_twin(const pxf_image *host, pxf_image *twin, const pxf_image *device,
                                    direction heading, pxf_stream stream)
{
    twin->data = malloc((size_t)pxf_image_span(twin).end);
    if (!twin->data)
        return PXF_OUT_OF_MEMORY();
    route way = find_route(twin, device);
    pxf_status status = heading == TO_DEVICE ? copy_on_host(host, twin) : PXF_OK;
    if (status == PXF_OK)
        status = follow(&way, twin, device, heading, stream);
    if (status == PXF_OK && heading == TO_HOST)
        status = copy_on_host(twin, host);
    free(twin->data);
    return status;
}

static pxf_status copy_across(const pxf_image *host, const pxf_image *device, direction heading,
                              pxf_stream stream);

static pxf_status through_packed_copy(const pxf_image *host, const pxf_image *device,
                                      direction heading, pxf_stream stream)
{
    /* A captured graph would replay into the freed copy. Waiting refuses a capture, and freeing
     * may wait in any case. */
    PXF_TRY(pxf_stream_wait(device->device, stream));
    pxf_image packed;
    PXF_TRY(pxf_image_alloc(device->device, pxf_image_shape(device), NULL, &packed));
    pxf_status status = heading == TO_HOST ? rearrange(device, &packed, stream) : PXF_OK;
    if (status == PXF_OK)
        status = copy_across(host, &packed, heading, stream);
    if (status == PXF_OK && heading == TO_DEVICE)
        status = rearrange(&packed, device, stream);
    pxf_image_free(&packed);
    return status;
}

static pxf_status copy_across(const pxf_image *host, const pxf_image *device, direction heading,
                              pxf_stream stream)
{
    route way = find_route(host, device);
    if (suits_driver(&way))
        return follow(&way, host, device, heading, stream);
    pxf_image twin = gapless_twin(device);
    way = find_route(&twin, device);
    if (suits_driver(&way))
        return through_host_twin(host, &twin, device, heading, stream);
    return through_packed_copy(host, device, heading, stream);
}

/* The copy may still be queued on return, so memory that the back end will free needs a fence. */
static pxf_status upload(const pxf_image *host, const pxf_image *device, pxf_stream stream)
{
    pxf_device *owner = device->device;
    pxf_status status = copy_across(host, device, TO_DEVICE, stream);
    if (stream && owner->backend->fence &&
        owner->backend->owns(owner, (pxf_address){device->data, device->offset}))
        PXF_TRY(owner->backend->fence(owner, stream));
    return status;
}

/* ---- The public calls ---- */

static pxf_status check_image(const pxf_image *image, const char *argument)
{
    pxf_status status = pxf_image_check(image);
    pxf_device *owner = status == PXF_OK ? pxf_device_resolve(image->device) : NULL;
    if (owner && owner->backend->locate) {
        pxf_byte_span span = pxf_image_span(image);
        pxf_address address;
        status = owner->backend->locate(owner, image->data, span.begin, span.end, PXF_USE_NONE,
                                        &address);
    }
    if (status != PXF_OK)
        pxf_fail(status, "cannot copy, because of `%s`: %s", argument, pxf_last_error());
    return status;
}

pxf_status pxf_image_copy(const pxf_image *from, const pxf_image *to, pxf_stream stream)
{
    PXF_TRY(check_image(from, "from"));
    PXF_TRY(check_image(to, "to"));
    if (!pxf_shapes_equal(pxf_image_shape(from), pxf_image_shape(to)))
        return PXF_REFUSE("cannot copy %s to %s: the shapes and types must be equal",
                          pxf_name_shape(pxf_image_shape(from)).text,
                          pxf_name_shape(pxf_image_shape(to)).text);
    if (!pxf_image_is_writable(to))
        return PXF_REFUSE("cannot copy, because of `to`: its strides make samples share memory");

    if (is_on_host(from))
        return is_on_host(to) ? copy_on_host(from, to) : upload(from, to, stream);
    if (is_on_host(to))
        return copy_across(to, from, TO_HOST, stream);
    if (!pxf_device_shares_memory(from->device, to->device))
        return PXF_REFUSE("cannot copy from %s to %s, which is another context: go through the "
                          "host, with pxf_image_download",
                          from->device->info.name, to->device->info.name);
    return rearrange(from, to, stream);
}

pxf_status pxf_image_upload(const pxf_image *image, pxf_device *device, pxf_stream stream,
                            pxf_image *out)
{
    if (!out)
        return PXF_REFUSE("cannot copy: `out` is NULL");
    pxf_image copy = {0};
    pxf_status status = check_image(image, "image");
    if (status == PXF_OK)
        status = pxf_image_alloc(device, pxf_image_shape(image), NULL, &copy);
    if (status == PXF_OK)
        status = pxf_image_set_meta(&copy, &image->meta);
    if (status == PXF_OK)
        status = pxf_image_copy(image, &copy, stream);
    if (status != PXF_OK)
        pxf_image_free(&copy);
    *out = copy;
    return status;
}

pxf_status pxf_image_download(const pxf_image *image, pxf_stream stream, pxf_image *out)
{
    return pxf_image_upload(image, NULL, stream, out);
}
