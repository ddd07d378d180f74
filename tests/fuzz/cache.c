/* Entries of the kernel cache on disk. The input is tried as an entry's file, and as its binary. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/gpu/cache_disk.h"
#include "fuzz/fuzz.h"

#define IDENTITY "a device, and its driver"
#define SOURCE "kernel void nothing(void) {}"

static pxf_disk_cache disk;
static char path[PATH_MAX]; /* of the one entry */

static void store(const void *binary, size_t size)
{
    pxf_disk_cache_write(&disk, IDENTITY, SOURCE, &(pxf_blob){(void *)binary, size});
}

/* You own the data. */
static pxf_blob read_file(void)
{
    int file = open(path, O_RDONLY);
    assert_true(file >= 0);
    pxf_blob bytes = {.size = lseek(file, 0, SEEK_END)};
    bytes.data = pxf_test_alloc(bytes.size, 1);
    assert_int_equal(pread(file, bytes.data, bytes.size, 0), bytes.size);
    close(file);
    return bytes;
}

static void write_file(const uint8_t *data, size_t size)
{
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(file, data, size), size);
    close(file);
}

static void check_and_free(pxf_blob blob, const uint8_t *data, size_t size)
{
    assert_int_equal(blob.size, size);
    assert_memory_equal(blob.data, data, size);
    free(blob.data);
}

static void remove_folder(void)
{
    unlink(path);
    rmdir(disk.folder);
}

void pxf_fuzz_start(void)
{
    pxf_disk_cache_init(&disk);
    strcpy(disk.folder, "/dev/shm/pixfuse-fuzz-XXXXXX"); // NOLINT(*.strcpy): it fits
    assert_non_null(mkdtemp(disk.folder));
    assert_int_equal(atexit(remove_folder), 0);

    store(SOURCE, 1);
    glob_t found;
    snprintf(path, sizeof path, "%.64s/*", disk.folder);
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);

    for (size_t size = 1; size < sizeof SOURCE; size += 7) {
        store(SOURCE, size);
        pxf_blob entry = read_file();
        pxf_fuzz_seed(entry.data, entry.size);
        free(entry.data);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A file is a hit only if it is, to the byte, what would be written for its binary. */
    pxf_blob binary;
    write_file(data, size);
    if (pxf_disk_cache_read(&disk, IDENTITY, SOURCE, &binary)) {
        unlink(path);
        store(binary.data, binary.size);
        free(binary.data);
        check_and_free(read_file(), data, size);
    }
    /* Whatever was there, storing a binary repairs it. */
    if (size > 0) {
        store(data, size);
        assert_true(pxf_disk_cache_read(&disk, IDENTITY, SOURCE, &binary));
        check_and_free(binary, data, size);
    }
    return 0;
}
