/* CUDA memory, and copies between it and the host. */
#include <inttypes.h>
#include <stdio.h>

#include "backend/cuda/cuda.h"
#include "backend/gpu/rows.h"
#include "base/error.h"

typedef enum direction { TO_DEVICE, TO_HOST } direction;

static CUdeviceptr address_of(const void *base, int64_t offset)
{
    return (CUdeviceptr)(uintptr_t)base + (CUdeviceptr)offset;
}

static pxf_cuda_fences *fences_of(pxf_device *device)
{
    return ((pxf_cuda_device *)device)->fences;
}

pxf_status pxf_cuda_alloc(pxf_device *device, size_t size, void **out)
{
    pxf_cuda_visit visit;
    CUdeviceptr address = 0;
    CUresult result = pxf_cuda_enter_relaxed(device->context, &visit);
    if (result == CUDA_SUCCESS)
        result = size <= device->info.memory
                     ? pxf_cuda_fences_alloc(fences_of(device), size ? size : 1, &address)
                     : CUDA_ERROR_OUT_OF_MEMORY;
    pxf_cuda_leave(&visit);
    *out = (void *)(uintptr_t)address;
    char action[48];
    snprintf(action, sizeof action, "allocate %zu bytes", size);
    return pxf_cuda_check(result, action);
}

void pxf_cuda_free(pxf_device *device, void *memory)
{
    if (!memory)
        return;
    pxf_cuda_visit visit;
    if (pxf_cuda_enter_relaxed(device->context, &visit) == CUDA_SUCCESS)
        pxf_cuda_fences_free(fences_of(device), address_of(memory, 0));
    pxf_cuda_leave(&visit);
}

bool pxf_cuda_owns(pxf_device *device, pxf_address address)
{
    /* A forked child may have inherited the lock held, and can queue no work. */
    return !pxf_cuda_forked() &&
           pxf_cuda_fences_guard(fences_of(device), address_of(address.base, address.offset));
}

pxf_status pxf_cuda_fence(pxf_device *device, pxf_stream stream)
{
    pxf_cuda_visit visit;
    CUresult result = pxf_cuda_enter(device->context, &visit);
    if (result == CUDA_SUCCESS)
        result = pxf_cuda_fences_note_work(fences_of(device), stream);
    pxf_cuda_leave(&visit);
    return pxf_cuda_check(result, "mark the queued work");
}

/* ---- Copies ---- */

static CUresult queue_rectangle(const pxf_transfer *rows, direction way, CUstream stream)
{
    CUdeviceptr address = address_of(rows->device.base, rows->device.offset);
    CUDA_MEMCPY2D copy = {.WidthInBytes = rows->bytes, .Height = rows->rows};
    if (way == TO_DEVICE) {
        copy.srcMemoryType = CU_MEMORYTYPE_HOST;
        copy.srcHost = rows->host;
        copy.srcPitch = rows->host_pitch;
        copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.dstDevice = address;
        copy.dstPitch = rows->device_pitch;
    } else {
        copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = address;
        copy.srcPitch = rows->device_pitch;
        copy.dstMemoryType = CU_MEMORYTYPE_HOST;
        copy.dstHost = rows->host;
        copy.dstPitch = rows->host_pitch;
    }
    return pxf_cu.cuMemcpy2DAsync_v2(&copy, stream);
}

static CUresult queue_copy(const pxf_cuda_device *cuda, const pxf_transfer *transfer, direction way,
                           CUstream stream)
{
    pxf_transfer rows = pxf_rows_joined(transfer);
    if (rows.bytes * rows.rows == 0)
        return CUDA_SUCCESS;
    if (rows.rows > 1 && rows.host_pitch <= cuda->max_pitch && rows.device_pitch <= cuda->max_pitch)
        return queue_rectangle(&rows, way, stream);

    CUresult result = CUDA_SUCCESS;
    for (size_t row = 0; row < rows.rows && result == CUDA_SUCCESS; row++) {
        char *host = (char *)rows.host + row * rows.host_pitch;
        CUdeviceptr address =
            address_of(rows.device.base, rows.device.offset) + row * rows.device_pitch;
        result = way == TO_DEVICE ? pxf_cu.cuMemcpyHtoDAsync_v2(address, host, rows.bytes, stream)
                                  : pxf_cu.cuMemcpyDtoHAsync_v2(host, address, rows.bytes, stream);
    }
    return result;
}

static CUresult copy_and_wait(const pxf_cuda_device *cuda, const pxf_transfer *transfer,
                              direction way, CUstream stream)
{
    CUresult queued = queue_copy(cuda, transfer, way, stream);
    CUresult finished = pxf_cu.cuStreamSynchronize(stream); /* some rows may precede a failure */
    return queued != CUDA_SUCCESS ? queued : finished;
}

/* Hands `memory`, from malloc, to the graph and to every executable made from it; on failure it is
 * freed. */
static CUresult give_to_graph(CUgraph graph, void *memory)
{
    CUuserObject owner;
    CUresult result =
        pxf_cu.cuUserObjectCreate(&owner, memory, free, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (result != CUDA_SUCCESS) {
        free(memory);
        return result;
    }
    result = pxf_cu.cuGraphRetainUserObject(graph, owner, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (result != CUDA_SUCCESS)
        pxf_cu.cuUserObjectRelease(owner, 1);
    return result;
}

/* A captured copy reads the host at every replay, so the graph gets the bytes as they are now. */
static pxf_status capture_upload(const pxf_cuda_device *cuda, const pxf_transfer *transfer,
                                 CUgraph graph, CUstream stream)
{
    pxf_transfer kept = *transfer;
    kept.host = pxf_rows_packed(transfer);
    kept.host_pitch = kept.bytes;
    if (!kept.host)
        return PXF_OUT_OF_MEMORY();
    CUresult result = give_to_graph(graph, kept.host);
    if (result == CUDA_SUCCESS)
        result = queue_copy(cuda, &kept, TO_DEVICE, stream);
    return pxf_cuda_check(result, "capture a copy to the device");
}

/* The device reads pinned and managed memory where it is, which is quicker than staging it. */
static bool is_pageable(const void *host)
{
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0; /* stays 0 for memory that the driver does not know */
    void *answer = &type;
    return pxf_cu.cuPointerGetAttributes(1, &question, &answer, address_of(host, 0)) ==
               CUDA_SUCCESS &&
           type == 0;
}

static CUresult queue_staged(const pxf_cuda_device *cuda, const pxf_transfer *transfer,
                             pxf_cuda_room room, CUstream stream)
{
    pxf_rows_pack(transfer, room.bytes);
    pxf_transfer staged = *transfer;
    staged.host = room.bytes;
    staged.host_pitch = staged.bytes;
    CUresult queued = queue_copy(cuda, &staged, TO_DEVICE, stream);
    CUresult committed = pxf_cuda_staging_commit(cuda->staging, room, stream);
    return queued != CUDA_SUCCESS ? queued : committed;
}

static pxf_status upload(const pxf_cuda_device *cuda, const pxf_transfer *transfer, CUstream stream)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = NULL;
    PXF_TRY(
        pxf_cuda_check(pxf_cu.cuStreamGetCaptureInfo_v2(stream, &capture, NULL, &graph, NULL, NULL),
                       "use the stream"));
    if (capture == CU_STREAM_CAPTURE_STATUS_INVALIDATED) /* and `graph` is then undefined */
        return PXF_REFUSE("an earlier error has ruined the stream's capture: end the capture");
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return capture_upload(cuda, transfer, graph, stream);

    pxf_cuda_room room;
    bool is_staged =
        is_pageable(transfer->host) &&
        pxf_cuda_staging_reserve(cuda->staging, transfer->bytes * transfer->rows, &room);
    return pxf_cuda_check(is_staged ? queue_staged(cuda, transfer, room, stream)
                                    : copy_and_wait(cuda, transfer, TO_DEVICE, stream),
                          "copy to the device");
}

pxf_status pxf_cuda_upload(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream)
{
    pxf_cuda_visit visit;
    PXF_TRY(pxf_cuda_check(pxf_cuda_enter_relaxed(device->context, &visit), "use the context"));
    pxf_status status = upload((pxf_cuda_device *)device, transfer, stream);
    pxf_cuda_leave(&visit);
    return status;
}

static pxf_status download(const pxf_cuda_device *cuda, const pxf_transfer *transfer,
                           CUstream stream)
{
    PXF_TRY(pxf_cuda_check_waitable(stream));
    return pxf_cuda_check(copy_and_wait(cuda, transfer, TO_HOST, stream), "copy from the device");
}

pxf_status pxf_cuda_download(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream)
{
    pxf_cuda_visit visit;
    PXF_TRY(pxf_cuda_check(pxf_cuda_enter_relaxed(device->context, &visit), "use the context"));
    pxf_status status = download((pxf_cuda_device *)device, transfer, stream);
    pxf_cuda_leave(&visit);
    return status;
}

/* ---- Checking the caller's pointers, since one bad access would end the whole context ---- */

/* Memory that is mapped piece by piece may go on past the range that the driver reports, but that
 * of cuMemAlloc, the only kind with legacy IPC, cannot. */
static bool ends_with_its_range(CUdeviceptr address)
{
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE;
    unsigned capable = 0;
    void *answer = &capable;
    pxf_cu.cuPointerGetAttributes(1, &question, &answer, address);
    return capable != 0;
}

static pxf_status check_range(const pxf_device *device, CUdeviceptr first, uint64_t size)
{
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                       CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                       CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    CUdeviceptr reachable = 0;
    CUdeviceptr start = 0;
    size_t length = 0;
    void *answers[] = {&reachable, &start, &length};
    PXF_TRY(pxf_cuda_check(pxf_cu.cuPointerGetAttributes(3, questions, answers, first),
                           "look up a pointer"));
    if (reachable != first)
        return PXF_REFUSE("%#llx is not memory that %s can reach: upload host memory first, with "
                          "pxf_image_upload",
                          first, device->info.name);
    if (first + size > start + length && ends_with_its_range(first))
        return PXF_REFUSE("%" PRIu64
                          " bytes are needed at %#llx, but its allocation ends after %llu",
                          size, first, start + length - first);
    return PXF_OK;
}

pxf_status pxf_cuda_locate(pxf_device *device, void *memory, int64_t begin, int64_t end,
                           pxf_use use, pxf_address *out)
{
    (void)use;
    *out = (pxf_address){NULL, (int64_t)(intptr_t)memory}; /* one flat space */
    if (begin >= end)
        return PXF_OK;
    pxf_cuda_visit visit;
    PXF_TRY(pxf_cuda_check(pxf_cuda_enter(device->context, &visit), "use the context"));
    pxf_status status = check_range(device, address_of(memory, begin), (uint64_t)(end - begin));
    pxf_cuda_leave(&visit);
    return status;
}
