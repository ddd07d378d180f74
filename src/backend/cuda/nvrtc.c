/* Finding and running NVRTC. We ask it for a cubin, not for PTX: a driver refuses PTX that is newer
 * than itself, but loads machine code from any toolkit up to its own major version. */
#include "backend/cuda/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 12, MAX_ARCHITECTURES = 128 };

/* IEEE arithmetic, one rounding for each operation. */
static const char *const exact_options[] = {"--fmad=false", "--ftz=false", "--prec-div=true",
                                            "--prec-sqrt=true", "--std=c++17"};
enum { EXACT_OPTIONS = sizeof exact_options / sizeof *exact_options };

/* ---- Finding it ---- */

typedef struct search {
    int card;     /* its architecture */
    int major;    /* of the NVRTC being looked for */
    int unsuited; /* the major version of one that was found but does not know the card */
    pxf_nvrtc *out;
} search;

/* Machine code also runs on later cards of the same major architecture. 0 if there is none. */
static int nearest_architecture(const pxf_nvrtc_calls *calls, int card)
{
    int known[MAX_ARCHITECTURES];
    int count = 0;
    if (calls->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MAX_ARCHITECTURES ||
        calls->nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return 0;
    int nearest = 0;
    for (int i = 0; i < count; i++)
        if (known[i] / 10 == card / 10 && known[i] <= card && known[i] > nearest)
            nearest = known[i];
    return nearest;
}

/* NVRTC asks for its builtins by name at the first compile, and does not look beside itself.
 * Loaded beforehand, they answer to that name. */
static void load_builtins(const pxf_nvrtc *nvrtc, const char *library)
{
    const char *slash = strrchr(library, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
             slash ? (int)(slash + 1 - library) : 0, library, nvrtc->major, nvrtc->minor);
    dlopen(path, RTLD_NOW);
}

/* Patch releases report the same version, so the file's size tells them apart. */
static void describe(pxf_nvrtc *nvrtc, const char *library)
{
    struct stat facts = {0};
    stat(library, &facts);
    size_t length =
        (size_t)snprintf(nvrtc->identity, sizeof nvrtc->identity, "NVRTC %d.%d (%lld bytes) sm_%d",
                         nvrtc->major, nvrtc->minor, (long long)facts.st_size, nvrtc->architecture);
    for (int i = 0; i < EXACT_OPTIONS; i++)
        length += (size_t)snprintf(nvrtc->identity + length, sizeof nvrtc->identity - length, " %s",
                                   exact_options[i]);
}

static bool try_library(search *wanted, const char *path)
{
    static const char *const names[] = {PXF_NVRTC_CALLS(PXF_CALL_NAME) NULL};
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return false;
    pxf_nvrtc *nvrtc = wanted->out;
    *nvrtc = (pxf_nvrtc){0};
    Dl_info file;
    if (!pxf_library_resolve(library, names, &nvrtc->calls) &&
        nvrtc->calls.nvrtcVersion(&nvrtc->major, &nvrtc->minor) == NVRTC_SUCCESS &&
        dladdr(dlsym(library, names[0]), &file)) {
        nvrtc->architecture = nearest_architecture(&nvrtc->calls, wanted->card);
        if (nvrtc->architecture) {
            load_builtins(nvrtc, file.dli_fname);
            describe(nvrtc, file.dli_fname);
            return true;
        }
        wanted->unsuited = wanted->major;
    }
    dlclose(library);
    return false;
}

static bool try_folder(search *wanted, const char *folder, size_t length, const char *subfolder)
{
    char path[PATH_MAX];
    int needed = snprintf(path, sizeof path, "%.*s%s/libnvrtc.so.%d", (int)length, folder,
                          subfolder, wanted->major);
    return length > 0 && (size_t)needed < sizeof path && try_library(wanted, path);
}

static bool try_toolkit(search *wanted, const char *root)
{
    return root && (try_folder(wanted, root, strlen(root), "/lib64") ||
                    try_folder(wanted, root, strlen(root), "/lib"));
}

static bool try_named_folders(search *wanted)
{
    for (const char *rest = secure_getenv("PIXFUSE_NVRTC_PATH"); rest && *rest;) {
        size_t length = strcspn(rest, ":");
        if (try_folder(wanted, rest, length, ""))
            return true;
        rest += length + (rest[length] == ':');
    }
    return false;
}

static bool try_usual_places(search *wanted)
{
    char name[32];
    char versioned[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", wanted->major);
    snprintf(versioned, sizeof versioned, "/usr/local/cuda-%d", wanted->major);
    return try_library(wanted, name) || try_toolkit(wanted, secure_getenv("CUDA_HOME")) ||
           try_toolkit(wanted, secure_getenv("CUDA_PATH")) ||
           try_toolkit(wanted, secure_getenv("CONDA_PREFIX")) ||
           try_toolkit(wanted, "/usr/local/cuda") || try_toolkit(wanted, versioned) ||
           try_toolkit(wanted, "/opt/cuda");
}

pxf_status pxf_nvrtc_open(int architecture, int driver_major, pxf_nvrtc *out)
{
    int newest = driver_major < NEWEST_MAJOR ? driver_major : NEWEST_MAJOR;
    search wanted = {.card = architecture, .out = out};
    for (wanted.major = newest; wanted.major >= OLDEST_MAJOR; wanted.major--)
        if (try_named_folders(&wanted))
            return PXF_OK;
    for (wanted.major = newest; wanted.major >= OLDEST_MAJOR; wanted.major--)
        if (try_usual_places(&wanted))
            return PXF_OK;

    if (wanted.unsuited)
        return pxf_fail(PXF_NO_DEVICE,
                        "the installed NVRTC %d cannot compile for this card (sm_%d): install one "
                        "that can, and name its folder in PIXFUSE_NVRTC_PATH",
                        wanted.unsuited, architecture);
    return pxf_fail(PXF_NO_DEVICE,
                    "NVRTC (libnvrtc.so.%d) was not found: install the CUDA %d toolkit, or "
                    "`pip install %s` and name the library's folder in PIXFUSE_NVRTC_PATH",
                    newest, newest, newest > 12 ? "nvidia-cuda-nvrtc" : "nvidia-cuda-nvrtc-cu12");
}

/* ---- Compiling ---- */

static pxf_status report(const pxf_nvrtc_calls *calls, nvrtcProgram program, nvrtcResult result)
{
    size_t size = 0;
    char *log = NULL;
    if (program && calls->nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS)
        log = calloc(size + 1, 1);
    if (log)
        calls->nvrtcGetProgramLog(program, log);
    pxf_status status =
        pxf_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? PXF_NO_MEMORY : PXF_DEVICE_ERROR,
                 "NVRTC could not compile a kernel (%s):\n%s", calls->nvrtcGetErrorString(result),
                 log ? log : "");
    free(log);
    return status;
}

static nvrtcResult run_compiler(const pxf_nvrtc *nvrtc, nvrtcProgram program)
{
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d", nvrtc->architecture);
    const char *options[EXACT_OPTIONS + 2];
    memcpy(options, exact_options, sizeof exact_options);
    int count = EXACT_OPTIONS;
    options[count++] = architecture;
    if (nvrtc->major > 12 || nvrtc->minor >= 4)
        options[count++] = "--minimal"; /* skips the declarations of textures and the runtime */
    return nvrtc->calls.nvrtcCompileProgram(program, count, options);
}

static nvrtcResult fetch_cubin(const pxf_nvrtc_calls *calls, nvrtcProgram program, pxf_blob *cubin)
{
    size_t size = 0;
    nvrtcResult result = calls->nvrtcGetCUBINSize(program, &size);
    if (result != NVRTC_SUCCESS)
        return result;
    char *data = malloc(size);
    result = data ? calls->nvrtcGetCUBIN(program, data) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result == NVRTC_SUCCESS)
        *cubin = (pxf_blob){data, size};
    else
        free(data);
    return result;
}

pxf_status pxf_nvrtc_compile(const pxf_nvrtc *nvrtc, const char *source, pxf_blob *cubin)
{
    const pxf_nvrtc_calls *calls = &nvrtc->calls;
    *cubin = (pxf_blob){0};
    nvrtcProgram program = NULL;
    nvrtcResult result = calls->nvrtcCreateProgram(&program, source, "stage.cu", 0, NULL, NULL);
    if (result == NVRTC_SUCCESS)
        result = run_compiler(nvrtc, program);
    if (result == NVRTC_SUCCESS)
        result = fetch_cubin(calls, program, cubin);
    pxf_status status = result == NVRTC_SUCCESS ? PXF_OK : report(calls, program, result);
    if (program)
        calls->nvrtcDestroyProgram(&program);
    return status;
}
