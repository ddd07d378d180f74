#include "cli/summary.h"

#include "cli/source.h"
#include "cli/table.h"

typedef enum field { COUNT, NANS, INFS, NONZERO, SUM, MEAN, STD, MIN, MAX, L1, L2, LINF } field;

static const char *const field_names[] = {
    [COUNT] = "count", [NANS] = "nan",  [INFS] = "inf", [NONZERO] = "nonzero",
    [SUM] = "sum",     [MEAN] = "mean", [STD] = "std",  [MIN] = "min",
    [MAX] = "max",     [L1] = "l1",     [L2] = "l2",    [LINF] = "linf",
};

/* As in a file whose format has no names. You free it. */
static char *usual_name(int channel, int channels)
{
    if (channel >= PXF_FEW_CHANNELS)
        return pxf_cli_format("%d", channel);
    return pxf_cli_format("%c", (channels <= 2 ? "YA" : "RGBA")[channel]);
}

cli_summary pxf_cli_summary_create(pxf_shape shape, const char *const *names)
{
    cli_summary summary = {.shape = shape};
    summary.names = pxf_cli_alloc((size_t)shape.channels, sizeof *summary.names);
    for (int i = 0; i < shape.channels; i++)
        summary.names[i] = names ? pxf_cli_format("%s", names[i]) : usual_name(i, shape.channels);
    summary.channels = pxf_cli_alloc((size_t)shape.channels, sizeof *summary.channels);
    return summary;
}

void pxf_cli_summary_free(cli_summary *summary)
{
    for (int i = 0; i < summary->shape.channels; i++)
        free(summary->names[i]);
    free(summary->names);
    free(summary->channels);
    free(summary->first_holes[CLI_NAN]);
    free(summary->first_holes[CLI_INF]);
    *summary = (cli_summary){0};
}

static cli_number extremum(double real, int64_t exact, pxf_type type)
{
    return pxf_cli_is_float(type) || isnan(real) ? pxf_cli_real(real) : pxf_cli_integer(exact);
}

cli_number pxf_cli_maximum(const pxf_channel_summary *channel, pxf_type type)
{
    return extremum(channel->max, channel->exact.max, type);
}

static cli_number sum(double real, int64_t exact, pxf_type type)
{
    bool saturated = exact == INT64_MAX || exact == INT64_MIN;
    return type == PXF_I64 || saturated ? pxf_cli_real(real) : extremum(real, exact, type);
}

static cli_number largest_magnitude(const pxf_channel_summary *channel, pxf_type type)
{
    if (channel->exact.min == INT64_MIN)
        return pxf_cli_real(channel->linf);
    int64_t below = -channel->exact.min, above = channel->exact.max;
    return extremum(channel->linf, below > above ? below : above, type);
}

static cli_number figure(const cli_summary *summary, int index, field which)
{
    const pxf_channel_summary *channel = &summary->channels[index];
    pxf_type type = summary->shape.type;
    const cli_number figures[] = {
        [COUNT] = pxf_cli_integer(channel->count),
        [NANS] = pxf_cli_integer(channel->nan),
        [INFS] = pxf_cli_integer(channel->inf),
        [NONZERO] = pxf_cli_integer(channel->nonzero),
        [SUM] = sum(channel->sum, channel->exact.sum, type),
        [MEAN] = pxf_cli_real(channel->mean),
        [STD] = pxf_cli_real(channel->std),
        [MIN] = extremum(channel->min, channel->exact.min, type),
        [MAX] = pxf_cli_maximum(channel, type),
        [L1] = sum(channel->l1, channel->exact.l1, type),
        [L2] = pxf_cli_real(channel->l2),
        [LINF] = largest_magnitude(channel, type),
    };
    return figures[which];
}

/* The list under `key`, which is made if it is not there. */
static json_t *list_in(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static void add_channel(const cli_summary *summary, int index, json_t *object)
{
    const pxf_channel_summary *channel = &summary->channels[index];
    pxf_position lowest = channel->argmin, highest = channel->argmax;
    json_array_append_new(list_in(object, "names"), pxf_cli_json_text(summary->names[index]));
    for (field which = COUNT; which <= LINF; which++)
        json_array_append_new(list_in(object, field_names[which]),
                              pxf_cli_number_json(figure(summary, index, which)));
    json_array_append_new(list_in(object, "argmin"), json_pack("[ii]", lowest.x, lowest.y));
    json_array_append_new(list_in(object, "argmax"), json_pack("[ii]", highest.x, highest.y));
    for (cli_hole kind = CLI_NAN; kind < CLI_HOLE_KINDS; kind++) {
        const pxf_position *firsts = summary->first_holes[kind];
        if (firsts)
            json_array_append_new(list_in(object, kind == CLI_NAN ? "first_nan" : "first_inf"),
                                  json_pack("[ii]", firsts[index].x, firsts[index].y));
    }
    if (summary->shape.batch > 1) {
        json_array_append_new(list_in(object, "argmin_image"), json_integer(lowest.image));
        json_array_append_new(list_in(object, "argmax_image"), json_integer(highest.image));
    }
}

json_t *pxf_cli_summary_json(const cli_summary *summary, json_t *object)
{
    pxf_shape shape = summary->shape;
    json_object_set_new(object, "width", shape.width ? json_integer(shape.width) : json_null());
    json_object_set_new(object, "height", shape.width ? json_integer(shape.height) : json_null());
    json_object_set_new(object, "channels", json_integer(shape.channels));
    if (shape.batch > 1)
        json_object_set_new(object, "batch", json_integer(shape.batch));
    json_object_set_new(object, "type", json_string(pxf_type_name(shape.type)));
    for (int i = 0; i < shape.channels; i++)
        add_channel(summary, i, object);
    return object;
}

static void add_position(cli_table *table, pxf_position position, bool in_batch)
{
    if (position.x < 0)
        pxf_cli_cell(table, "-");
    else if (in_batch)
        pxf_cli_cell(table, "(%d, %d) in %lld", position.x, position.y, (long long)position.image);
    else
        pxf_cli_cell(table, "(%d, %d)", position.x, position.y);
}

void pxf_cli_summary_print(const cli_summary *summary, const char *title, const char *indent,
                           FILE *out)
{
    /* Integers have no holes, so their tables leave out the last two. */
    static const field shown[] = {MIN, MAX, MEAN, STD, COUNT, NONZERO, NANS, INFS};
    pxf_shape shape = summary->shape;
    size_t columns = pxf_cli_is_float(shape.type) ? 8 : 6;
    cli_table table = {.align = pxf_cli_is_float(shape.type) ? "lrrrrrrrrll" : "lrrrrrrll"};

    pxf_cli_cell(&table, "%s", "");
    for (size_t i = 0; i < columns; i++)
        pxf_cli_cell(&table, "%s", field_names[shown[i]]);
    pxf_cli_cell(&table, "min at");
    pxf_cli_cell(&table, "max at");
    for (int channel = 0; channel < shape.channels; channel++) {
        pxf_cli_cell(&table, "%s", summary->names[channel]);
        for (size_t i = 0; i < columns; i++)
            pxf_cli_cell(&table, "%s", pxf_cli_digits(figure(summary, channel, shown[i])).text);
        add_position(&table, summary->channels[channel].argmin, shape.batch > 1);
        add_position(&table, summary->channels[channel].argmax, shape.batch > 1);
    }
    pxf_cli_print_line(out, "%s%s: %s%s%s", indent, title,
                       shape.width ? pxf_cli_size(shape).text : "", shape.width ? " " : "",
                       pxf_type_name(shape.type));
    char *deeper = pxf_cli_format("%s  ", indent);
    pxf_cli_table_print(&table, out, deeper);
    free(deeper);
}
