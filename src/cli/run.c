/* pixfuse run: one expression on some files, or on each of many. */
#include <unistd.h>

#include "cli/average.h"
#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/pairs.h"
#include "cli/source.h"

#define MAX_INPUTS 26

static const char input_names[MAX_INPUTS][2] = {"a", "b", "c", "d", "e", "f", "g", "h", "i",
                                                "j", "k", "l", "m", "n", "o", "p", "q", "r",
                                                "s", "t", "u", "v", "w", "x", "y", "z"};

typedef struct run_work {
    const char *expression;
    cli_files files;
    cli_pairs pairs;
    const char **paths; /* `inputs` of them for each job */
    size_t inputs, jobs;
    bool titled; /* each result is printed under its file's name */
    cli_outputs outputs;
    cli_average average;
} run_work;

/* What one job holds. */
typedef struct evaluation {
    cli_source sources[MAX_INPUTS];
    pxf_named_value names[MAX_INPUTS];
    pxf_pipeline *pipeline;
    pxf_image image; /* for -o */
    bool batched;    /* that image has a batch axis */
    cli_outcome *outcome;
} evaluation;

/* The file's header says what the expression will see, unless options or pages change that. This
 * is such an image with no samples of its own, or no value at all. */
static pxf_value stand_in(pxf_pipeline *pipeline, const cli_source *source)
{
    static double sample;
    const pxf_part *part = &source->info->parts[source->first_part];
    if (source->load.name_count || source->load.level || source->part_end > source->first_part + 1)
        return PXF_NONE;
    pxf_image image = pxf_image_wrap(NULL, &sample, part->shape, NULL);
    image.x_stride = image.y_stride = image.channel_stride = image.batch_stride = 0;
    image.meta = part->meta;
    return pxf_input(pipeline, &image);
}

static bool check_images(const pxf_result *result, const cli_output *output, cli_report *report)
{
    for (size_t i = 0; i < result->count; i++) {
        if (!check_images(&result->items[i], output, report))
            return false;
    }
    pxf_value_info info;
    return result->is_tuple || pxf_describe(result->value, &info) != PXF_OK ||
           info.kind != PXF_IMAGE || pxf_cli_check_savable(output, &info.shape, report);
}

/* Refuses a result that the output cannot hold, before any file is decoded. Every other mistake is
 * left for the real expression to find. */
static bool rehearse(const run_work *work, const evaluation *e, const cli_output *output,
                     cli_report *report)
{
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_named_value names[MAX_INPUTS];
    bool known = true;
    for (size_t i = 0; i < work->inputs; i++) {
        names[i] = (pxf_named_value){input_names[i], stand_in(pipeline, &e->sources[i])};
        known &= names[i].value.pipeline != NULL;
    }
    pxf_result *result = NULL;
    bool fits = !known ||
                pxf_parse(pipeline, work->expression, names, work->inputs, &result) != PXF_OK ||
                check_images(result, output, report);
    pxf_result_free(&result);
    pxf_pipeline_destroy(&pipeline);
    return fits;
}

static bool add_input(evaluation *e, size_t index, cli_job *job)
{
    cli_source *source = &e->sources[index];
    e->names[index].name = input_names[index];
    const pxf_part *part = &source->info->parts[source->first_part];
    if (part->rank == 4 || (part->rank == 3 && source->load.nhw))
        e->outcome->batches |= PXF_NAME_BIT(index);
    pxf_shape shape = part->shape;
    if (shape.height == 0) { /* an NPY with no rows: no rectangles */
        e->names[index].value =
            pxf_input_list(e->pipeline, &(pxf_list){.type = shape.type, .columns = shape.width});
        return true;
    }
    if (!pxf_cli_read_image(source, job) ||
        (!job->options->given[CLI_OUTPUT] && !pxf_cli_name_channels(source, &job->report)))
        return false;
    e->names[index].value = pxf_input(e->pipeline, &source->image);
    return true;
}

/* Saving refuses whatever else would be lost, but it cannot know what --channels left unread. */
static bool check_in_place(const cli_source *source, cli_report *report)
{
    return source->image.channels >= source->info->parts[source->first_part].shape.channels ||
           pxf_cli_fail(report,
                        "%s: writing over it would lose the channels that were not read; give -o "
                        "another name, or allow it with --strip",
                        source->path);
}

static bool add_output(evaluation *e, const cli_output *output, cli_job *job)
{
    cli_report *report = &job->report;
    cli_leaf *image = NULL;
    size_t images = 0;
    for (size_t i = 0; i < e->outcome->count; i++) {
        if (e->outcome->leaves[i].info.kind == PXF_IMAGE) {
            image = &e->outcome->leaves[i];
            images++;
        }
    }
    if (images != 1)
        return pxf_cli_fail(report, "%s: -o takes one image, but the expression gives %zu%s",
                            output->path, images,
                            images ? "" : "; numbers go to standard output, so use > instead");
    pxf_shape shape = image->info.shape;
    if (!pxf_cli_check_savable(output, &shape, report))
        return false;
    pxf_cli_reserve(job, (double)shape.width * shape.height * shape.batch * shape.channels *
                             (double)pxf_type_size(shape.type));
    if (!pxf_cli_check(report, pxf_image_alloc_for(image->result->value, NULL, &e->image)))
        return false;
    pxf_output(image->result->value, &e->image);
    e->batched = image->batched;
    image->saved_as = output->path;
    return true;
}

static bool save(const evaluation *e, const cli_output *output, cli_report *report)
{
    const cli_source *a = &e->sources[0];
    pxf_save_params params = pxf_cli_save_params(a, a->first_part, pxf_image_shape(&e->image));
    params.rank = e->batched ? 4 : 0;
    params.raw = a->load.raw && output->in_place; /* the expression may have dropped the meta */
    return pxf_cli_save(output, &e->image, params, report);
}

static bool evaluate(const run_work *work, evaluation *e, cli_job *job)
{
    cli_report *report = &job->report;
    const cli_output *output = &work->outputs.items[job->index];
    for (size_t i = 0; i < work->inputs; i++) {
        if (!pxf_cli_open(work->paths[job->index * work->inputs + i], job, &e->sources[i]))
            return false;
    }
    if (output->path && !rehearse(work, e, output, report))
        return false;
    for (size_t i = 0; i < work->inputs; i++) {
        if (!add_input(e, i, job))
            return false;
        if (i == 0 && output->in_place && !output->params.strip &&
            !check_in_place(&e->sources[0], report))
            return false;
    }
    if (!pxf_cli_check(report, pxf_parse(e->pipeline, work->expression, e->names, work->inputs,
                                         &e->outcome->result)) ||
        !pxf_cli_outcome_describe(e->outcome, report) ||
        (job->options->given[CLI_AVERAGE] && !pxf_cli_check_averageable(e->outcome, report)) ||
        (output->path && !add_output(e, output, job)))
        return false;
    pxf_cli_outcome_request(e->outcome);
    return pxf_cli_run_pipeline(e->pipeline, report) && pxf_cli_outcome_read(e->outcome, report) &&
           (!output->path || save(e, output, report));
}

/* If the image has standard output, the numbers beside it go to standard error. */
static FILE *stream_for_results(const run_work *work, const cli_report *report)
{
    return work->outputs.items->to_stdout && !report->quiet ? report->err : report->out;
}

static void print_outcome(const cli_outcome *outcome, const char *title, const cli_options *options,
                          FILE *out)
{
    bool only_saved = !outcome->result->is_tuple && outcome->leaves[0].saved_as;
    if (only_saved && !(title && options->given[CLI_JSON]))
        return;
    if (options->given[CLI_JSON])
        pxf_cli_json_print(out, pxf_cli_outcome_json(outcome));
    else
        pxf_cli_outcome_print(outcome, title, isatty(STDOUT_FILENO), out);
}

static bool evaluate_and_print(const run_work *work, cli_job *job)
{
    evaluation e = {.pipeline = pxf_pipeline_create(job->load.device),
                    .outcome = pxf_cli_alloc(1, sizeof *e.outcome)};
    e.outcome->expression = work->expression;
    e.outcome->file = work->inputs ? work->paths[job->index * work->inputs] : NULL;
    job->report.subject = work->titled ? e.outcome->file : NULL;

    bool done = evaluate(work, &e, job);
    if (done)
        print_outcome(e.outcome, job->report.subject, job->options,
                      stream_for_results(work, &job->report));
    if (done && job->options->given[CLI_AVERAGE])
        job->result = e.outcome;
    else
        pxf_cli_outcome_free(e.outcome);
    pxf_pipeline_destroy(&e.pipeline);
    pxf_image_free(&e.image);
    for (size_t i = 0; i < work->inputs; i++)
        pxf_cli_close(&e.sources[i]);
    return done;
}

static bool check_partner(const run_work *work, cli_job *job)
{
    if (!work->pairs.items)
        return true;
    cli_pair pair = work->pairs.items[job->index];
    return (pair.a && pair.b) ||
           pxf_cli_fail(&job->report, "%s has no partner in %s%s", (pair.a ? pair.a : pair.b)->path,
                        job->options->operands[pair.a ? 2 : 1], pair.hint);
}

/* A line of JSON does not name its file, so a file that fails keeps its place with null. */
static void run_job(const void *context, cli_job *job)
{
    const run_work *work = context;
    bool done = check_partner(work, job) && evaluate_and_print(work, job);
    if (!done && work->titled && job->options->given[CLI_JSON])
        pxf_cli_json_print(stream_for_results(work, &job->report), json_null());
}

static void add_to_average(void *context, void *outcome, cli_report *report)
{
    pxf_cli_average_add(&((run_work *)context)->average, outcome, report);
}

static bool plan_pairs(const cli_options *options, run_work *work, cli_report *report)
{
    if (options->operand_count != 3 || options->given[CLI_EACH] || options->given[CLI_FILES_FROM])
        return pxf_cli_misuse(options, report, "--pairs takes two folders, and no other files");
    if (!pxf_cli_list_pairs(options, options->operands[1], options->operands[2], &work->pairs,
                            report))
        return false;
    work->titled = true;
    work->inputs = 2;
    work->jobs = work->pairs.count;
    work->paths = pxf_cli_alloc(2 * work->jobs, sizeof *work->paths);
    for (size_t i = 0; i < work->jobs; i++) {
        cli_pair pair = work->pairs.items[i];
        work->paths[2 * i] = pair.a ? pair.a->path : NULL;
        work->paths[2 * i + 1] = pair.b ? pair.b->path : NULL;
        pxf_cli_add_output(&work->outputs, options, pair.b ? pair.a : NULL);
    }
    return pxf_cli_set_encoding(&work->outputs, options, report) &&
           pxf_cli_check_outputs(&work->outputs, work->pairs.sides, 2, true, report);
}

static bool plan_files(const cli_options *options, run_work *work, cli_report *report)
{
    cli_files *files = &work->files;
    bool each = options->given[CLI_EACH];
    if (options->given[CLI_AVERAGE] && !each)
        return pxf_cli_misuse(options, report, "--average goes with --each or --pairs");
    if (options->operand_count == 1 && !options->given[CLI_FILES_FROM] &&
        (each || options->given[CLI_OUTPUT]))
        return pxf_cli_misuse(options, report, "run needs a file after the expression");
    if (!pxf_cli_list_files(options, 1, files, report) && !each)
        return false;
    if (!each && files->count > MAX_INPUTS)
        return pxf_cli_fail(
            report,
            "an expression takes up to %d files, as a to z, not %zu; --each runs it "
            "on one file at a time",
            MAX_INPUTS, files->count);

    work->titled = each;
    work->inputs = each ? 1 : files->count;
    work->jobs = each ? files->count : 1;
    work->paths = pxf_cli_alloc(files->count, sizeof *work->paths);
    for (size_t i = 0; i < files->count; i++)
        work->paths[i] = files->items[i].path;
    for (size_t i = 0; i < work->jobs; i++)
        pxf_cli_add_output(&work->outputs, options, files->count ? &files->items[i] : NULL);
    return pxf_cli_set_encoding(&work->outputs, options, report) &&
           pxf_cli_check_outputs(&work->outputs, files, 1, true, report);
}

/* 0 also for an expression that no number of files would mend. */
static size_t files_needed(const char *expression, const pxf_named_value *names)
{
    for (size_t count = 0; count <= MAX_INPUTS; count++) {
        if (pxf_parse_check(expression, names, count) == PXF_OK)
            return count;
    }
    return 0;
}

static bool check_expression(const run_work *work, cli_report *report)
{
    pxf_named_value names[MAX_INPUTS] = {0};
    for (size_t i = 0; i < MAX_INPUTS; i++)
        names[i].name = input_names[i];
    bool sound = pxf_cli_check(report, pxf_parse_check(work->expression, names, work->inputs));
    size_t needed = work->titled ? work->inputs : files_needed(work->expression, names);
    if (needed > work->inputs)
        pxf_cli_fail(report,
                     "the files after the expression are a, b, c and so on; it needs %zu, not %zu",
                     needed, work->inputs);
    if (sound && needed == 1 && work->inputs > 1)
        pxf_cli_say(report, CLI_SUCCESS,
                    "note: the expression looks at the first file alone; --each runs it on all");
    return sound;
}

static void run_jobs(const cli_options *options, run_work *work, cli_report *report)
{
    cli_work jobs = {
        .count = work->jobs, .context = work, .run = run_job, .collect = add_to_average};
    if (pxf_cli_run_jobs(options, &jobs, report) && pxf_cli_average_finish(&work->average)) {
        char *title = pxf_cli_format("average of %zu", work->average.count);
        print_outcome(work->average.sum, title, options, stream_for_results(work, report));
        free(title);
    }
    pxf_cli_outcome_free(work->average.sum);
}

static void run_run(const cli_options *options, cli_report *report)
{
    if (options->operand_count == 0) {
        pxf_cli_misuse(options, report, "run needs an expression");
        return;
    }
    run_work work = {.expression = options->operands[0]};
    if (pxf_format_from_path(work.expression)) {
        pxf_cli_misuse(options, report, "the expression comes before the files");
        return;
    }
    if ((options->given[CLI_PAIRS] ? plan_pairs : plan_files)(options, &work, report) &&
        check_expression(&work, report))
        run_jobs(options, &work, report);
    pxf_cli_pairs_free(&work.pairs);
    pxf_cli_outputs_free(&work.outputs);
    pxf_cli_files_free(&work.files);
    free(work.paths);
}

const cli_command pxf_cli_run = {
    .name = "run",
    .summary = "Compute an expression on files, and print or save the result",
    .usage = {"EXPR FILE... [-o OUT]", "EXPR --each FILE... [-o 'out/{stem}.png']",
              "EXPR --pairs A/ B/ [--average]"},
    .description =
        "The files are a, b, c and so on. A statistic is printed, with a number for each channel. "
        "An image is written to OUT; with no -o, its statistics are printed. A tuple gives several "
        "results from one pass over the files. 'batch(a, b).resize(224, 224)' makes one batch of "
        "files that differ in size.\n"
        "'pixfuse help expressions' describes the language, and lists its operations.",
    .options = {CLI_OUTPUT, CLI_FORMAT, CLI_QUALITY, CLI_STRIP, CLI_EACH, CLI_PAIRS, CLI_AVERAGE,
                CLI_RECURSIVE, CLI_NO_RECURSIVE, CLI_FILES_FROM},
    .expression_first = true,
    .examples =
        {
            {"The error of a depth frame in millimetres, against a truth in metres",
             "run 'e = (a / 1000).keep(0.3, 8) - b; (e.abs().mean(), e.rms())' frame.png "
             "truth.exr"},
            {"Shrink a depth frame, leaving out pixels with no reading",
             "run 'a.resize(320, 240, mask=a > 0)' depth.png -o small.png"},
            {"A preview of a render", "run 'a.to_srgb().convert(u8)' render.exr -o preview.png"},
            {"Draw a box",
             "run 'a.draw_rects([[10, 10, 80, 60]], [255, 0, 0], thickness=2)' in.jpg -o out.png"},
            {"Turn a folder of photographs grey",
             "run 'a.gray()' --each photos/ -o 'out/{stem}.png'"},
            {"Score a model on each pair of prediction and truth",
             "run '(absdiff(a, b) / b).mean()' --pairs predictions/ truth/ --average"},
        },
    .run = run_run,
};
