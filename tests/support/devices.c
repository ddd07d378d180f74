#include "support/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "support/random.h"

static const char *const level_names[] = {
    [PXF_CPU_BASELINE] = "baseline", [PXF_CPU_AVX2] = "avx2", [PXF_CPU_AVX512] = "avx512"};

static pxf_test_device devices[PXF_TEST_MAX_DEVICES];
static size_t device_count;

static void close_devices(void)
{
    for (size_t i = 0; i < device_count; i++)
        pxf_device_close(&devices[i].device);
    device_count = 0;
}

static pxf_status open_device(const char *name, pxf_device **out)
{
    /* An odd number of threads, whatever the machine, so that work is always shared out. */
    for (pxf_cpu_level level = PXF_CPU_BASELINE; level <= PXF_CPU_AVX512; level++)
        if (strcmp(name, level_names[level]) == 0)
            return pxf_device_open("cpu", &(pxf_device_params){.threads = 3, .cpu_level = level},
                                   out);
    pxf_status status = pxf_device_open(name, NULL, out);
    if (status == PXF_OK && (*out)->info.kind != PXF_CPU)
        (*out)->traits.busy_threads = (int32_t)pxf_test_setting("PIXFUSE_TEST_BUSY_THREADS", 0);
    return status;
}

static void add_device(const char *name, bool required)
{
    pxf_device *device = NULL;
    pxf_status status = device_count < PXF_TEST_MAX_DEVICES
                            ? open_device(name, &device)
                            : pxf_fail(PXF_TOO_LARGE, "too many devices are named");
    if (status == PXF_NO_DEVICE && !required) {
        print_message("[  SKIPPED ] device %s: %s\n", name, pxf_last_error());
        return;
    }
    if (status != PXF_OK) {
        print_error("[  FAILED  ] device %s: %s\n", name, pxf_last_error());
        exit(EXIT_FAILURE);
    }
    pxf_test_device *entry = &devices[device_count++];
    (void)snprintf(entry->name, sizeof entry->name, "%s", name);
    entry->device = device;
    entry->kind = pxf_device_describe(device)->kind;
}

static void add_devices(const char *list, bool required)
{
    char copy[256];
    char *rest = NULL;
    (void)snprintf(copy, sizeof copy, "%s", list);
    for (char *name = strtok_r(copy, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
        if (strcmp(name, "cpu") != 0) {
            add_device(name, required);
            continue;
        }
        for (pxf_cpu_level level = PXF_CPU_BASELINE; level <= PXF_CPU_AVX512; level++)
            add_device(level_names[level], level == PXF_CPU_BASELINE);
    }
}

size_t pxf_test_devices(const pxf_test_device **out)
{
    if (device_count == 0) {
        const char *list = getenv("PIXFUSE_TEST_DEVICES");
        bool named = list && list[strspn(list, ", ")];
        add_devices(named ? list : "cpu,opencl,cuda", named);
        (void)atexit(close_devices);
    }
    *out = devices;
    return device_count;
}

pxf_device *pxf_test_need_device(pxf_device_kind kind)
{
    const pxf_test_device *all = NULL;
    size_t count = pxf_test_devices(&all);
    for (size_t i = 0; i < count; i++)
        if (all[i].kind == kind)
            return all[i].device;
    print_message("no device of the kind that this test needs is under test\n");
    skip();
    return NULL;
}

uint64_t pxf_test_case_count(const pxf_device *device, uint64_t cpu, uint64_t opencl, uint64_t cuda)
{
    switch (pxf_device_describe(device)->kind) {
    case PXF_CPU:
        return pxf_test_setting("PIXFUSE_TEST_CPU_COUNT", cpu);
    case PXF_OPENCL:
        return pxf_test_setting("PIXFUSE_TEST_OPENCL_COUNT", opencl);
    default:
        return pxf_test_setting("PIXFUSE_TEST_CUDA_COUNT", cuda);
    }
}

bool pxf_test_is_thorough(const pxf_device *device)
{
    return pxf_test_is_cpu(device) || pxf_test_setting("PIXFUSE_TEST_THOROUGH", 0);
}

static int forget_context(void **state)
{
    (void)state;
    pxf_test_context("%s", "");
    return 0;
}

int pxf_test_run_on_devices(const struct CMUnitTest *tests, size_t count)
{
    const pxf_test_device *all = NULL;
    size_t all_count = pxf_test_devices(&all);
    struct CMUnitTest *bound = pxf_test_alloc(count, sizeof *bound);
    int failures = 0;
    cmocka_set_test_filter(getenv("PIXFUSE_TEST_FILTER"));
    for (size_t d = 0; d < all_count; d++) {
        for (size_t i = 0; i < count; i++) {
            bound[i] = tests[i];
            bound[i].initial_state = all[d].device;
            if (!bound[i].setup_func)
                bound[i].setup_func = forget_context;
        }
        print_message("[  DEVICE  ] %s\n", all[d].name);
        failures += _cmocka_run_group_tests(all[d].name, bound, count, NULL, NULL) != 0;
    }
    free(bound);
    close_devices(); /* now, since Oclgrind cannot be called once the program is exiting */
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
