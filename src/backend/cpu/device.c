/* The CPU as a back end. It needs no compiler: a stage becomes a list of precompiled vector loops
 * (code.h), which a pool of threads runs over tasks of the grid (launch.c). */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/backend.h"
#include "backend/cpu/processor.h"
#include "backend/cpu/selection.h"
#include "base/error.h"
#include "pixfuse/pipeline.h"

typedef struct cpu_device {
    pxf_device base;
    pxf_loops loops;
    pxf_threads pool;
} cpu_device;

static int usable_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

/* 0 stands for $PIXFUSE_THREADS, or else all cores. On failure *threads is all cores. */
static pxf_status resolve_threads(int *threads)
{
    const char *text = *threads == 0 ? getenv("PIXFUSE_THREADS") : NULL;
    char *end = NULL;
    long count = text ? strtol(text, &end, 10) : *threads;
    bool is_count = count >= 0 && (!end || *end == '\0');
    *threads =
        (int)pxf_cpu_clamp(is_count && count > 0 ? count : usable_cores(), 1, PXF_MAX_THREADS);
    if (is_count)
        return PXF_OK;
    return text ? PXF_REFUSE("PIXFUSE_THREADS must be a count, or 0 for all cores")
                : PXF_REFUSE("`threads` is %ld; use a count, or 0 for all cores", count);
}

static bool choose_loops(pxf_cpu_level level, pxf_loops *loops)
{
    if (level != PXF_CPU_BEST)
        return pxf_processor_loops(level, loops);
    return pxf_processor_loops(PXF_CPU_AVX512, loops) || pxf_processor_loops(PXF_CPU_AVX2, loops) ||
           pxf_processor_loops(PXF_CPU_BASELINE, loops);
}

/* `cpu` is zeroed, but for its loops. */
static void set_up(cpu_device *cpu, int threads)
{
    pxf_threads_init(&cpu->pool, threads - 1);

    pxf_device *device = &cpu->base;
    device->backend = &pxf_cpu_backend;
    device->references = 1;
    device->traits = (pxf_device_traits){.max_cost = 1024,
                                         .max_arguments = 4096,
                                         .vector_bytes = 1,
                                         .tiles_any_map = true,
                                         .least_tile = {PXF_BLOCK, 1},
                                         .tile_bytes = 8 << 20,
                                         .fused_tile_bytes = 512 << 10,
                                         .skips_tiles = true,
                                         .gather_work = 40,
                                         .tile_work = 3,
                                         .table_work = 1,
                                         .folds_long_lines = true,
                                         .selects_in_one_launch = true};
    device->info = (pxf_device_info){.kind = PXF_CPU, .name = "cpu", .usable = true};
    device->info.memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    pxf_processor_name name = pxf_processor_describe();
    snprintf(device->info.description, sizeof device->info.description, "%s, %s, %d thread%s",
             name.text, cpu->loops.name, threads, threads == 1 ? "" : "s");
}

static cpu_device default_cpu;

static void set_up_default(void)
{
    choose_loops(PXF_CPU_BEST, &default_cpu.loops);
    int threads = 0;
    (void)resolve_threads(&threads); /* nobody is there to tell; opening a CPU reports it */
    set_up(&default_cpu, threads);
}

pxf_device *pxf_cpu_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_default);
    return &default_cpu.base;
}

static size_t cpu_list(pxf_device_info *infos, size_t capacity)
{
    if (capacity > 0)
        infos[0] = pxf_cpu_default()->info;
    return 1;
}

static pxf_status cpu_open(int index, const pxf_device_params *params, pxf_device **out)
{
    if (index > 0)
        return pxf_fail(PXF_NO_DEVICE, "there is no cpu:%d; all cores are the one device 'cpu'",
                        index);
    int threads = params->threads;
    PXF_TRY(resolve_threads(&threads));
    cpu_device *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return PXF_OUT_OF_MEMORY();
    if (!choose_loops(params->cpu_level, &cpu->loops)) {
        free(cpu);
        return pxf_fail(PXF_NO_DEVICE, "`cpu_level` asks for %s, which this processor lacks",
                        params->cpu_level == PXF_CPU_AVX2 ? "AVX2" : "AVX-512");
    }
    set_up(cpu, threads);
    *out = &cpu->base;
    return PXF_OK;
}

static void cpu_close(pxf_device *device)
{
    pxf_threads_destroy(&((cpu_device *)device)->pool);
    free(device);
}

pxf_status pxf_device_set_threads(pxf_device *device, int threads)
{
    device = pxf_device_resolve(device);
    if (device->info.kind != PXF_CPU)
        return PXF_REFUSE("only a CPU has threads to set, and the device is %s", device->info.name);
    PXF_TRY(resolve_threads(&threads));
    pxf_threads_set_capacity(&((cpu_device *)device)->pool, threads - 1);
    return PXF_OK;
}

int pxf_device_threads(const pxf_device *device)
{
    device = pxf_device_resolve(device);
    return device->info.kind == PXF_CPU ? ((const cpu_device *)device)->pool.capacity + 1 : 0;
}

/* ---- Memory ---- */

/* A large image is read from end to end, and with small pages that costs a page walk every 4 KiB.
 * It is only advice, so a refusal changes nothing. */
static void ask_for_huge_pages(char *memory, size_t size)
{
    const size_t huge_page = 2 << 20;
    size_t before = -(uintptr_t)memory % huge_page;
    if (size >= 2 * huge_page)
        madvise(memory + before, (size - before) / huge_page * huge_page, MADV_HUGEPAGE);
}

static pxf_status cpu_alloc(pxf_device *device, size_t size, void **out)
{
    (void)device;
    if (posix_memalign(out, PXF_WORKSPACE_ALIGNMENT, size > 0 ? size : 1) == 0) {
        ask_for_huge_pages(*out, size);
        return PXF_OK;
    }
    *out = NULL;
    pxf_fail(PXF_NO_MEMORY, "out of host memory: %zu bytes were needed", size);
    return PXF_NO_MEMORY;
}

static void cpu_free(pxf_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static pxf_status cpu_upload(pxf_device *device, const pxf_transfer *t, pxf_stream stream)
{
    (void)device, (void)stream;
    for (size_t row = 0; row < t->rows && t->bytes > 0; row++)
        memcpy((char *)t->device.base + t->device.offset + row * t->device_pitch,
               (const char *)t->host + row * t->host_pitch, t->bytes);
    return PXF_OK;
}

static pxf_status cpu_download(pxf_device *device, const pxf_transfer *t, pxf_stream stream)
{
    (void)device, (void)stream;
    for (size_t row = 0; row < t->rows && t->bytes > 0; row++)
        memcpy((char *)t->host + row * t->host_pitch,
               (const char *)t->device.base + t->device.offset + row * t->device_pitch, t->bytes);
    return PXF_OK;
}

/* ---- Stages ---- */

static size_t cpu_scratch_size(const pxf_device *device, const pxf_stage *stage)
{
    (void)device;
    /* A stage has either candidates or partial results. */
    size_t words = (size_t)pxf_partial_words(stage->reductions, stage->reduction_count);
    return pxf_cpu_candidates_size(stage) +
           (size_t)pxf_cpu_most_partials(stage, pxf_cpu_most_tasks(stage)) * words * sizeof(i64);
}

static pxf_status cpu_prepare(pxf_device *device, const pxf_stage *stage, void **out)
{
    cpu_device *cpu = (cpu_device *)device;
    pxf_cpu_plan *plan;
    void *frame;
    PXF_TRY(pxf_cpu_plan_create(stage, &cpu->loops, &plan));
    pxf_status status = cpu_alloc(device, plan->frame_size, &frame);
    if (status != PXF_OK) {
        pxf_cpu_plan_destroy(&plan);
        return status;
    }
    plan->frame = memset(frame, 0, plan->frame_size);
    /* Starting a thread allocates, which a launch should not. */
    pxf_threads_start(&cpu->pool, pxf_cpu_helpers_for(plan, plan->most_tasks));
    *out = plan;
    return PXF_OK;
}

static pxf_status cpu_launch(pxf_device *device, void *prepared, const pxf_stage *stage,
                             pxf_stream stream)
{
    (void)stage, (void)stream;
    return pxf_cpu_launch(prepared, &((cpu_device *)device)->pool);
}

static void cpu_release(pxf_device *device, void *prepared)
{
    (void)device;
    pxf_cpu_plan *plan = prepared;
    pxf_cpu_plan_destroy(&plan);
}

static void cpu_explain(const pxf_device *device, const pxf_stage *stage, pxf_text *text)
{
    pxf_cpu_plan *plan;
    if (pxf_cpu_plan_create(stage, &((const cpu_device *)device)->loops, &plan) == PXF_OK)
        pxf_cpu_explain(plan, text);
    else
        text->failed = true;
    pxf_cpu_plan_destroy(&plan);
}

const pxf_backend pxf_cpu_backend = {
    .list = cpu_list,
    .open = cpu_open,
    .close = cpu_close,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .upload = cpu_upload,
    .download = cpu_download,
    .scratch_size = cpu_scratch_size,
    .prepare = cpu_prepare,
    .launch = cpu_launch,
    .release = cpu_release,
    .explain = cpu_explain,
};
