/* The command's own small allocations, which end the program when they fail. Images come from the
 * libraries, and running out of memory for one fails that file alone. */
#ifndef PXF_CLI_MEMORY_H
#define PXF_CLI_MEMORY_H

#include <stdarg.h>
#include <stdlib.h>

/* Returns `pointer`, unless it is NULL. */
void *pxf_cli_need(void *pointer) __attribute__((returns_nonnull));

/* Zeroed. */
void *pxf_cli_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *pxf_cli_alloc_bytes(size_t size);

/* Makes room for item number `count` in an array that only this call has sized. */
void *pxf_cli_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* A new string, which you free. */
char *pxf_cli_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *pxf_cli_vformat(const char *format, va_list arguments);

/* From now on, a large image goes back to the system when it is freed. Otherwise glibc would keep
 * it in the heap, where small blocks that last split its place, and the peak creeps up by chance.
 */
void pxf_cli_return_large_blocks(void);

#endif
