#include "io/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/waiting.h"

#define LARGE_WRITE (4 << 20)

static int write_memory(pxf_sink *sink, const void *data, size_t size)
{
    uint64_t end = sink->position + size;
    if (end > sink->capacity) {
        uint64_t capacity = end + end / 2;
        uint8_t *bytes = realloc(sink->bytes, capacity);
        if (!bytes)
            return ENOMEM;
        sink->bytes = bytes;
        sink->capacity = capacity;
    }
    if (sink->position > sink->size)
        memset(sink->bytes + sink->size, 0, sink->position - sink->size);
    memcpy(sink->bytes + sink->position, data, size);
    return 0;
}

static int write_file(const pxf_sink *sink, const char *data, size_t size)
{
    /* Room for a large write is found faster at once than page by page. It is only advice. */
    if (size >= LARGE_WRITE)
        fallocate(sink->fd, FALLOC_FL_KEEP_SIZE, (off_t)sink->position, (off_t)size);
    for (size_t done = 0; done < size;) {
        if (done > 0 && pxf_poll_interrupt() != PXF_OK)
            return EINTR;
        ssize_t count = pwrite(sink->fd, data + done, pxf_piece_of(size - done),
                               (off_t)(sink->position + done));
        if (count >= 0)
            done += count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

bool pxf_sink_write(pxf_sink *sink, const void *data, size_t size)
{
    if (sink->error || size == 0)
        return !sink->error;
    if (pxf_poll_interrupt() != PXF_OK)
        sink->error = EINTR;
    else
        sink->error = sink->fd < 0 ? write_memory(sink, data, size) : write_file(sink, data, size);
    if (sink->error)
        return false;
    sink->position += size;
    if (sink->position > sink->size)
        sink->size = sink->position;
    return true;
}

pxf_source pxf_sink_source(const pxf_sink *sink)
{
    return (pxf_source){
        .fd = sink->fd, .seekable = sink->fd >= 0, .bytes = sink->bytes, .size = sink->size};
}

pxf_status pxf_cannot_write(void)
{
    return errno == ENOMEM ? PXF_OUT_OF_MEMORY() : pxf_fail(PXF_IO_ERROR, "cannot write: %m");
}

pxf_status pxf_sink_status(const pxf_sink *sink)
{
    if (!sink->error)
        return PXF_OK;
    errno = sink->error;
    return pxf_cannot_write();
}
