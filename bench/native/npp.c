/* The loop that runs one of NPP's jobs on each slot in turn. peers/npp.py is the only caller. */
#include "npp_jobs.h"

#include <stdlib.h>

typedef struct loop {
    npp_run run;
    npp_job *job;
    const pxf_image *images; /* borrowed: `per_slot` for each of `slots` */
    int slots, per_slot, next_slot;
} loop;

void pxf_bench_npp_check_cuda(npp_run *run, cudaError_t error)
{
    if (error != cudaSuccess && run->status == PXF_OK)
        run->status = pxf_fail(PXF_DEVICE_ERROR, "%s", cudaGetErrorString(error));
}

static int attribute(npp_run *run, enum cudaDeviceAttr name, int card)
{
    int value = 0;
    pxf_bench_npp_check_cuda(run, cudaDeviceGetAttribute(&value, name, card));
    return value;
}

static void describe_stream(npp_run *run, int card, cudaStream_t stream)
{
    pxf_bench_npp_check_cuda(run, cudaSetDevice(card));
    run->context = (NppStreamContext){
        .hStream = stream,
        .nCudaDeviceId = card,
        .nMultiProcessorCount = attribute(run, cudaDevAttrMultiProcessorCount, card),
        .nMaxThreadsPerMultiProcessor =
            attribute(run, cudaDevAttrMaxThreadsPerMultiProcessor, card),
        .nMaxThreadsPerBlock = attribute(run, cudaDevAttrMaxThreadsPerBlock, card),
        .nSharedMemPerBlock = (size_t)attribute(run, cudaDevAttrMaxSharedMemoryPerBlock, card),
        .nCudaDevAttrComputeCapabilityMajor =
            attribute(run, cudaDevAttrComputeCapabilityMajor, card),
        .nCudaDevAttrComputeCapabilityMinor =
            attribute(run, cudaDevAttrComputeCapabilityMinor, card),
    };
    pxf_bench_npp_check_cuda(run, cudaStreamGetFlags(stream, &run->context.nStreamFlags));
}

PXF_API const NppLibraryVersion *pxf_bench_npp_version(void)
{
    return nppGetLibVersion();
}

PXF_API void pxf_bench_npp_destroy(loop **handle)
{
    if (!*handle)
        return;
    cudaFree((*handle)->run.scratch);
    for (int i = 0; i < NPP_TEMPORARIES; i++)
        cudaFree((*handle)->run.temporaries[i]);
    free(*handle);
    *handle = NULL;
}

PXF_API pxf_status pxf_bench_npp_create(npp_job *job, int card, cudaStream_t stream,
                                        const pxf_image *images, int slots, int per_slot,
                                        const pxf_image *constants, const pxf_image *results,
                                        loop **out)
{
    loop *l = *out = malloc(sizeof *l);
    if (!l)
        return pxf_fail(PXF_NO_MEMORY, "out of memory");
    *l = (loop){.job = job, .images = images, .slots = slots, .per_slot = per_slot};
    l->run.constants = constants;
    l->run.results = pxf_image_at(results, 0, 0, 0, 0);
    describe_stream(&l->run, card, stream);
    pxf_bench_npp_allocate_scratch(&l->run, images);
    return l->run.status;
}

PXF_API void pxf_bench_npp_set_filter(loop *l, const npp_filter *filter)
{
    l->run.filter = *filter;
}

PXF_API pxf_status pxf_bench_npp_queue(loop *l, int calls)
{
    for (int call = 0; call < calls && l->run.status == PXF_OK; call++) {
        l->job(&l->run, &l->images[l->next_slot * l->per_slot]);
        l->next_slot = (l->next_slot + 1) % l->slots;
    }
    return l->run.status;
}
