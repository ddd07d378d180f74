/* Decodes files and does nothing with them: the floor under `pixfuse stats`. One file gets every
 * thread, and several get a thread each. */
#include "pixfuse/io.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };

static char **paths;
static int path_count;
static atomic_int next_path;

static void *decode(void *unused)
{
    const pxf_load_params params = {.threads = path_count > 1};
    for (int i; (i = next_path++) < path_count;) {
        pxf_image image;
        if (pxf_load(paths[i], &params, &image) != PXF_OK) {
            fprintf(stderr, "%s\n", pxf_last_error());
            _Exit(2);
        }
        pxf_image_free(&image);
    }
    return unused;
}

int main(int argc, char **argv)
{
    long wanted = argc < 3 ? 0 : strtol(argv[1], NULL, 10);
    if (wanted < 1 || wanted > MAX_THREADS) {
        fprintf(stderr, "usage: %s THREADS FILE...\n", argv[0]);
        return 2;
    }
    paths = argv + 2;
    path_count = argc - 2;

    pthread_t threads[MAX_THREADS];
    int started = 0;
    for (; started + 1 < wanted; started++)
        if (pthread_create(&threads[started], NULL, decode, NULL) != 0) {
            fputs("cannot start a thread\n", stderr);
            return 2;
        }
    decode(NULL);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return 0;
}
