#include "support/data.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/check.h"

const char *pxf_test_data_path(const char *name)
{
    static char path[PATH_MAX];
    const char *folder = getenv("PIXFUSE_DATA");
    if (!folder || !folder[0])
        folder = "../shared/data";
    if (access(folder, R_OK) != 0) {
        char reason[PATH_MAX];
        (void)snprintf(reason, sizeof reason, "there is no test data in %s; set PIXFUSE_DATA",
                       folder);
        pxf_test_missing(reason);
    }
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}
