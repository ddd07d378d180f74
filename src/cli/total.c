#include "cli/total.h"

#include <string.h>

void pxf_cli_file_summary_free(cli_file_summary *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->count; i++) {
        pxf_cli_summary_free(&file->parts[i].summary);
        json_decref(file->parts[i].part);
        free(file->parts[i].lowest_in);
        free(file->parts[i].highest_in);
    }
    free(file->parts);
    free(file);
}

static void begin(cli_part_summary *part, const char *path)
{
    size_t channels = (size_t)part->summary.shape.channels;
    part->lowest_in = pxf_cli_alloc(channels, sizeof *part->lowest_in);
    part->highest_in = pxf_cli_alloc(channels, sizeof *part->highest_in);
    for (int i = 0; i < part->summary.shape.channels; i++) {
        if (part->summary.channels[i].count > 0)
            part->lowest_in[i] = part->highest_in[i] = path;
    }
    part->images = part->summary.shape.batch;
    part->summary.shape.batch = 1; /* a position's file is named instead */
    for (cli_hole kind = CLI_NAN; kind < CLI_HOLE_KINDS; kind++) {
        free(part->summary.first_holes[kind]);
        part->summary.first_holes[kind] = NULL;
    }
}

/* A lone channel is the same thing whether it is called Y or Z. */
static bool check_alike(const cli_summary *a, const char *a_path, const cli_summary *b,
                        const char *b_path, cli_report *report)
{
    if (a->shape.type != b->shape.type || a->shape.channels != b->shape.channels)
        return pxf_cli_fail(report,
                            "no total: %s has %d x %s and %s has %d x %s; convert them to one type "
                            "and set of channels, as with -e 'a.convert(f32).rgb()'",
                            a_path, a->shape.channels, pxf_type_name(a->shape.type), b_path,
                            b->shape.channels, pxf_type_name(b->shape.type));
    for (int i = 0; a->shape.channels > 1 && i < a->shape.channels; i++) {
        if (strcmp(a->names[i], b->names[i]) != 0)
            return pxf_cli_fail(report,
                                "no total: %s has the channel %s where %s has %s; convert them, or "
                                "pick with --channels",
                                a_path, a->names[i], b_path, b->names[i]);
    }
    return true;
}

static bool merge(cli_part_summary *total, const cli_summary *next, const char *path,
                  cli_report *report)
{
    cli_summary *sum = &total->summary;
    for (int i = 0; i < sum->shape.channels; i++) {
        pxf_channel_summary *channel = &sum->channels[i];
        if (!pxf_cli_check(report, pxf_channel_summary_merge(channel, &next->channels[i],
                                                             sum->shape.type, total->images)))
            return false;
        if (channel->argmin.image >= total->images)
            total->lowest_in[i] = path;
        if (channel->argmax.image >= total->images)
            total->highest_in[i] = path;
    }
    total->images += next->shape.batch;
    if (sum->shape.width != next->shape.width || sum->shape.height != next->shape.height)
        sum->shape.width = 0;
    return true;
}

static bool add_parts(cli_file_summary *sum, const cli_file_summary *file, cli_report *report)
{
    for (size_t i = 0; i < sum->count; i++) {
        cli_part_summary *part = &sum->parts[i];
        if (file->count != sum->count ||
            (sum->count > 1 && !json_equal(part->part, file->parts[i].part)))
            return pxf_cli_fail(report,
                                "no total: %s and %s have different parts; convert them, or pick "
                                "one with --part",
                                sum->path, file->path);
        const cli_summary *next = &file->parts[i].summary;
        if (!check_alike(&part->summary, sum->path, next, file->path, report) ||
            !merge(part, next, file->path, report))
            return false;
    }
    return true;
}

void pxf_cli_total_add(cli_total *total, cli_file_summary *file, cli_report *report)
{
    total->files++;
    if (!total->sum) {
        for (size_t i = 0; i < file->count; i++)
            begin(&file->parts[i], file->path);
        total->sum = file;
        return;
    }
    total->refused = total->refused || !add_parts(total->sum, file, report);
    pxf_cli_file_summary_free(file);
}

static json_t *paths_json(const char *const *paths, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, pxf_cli_json_text(paths[i]));
    return list;
}

static void print_json(const cli_total *total, const cli_part_summary *part, FILE *out)
{
    int channels = part->summary.shape.channels;
    json_t *line =
        json_pack("{snsOsI}", "file", "part", part->part, "files", (json_int_t)total->files);
    pxf_cli_summary_json(&part->summary, line);
    json_object_set_new(line, "argmin_file", paths_json(part->lowest_in, channels));
    json_object_set_new(line, "argmax_file", paths_json(part->highest_in, channels));
    pxf_cli_json_print(out, line);
}

static void print_table(const cli_total *total, const cli_part_summary *part, FILE *out)
{
    char index[24];
    snprintf(index, sizeof index, "%" JSON_INTEGER_FORMAT, json_integer_value(part->part));
    const char *name = json_is_string(part->part) ? json_string_value(part->part) : index;
    bool several = total->sum->count > 1;
    char *title =
        pxf_cli_format("total of %zu file%s%s%s", total->files, total->files == 1 ? "" : "s",
                       several ? ", part " : "", several ? name : "");
    pxf_cli_summary_print(&part->summary, title, "", out);
    free(title);
    for (int i = 0; i < part->summary.shape.channels; i++) {
        if (part->lowest_in[i])
            pxf_cli_print_line(out, "  %s: min in %s, max in %s", part->summary.names[i],
                               part->lowest_in[i], part->highest_in[i]);
    }
}

void pxf_cli_total_print(const cli_total *total, bool as_json, FILE *out)
{
    for (size_t i = 0; total->sum && !total->refused && i < total->sum->count; i++)
        (as_json ? print_json : print_table)(total, &total->sum->parts[i], out);
}
