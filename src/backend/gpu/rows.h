/* The rows of a transfer, as both drivers need them. */
#ifndef PXF_BACKEND_GPU_ROWS_H
#define PXF_BACKEND_GPU_ROWS_H

#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"

/* The same transfer, as a single row if neither side has gaps. */
static inline pxf_transfer pxf_rows_joined(const pxf_transfer *transfer)
{
    pxf_transfer joined = *transfer;
    if (joined.rows == 1 ||
        (joined.host_pitch == joined.bytes && joined.device_pitch == joined.bytes)) {
        joined.bytes *= joined.rows;
        joined.host_pitch = joined.device_pitch = joined.bytes;
        joined.rows = 1;
    }
    return joined;
}

/* Copies the host's rows to `to`, with no gaps between them. */
static inline void pxf_rows_pack(const pxf_transfer *transfer, void *to)
{
    for (size_t row = 0; row < transfer->rows; row++)
        memcpy((char *)to + row * transfer->bytes,
               (const char *)transfer->host + row * transfer->host_pitch, transfer->bytes);
}

/* A copy of the host's rows with no gaps, from malloc; NULL when memory runs out. */
static inline void *pxf_rows_packed(const pxf_transfer *transfer)
{
    void *copy = malloc(transfer->bytes * transfer->rows);
    if (copy)
        pxf_rows_pack(transfer, copy);
    return copy;
}

#endif
