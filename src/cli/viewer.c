#include "cli/viewer.h"

#include <dlfcn.h>
#include <string.h>

#include "cli/memory.h"

#ifdef PXF_VIEW_LIBRARY

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

bool pxf_cli_load_viewer(cli_viewer *out, cli_report *report)
{
    /* The viewer that belongs with the running core is the one beside it. */
    Dl_info core = {.dli_fname = ""};
    dladdr(pxf_version(), &core);
    int folder = (int)(basename(core.dli_fname) - core.dli_fname);
    char *path = pxf_cli_format("%.*s%s", folder, core.dli_fname, PXF_VIEW_LIBRARY);
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    if (library && find(library, "pxf_show_with", &out->show) &&
        find(library, "pxf_screenshot", &out->screenshot) &&
        find(library, "pxf_wait", &out->wait) && find(library, "pxf_window_close", &out->close))
        return true;
    return pxf_cli_fail(report, "cannot load the viewer, which needs GLFW, libepoxy and EGL: %s",
                        dlerror());
}

#else

bool pxf_cli_load_viewer(cli_viewer *out, cli_report *report)
{
    *out = (cli_viewer){0};
    return pxf_cli_fail(report, "this build has no viewer; it needs GLFW, libepoxy, EGL and stb");
}

#endif
