#include "cli/holes.h"

#include <inttypes.h>
#include <string.h>

#include "pixfuse/pixfuse.h"

bool pxf_cli_option_holes(const cli_options *options, bool out[CLI_HOLE_KINDS], cli_report *report)
{
    const char *text = options->given[CLI_FAIL_ON];
    if (!text)
        return true;
    bool both = !strcasecmp(text, "nan,inf") || !strcasecmp(text, "inf,nan");
    out[CLI_NAN] = both || !strcasecmp(text, "nan");
    out[CLI_INF] = both || !strcasecmp(text, "inf");
    return out[CLI_NAN] || out[CLI_INF] ||
           pxf_cli_fail(report, "--fail-on takes nan, inf or nan,inf, not '%s'", text);
}

static int64_t count_of(const pxf_channel_summary *channel, cli_hole kind)
{
    return kind == CLI_NAN ? channel->nan : channel->inf;
}

/* The first of equal maxima wins, so the maximum of "is a hole" is at the first hole. */
static bool locate(pxf_value image, cli_hole kind, pxf_channel_summary *out, size_t count,
                   cli_report *report)
{
    pxf_value is_hole = kind == CLI_NAN
                            ? pxf_isnan(image)
                            : pxf_eq(pxf_abs(image), pxf_real(image.pipeline, INFINITY));
    pxf_value stats = pxf_stats(is_hole, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
    return pxf_cli_check(report, pxf_run(image.pipeline, NULL)) &&
           pxf_cli_check(report, pxf_read_channel_stats(stats, NULL, out, count, NULL));
}

static void report_holes(const cli_summary *summary, cli_hole kind, size_t channel,
                         cli_report *report)
{
    pxf_position first = summary->first_holes[kind][channel];
    char in_image[32] = "";
    if (summary->shape.batch > 1)
        snprintf(in_image, sizeof in_image, " in image %" PRId64, first.image);
    pxf_cli_say(report, CLI_CHECK_FAILED, "%s: channel %s has %" PRId64 " %s, first at (%d, %d)%s",
                report->subject, summary->names[channel],
                count_of(&summary->channels[channel], kind), kind == CLI_NAN ? "NaN" : "Inf",
                first.x, first.y, in_image);
}

bool pxf_cli_find_holes(pxf_value image, cli_hole kind, cli_summary *summary, cli_report *report)
{
    size_t channels = (size_t)summary->shape.channels;
    pxf_position *firsts = summary->first_holes[kind] = pxf_cli_alloc(channels, sizeof *firsts);
    pxf_channel_summary *located = NULL;
    bool done = true;
    for (size_t i = 0; done && i < channels; i++) {
        firsts[i] = (pxf_position){-1, -1, -1, -1};
        if (count_of(&summary->channels[i], kind) == 0)
            continue;
        if (!located) {
            located = pxf_cli_alloc(channels, sizeof *located);
            done = locate(image, kind, located, channels, report);
        }
        if (done) {
            firsts[i] = located[i].argmax;
            report_holes(summary, kind, i, report);
        }
    }
    free(located);
    return done;
}

bool pxf_cli_found_holes(const cli_summary *summary)
{
    for (cli_hole kind = CLI_NAN; kind < CLI_HOLE_KINDS; kind++) {
        for (int i = 0; summary->first_holes[kind] && i < summary->shape.channels; i++) {
            if (summary->first_holes[kind][i].x >= 0)
                return true;
        }
    }
    return false;
}
