#include "support/data.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"

const char *pxf_test_data_path(const char *name)
{
    static char path[PATH_MAX];
    const char *folder = getenv("PIXFUSE_DATA");
    if (!folder || !folder[0])
        folder = "../shared/data";
    if (access(folder, R_OK) != 0) {
        const char *ci = getenv("CI");
        if (ci && strcmp(ci, "true") == 0)
            FAIL("there is no test data in %s; set PIXFUSE_DATA", folder);
        print_message("there is no test data in %s; set PIXFUSE_DATA\n", folder);
        skip();
    }
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}
