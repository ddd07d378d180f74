/* A kernel cache on disk that one test has to itself. */
#ifndef PXF_TESTS_GPU_CACHE_FOLDER_H
#define PXF_TESTS_GPU_CACHE_FOLDER_H

#include <limits.h>
#include <stddef.h>

/* Points XDG_CACHE_HOME at a new, empty folder, and returns where the entries will be. */
const char *pxf_test_new_cache(void);
/* A cmocka teardown that removes that folder, and restores the variable. */
int pxf_test_remove_cache(void **state);

typedef struct pxf_test_entries {
    size_t count, bytes;
    char last[PATH_MAX]; /* the path of one of them */
} pxf_test_entries;

pxf_test_entries pxf_test_cache_entries(void);

#endif
