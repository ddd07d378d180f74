/* Finding and starting the visualizer. It is spawned and not forked: a fork would run the
 * program's handlers, and keep its memory and its drivers' state. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "view/channel.h"

#ifndef PXF_LIBRARIES_TO_PROGRAMS /* an installation may have other folders */
#define PXF_LIBRARIES_TO_PROGRAMS "../bin"
#endif

#define PATIENCE 20 /* seconds of silence from the visualizer, after which a call fails */

static char home[PATH_MAX]; /* the folder of this library, or of a program that has it built in */

/* At load time, since the path may be relative to a working directory that the program leaves. */
__attribute__((constructor)) static void find_home(void)
{
    Dl_info self;
    if (dladdr(home, &self) && realpath(self.dli_fname, home))
        *strrchr(home, '/') = '\0';
    else
        home[0] = '\0';
}

/* Beside the library, as in a build tree or a wheel; among the programs of its prefix; or else a
 * bare name, which is looked for in PATH. */
static void find_visualizer(char *path, size_t size)
{
    static const char *const folders[] = {".", PXF_LIBRARIES_TO_PROGRAMS};
    for (size_t i = 0; home[0] && i < sizeof folders / sizeof folders[0]; i++) {
        int length = snprintf(path, size, "%s/%s/" PXF_VISUALIZER, home, folders[i]);
        if ((size_t)length < size && access(path, X_OK) == 0)
            return;
    }
    snprintf(path, size, PXF_VISUALIZER);
}

/* In a session of its own, the visualizer gets no signal from the program's terminal. */
static int spawn(char *path, int channel, pid_t *child)
{
    char program[64];
    snprintf(program, sizeof program, "%.40s %d", program_invocation_short_name, (int)getpid());
    char *arguments[] = {path, PXF_VISUALIZER_FLAG, program, NULL};

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int error = posix_spawn_file_actions_adddup2(&files, channel, PXF_CHANNEL_OF_VISUALIZER);
    if (!error)
        error = posix_spawnp(child, path, &files, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* If the program has closed its standard output, what it prints must not land in our socket. */
static int above_standard_streams(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

pxf_status pxf_visualizer_start(int *channel)
{
    if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY"))
        return pxf_fail(PXF_NO_DEVICE, "there is no display, as neither DISPLAY nor "
                                       "WAYLAND_DISPLAY is set; save the image instead");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return pxf_fail(PXF_IO_ERROR, "cannot make a socket: %s", strerror(errno));
    int ours = above_standard_streams(ends[0]);
    int error = ours < 0 ? EMFILE : 0;

    char path[PATH_MAX];
    pid_t child = 0;
    find_visualizer(path, sizeof path);
    if (!error)
        error = spawn(path, ends[1], &child);
    close(ends[1]);
    if (error) {
        if (ours >= 0)
            close(ours);
        return pxf_fail(PXF_NO_DEVICE, "cannot start %s: %s%s", path, strerror(error),
                        error == ENOENT ? "; it must be beside the viewer's library, or in PATH"
                                        : "");
    }
    /* It forks and leaves at once, so that the program has no child to reap later. */
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;

    /* A send that has written a part waits out its time and succeeds; only the next one fails. */
    const struct timeval to_send = {.tv_sec = PATIENCE / 2}, to_receive = {.tv_sec = PATIENCE};
    setsockopt(ours, SOL_SOCKET, SO_SNDTIMEO, &to_send, sizeof to_send);
    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &to_receive, sizeof to_receive);
    *channel = ours;
    return PXF_OK;
}
