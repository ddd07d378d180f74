#include "cli/source.h"

#include <string.h>

#include "cli/files.h"

bool pxf_cli_open(const char *path, cli_job *job, cli_source *out)
{
    *out =
        (cli_source){.path = path, .one_level = job->options->given[CLI_LEVEL], .load = job->load};
    if (!pxf_cli_check_io(&job->report,
                          pxf_file_open(pxf_cli_system_path(path), &out->load, &out->file)))
        return false;
    out->info = pxf_file_describe(out->file);
    const char *part = out->load.part;
    if (part &&
        !pxf_cli_check_io(&job->report, pxf_file_find_part(out->file, part, &out->first_part)))
        return false;
    out->part_end = part ? out->first_part + 1 : out->info->part_count;
    return true;
}

static void forget_samples(cli_source *source)
{
    pxf_layers_free(&source->layers);
    pxf_image_free(&source->image);
}

void pxf_cli_close(cli_source *source)
{
    forget_samples(source);
    pxf_file_close(&source->file);
}

bool pxf_cli_has_channel(const pxf_part *part, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < part->channel_count; i++) {
        const char *own = part->channels[i].name;
        bool in_layer = strncmp(own, name, length) == 0 && strrchr(own, '.') == own + length;
        if (in_layer || strcmp(own, name) == 0)
            return true;
    }
    return false;
}

static bool has_named_channel(const cli_source *source, size_t part)
{
    for (size_t i = 0; i < source->load.name_count; i++) {
        if (pxf_cli_has_channel(&source->info->parts[part], source->load.names[i]))
            return true;
    }
    return false;
}

bool pxf_cli_skips_part(const cli_source *source, size_t part)
{
    if (source->load.name_count == 0 || has_named_channel(source, part))
        return false;
    for (size_t i = source->first_part; i < source->part_end; i++) {
        if (has_named_channel(source, i))
            return true;
    }
    return false;
}

bool pxf_cli_next_level(cli_source *source, size_t part)
{
    if (source->one_level)
        return false;
    source->load.level = (source->load.level + 1) % source->info->parts[part].level_count;
    return source->load.level > 0;
}

/* Makes room for so many channels of a part. It reserves twice the samples, to allow for the
 * decoder's buffers and for what is computed from them. */
static void make_room(cli_source *source, size_t part, size_t channels, cli_job *job)
{
    forget_samples(source);
    const pxf_part *header = &source->info->parts[part];
    double pixels = (double)header->shape.width * header->shape.height * header->shape.batch;
    double bytes = 2 * pixels * (double)(channels * pxf_type_size(header->type));
    if (bytes > source->reserved) {
        pxf_cli_reserve(job, bytes - source->reserved);
        source->reserved = bytes;
    }
}

/* One name may be that of a layer, which seldom has more channels than an image does. */
static size_t channels_asked(const pxf_load_params *load, size_t by_default)
{
    if (load->name_count == 1)
        return by_default < PXF_FEW_CHANNELS ? by_default : PXF_FEW_CHANNELS;
    return load->name_count ? load->name_count : by_default;
}

static bool read_layers(cli_source *source, pxf_load_params load, size_t part, cli_job *job)
{
    make_room(source, part, channels_asked(&load, source->info->parts[part].channel_count), job);
    load.part_index = part;
    return pxf_cli_check_io(&job->report,
                            pxf_file_read_layers(source->file, &load, &source->layers));
}

bool pxf_cli_read_all(cli_source *source, size_t part, cli_job *job)
{
    return read_layers(source, source->load, part, job);
}

bool pxf_cli_read_rest(cli_source *source, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    size_t first = (size_t)header->shape.channels, count = header->channel_count - first;
    forget_samples(source);
    if (source->load.name_count > 0 || count == 0)
        return true;
    const char **names = pxf_cli_alloc(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = header->channels[first + i].name;
    pxf_load_params load = source->load;
    load.names = names;
    load.name_count = count;
    bool done = read_layers(source, load, part, job);
    free(names);
    return done;
}

bool pxf_cli_read_default(cli_source *source, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    const char *names[PXF_FEW_CHANNELS];
    pxf_load_params load = source->load;
    if (load.name_count == 0 && (size_t)header->shape.channels < header->channel_count) {
        for (; load.name_count < (size_t)header->shape.channels; load.name_count++)
            names[load.name_count] = header->channels[load.name_count].name;
        load.names = names;
    }
    return read_layers(source, load, part, job);
}

bool pxf_cli_read_image(cli_source *source, cli_job *job)
{
    size_t channels = (size_t)source->info->parts[source->first_part].shape.channels;
    size_t pages = source->part_end - source->first_part;
    make_room(source, source->first_part, pages * channels_asked(&source->load, channels), job);
    return pxf_cli_check_io(&job->report,
                            pxf_file_read(source->file, &source->load, &source->image));
}

pxf_save_params pxf_cli_save_params(const cli_source *source, size_t part, pxf_shape shape)
{
    const pxf_part *header = &source->info->parts[part];
    if (source->info->format != PXF_EXR || shape.width != header->shape.width ||
        shape.height != header->shape.height)
        return (pxf_save_params){0};
    return (pxf_save_params){.data_window = &header->data_window,
                             .display_window = &header->display_window};
}

char *pxf_cli_title(const cli_source *source, size_t part)
{
    const char *name = source->info->parts[part].name;
    char level[32] = "";
    if (source->load.level > 0)
        snprintf(level, sizeof level, ", level %zu", source->load.level);
    if (source->info->part_count == 1)
        return pxf_cli_format("%s%s", source->path, level);
    return *name ? pxf_cli_format("%s, part %s%s", source->path, name, level)
                 : pxf_cli_format("%s, part %zu%s", source->path, part, level);
}

json_t *pxf_cli_part_json(const cli_source *source, size_t part)
{
    const char *name = source->info->parts[part].name;
    return *name ? pxf_cli_json_text(name) : json_integer((json_int_t)part);
}

bool pxf_cli_check_expression(const cli_options *options, const char *expression,
                              const pxf_named_value *names, size_t count, cli_report *report)
{
    if (options->load.name_count > PXF_FEW_CHANNELS)
        return pxf_cli_fail(report,
                            "--channels names %zu, but an image in an expression has 1 to %d",
                            options->load.name_count, PXF_FEW_CHANNELS);
    return pxf_cli_check(report, pxf_parse_check(expression, names, count));
}

bool pxf_cli_run_pipeline(pxf_pipeline *pipeline, cli_report *report)
{
    const char *plan = NULL;
    if (report->explain && pxf_explain(pipeline, &plan) == PXF_OK)
        fputs(plan, report->err);
    return pxf_cli_check(report, pxf_run(pipeline, NULL));
}

cli_size pxf_cli_size(pxf_shape shape)
{
    cli_size size;
    int length = shape.batch > 1 ? snprintf(size.text, sizeof size.text, "%d of ", shape.batch) : 0;
    snprintf(size.text + length, sizeof size.text - (size_t)length, "%dx%d", shape.width,
             shape.height);
    return size;
}
