/* Drivers and compilers are opened at run time, so that one binary works with or without them. */
#ifndef PXF_BACKEND_GPU_LIBRARY_H
#define PXF_BACKEND_GPU_LIBRARY_H

#include <stddef.h>

/* A driver's threads and mappings do not survive a fork. A message is a name, then this. */
#define PXF_FORKED                                                                               \
    "cannot be used in a forked child, as the parent had started its driver: start the process " \
    "afresh (in Python, with the \"spawn\" method), or use the CPU"

/* A list of calls is a macro of rows X(result, name, parameters). These two turn it into the
 * fields of a struct of function pointers, and into their names in the same order. */
#define PXF_CALL_FIELD(result, name, parameters) \
    result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#define PXF_CALL_NAME(result, name, parameters) #name,

/* Fills the struct `calls` from a handle of dlopen. `names` ends with NULL.
 * Returns the first name that the library lacks, or NULL. */
const char *pxf_library_resolve(void *library, const char *const *names, void *calls);

#endif
