/* Workers take jobs in order, while the main thread prints the finished ones. Two things bound the
 * memory: workers may run only a little ahead of the printing, and images come out of a budget. */
#include "cli/jobs.h"

#include <pthread.h>
#include <unistd.h>

#include "cli/memory.h"
#include "cli/progress.h"

#define SLOTS_PER_WORKER 4
#define MAX_BUDGET (2.0 * (1 << 30))

/* A job, and the text of its report. */
typedef struct job_slot {
    cli_job job;
    char *out, *err;
    size_t out_size, err_size;
    bool done;
} job_slot;

struct cli_queue {
    const cli_work *work;
    cli_job pattern; /* what each job starts as */
    job_slot *slots; /* a ring */
    size_t slot_count;

    pthread_mutex_t lock; /* over the rest, and each slot's `done` */
    pthread_cond_t changed;
    size_t started, printed;
    size_t end;    /* lowered to stop early */
    double budget; /* bytes that are left */
};

void pxf_cli_reserve(cli_job *job, double bytes)
{
    cli_queue *queue = job->queue;
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    /* The oldest job never waits, so there is progress however large the files are. */
    while (bytes > queue->budget && job->index != queue->printed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    bytes = bytes < MAX_BUDGET ? bytes : MAX_BUDGET; /* keeps the sums exact */
    queue->budget -= bytes;
    job->reserved += bytes;
    pthread_mutex_unlock(&queue->lock);
}

static void run_job(const cli_queue *queue, size_t index, job_slot *slot)
{
    slot->job = queue->pattern;
    slot->job.index = index;
    cli_report *report = &slot->job.report;
    report->out = pxf_cli_need(open_memstream(&slot->out, &slot->out_size));
    report->err = pxf_cli_need(open_memstream(&slot->err, &slot->err_size));
    report->quiet = slot->job.options->given[CLI_QUIET];
    report->explain = index == 0 && slot->job.options->given[CLI_EXPLAIN];
    queue->work->run(queue->work->context, &slot->job);
    bool whole = !ferror(report->out) && fclose(report->out) == 0 && fclose(report->err) == 0;
    pxf_cli_need(whole ? slot : NULL);
}

/* With the lock held, which it lets go of meanwhile. */
static void run_next_job(cli_queue *queue)
{
    size_t index = queue->started++;
    job_slot *slot = &queue->slots[index % queue->slot_count];
    pthread_mutex_unlock(&queue->lock);
    run_job(queue, index, slot);
    pthread_mutex_lock(&queue->lock);
    queue->budget += slot->job.reserved;
    slot->done = true;
    pthread_cond_broadcast(&queue->changed);
}

static void *worker(void *argument)
{
    cli_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->started < queue->end) {
        if (queue->started - queue->printed < queue->slot_count)
            run_next_job(queue);
        else
            pthread_cond_wait(&queue->changed, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static bool print_job(const cli_work *work, job_slot *slot, cli_report *report)
{
    fwrite(slot->out, 1, slot->out_size, report->out);
    bool printed = pxf_cli_flush(report);
    fwrite(slot->err, 1, slot->err_size, report->err);
    free(slot->out);
    free(slot->err);
    pxf_cli_raise(report, slot->job.report.status);
    if (slot->job.result)
        work->collect(work->context, slot->job.result, report);
    return printed;
}

/* With no workers, this thread runs the jobs too. */
static void print_jobs(cli_queue *queue, bool has_workers, cli_report *report)
{
    cli_progress progress = pxf_cli_progress_start(report->quiet ? 0 : queue->end);
    for (size_t index = 0; index < queue->end; index++) {
        job_slot *slot = &queue->slots[index % queue->slot_count];
        pxf_cli_progress_show(&progress, index);
        pthread_mutex_lock(&queue->lock);
        if (!has_workers)
            run_next_job(queue);
        while (!slot->done)
            pthread_cond_wait(&queue->changed, &queue->lock);
        pthread_mutex_unlock(&queue->lock);

        pxf_cli_progress_hide(&progress);
        bool printed = print_job(queue->work, slot, report);

        pthread_mutex_lock(&queue->lock);
        slot->done = false;
        queue->printed++;
        if (!printed)
            queue->end = queue->started;
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
    }
}

static double memory_budget(void)
{
    double quarter = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 4;
    return quarter < MAX_BUDGET ? quarter : MAX_BUDGET;
}

bool pxf_cli_run_jobs(const cli_options *options, const cli_work *work, cli_report *report)
{
    if (work->count == 0)
        return true;
    size_t threads = (size_t)options->threads;
    size_t workers = work->count < threads ? work->count : threads;
    if (work->on_main_thread)
        workers = 1;
    cli_queue queue = {.work = work,
                       .pattern = {.options = options, .load = options->load, .queue = &queue},
                       .slot_count = SLOTS_PER_WORKER * workers,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER,
                       .end = work->count,
                       .budget = memory_budget()};
    /* Threads go to whole files first. Only those left over split up a file. */
    pxf_load_params *load = &queue.pattern.load;
    load->threads = (int)(threads / workers);
    pxf_device_params device = {.threads = load->threads};
    if (!work->headers_only &&
        !pxf_cli_check(report, pxf_device_open(options->given[CLI_DEVICE], &device, &load->device)))
        return false;

    queue.slots = pxf_cli_alloc(queue.slot_count, sizeof *queue.slots);
    pthread_t *running = pxf_cli_alloc(workers, sizeof *running);
    size_t count = 0; /* if threads run short, fewer do the work */
    while (workers > 1 && count < workers && !pthread_create(&running[count], NULL, worker, &queue))
        count++;
    print_jobs(&queue, count > 0, report);
    while (count > 0)
        pthread_join(running[--count], NULL);

    free(running);
    free(queue.slots);
    pxf_device_close(&load->device);
    return !report->out_is_lost;
}
