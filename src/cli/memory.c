#include "cli/memory.h"

#include <malloc.h>
#include <stdio.h>

#include "cli/report.h"

void *pxf_cli_need(void *pointer)
{
    if (!pointer) {
        fputs("pixfuse: out of memory\n", stderr);
        _Exit(CLI_ERROR); /* other threads may be at work */
    }
    return pointer;
}

void *pxf_cli_alloc(size_t count, size_t size)
{
    return pxf_cli_need(calloc(count ? count : 1, size));
}

void *pxf_cli_alloc_bytes(size_t size)
{
    return pxf_cli_alloc(size, 1);
}

void *pxf_cli_grow(void *items, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0; /* the room is always a power of two */
    return pxf_cli_need(full ? reallocarray(items, count ? 2 * count : 1, size) : items);
}

char *pxf_cli_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return pxf_cli_need(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *pxf_cli_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pxf_cli_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void pxf_cli_return_large_blocks(void)
{
#ifdef M_MMAP_THRESHOLD
    enum { LARGE = 4 << 20 }; /* from here on images get huge pages, which are quick to get again */
    mallopt(M_MMAP_THRESHOLD, LARGE);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE); /* as glibc does when it raises the other itself */
#endif
}
