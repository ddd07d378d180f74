/* The kernel cache, over a driver whose "binary" and "module" are the source in capitals. */
#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/gpu/cache.h"
#include "backend/gpu/cache_disk.h"
#include "backend/gpu/side_by_side.h"
#include "gpu/cache_folder.h"
#include "support/check.h"

static atomic_int loaded_modules;
static bool refuses_binaries;
static pthread_barrier_t *compilers_meet;

static char *in_capitals(const char *text)
{
    char *copy = strdup(text);
    for (char *letter = copy; *letter; letter++)
        *letter = (char)toupper(*letter);
    return copy;
}

static pxf_status fake_compile(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary)
{
    (void)gpu;
    if (strcmp(source, "mistake") == 0)
        return pxf_fail(PXF_DEVICE_ERROR, "the compiler's log");
    if (compilers_meet)
        pthread_barrier_wait(compilers_meet);
    *module = in_capitals(source);
    *binary = (pxf_blob){in_capitals(source), strlen(source)};
    loaded_modules++;
    return PXF_OK;
}

static pxf_status fake_load(pxf_gpu *gpu, const pxf_blob *binary, void **module)
{
    (void)gpu;
    if (refuses_binaries)
        return pxf_fail(PXF_DEVICE_ERROR, "a binary for another driver");
    *module = strndup(binary->data, binary->size);
    loaded_modules++;
    return PXF_OK;
}

static void fake_unload(pxf_gpu *gpu, void *module)
{
    (void)gpu;
    loaded_modules--;
    free(module);
}

static void open_gpu(pxf_gpu *gpu, const char *identity)
{
    static const pxf_gpu_driver driver = {
        .compile = fake_compile, .load = fake_load, .unload = fake_unload};
    *gpu = (pxf_gpu){.driver = &driver};
    snprintf(gpu->identity, sizeof gpu->identity, "%s", identity);
    assert_ok(pxf_kernel_cache_create(gpu));
}

static bool gives_right_module(pxf_gpu *gpu, const char *source)
{
    void *module;
    if (pxf_kernel_cache_acquire(gpu, source, &module) != PXF_OK)
        return false;
    char *expected = in_capitals(source);
    bool right = strcmp(module, expected) == 0;
    free(expected);
    pxf_kernel_cache_release(gpu, module);
    return right;
}

/* As a new process would: tells whether the kernel had to be compiled. */
static bool compiles(const char *identity, const char *source)
{
    pxf_gpu gpu;
    open_gpu(&gpu, identity);
    assert_true(gives_right_module(&gpu, source));
    assert_int_equal(gpu.device.compiled + gpu.device.from_disk, 1);
    pxf_kernel_cache_destroy(&gpu);
    assert_int_equal(loaded_modules, 0);
    return gpu.device.compiled == 1;
}

static const char *numbered(int number)
{
    static _Thread_local char source[32];
    snprintf(source, sizeof source, "kernel %04d", number);
    return source;
}

static void a_kernel_is_compiled_once_for_each_identity(void **state)
{
    (void)state;
    const char *folder = pxf_test_new_cache();
    assert_true(compiles("one", "kernel"));
    assert_false(compiles("one", "kernel"));
    assert_true(compiles("two", "kernel"));
    assert_true(compiles("one", "kernel "));
    assert_true(compiles("onek", "ernel"));

    struct stat facts;
    assert_int_equal(stat(folder, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0700);
    assert_int_equal(stat(pxf_test_cache_entries().last, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
}

static void a_failed_compile_is_reported_and_not_kept(void **state)
{
    (void)state;
    pxf_test_new_cache();
    pxf_gpu gpu;
    open_gpu(&gpu, "gpu");
    for (int attempt = 0; attempt < 2; attempt++) {
        void *module = &gpu;
        assert_int_equal(pxf_kernel_cache_acquire(&gpu, "mistake", &module), PXF_DEVICE_ERROR);
        assert_contains(pxf_last_error(), "the compiler's log");
        assert_null(module);
    }
    assert_int_equal(pxf_test_cache_entries().count, 0);
    pxf_kernel_cache_destroy(&gpu);
}

static void flip_a_bit(const char *path, off_t at)
{
    int file = open(path, O_RDWR);
    char byte = 0;
    assert_int_equal(pread(file, &byte, 1, at), 1);
    byte = (char)(byte ^ 1 << at % 8);
    assert_int_equal(pwrite(file, &byte, 1, at), 1);
    close(file);
}

static void damage_anywhere_costs_one_compile(void **state)
{
    (void)state;
    pxf_test_new_cache();
    const char *source = "a kernel of several words";
    assert_true(compiles("gpu", source));
    pxf_test_entries entry = pxf_test_cache_entries();
    for (off_t at = 0; at < (off_t)entry.bytes; at++) {
        flip_a_bit(entry.last, at);
        assert_true(compiles("gpu", source));
        assert_int_equal(truncate(entry.last, at), 0);
        assert_true(compiles("gpu", source));
        assert_false(compiles("gpu", source));
    }
    assert_int_equal(truncate(entry.last, (off_t)entry.bytes + 1), 0);
    assert_true(compiles("gpu", source));

    refuses_binaries = true;
    assert_true(compiles("gpu", source));
    refuses_binaries = false;
}

static void an_entry_under_the_wrong_name_is_a_miss(void **state)
{
    (void)state;
    pxf_test_new_cache();
    assert_true(compiles("gpu", "kernel a"));
    pxf_test_entries first = pxf_test_cache_entries();
    assert_int_equal(unlink(first.last), 0);
    assert_true(compiles("gpu", "kernel b"));
    assert_int_equal(rename(pxf_test_cache_entries().last, first.last), 0);
    assert_true(compiles("gpu", "kernel a"));
}

static void what_others_could_write_is_not_trusted(void **state)
{
    (void)state;
    const char *folder = pxf_test_new_cache();
    assert_true(compiles("gpu", "kernel"));
    assert_int_equal(chmod(pxf_test_cache_entries().last, 0666), 0);
    assert_true(compiles("gpu", "kernel"));
    assert_int_equal(chmod(folder, 0777), 0);
    assert_true(compiles("gpu", "kernel"));
}

static void an_unwritable_cache_costs_only_compiles(void **state)
{
    (void)state;
    const char *folder = pxf_test_new_cache();
    close(creat(folder, 0600)); /* a file in the folder's place, which stops even root */
    assert_true(compiles("gpu", "kernel"));
    assert_true(compiles("gpu", "kernel"));
    assert_int_equal(unlink(folder), 0);

    assert_true(compiles("gpu", "kernel"));
    assert_int_equal(chmod(folder, 0500), 0);
    assert_false(compiles("gpu", "kernel"));
    assert_true(compiles("gpu", "another"));
}

static void a_full_disk_leaves_no_partial_entry(void **state)
{
    (void)state;
    pxf_test_new_cache();
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){45, 45});
        pxf_gpu gpu;
        open_gpu(&gpu, "gpu");
        _exit(!gives_right_module(&gpu, "kernel"));
    }
    pxf_test_join(child);
    assert_int_equal(pxf_test_cache_entries().count, 0);
}

static void sixteen_processes_share_an_empty_cache(void **state)
{
    (void)state;
    enum { PROCESSES = 16, KERNELS = 40 };
    pxf_test_new_cache();
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        children[i] = fork();
        if (children[i] != 0)
            continue;
        pxf_gpu gpu;
        open_gpu(&gpu, "gpu");
        for (int kernel = 0; kernel < KERNELS; kernel++)
            if (!gives_right_module(&gpu, numbered(kernel)))
                _exit(1);
        _exit(0);
    }
    for (int i = 0; i < PROCESSES; i++)
        pxf_test_join(children[i]);
    assert_int_equal(pxf_test_cache_entries().count, KERNELS);
    for (int kernel = 0; kernel < KERNELS; kernel++)
        assert_false(compiles("gpu", numbered(kernel)));
}

static void memory_keeps_the_busy_and_the_latest(void **state)
{
    (void)state;
    pxf_test_new_cache();
    pxf_gpu gpu;
    open_gpu(&gpu, "gpu");
    void *busy;
    assert_ok(pxf_kernel_cache_acquire(&gpu, "busy", &busy));
    for (int kernel = 0; kernel < PXF_IDLE_KERNELS + 20; kernel++) {
        assert_true(gives_right_module(&gpu, numbered(kernel)));
        assert_true(gives_right_module(&gpu, "favourite"));
    }
    assert_int_equal(loaded_modules, PXF_IDLE_KERNELS + 1);
    assert_int_equal(gpu.device.from_disk, 0);
    assert_string_equal(busy, "BUSY");
    assert_true(gives_right_module(&gpu, numbered(0)));
    assert_int_equal(gpu.device.from_disk, 1);
    pxf_kernel_cache_release(&gpu, busy);
    pxf_kernel_cache_destroy(&gpu);
    assert_int_equal(loaded_modules, 0);
}

static bool is_on_disk(const pxf_disk_cache *disk, const char *source)
{
    pxf_blob binary = {0};
    bool hit = pxf_disk_cache_read(disk, "gpu", source, &binary);
    free(binary.data);
    return hit;
}

static void disk_keeps_the_latest_within_its_bounds(void **state)
{
    (void)state;
    const char *folder = pxf_test_new_cache();
    static char bytes[1000];
    const pxf_blob binary = {bytes, sizeof bytes};
    pxf_disk_cache disk;
    pxf_disk_cache_init(&disk);
    assert_string_equal(disk.folder, folder);
    disk.max_files = 4;
    pxf_disk_cache_write(&disk, "gpu", "favourite", &binary);
    for (int kernel = 0; kernel < 8; kernel++) {
        usleep(20000); /* file times move in ticks of up to 10 ms */
        pxf_disk_cache_write(&disk, "gpu", numbered(kernel), &binary);
        assert_true(is_on_disk(&disk, "favourite"));
    }
    assert_int_equal(pxf_test_cache_entries().count, 4);
    assert_true(is_on_disk(&disk, numbered(5)));
    assert_false(is_on_disk(&disk, numbered(4)));

    char foreign[PATH_MAX];
    snprintf(foreign, sizeof foreign, "%s/notes.txt", folder);
    close(creat(foreign, 0600));
    disk.max_bytes = 2500;
    pxf_disk_cache_write(&disk, "gpu", "one more", &binary);
    assert_in_range(pxf_test_cache_entries().bytes, 2000, 2500);
    assert_int_equal(access(foreign, F_OK), 0);
}

typedef struct worker {
    pthread_t thread;
    pxf_gpu *gpu;
    int kernel;
    bool right;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    self->right = gives_right_module(self->gpu, numbered(self->kernel));
    return NULL;
}

/* No compile ends until two have begun, so a lock around the compiler would hang here. */
static void threads_compile_each_kernel_once_and_side_by_side(void **state)
{
    (void)state;
    pxf_test_new_cache();
    pxf_gpu gpu;
    open_gpu(&gpu, "gpu");
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    compilers_meet = &barrier;
    alarm(120);
    worker workers[8];
    for (int i = 0; i < 8; i++) {
        workers[i] = (worker){.gpu = &gpu, .kernel = i / 4};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < 8; i++) {
        pthread_join(workers[i].thread, NULL);
        assert_true(workers[i].right);
    }
    alarm(0);
    compilers_meet = NULL;
    pthread_barrier_destroy(&barrier);
    assert_int_equal(gpu.device.compiled, 2);
    assert_int_equal(gpu.device.from_disk, 0);
    pxf_kernel_cache_destroy(&gpu);
}

/* Acquires and releases four kernels, and counts those that it got. */
static pxf_status acquire_together(pxf_gpu *gpu, const char *const sources[4], int *acquired)
{
    pxf_wanted_kernel kernels[4] = {0};
    void *all[4];
    for (int i = 0; i < 4; i++) {
        pxf_text_add(&kernels[i].source, "%s", sources[i]);
        all[i] = &kernels[i];
    }
    pxf_status status = pxf_acquire_side_by_side(gpu, all, 4);
    *acquired = 0;
    for (int i = 0; i < 4; i++) {
        *acquired += kernels[i].module && strcasecmp(kernels[i].module, sources[i]) == 0;
        pxf_kernel_cache_release(gpu, kernels[i].module);
        pxf_text_free(&kernels[i].source);
    }
    return status;
}

/* No compile ends until all three have begun. */
static void the_kernels_of_a_plan_compile_side_by_side(void **state)
{
    (void)state;
    pxf_test_new_cache();
    pxf_gpu gpu;
    open_gpu(&gpu, "a");
    assert_ok(pxf_device_set_threads(NULL, 4));
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    compilers_meet = &barrier;
    alarm(120);
    int acquired;
    assert_ok(acquire_together(&gpu, (const char *[]){"a", "b", "a", "c"}, &acquired));
    alarm(0);
    compilers_meet = NULL;
    pthread_barrier_destroy(&barrier);
    assert_int_equal(acquired, 4);
    assert_int_equal(gpu.device.compiled, 3);

    assert_int_equal(acquire_together(&gpu, (const char *[]){"d", "e", "mistake", "a"}, &acquired),
                     PXF_DEVICE_ERROR);
    assert_string_equal(pxf_last_error(), "the compiler's log");
    assert_ok(pxf_device_set_threads(NULL, 0));
    pxf_kernel_cache_destroy(&gpu);
    assert_int_equal(loaded_modules, 0);
}

#define CACHE_TEST(name) cmocka_unit_test_teardown(name, pxf_test_remove_cache)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CACHE_TEST(a_kernel_is_compiled_once_for_each_identity),
        CACHE_TEST(a_failed_compile_is_reported_and_not_kept),
        CACHE_TEST(damage_anywhere_costs_one_compile),
        CACHE_TEST(an_entry_under_the_wrong_name_is_a_miss),
        CACHE_TEST(what_others_could_write_is_not_trusted),
        CACHE_TEST(an_unwritable_cache_costs_only_compiles),
        CACHE_TEST(a_full_disk_leaves_no_partial_entry),
        CACHE_TEST(sixteen_processes_share_an_empty_cache),
        CACHE_TEST(memory_keeps_the_busy_and_the_latest),
        CACHE_TEST(disk_keeps_the_latest_within_its_bounds),
        CACHE_TEST(threads_compile_each_kernel_once_and_side_by_side),
        CACHE_TEST(the_kernels_of_a_plan_compile_side_by_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
