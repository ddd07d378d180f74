#include "gpu/helpers.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "backend/gpu/cache.h"
#include "backend/gpu/traits.h"
#include "base/error.h"

void pxf_test_missing(const char *reason)
{
    const char *ci = getenv("CI");
    if (ci && strcmp(ci, "true") == 0)
        FAIL("%s", reason);
    print_message("%s\n", reason);
    skip();
}

pxf_device *pxf_test_pretend_cuda(void)
{
    static pxf_device device = {.info = {.kind = PXF_CUDA, .name = "cuda:test"}};
    return &device;
}

static void unload(pxf_gpu *gpu, void *module)
{
    (void)gpu;
    free(module);
}

static int32_t resident_blocks(pxf_gpu *gpu, void *module)
{
    (void)module;
    return gpu->target.max_blocks;
}

void pxf_test_open_host_gpu(pxf_dialect dialect, pxf_gpu_driver driver, pxf_test_host_gpu *out)
{
    static pxf_backend backend;
    backend = (pxf_backend){
        .alloc = pxf_cpu_backend.alloc,
        .free = pxf_cpu_backend.free,
        .upload = pxf_cpu_backend.upload,
        .download = pxf_cpu_backend.download,
        .scratch_size = pxf_gpu_scratch_size,
        .prepare = pxf_gpu_prepare,
        .launch = pxf_gpu_launch_stage,
        .release = pxf_gpu_release,
        .explain = pxf_gpu_explain,
    };
    out->driver = driver;
    out->driver.unload = unload;
    out->driver.resident_blocks = resident_blocks;
    bool cuda = dialect == PXF_DIALECT_CUDA;
    out->gpu = (pxf_gpu){
        .device = {.backend = &backend,
                   .references = 1,
                   .info = {.kind = cuda ? PXF_CUDA : PXF_OPENCL, .name = "test", .usable = true},
                   .traits = pxf_gpu_traits(cuda ? 4096 : 1024)},
        .driver = &out->driver,
        .target = {.dialect = dialect,
                   .block_size = cuda ? 512 : 16,
                   .units = cuda ? 132 : 1,
                   .max_blocks = cuda ? 132 * 4 : 1},
        .identity = "a GPU with no card",
    };
    assert_ok(pxf_kernel_cache_create(&out->gpu));
}

pxf_status pxf_job_fill(const pxf_image *image, uint8_t value, pxf_stream stream)
{
    uint8_t samples[JOB_PIXELS];
    memset(samples, value, sizeof samples);
    const pxf_image host = pxf_image_wrap(NULL, samples, JOB_SHAPE, NULL);
    return pxf_image_copy(&host, image, stream);
}

pxf_status pxf_job_check(const pxf_image *image, uint8_t value, pxf_stream stream)
{
    pxf_pipeline *pipeline = pxf_pipeline_create(image->device);
    pxf_value sum = pxf_sum(pxf_add(pxf_input(pipeline, image), pxf_int(pipeline, 1)), NULL);
    int64_t total = 0;
    pxf_status status = pxf_run(pipeline, stream);
    if (status == PXF_OK)
        status = pxf_read_ints(sum, stream, &total, 1);
    pxf_pipeline_destroy(&pipeline);
    if (status == PXF_OK && total != (value + 1) * JOB_PIXELS)
        return pxf_fail(PXF_DEVICE_ERROR, "the sum for %d is %lld", value, (long long)total);
    return status;
}

pxf_status pxf_job_run(pxf_device *device, uint8_t value, pxf_stream stream)
{
    pxf_image image;
    PXF_TRY(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    pxf_status status = pxf_job_fill(&image, value, stream);
    if (status == PXF_OK)
        status = pxf_job_check(&image, value, stream);
    pxf_image_free(&image);
    return status;
}

static char root[256], entries[512];
static char *previous_home;

const char *pxf_test_new_cache(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/pixfuse-test-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(root));
    const char *home = getenv("XDG_CACHE_HOME");
    previous_home = home ? strdup(home) : NULL;
    setenv("XDG_CACHE_HOME", root, 1);
    snprintf(entries, sizeof entries, "%s/pixfuse", root);
    return entries;
}

static int remove_file(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int pxf_test_remove_cache(void **state)
{
    (void)state;
    if (!root[0])
        return 0;
    if (previous_home)
        setenv("XDG_CACHE_HOME", previous_home, 1);
    else
        unsetenv("XDG_CACHE_HOME");
    free(previous_home);
    chmod(entries, S_IRWXU);
    int result = nftw(root, remove_file, 8, FTW_DEPTH | FTW_PHYS);
    root[0] = '\0';
    return result;
}

pxf_test_entries pxf_test_cache_entries(void)
{
    pxf_test_entries found = {0};
    DIR *folder = opendir(entries);
    for (const struct dirent *item; folder && (item = readdir(folder));) {
        struct stat facts;
        if (item->d_name[0] == '.')
            continue;
        snprintf(found.last, sizeof found.last, "%s/%s", entries, item->d_name);
        assert_int_equal(stat(found.last, &facts), 0);
        found.count++;
        found.bytes += (size_t)facts.st_size;
    }
    if (folder)
        closedir(folder);
    return found;
}

void pxf_test_join(pid_t child)
{
    int status = -1;
    assert_true(child > 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
