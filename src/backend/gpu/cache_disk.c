/* One file for each kernel: a header, the whole key, then the binary. The file's name is only a
 * hash, so a hit is decided by comparing the key. A file is written under a temporary name and
 * renamed, which is why processes need no lock, and the checksum catches what a crash leaves.
 * A file's time of modification is its last use, and the oldest go when the folder is full. */
#include "backend/gpu/cache_disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { MAX_FILES = 2048, MAX_BYTES = 256 << 20, NAME_SIZE = 64, HASH_DIGITS = 16 };

#define SUFFIX ".kernel"

typedef struct entry_header {
    char format[8]; /* the last character is the version */
    uint64_t identity_size, source_size, binary_size;
    uint64_t checksum; /* of the binary: everything else is compared */
} entry_header;

/* Each step of the hash is invertible, so a change within one word always changes the result. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static entry_header header_for(const char *identity, const char *source, const pxf_blob *binary)
{
    return (entry_header){
        .format = {'p', 'i', 'x', 'f', 'u', 's', 'e', '1'},
        .identity_size = strlen(identity),
        .source_size = strlen(source),
        .binary_size = binary->size,
        .checksum = hash_bytes(1, binary->data, binary->size),
    };
}

static void name_entry(const char *identity, const char *source, char name[NAME_SIZE])
{
    uint64_t hash = hash_bytes(hash_bytes(1, identity, strlen(identity)), source, strlen(source));
    snprintf(name, NAME_SIZE, "%016" PRIx64 SUFFIX, hash);
}

void pxf_disk_cache_init(pxf_disk_cache *disk)
{
    *disk = (pxf_disk_cache){.max_files = MAX_FILES, .max_bytes = MAX_BYTES};
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = 0;
    if (cache && cache[0] == '/') /* the XDG specification has relative paths ignored */
        length = snprintf(disk->folder, sizeof disk->folder, "%s/pixfuse", cache);
    else if (home && home[0] == '/')
        length = snprintf(disk->folder, sizeof disk->folder, "%s/.cache/pixfuse", home);
    if ((size_t)length >= sizeof disk->folder)
        disk->folder[0] = '\0';
}

/* Binaries get executed, so nothing is trusted that another user could have written. */
static int open_ours(int folder, const char *name, int flags, struct stat *facts)
{
    int file = openat(folder, name, flags | O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return -1;
    if (fstat(file, facts) == 0 && facts->st_uid == geteuid() &&
        !(facts->st_mode & (S_IWGRP | S_IWOTH)))
        return file;
    close(file);
    return -1;
}

static int open_folder(const pxf_disk_cache *disk)
{
    struct stat facts;
    return open_ours(AT_FDCWD, disk->folder, O_DIRECTORY, &facts);
}

static int make_folder(const pxf_disk_cache *disk)
{
    char path[sizeof disk->folder];
    memcpy(path, disk->folder, sizeof path);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
    return open_folder(disk);
}

static bool read_entry(int file, size_t size, const char *identity, const char *source,
                       pxf_blob *binary)
{
    size_t identity_size = strlen(identity);
    size_t key_size = identity_size + strlen(source);
    entry_header header;
    if (size <= sizeof header + key_size)
        return false;
    pxf_blob found = {.data = malloc(size), .size = size - sizeof header - key_size};
    if (!found.data)
        return false;

    char *key = (char *)found.data + found.size; /* behind the binary, which the caller keeps */
    struct iovec parts[] = {{&header, sizeof header}, {key, key_size}, {found.data, found.size}};
    if (readv(file, parts, 3) == (ssize_t)size) {
        entry_header expected = header_for(identity, source, &found);
        if (memcmp(&header, &expected, sizeof header) == 0 &&
            memcmp(key, identity, identity_size) == 0 &&
            memcmp(key + identity_size, source, key_size - identity_size) == 0) {
            *binary = found;
            return true;
        }
    }
    free(found.data);
    return false;
}

bool pxf_disk_cache_read(const pxf_disk_cache *disk, const char *identity, const char *source,
                         pxf_blob *binary)
{
    int folder = open_folder(disk);
    if (folder < 0)
        return false;
    char name[NAME_SIZE];
    name_entry(identity, source, name);
    struct stat facts;
    int file = open_ours(folder, name, O_NOFOLLOW, &facts);
    close(folder);
    if (file < 0)
        return false;
    bool hit = S_ISREG(facts.st_mode) && (size_t)facts.st_size <= disk->max_bytes &&
               read_entry(file, (size_t)facts.st_size, identity, source, binary);
    if (hit)
        futimens(file, NULL);
    close(file);
    return hit;
}

/* ---- Keeping within the bounds ---- */

typedef struct listed_file {
    char name[NAME_SIZE];
    double used; /* seconds */
    size_t size;
} listed_file;

/* Temporary files match too, so those that a killed process left are evicted like any others. */
static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0 && strlen(name) < NAME_SIZE;
}

static size_t list_files(DIR *folder, listed_file **files)
{
    size_t count = 0;
    size_t capacity = 0;
    for (const struct dirent *item; (item = readdir(folder));) {
        struct stat facts;
        if (!is_entry_name(item->d_name) ||
            fstatat(dirfd(folder), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (count == capacity) {
            capacity = 2 * capacity + 64;
            listed_file *grown = realloc(*files, capacity * sizeof *grown);
            if (!grown)
                break;
            *files = grown;
        }
        listed_file *file = &(*files)[count++];
        memcpy(file->name, item->d_name, strlen(item->d_name) + 1);
        file->used = (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec;
        file->size = (size_t)facts.st_size;
    }
    return count;
}

static int newest_first(const void *a, const void *b)
{
    double difference = ((const listed_file *)b)->used - ((const listed_file *)a)->used;
    return (difference > 0) - (difference < 0);
}

static void trim(const pxf_disk_cache *disk, DIR *folder)
{
    listed_file *files = NULL;
    size_t count = list_files(folder, &files);
    if (!files)
        return;
    qsort(files, count, sizeof *files, newest_first);
    size_t bytes = 0;
    for (size_t kept = 0, i = 0; i < count; i++) {
        if (kept < disk->max_files && files[i].size <= disk->max_bytes - bytes) {
            kept++;
            bytes += files[i].size;
        } else {
            unlinkat(dirfd(folder), files[i].name, 0);
        }
    }
    free(files);
}

/* ---- Writing ---- */

static bool write_entry(int file, const char *identity, const char *source, const pxf_blob *binary)
{
    entry_header header = header_for(identity, source, binary);
    struct iovec parts[] = {
        {&header, sizeof header},
        {(void *)identity, header.identity_size},
        {(void *)source, header.source_size},
        {binary->data, binary->size},
    };
    size_t size = sizeof header + header.identity_size + header.source_size + binary->size;
    return writev(file, parts, 4) == (ssize_t)size;
}

static void publish(int folder, const char *identity, const char *source, const pxf_blob *binary)
{
    char name[NAME_SIZE];
    name_entry(identity, source, name);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char temporary[2 * NAME_SIZE];
    snprintf(temporary, sizeof temporary, "%s.%d.%ld", name, (int)getpid(), now.tv_nsec);

    int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    bool whole = write_entry(file, identity, source, binary);
    if (close(file) != 0 || !whole || renameat(folder, temporary, folder, name) != 0)
        unlinkat(folder, temporary, 0);
}

void pxf_disk_cache_write(const pxf_disk_cache *disk, const char *identity, const char *source,
                          const pxf_blob *binary)
{
    int folder = make_folder(disk);
    if (folder < 0)
        return;
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    publish(folder, identity, source, binary);
    trim(disk, listing);
    closedir(listing);
}
