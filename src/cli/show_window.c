/* The window of `pixfuse show`: stepping through files, and the parts, layers and images in each.
 */
#include <string.h>

#include "cli/escape.h"
#include "cli/memory.h"
#include "cli/show.h"
#include "cli/show_layers.h"

/* Where the user is in a file. It carries over to the next file, as far as that has such a place.
 */
typedef struct place {
    size_t part, layer;
} place;

/* A file that is being looked at. */
typedef struct visit {
    cli_slide slide;
    place *at;
    size_t parts;      /* how many the user can step through; pages that load as a batch are one */
    cli_layers layers; /* of the part; there are none with --channels */
    int32_t image;     /* in the batch */
} visit;

static size_t count_parts(const cli_source *source)
{
    const pxf_part *parts = source->info->parts;
    bool separate = source->info->format == PXF_EXR || source->load.part;
    for (size_t i = 1; i < source->info->part_count; i++)
        separate |= memcmp(&parts[i].shape, &parts[0].shape, sizeof parts->shape) != 0;
    return separate ? source->info->part_count : 1;
}

static bool read_place(const cli_show_work *work, visit *v, cli_job *job)
{
    cli_source *source = &v->slide.source;
    source->load = job->load;
    if (v->parts > 1) {
        source->load.part = v->at->part ? NULL : "0"; /* an index of 0 would mean every part */
        source->load.part_index = source->first_part = v->at->part;
        source->part_end = source->first_part + 1;
    }
    pxf_cli_layers_free(&v->layers);
    if (!job->load.name_count)
        v->layers = pxf_cli_list_layers(&source->info->parts[source->first_part]);
    size_t layer = v->at->layer = v->at->layer < v->layers.count ? v->at->layer : 0;
    if (layer > 0) {
        source->load.names = v->layers.names + v->layers.starts[layer];
        source->load.name_count = v->layers.starts[layer + 1] - v->layers.starts[layer];
    }
    bool done = pxf_cli_read_slide(work, &v->slide, job);
    job->report.explain = false;
    return done;
}

static void describe_layers(const visit *v, FILE *out)
{
    size_t layer = v->at->layer, count = v->layers.count;
    char *name = pxf_cli_layer_name(&v->layers, layer),
         *next = pxf_cli_layer_name(&v->layers, (layer + 1) % count);
    fprintf(out, " | layer %zu of %zu: %s (next is %s)", layer + 1, count, name, next);
    free(name);
    free(next);
}

/* A line for the bar, or NULL for an everyday picture, which speaks for itself. */
static char *details_of(const visit *v)
{
    const cli_source *source = &v->slide.source;
    const pxf_part *part = &source->info->parts[source->first_part];
    if (v->parts == 1 && source->info->format != PXF_EXR && source->info->format != PXF_HDR &&
        v->slide.batch.channels <= PXF_FEW_CHANNELS)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *out = pxf_cli_need(open_memstream(&text, &size));
    fputs(basename(source->path), out);
    if (v->parts > 1)
        fprintf(out, " | part %zu of %zu%s%s", source->first_part + 1, v->parts,
                *part->name ? ": " : "", part->name);
    if (v->layers.count > 1)
        describe_layers(v, out);
    if (part->level_count > 1)
        fprintf(out, " | %zu levels; this is %zu", part->level_count, source->load.level);
    pxf_window data = part->data_window, display = part->display_window;
    if (memcmp(&data, &display, sizeof data) != 0)
        fprintf(out, " | at (%d, %d) in %.0fx%.0f", data.x_min, data.y_min,
                1.0 + display.x_max - display.x_min, 1.0 + display.y_max - display.y_min);
    char *details = pxf_cli_escape(pxf_cli_need(fclose(out) == 0 ? text : NULL), CLI_FOR_TERMINAL);
    free(text);
    return details;
}

static char *caption_of(const cli_show_work *work, const visit *v, size_t file)
{
    const cli_source *source = &v->slide.source;
    char among_files[48] = "", in_batch[48] = "";
    if (work->files.count > 1)
        snprintf(among_files, sizeof among_files, " (%zu of %zu)", file + 1, work->files.count);
    if (v->slide.batch.batch > 1)
        snprintf(in_batch, sizeof in_batch, ", image %d of %d", v->image + 1, v->slide.batch.batch);
    bool all_pages = source->part_end - source->first_part > 1;
    char *title =
        all_pages ? pxf_cli_format("%s", source->path) : pxf_cli_title(source, source->first_part);
    char *layer = v->at->layer ? pxf_cli_layer_name(&v->layers, v->at->layer) : NULL;
    char *text = pxf_cli_format("%s%s%s%s%s", title, layer ? ", layer " : "", layer ? layer : "",
                                among_files, in_batch);
    char *caption = pxf_cli_escape(text, CLI_FOR_TERMINAL);
    free(title);
    free(layer);
    free(text);
    return caption;
}

static bool present(const cli_show_work *work, const visit *v, cli_job *job)
{
    char *caption = caption_of(work, v, job->index), *details = details_of(v);
    pxf_show_params params = work->params;
    params.caption = caption;
    params.details = details;
    params.keys = "Arrows\tNext or previous image or file\n"
                  "p  P\tNext or previous part or page\n"
                  "l  L\tNext or previous layer\n"
                  "q\tLeave";
    pxf_image image;
    bool shown =
        pxf_cli_check(&job->report, pxf_view_batch(&v->slide.batch, v->image, 1, &image)) &&
        pxf_cli_check(&job->report, work->viewer.show("pixfuse", &image, &params));
    free(caption);
    free(details);
    return shown;
}

typedef struct move {
    enum { LEAVE, BY_IMAGE, BY_PART, BY_LAYER } kind;
    int step; /* 1 or -1 */
} move;

static move wait_for_move(const cli_viewer *viewer)
{
    for (;;) {
        int key = viewer->wait(0);
        if (key == PXF_KEY_RIGHT || key == PXF_KEY_DOWN)
            return (move){BY_IMAGE, 1};
        if (key == PXF_KEY_LEFT || key == PXF_KEY_UP)
            return (move){BY_IMAGE, -1};
        if (key == 'p' || key == 'P')
            return (move){BY_PART, key == 'p' ? 1 : -1};
        if (key == 'l' || key == 'L')
            return (move){BY_LAYER, key == 'l' ? 1 : -1};
        if (key == 'q' || key == PXF_KEY_ESCAPE || key == PXF_KEY_CLOSED || key == PXF_KEY_NONE)
            return (move){LEAVE, 0};
    }
}

static size_t cycle(size_t index, int step, size_t count)
{
    return (index + count + step) % count;
}

/* Reads the part or layer that is `m` away, or else the next that can be read, which may be the one
 * that was there. Those that cannot are reported. With a step of 0 it first tries where it is. */
static bool go(const cli_show_work *work, visit *v, move m, cli_job *job)
{
    size_t *index = m.kind == BY_PART ? &v->at->part : &v->at->layer;
    size_t count = m.kind == BY_PART ? v->parts : v->layers.count;
    for (size_t tries = 0; tries < count; tries++, m.step = m.step ? m.step : 1) {
        *index = cycle(*index, m.step, count);
        if (read_place(work, v, job))
            return true;
    }
    return false;
}

/* Enters a file's images by `step`, and returns the step by which the user leaves them, or 0. */
static int look_around(const cli_show_work *work, visit *v, int step, cli_job *job)
{
    v->image = step > 0 ? 0 : v->slide.batch.batch - 1;
    for (move m; present(work, v, job) && (m = wait_for_move(&work->viewer)).kind != LEAVE;) {
        int32_t images = v->slide.batch.batch;
        /* A lone file is not read again, as it may be a pipe. */
        if (m.kind == BY_IMAGE && work->files.count > 1 &&
            v->image == (m.step > 0 ? images - 1 : 0))
            return m.step;
        if (m.kind == BY_IMAGE || (m.kind == BY_PART && v->parts == 1)) {
            v->image = (int32_t)cycle(v->image, m.step, images);
        } else if (m.kind == BY_PART || v->layers.count > 1) {
            v->image = 0;
            if (!go(work, v, m, job))
                break;
        }
    }
    return 0;
}

static bool enter(const cli_show_work *work, visit *v, cli_job *job)
{
    if (!pxf_cli_open_slide(work, job, &v->slide))
        return false;
    v->parts = count_parts(&v->slide.source);
    if (job->load.part || v->at->part >= v->parts)
        v->at->part = v->slide.source.first_part;
    return go(work, v, (move){BY_PART, 0}, job);
}

/* A file that cannot be read is reported, and stepped over. */
void pxf_cli_browse(const cli_show_work *work, const cli_options *options, cli_report *report)
{
    cli_job job = {.options = options, .load = options->load, .report = *report};
    pxf_device_params device = {.threads = options->threads};
    if (!pxf_cli_check(report,
                       pxf_device_open(options->given[CLI_DEVICE], &device, &job.load.device)))
        return;
    job.report.explain = options->given[CLI_EXPLAIN];

    size_t count = work->files.count, failures = 0;
    place at = {0};
    for (int step = 1; step && failures < count; job.index = cycle(job.index, step, count)) {
        visit v = {.at = &at};
        failures = enter(work, &v, &job) ? 0 : failures + 1;
        if (!failures)
            step = look_around(work, &v, step, &job);
        pxf_cli_layers_free(&v.layers);
        pxf_cli_close_slide(&v.slide);
    }
    work->viewer.close(NULL);
    pxf_device_close(&job.load.device);
    pxf_cli_raise(report, job.report.status);
}
