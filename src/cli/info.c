/* pixfuse info: what a file's header says. No pixel is decoded. */
#include <string.h>

#include "cli/command.h"
#include "cli/facts.h"
#include "cli/files.h"
#include "cli/source.h"

static json_t *window_json(pxf_window window)
{
    return json_pack("[iiii]", window.x_min, window.y_min, window.x_max, window.y_max);
}

static json_t *part_json(const cli_source *source, size_t index)
{
    const pxf_part *part = &source->info->parts[index];
    json_t *names = json_array(), *types = json_array();
    for (size_t i = 0; i < part->channel_count; i++) {
        json_array_append_new(names, pxf_cli_json_text(part->channels[i].name));
        json_array_append_new(types, json_string(pxf_type_name(part->channels[i].type)));
    }
    json_t *object =
        json_pack("{so si si sI si ss so so}", "part", pxf_cli_part_json(source, index), "width",
                  part->shape.width, "height", part->shape.height, "channels",
                  (json_int_t)part->channel_count, "batch", part->shape.batch, "type",
                  pxf_type_name(part->type), "names", names, "types", types);
    pxf_cli_facts_json(part, object);
    if (source->info->format == PXF_EXR) {
        json_object_set_new(object, "data_window", window_json(part->data_window));
        json_object_set_new(object, "display_window", window_json(part->display_window));
        json_object_set_new(object, "deep", json_boolean(part->deep));
    }
    return object;
}

static void print_json(const cli_source *source, FILE *out)
{
    json_t *line = json_pack("{soss}", "file", pxf_cli_json_text(source->path), "format",
                             pxf_format_name(source->info->format));
    json_t *parts = json_array();
    for (size_t i = source->first_part; i < source->part_end; i++)
        json_array_append_new(parts, part_json(source, i));
    json_object_update(line, json_array_get(parts, 0));
    json_object_set_new(line, "more_images", json_boolean(source->info->has_more_images));
    json_object_set_new(line, "parts", parts);
    pxf_cli_json_print(out, line);
}

static void print_name(const char *before, const char *name, FILE *out)
{
    char *escaped = pxf_cli_escape(name, CLI_FOR_TERMINAL);
    fprintf(out, "%s%s", before, escaped);
    free(escaped);
}

static void print_window(const char *name, pxf_window window, FILE *out)
{
    fprintf(out, "; %s window (%d, %d) to (%d, %d)", name, window.x_min, window.y_min, window.x_max,
            window.y_max);
}

/* The rest of a line. */
static void print_part(const pxf_part *part, FILE *out)
{
    fprintf(out, "%s %s%s, channel%s", pxf_cli_size(part->shape).text, part->deep ? "deep " : "",
            pxf_type_name(part->type), part->channel_count == 1 ? "" : "s");
    for (size_t i = 0; i < part->channel_count; i++) {
        print_name(i ? ", " : " ", part->channels[i].name, out);
        if (part->channels[i].type != part->type)
            fprintf(out, " (%s)", pxf_type_name(part->channels[i].type));
    }
    pxf_window data = part->data_window;
    if (data.x_min != 0 || data.y_min != 0)
        print_window("data", data, out);
    if (memcmp(&data, &part->display_window, sizeof data) != 0)
        print_window("display", part->display_window, out);
    pxf_cli_facts_print(part, out);
    fputc('\n', out);
}

static void print_text(const cli_source *source, FILE *out)
{
    const pxf_file_info *info = source->info;
    print_name("", source->path, out);
    fprintf(out, ": %s, ", pxf_format_name(info->format));
    if (info->part_count > 1)
        fprintf(out, "%zu parts\n", info->part_count);
    for (size_t i = source->first_part; i < source->part_end; i++) {
        if (info->part_count > 1) {
            fprintf(out, "  %zu", i);
            print_name(*info->parts[i].name ? " " : "", info->parts[i].name, out);
            fputs(": ", out);
        }
        print_part(&info->parts[i], out);
    }
    if (info->has_more_images)
        fputs("  and further frames, which cannot be decoded\n", out);
}

static bool has_channel(const cli_source *source, const char *name)
{
    for (size_t i = source->first_part; i < source->part_end; i++) {
        if (pxf_cli_has_channel(&source->info->parts[i], name))
            return true;
    }
    return false;
}

/* Nothing is read here, so all that --channels can do is insist. */
static bool check_channels(const cli_source *source, cli_report *report)
{
    for (size_t i = 0; i < source->load.name_count; i++) {
        if (!has_channel(source, source->load.names[i]))
            return pxf_cli_fail(report, "%s: there is no channel '%s'", source->path,
                                source->load.names[i]);
    }
    return true;
}

static void describe_file(const void *context, cli_job *job)
{
    const cli_files *files = context;
    cli_source source;
    if (pxf_cli_open(files->items[job->index].path, job, &source) &&
        check_channels(&source, &job->report))
        (job->options->given[CLI_JSON] ? print_json : print_text)(&source, job->report.out);
    pxf_cli_close(&source);
}

static void run_info(const cli_options *options, cli_report *report)
{
    if (options->operand_count == 0 && !options->given[CLI_FILES_FROM]) {
        pxf_cli_misuse(options, report, "info needs a file or a folder");
        return;
    }
    cli_files files = {0};
    pxf_cli_list_files(options, 0, &files, report);
    cli_work work = {
        .count = files.count, .headers_only = true, .context = &files, .run = describe_file};
    pxf_cli_run_jobs(options, &work, report);
    pxf_cli_files_free(&files);
}

const cli_command pxf_cli_info = {
    .name = "info",
    .summary = "Size, type, channels, parts and what the samples mean",
    .usage = {"FILE..."},
    .description =
        "Reads headers alone, so it is quick, and does not show that the pixels are whole.",
    .options = {CLI_RECURSIVE, CLI_NO_RECURSIVE, CLI_FILES_FROM},
    .examples = {{"The parts and channels of a render", "info render.exr"}},
    .run = run_info,
};
