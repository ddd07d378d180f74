#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define BAR "##############################"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

cli_progress pxf_cli_progress_start(size_t total)
{
    return (cli_progress){total, now(), .enabled = total > 1 && isatty(STDERR_FILENO)};
}

/* A line that wraps could not be drawn over. */
static int room_on_line(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_col ? size.ws_col : 80) - 1;
}

void pxf_cli_progress_show(cli_progress *progress, size_t done)
{
    if (!progress->enabled)
        return;
    size_t width = strlen(BAR);
    char line[128];
    int length = snprintf(line, sizeof line, "[%-*.*s] %zu/%zu", (int)width,
                          (int)(width * done / progress->total), BAR, done, progress->total);
    double elapsed = now() - progress->start;
    if (done > 0 && elapsed >= 1) {
        long left = (long)(elapsed * (double)(progress->total - done) / (double)done) + 1;
        snprintf(line + length, sizeof line - (size_t)length, ", %ld:%02ld left", left / 60,
                 left % 60);
    }
    fprintf(stderr, "\r%.*s\033[K", room_on_line(), line);
    progress->on_screen = true;
}

void pxf_cli_progress_hide(cli_progress *progress)
{
    if (progress->on_screen)
        fputs("\r\033[K", stderr);
    progress->on_screen = false;
}
