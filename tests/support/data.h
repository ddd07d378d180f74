/* Files that others wrote, which tests read in place. */
#ifndef PXF_TESTS_SUPPORT_DATA_H
#define PXF_TESTS_SUPPORT_DATA_H

/* The path of `name` in the data folder: $PIXFUSE_DATA, or else ../shared/data from the working
 * directory. With no such folder the current test is skipped, or fails if $CI is "true".
 * The text is valid until the next call. */
const char *pxf_test_data_path(const char *name);

#endif
