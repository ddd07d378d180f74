/* pixfuse-visualizer, which pxf_visualize starts. It outlives the program, so it first lets go of
 * all that it inherited: whoever reads the program's output waits for every writer to close it. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "view/channel.h"

static void close_inherited_files(void)
{
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10); /* 0 for "." and ".." */
        if (descriptor != PXF_CHANNEL_OF_VISUALIZER && descriptor != dirfd(open_files))
            close(descriptor);
    }
    if (open_files)
        closedir(open_files);
    /* These take the lowest numbers that are free, which are those of stdout and stderr. */
    open("/dev/null", O_WRONLY);
    open("/dev/null", O_WRONLY);
}

int main(int argc, char **argv)
{
    bool is_spawned = argc == 3 && strcmp(argv[1], PXF_VISUALIZER_FLAG) == 0;
    if (is_spawned) {
        close_inherited_files();
        pid_t child = fork();
        if (child != 0)
            _exit(child < 0);
    }

    __typeof__(pxf_visualizer_run) *run = NULL;
    void *viewer = dlopen(PXF_VIEW_LIBRARY, RTLD_NOW);
    if (viewer)
        *(void **)&run = dlsym(viewer, "pxf_visualizer_run");
    if (run && is_spawned)
        run(argv[2]);
    fprintf(stderr, PXF_VISUALIZER ": %s\n",
            run ? "pxf_visualize starts this program; to look at files, use 'pixfuse show'"
                : dlerror());
    return 2;
}
