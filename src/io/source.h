/* The bytes of a file, a pipe or a block of memory, readable at any offset.
 *
 * A file is read, not mapped: a renderer that rewrites it meanwhile would turn a mapping into
 * SIGBUS. A pipe is kept in memory, but only as far as anyone has looked. */
#ifndef PXF_IO_SOURCE_H
#define PXF_IO_SOURCE_H

#include "base/error.h"

#define PXF_BAD(...) (pxf_fail(PXF_BAD_FILE, __VA_ARGS__), PXF_BAD_FILE)
#define PXF_CUT_OFF_TEXT "the file is cut off"
#define PXF_CUT_OFF() PXF_BAD(PXF_CUT_OFF_TEXT)

typedef struct pxf_source {
    int fd;               /* -1 once all of the bytes are in memory */
    bool seekable;        /* a regular file */
    const uint8_t *bytes; /* the caller's memory, or `held` */
    uint64_t size;        /* of a pipe: so far */
    uint8_t *held;
    uint64_t capacity, max_held;
} pxf_source;

pxf_source pxf_source_from_memory(const void *data, size_t size);
/* `max_held` bounds the memory that a pipe may take. Close *out even after a failure. */
pxf_status pxf_source_open(const char *path, uint64_t max_held, pxf_source *out);
void pxf_source_close(pxf_source *source);

/* Drains a pipe. From then on, reads may come from several threads at once. */
pxf_status pxf_source_size(pxf_source *source, uint64_t *out);
/* Fails, as cut off, unless the source holds `size` bytes at `offset`. */
pxf_status pxf_source_require(pxf_source *source, uint64_t offset, uint64_t size);

/* Reads fewer than `size` bytes only at the end. */
pxf_status pxf_source_read_some(pxf_source *source, uint64_t offset, void *out, size_t size,
                                size_t *got);
pxf_status pxf_source_read(pxf_source *source, uint64_t offset, void *out, size_t size);

/* A buffered position in a source, for readers that take a few bytes at a time. */
typedef struct pxf_cursor {
    pxf_source *source;
    uint64_t base; /* the offset of buffer[0] */
    size_t next, end;
    pxf_status status; /* of the failure that made pxf_cursor_peek give -1 */
    uint8_t buffer[8192];
} pxf_cursor;

static inline uint64_t pxf_cursor_tell(const pxf_cursor *cursor)
{
    return cursor->base + cursor->next;
}

void pxf_cursor_seek(pxf_cursor *cursor, uint64_t offset);
pxf_status pxf_cursor_read(pxf_cursor *cursor, void *out, size_t size);
/* Refills a buffer that is used up. It stays empty at the end of the source. */
pxf_status pxf_cursor_fill(pxf_cursor *cursor);

/* The next byte, or -1 at the end and on failure. */
static inline int pxf_cursor_peek(pxf_cursor *cursor)
{
    if (cursor->next == cursor->end && cursor->status == PXF_OK)
        cursor->status = pxf_cursor_fill(cursor);
    return cursor->next < cursor->end ? cursor->buffer[cursor->next] : -1;
}

static inline int pxf_cursor_take(pxf_cursor *cursor)
{
    int byte = pxf_cursor_peek(cursor);
    cursor->next += byte >= 0;
    return byte;
}

/* Why pxf_cursor_peek gave -1 where a byte was needed. */
static inline pxf_status pxf_cursor_failure(const pxf_cursor *cursor)
{
    return cursor->status != PXF_OK ? cursor->status : PXF_CUT_OFF();
}

#endif
