/* Counts the library's allocations, and makes them fail. Host allocations come here through the
 * linker's --wrap, and a device's through a copy of its back end. */
#ifndef PXF_TESTS_ENGINE_FAULTS_H
#define PXF_TESTS_ENGINE_FAULTS_H

#include "pixfuse/device.h"

typedef struct pxf_fault_counts {
    int64_t attempts; /* allocations and new threads, on the host and on the device */
    int64_t failures;
    int64_t live_blocks, live_bytes; /* of those allocated since the start */
} pxf_fault_counts;

/* Starts counting. Attempt number `nth`, from 1, fails; so do all later ones if `lasting`.
 * With an `nth` of 0 none does. `device` may be NULL. */
void pxf_faults_start(pxf_device *device, int64_t nth, bool lasting);
pxf_fault_counts pxf_faults_counts(void);
/* The test fails if there were ever too many live blocks to keep count of. */
pxf_fault_counts pxf_faults_stop(void);

#endif
