#include "cli/source.h"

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
    free(source->names);
    source->names = NULL;
    pxf_image_free(&source->image);
}

void pxf_cli_close(cli_source *source)
{
    forget_samples(source);
    pxf_file_close(&source->file);
}

static size_t count_named(const pxf_part *part, const char *name)
{
    size_t *found = pxf_cli_alloc(part->channel_count, sizeof *found);
    size_t count = pxf_part_find_channels(part, name, found);
    free(found);
    return count;
}

bool pxf_cli_has_channel(const pxf_part *part, const char *name)
{
    return count_named(part, name) > 0;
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

void pxf_cli_reserve_for(cli_source *source, double bytes, cli_job *job)
{
    if (bytes > source->reserved) {
        pxf_cli_reserve(job, bytes - source->reserved);
        source->reserved = bytes;
    }
}

/* Makes room for so many channels of a part. It reserves twice the samples, to allow for the
 * decoder's buffers and for what is computed from them. */
static void make_room(cli_source *source, size_t part, size_t channels, cli_job *job)
{
    forget_samples(source);
    const pxf_part *header = &source->info->parts[part];
    double pixels = (double)header->shape.width * header->shape.height * header->shape.batch;
    pxf_cli_reserve_for(source, 2 * pixels * (double)(channels * pxf_type_size(header->type)), job);
}

/* Only an EXR decodes some channels without the others. */
static size_t channels_decoded(const cli_source *source, const pxf_load_params *load, size_t part,
                               size_t by_default)
{
    const pxf_part *header = &source->info->parts[part];
    if (source->info->format != PXF_EXR)
        return header->channel_count;
    if (load->name_count == 1)
        return count_named(header, load->names[0]);
    return load->name_count ? load->name_count : by_default;
}

/* An array of (N, H, W) or (C, H, W) has no mark that tells it from one of many channels. */
static void note_layout(const cli_source *source, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    pxf_shape shape = header->shape;
    if (header->rank < 3 || job->options->given[CLI_LAYOUT] || shape.channels <= PXF_FEW_CHANNELS ||
        shape.channels <= shape.height)
        return;
    pxf_cli_say(
        &job->report, CLI_SUCCESS,
        "note: %s is read as %s with %d channels; %s, and --layout hwc says that this is right",
        source->path, pxf_cli_size(shape).text, shape.channels,
        header->rank == 3 ? "--layout nhw reads it as a batch"
                          : "an array of (N, C, H, W) must be transposed");
}

/* Of the channels that were read. An image's meta has only the unusual names that a file stores. */
static const char **list_names(const pxf_part *part, const pxf_load_params *load, size_t count)
{
    const char **names = pxf_cli_alloc(count, sizeof *names);
    size_t *found = pxf_cli_alloc(part->channel_count, sizeof *found);
    for (size_t i = 0; i < count; i++) {
        size_t channel = i;
        if (i < load->name_count)
            pxf_part_find_channels(part, load->names[i], found);
        if (load->name_count > 0)
            channel = found[load->name_count == 1 ? i : 0];
        names[i] = part->channels[channel].name;
    }
    free(found);
    return names;
}

static bool read_part(cli_source *source, pxf_load_params load, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    make_room(source, part, channels_decoded(source, &load, part, header->channel_count), job);
    load.part_index = part;
    if (!pxf_cli_check_io(&job->report, pxf_file_read_part(source->file, &load, &source->image)))
        return false;
    source->names = list_names(header, &load, (size_t)source->image.channels);
    note_layout(source, part, job);
    return true;
}

/* Reads `count` channels from `first` on. */
static bool read_run(cli_source *source, size_t part, size_t first, size_t count, cli_job *job)
{
    const char **names = pxf_cli_alloc(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = source->info->parts[part].channels[first + i].name;
    pxf_load_params load = source->load;
    load.names = names;
    load.name_count = count;
    bool done = read_part(source, load, part, job);
    free(names);
    return done;
}

bool pxf_cli_read_all(cli_source *source, size_t part, cli_job *job)
{
    return read_part(source, source->load, part, job);
}

bool pxf_cli_read_rest(cli_source *source, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    size_t first = (size_t)header->shape.channels, count = header->channel_count - first;
    forget_samples(source);
    return source->load.name_count > 0 || count == 0 || read_run(source, part, first, count, job);
}

bool pxf_cli_read_default(cli_source *source, size_t part, cli_job *job)
{
    const pxf_part *header = &source->info->parts[part];
    size_t usual = (size_t)header->shape.channels;
    if (source->load.name_count > 0 || usual == header->channel_count)
        return pxf_cli_read_all(source, part, job);
    return read_run(source, part, 0, usual, job);
}

bool pxf_cli_read_image(cli_source *source, cli_job *job)
{
    size_t part = source->first_part, pages = source->part_end - part;
    size_t usual = (size_t)source->info->parts[part].shape.channels;
    make_room(source, part, pages * channels_decoded(source, &source->load, part, usual), job);
    if (!pxf_cli_check_io(&job->report, pxf_file_read(source->file, &source->load, &source->image)))
        return false;
    source->names =
        list_names(&source->info->parts[part], &source->load, (size_t)source->image.channels);
    note_layout(source, part, job);
    return true;
}

bool pxf_cli_name_channels(cli_source *source, cli_report *report)
{
    pxf_meta meta = source->image.meta;
    meta.names = source->names;
    return pxf_cli_check(report, pxf_image_set_meta(&source->image, &meta));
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
