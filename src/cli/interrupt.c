/* pxf_save blocks signals while a temporary name exists, but only in its own thread, and the kernel
 * would hand an interrupt to any other. So each thread that gets one stops, and passes it on, until
 * no thread that saves is still running. */
#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

static atomic_int saves_running;
static _Thread_local atomic_bool this_thread_saves;

static void stop_thread(int number)
{
    if (this_thread_saves)
        saves_running--;
    if (saves_running <= 0) {
        signal(number, SIG_DFL);
        raise(number); /* fatal once we return */
        return;
    }
    kill(getpid(), number);
    for (;;)
        pause();
}

void pxf_cli_catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = stop_thread}, inherited;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* Under nohup, for one, it is meant to stay ignored. */
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

/* In this order, a signal between the two lines can count a save too few, but never waits for one
 * that has stopped. */
void pxf_cli_save_begins(void)
{
    this_thread_saves = true;
    saves_running++;
}

void pxf_cli_save_ends(void)
{
    saves_running--;
    this_thread_saves = false;
}
