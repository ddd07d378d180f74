/* A file is written with no name (O_TMPFILE), so that the kernel removes it however the process
 * ends, and is linked into its folder once it is whole. Linking cannot replace, so an existing file
 * is replaced by a link and a rename, with signals held back in between.
 *
 * For a pipe, a device, or a file system without O_TMPFILE, the bytes are gathered in memory first.
 * The last of these then gets a temporary name, again only while signals are held back. */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/waiting.h"

#define MAX_LINKS 40 /* as in the kernel */
#define ACL "system.posix_acl_access"

typedef struct target {
    char path[PATH_MAX]; /* with symbolic links followed */
    char folder[PATH_MAX];
    bool exists;
    struct stat facts;
} target;

/* Joins a folder, which ends in a slash, and a name. */
static bool join(char out[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(out, PATH_MAX, "%s%s", name[0] == '/' ? "" : folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Follows links by hand, as realpath refuses one whose file is yet to be made. */
static bool find_target(const char *path, target *out)
{
    if (!join(out->path, "./", path))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        int length = (int)(strrchr(out->path, '/') + 1 - out->path);
        snprintf(out->folder, sizeof out->folder, "%.*s", length, out->path);
        out->exists = lstat(out->path, &out->facts) == 0;
        if (!out->exists)
            return errno == ENOENT;
        /* /dev/stdout leads into /proc, where a link stands for an open file, not for a name. */
        struct statfs system;
        if (!S_ISLNK(out->facts.st_mode) ||
            (statfs(out->folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC))
            return true;
        /* The kernel may refuse to follow a stranger's link in a shared folder; so do we, then. */
        if (faccessat(AT_FDCWD, out->path, F_OK, AT_EACCESS) != 0 && errno != ENOENT)
            return false;
        char next[PATH_MAX] = {0};
        if (readlink(out->path, next, sizeof next - 1) < 0 || !join(out->path, out->folder, next))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool write_all(int fd, const pxf_sink *memory)
{
    for (size_t done = 0; done < memory->size;) {
        if (pxf_await_pipe(fd, POLLOUT) != PXF_OK)
            return false;
        ssize_t count = write(fd, memory->bytes + done, pxf_piece_of(memory->size - done));
        if (count >= 0)
            done += count;
        else if (errno != EINTR && errno != EAGAIN)
            return false;
    }
    return true;
}

/* Closes `fd`, which is where a network file system reports a full disk. */
static pxf_status finish(int fd, bool written)
{
    pxf_status status = written ? PXF_OK : pxf_cannot_write();
    return close(fd) != 0 && written ? pxf_cannot_write() : status;
}

/* Readies `fd` to take the place of an existing file. */
static bool succeed(int fd, const target *to)
{
    if (!to->exists)
        return true;
    /* Only root may give a file away. Rights meant for one group must not pass to another. */
    bool same_group = fchown(fd, to->facts.st_uid, to->facts.st_gid) == 0 ||
                      fchown(fd, (uid_t)-1, to->facts.st_gid) == 0;
    char acl[4096];
    ssize_t size = getxattr(to->path, ACL, acl, sizeof acl);
    if (size < 0)
        fremovexattr(fd, ACL); /* one that the folder handed down */
    else if (fsetxattr(fd, ACL, acl, size, 0) != 0)
        return false;
    mode_t mode = to->facts.st_mode & 0777;
    if (!same_group)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    if (fchmod(fd, mode) != 0 && errno != EPERM && errno != ENOTSUP) /* FAT has no modes */
        return false;
    return fdatasync(fd) == 0; /* or a power cut could leave neither the old bytes nor the new */
}

/* Until `succeed` has run, a replacement is private. */
static mode_t first_mode(const target *to)
{
    return to->exists ? 0600 : 0666;
}

static bool link_unnamed(int fd, const char *path)
{
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, name, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Puts the sink's file, or a new one with its bytes, under a name that nothing else has. */
static pxf_status make_temporary(const pxf_sink *sink, const target *to, char path[PATH_MAX])
{
    static atomic_uint serial;
    do {
        char name[48];
        snprintf(name, sizeof name, ".pixfuse-%d-%u", (int)getpid(), atomic_fetch_add(&serial, 1));
        if (!join(path, to->folder, name))
            break;
        if (sink->fd >= 0) {
            if (link_unnamed(sink->fd, path))
                return PXF_OK;
            continue;
        }
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode(to));
        if (fd >= 0) {
            pxf_status status = finish(fd, write_all(fd, sink) && succeed(fd, to));
            if (status != PXF_OK)
                unlink(path);
            return status;
        }
    } while (errno == EEXIST);
    return pxf_cannot_write();
}

static pxf_status publish(const pxf_sink *sink, const target *to)
{
    if (sink->fd >= 0 && !succeed(sink->fd, to))
        return pxf_cannot_write();
    if (sink->fd >= 0 && !to->exists && link_unnamed(sink->fd, to->path))
        return PXF_OK;

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    char temporary[PATH_MAX];
    pxf_status status = make_temporary(sink, to, temporary);
    if (status == PXF_OK && rename(temporary, to->path) != 0) {
        status = pxf_cannot_write();
        unlink(temporary);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

static pxf_status pour(const pxf_sink *memory, const target *to)
{
    int fd = open(to->path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return pxf_cannot_write();
    /* A write that blocks on a full pipe could not be interrupted. */
    return finish(fd, fcntl(fd, F_SETFL, O_NONBLOCK) == 0 && write_all(fd, memory));
}

static pxf_status write_target(const target *to, pxf_producer *produce, const void *user)
{
    /* A rename needs no right to the file, but one that is read-only is meant to stay. */
    if (to->exists && faccessat(AT_FDCWD, to->path, W_OK, AT_EACCESS) != 0)
        return pxf_cannot_write();
    bool regular = !to->exists || S_ISREG(to->facts.st_mode);
    pxf_sink sink = {.fd = -1};
    if (regular && access("/proc/self/fd", X_OK) == 0) {
        sink.fd = open(to->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, first_mode(to));
        if (sink.fd < 0 && errno != EOPNOTSUPP && errno != EISDIR)
            return pxf_cannot_write();
    }
    pxf_status status = produce(&sink, user);
    if (status == PXF_OK)
        status = regular ? publish(&sink, to) : pour(&sink, to);
    if (sink.fd >= 0)
        close(sink.fd);
    free(sink.bytes);
    return status;
}

pxf_status pxf_output_file(const char *path, pxf_producer *produce, const void *user)
{
    target to;
    if (!find_target(path, &to))
        return pxf_cannot_write();

    /* A closed pipe and `ulimit -f` end the process by default. Make them errors like any other. */
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    pxf_status status = write_target(&to, produce, user);
    if (status != PXF_OK)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}
