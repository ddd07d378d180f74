/* NVRTC: CUDA source to machine code. It needs no driver and no GPU. Thread-safe. */
#ifndef PXF_BACKEND_CUDA_NVRTC_H
#define PXF_BACKEND_CUDA_NVRTC_H

#include "backend/cuda/calls.h"
#include "backend/cuda/types.h"
#include "backend/gpu/driver.h"
#include "backend/gpu/library.h"

typedef struct pxf_nvrtc_calls {
    PXF_NVRTC_CALLS(PXF_CALL_FIELD)
} pxf_nvrtc_calls;

/* A compiler for one kind of card. The library stays loaded, so there is nothing to free. */
typedef struct pxf_nvrtc {
    pxf_nvrtc_calls calls;
    int major, minor;
    int architecture;   /* what it compiles for: 90 is sm_90 */
    char identity[256]; /* its version and options */
} pxf_nvrtc;

/* Finds an NVRTC whose code runs on a card of that architecture, under a driver for that major
 * version of CUDA. */
pxf_status pxf_nvrtc_open(int architecture, int driver_major, pxf_nvrtc *out);

/* You own cubin->data. A failure's message has the compiler's log. */
pxf_status pxf_nvrtc_compile(const pxf_nvrtc *nvrtc, const char *source, pxf_blob *cubin);

#endif
