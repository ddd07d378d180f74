/* Finding and running NVRTC. We ask it for a cubin, not for PTX: a driver refuses PTX that is newer
 * than itself, but loads machine code from any toolkit up to its own major version. */
#include "backend/cuda/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 12, OLDEST_CARD = 50, MAX_ARCHITECTURES = 128 };

/* IEEE arithmetic, one rounding for each operation. */
static const char *const exact_options[] = {"--fmad=false", "--ftz=false", "--prec-div=true",
                                            "--prec-sqrt=true", "--std=c++17"};
enum { EXACT_OPTIONS = sizeof exact_options / sizeof *exact_options };

/* ---- Finding it ---- */

typedef struct search {
    int card;          /* its architecture */
    int major;         /* of the NVRTC being looked for */
    char unsuited[24]; /* the version of one that was found but cannot compile for the card */
    pxf_nvrtc *out;
} search;

static bool is_tegra(int architecture)
{
    static const int tegras[] = {53, 62, 72, 87, 88, 101, 110};
    for (size_t i = 0; i < sizeof tegras / sizeof *tegras; i++)
        if (architecture == tegras[i])
            return true;
    return false;
}

/* Machine code also runs on later cards of the same major architecture, but NVIDIA promises that
 * neither for a Tegra's code nor on a Tegra. */
static bool runs_on(int code, int card)
{
    return code == card ||
           (code / 10 == card / 10 && code < card && !is_tegra(code) && !is_tegra(card));
}

/* The latest architecture that this NVRTC knows and whose code runs on the card, or 0. */
static int nearest_architecture(const pxf_nvrtc_calls *calls, int card)
{
    int known[MAX_ARCHITECTURES];
    int count = 0;
    if (calls->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MAX_ARCHITECTURES ||
        calls->nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return 0;
    int nearest = 0;
    for (int i = 0; i < count; i++)
        if (runs_on(known[i], card) && known[i] > nearest)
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
        snprintf(wanted->unsuited, sizeof wanted->unsuited, "%d.%d", nvrtc->major, nvrtc->minor);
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

/* NVRTC 13 dropped the cards before Turing, and gave Thor, which was sm_101, a new number. */
static bool needs_nvrtc_12(int card)
{
    return card < 75 || card == 101;
}

static bool needs_nvrtc_13(int card)
{
    return card == 88 || card / 10 == 11 || card >= 130;
}

/* Names the package that can serve the card under this driver. */
static pxf_status advise(const search *wanted, int newest)
{
    int card = wanted->card;
    if (card < OLDEST_CARD)
        return pxf_fail(PXF_NO_DEVICE,
                        "this card (sm_%d) is too old: NVRTC %d compiles for sm_%d and later", card,
                        OLDEST_MAJOR, OLDEST_CARD);
    bool is_12 = needs_nvrtc_12(card) || (newest == 12 && !needs_nvrtc_13(card));
    int major = is_12 ? 12 : 13;
    char problem[96];
    if (wanted->unsuited[0])
        snprintf(problem, sizeof problem, "NVRTC %s cannot compile for this card (sm_%d)",
                 wanted->unsuited, card);
    else
        snprintf(problem, sizeof problem, "NVRTC (libnvrtc.so.%d) was not found", major);
    return pxf_fail(PXF_NO_DEVICE,
                    "%s: install %sthe latest CUDA %d toolkit, or `pip install -U %s` and name the "
                    "library's folder in PIXFUSE_NVRTC_PATH",
                    problem, major > newest ? "driver 580 or later, and " : "", major,
                    is_12 ? "nvidia-cuda-nvrtc-cu12" : "nvidia-cuda-nvrtc");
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
    return advise(&wanted, newest);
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
    const char *options[EXACT_OPTIONS + 3];
    memcpy(options, exact_options, sizeof exact_options);
    int count = EXACT_OPTIONS;
    options[count++] = architecture;
    if (nvrtc->major > 12 || nvrtc->minor >= 4)
        options[count++] = "--minimal"; /* skips the declarations of textures and the runtime */
    if (nvrtc->major > 12 || nvrtc->minor >= 9)
        options[count++] = "--no-cache"; /* or it keeps a second copy, in the driver's cache */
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
