#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/waiting.h"

pxf_source pxf_source_from_memory(const void *data, size_t size)
{
    return (pxf_source){.fd = -1, .bytes = data, .size = size};
}

pxf_status pxf_source_open(const char *path, uint64_t max_held, pxf_source *out)
{
    *out = (pxf_source){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), .max_held = max_held};
    struct stat facts;
    if (out->fd < 0 || fstat(out->fd, &facts) != 0)
        return pxf_fail(PXF_IO_ERROR, "cannot open: %m");
    out->seekable = S_ISREG(facts.st_mode);
    out->size = out->seekable ? (uint64_t)facts.st_size : 0;
    return PXF_OK;
}

void pxf_source_close(pxf_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    free(source->held);
    *source = pxf_source_from_memory(NULL, 0);
}

static pxf_status grow(pxf_source *source)
{
    if (source->capacity >= source->max_held)
        return pxf_fail(PXF_TOO_LARGE, "the pipe holds more than the limit of %" PRIu64 " bytes",
                        source->max_held);
    uint64_t capacity = source->capacity ? 2 * source->capacity : 1 << 16;
    if (capacity > source->max_held)
        capacity = source->max_held;
    uint8_t *held = realloc(source->held, capacity);
    if (!held)
        return PXF_OUT_OF_MEMORY();
    source->bytes = source->held = held;
    source->capacity = capacity;
    return PXF_OK;
}

/* Takes from a pipe until `size` bytes at `offset` are held, or it ends. */
static pxf_status pull(pxf_source *source, uint64_t offset, uint64_t size)
{
    uint64_t end = size > UINT64_MAX - offset ? UINT64_MAX : offset + size;
    while (!source->seekable && source->fd >= 0 && source->size < end) {
        if (source->size == source->capacity)
            PXF_TRY(grow(source));
        PXF_TRY(pxf_await_pipe(source->fd, POLLIN));
        ssize_t got =
            read(source->fd, source->held + source->size, source->capacity - source->size);
        if (got > 0) {
            source->size += got;
        } else if (got == 0) {
            close(source->fd);
            source->fd = -1;
        } else if (errno != EINTR) {
            return pxf_fail(PXF_IO_ERROR, "cannot read: %m");
        }
    }
    return PXF_OK;
}

pxf_status pxf_source_size(pxf_source *source, uint64_t *out)
{
    pxf_status status = pull(source, 0, UINT64_MAX);
    *out = source->size;
    return status;
}

pxf_status pxf_source_require(pxf_source *source, uint64_t offset, uint64_t size)
{
    PXF_TRY(pull(source, offset, size));
    return offset <= source->size && size <= source->size - offset ? PXF_OK : PXF_CUT_OFF();
}

pxf_status pxf_source_read_some(pxf_source *source, uint64_t offset, void *out, size_t size,
                                size_t *got)
{
    *got = 0;
    PXF_TRY(pull(source, offset, size));
    if (offset >= source->size)
        return PXF_OK;
    if (size > source->size - offset)
        size = source->size - offset;
    while (*got < size) {
        PXF_TRY(pxf_poll_interrupt());
        ssize_t count = (ssize_t)pxf_piece_of(size - *got);
        if (source->seekable)
            count = pread(source->fd, (char *)out + *got, count, (off_t)(offset + *got));
        else
            memcpy((char *)out + *got, source->bytes + offset + *got, count);
        if (count == 0)
            break;
        if (count > 0)
            *got += count;
        else if (errno != EINTR)
            return pxf_fail(PXF_IO_ERROR, "cannot read: %m");
    }
    return PXF_OK;
}

pxf_status pxf_source_read(pxf_source *source, uint64_t offset, void *out, size_t size)
{
    size_t got;
    PXF_TRY(pxf_source_read_some(source, offset, out, size, &got));
    return got == size ? PXF_OK : PXF_CUT_OFF();
}

void pxf_cursor_seek(pxf_cursor *cursor, uint64_t offset)
{
    if (offset >= cursor->base && offset - cursor->base <= cursor->end) {
        cursor->next = offset - cursor->base;
    } else {
        cursor->base = offset;
        cursor->next = cursor->end = 0;
    }
}

pxf_status pxf_cursor_fill(pxf_cursor *cursor)
{
    cursor->base += cursor->end;
    cursor->next = 0;
    return pxf_source_read_some(cursor->source, cursor->base, cursor->buffer, sizeof cursor->buffer,
                                &cursor->end);
}

pxf_status pxf_cursor_read(pxf_cursor *cursor, void *out, size_t size)
{
    for (uint8_t *to = out; size > 0;) {
        if (cursor->next == cursor->end && size >= sizeof cursor->buffer) {
            uint64_t offset = pxf_cursor_tell(cursor);
            pxf_cursor_seek(cursor, offset + size);
            return pxf_source_read(cursor->source, offset, to, size);
        }
        if (pxf_cursor_peek(cursor) < 0)
            return pxf_cursor_failure(cursor);
        size_t count = size < cursor->end - cursor->next ? size : cursor->end - cursor->next;
        memcpy(to, cursor->buffer + cursor->next, count);
        cursor->next += count;
        to += count;
        size -= count;
    }
    return PXF_OK;
}
