#include "cli/source.h"

#include <string.h>

#include "cli/files.h"

bool pxf_cli_open(const char *path, cli_job *job, cli_source *out)
{
    *out = (cli_source){.path = path, .load = job->load};
    if (!pxf_cli_check_io(&job->report,
                          pxf_file_open(pxf_cli_system_path(path), &out->load, &out->file)))
        return false;
    out->info = pxf_file_describe(out->file);
    const char *part = job->options->given[CLI_PART];
    if (part &&
        !pxf_cli_check_io(&job->report, pxf_file_find_part(out->file, part, &out->first_part)))
        return false;
    out->part_end = part ? out->first_part + 1 : out->info->part_count;
    return true;
}

void pxf_cli_close(cli_source *source)
{
    pxf_layers_free(&source->layers);
    pxf_file_close(&source->file);
}

static bool has_named_channel(const cli_source *source, size_t part)
{
    const pxf_part *header = &source->info->parts[part];
    for (size_t i = 0; i < source->load.name_count; i++) {
        for (size_t j = 0; j < header->channel_count; j++) {
            if (strcmp(source->load.names[i], header->channels[j].name) == 0)
                return true;
        }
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

/* Twice the samples, to allow for the decoder's buffers and for what is computed from them. */
static double bytes_for(const pxf_part *part, size_t channels)
{
    double pixels = (double)part->shape.width * part->shape.height * part->shape.batch;
    return 2 * pixels *
           (double)((channels ? channels : part->channel_count) * pxf_type_size(part->type));
}

static bool read_layers(cli_source *source, pxf_load_params load, size_t part, cli_job *job)
{
    pxf_layers_free(&source->layers);
    double bytes = bytes_for(&source->info->parts[part], load.name_count);
    if (bytes > source->reserved) {
        pxf_cli_reserve(job, bytes - source->reserved);
        source->reserved = bytes;
    }
    load.part_index = part;
    return pxf_cli_check_io(&job->report,
                            pxf_file_read_layers(source->file, &load, &source->layers));
}

bool pxf_cli_read_all(cli_source *source, size_t part, cli_job *job)
{
    if (!read_layers(source, source->load, part, job))
        return false;
    if (source->info->has_more_images && !job->options->given[CLI_PART])
        pxf_cli_say(&job->report, CLI_SUCCESS,
                    "note: %s has several pages or frames, and only the first is looked at; "
                    "--part 0 asks for just that",
                    source->path);
    return true;
}

bool pxf_cli_read_image(cli_source *source, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    const char *names[PXF_MAX_CHANNELS];
    pxf_load_params load = source->load;
    if (load.name_count == 0 && (size_t)header->shape.channels < header->channel_count) {
        for (; load.name_count < (size_t)header->shape.channels; load.name_count++)
            names[load.name_count] = header->channels[load.name_count].name;
        load.names = names;
    }
    return read_layers(source, load, part, job);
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
    if (source->info->part_count == 1)
        return pxf_cli_format("%s", source->path);
    return *name ? pxf_cli_format("%s, part %s", source->path, name)
                 : pxf_cli_format("%s, part %zu", source->path, part);
}

json_t *pxf_cli_part_json(const cli_source *source, size_t part)
{
    const char *name = source->info->parts[part].name;
    return *name ? pxf_cli_json_text(name) : json_integer((json_int_t)part);
}

bool pxf_cli_check_expression(const cli_options *options, const char *expression,
                              const pxf_named_value *names, size_t count, cli_report *report)
{
    if (options->load.name_count > PXF_MAX_CHANNELS)
        return pxf_cli_fail(report,
                            "--channels names %zu, but an image in an expression has 1 to %d",
                            options->load.name_count, PXF_MAX_CHANNELS);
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
