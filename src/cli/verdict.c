#include "cli/verdict.h"

#include <inttypes.h>

static cli_number max_error(const cli_comparison *found)
{
    return pxf_cli_maximum(&found->error, found->error_type);
}

static double psnr(const cli_comparison *found)
{
    return 20 * log10(found->white / found->error.rms);
}

static json_t *figures_json(const cli_verdict *verdict)
{
    const cli_comparison *found = verdict->comparison;
    if (!found)
        return json_pack("{snsnsnsnsnsnsnsn so}", "differing", "max_error", "max_at", "channel",
                         "mean_error", "rmse", "psnr", "hole_mismatches", "reason",
                         pxf_cli_json_text(verdict->reason));
    const pxf_channel_summary *error = &found->error;
    json_t *figures = json_object();
    json_object_set_new(figures, "differing", json_integer(found->differing));
    json_object_set_new(figures, "max_error", pxf_cli_number_json(max_error(found)));
    json_object_set_new(figures, "max_at", json_pack("[ii]", error->argmax.x, error->argmax.y));
    json_object_set_new(figures, "channel", pxf_cli_json_text(verdict->worst_channel));
    json_object_set_new(figures, "mean_error", pxf_cli_json_real(error->mean));
    json_object_set_new(figures, "rmse", pxf_cli_json_real(error->rms));
    json_object_set_new(figures, "psnr", pxf_cli_json_real(psnr(found)));
    json_object_set_new(figures, "hole_mismatches", json_integer(found->hole_mismatches));
    return figures;
}

static void print_json(const cli_verdict *verdict, FILE *out)
{
    json_t *line = json_pack("{sosO?sb}", "file", pxf_cli_json_text(verdict->file), "part",
                             verdict->part, "same", verdict->same);
    if (verdict->level > 0)
        json_object_set_new(line, "level", json_integer((json_int_t)verdict->level));
    json_object_update_new(line, figures_json(verdict));
    pxf_cli_json_print(out, line);
}

static void print_text(const cli_verdict *verdict, FILE *out)
{
    const cli_comparison *found = verdict->comparison;
    if (!found) {
        pxf_cli_print_line(out, "%s: DIFFERENT: %s", verdict->title, verdict->reason);
        return;
    }
    const pxf_channel_summary *error = &found->error;
    bool any_error = error->max > 0;
    if (!any_error && verdict->same) {
        pxf_cli_print_line(out, "%s: same", verdict->title);
        return;
    }
    pxf_cli_print_line(out, "%s: %s", verdict->title,
                       verdict->same ? "same, within the tolerance" : "DIFFERENT");
    fprintf(out, "  differing pixels  %" PRId64 " of %" PRId64 " (%.3g%%)\n", found->differing,
            found->pixels, 100.0 * (double)found->differing / (double)found->pixels);
    if (found->hole_mismatches > 0)
        fprintf(out, "  hole mismatches   %" PRId64 "\n", found->hole_mismatches);
    if (!any_error)
        return;
    pxf_cli_print_line(out, "  max error         %s at (%d, %d) in %s",
                       pxf_cli_digits(max_error(found)).text, error->argmax.x, error->argmax.y,
                       verdict->worst_channel);
    fprintf(out, "  mean error        %.7g\n", error->mean);
    fprintf(out, "  rmse              %.7g\n", error->rms);
    fprintf(out, "  psnr              %.2f dB\n", psnr(found));
}

void pxf_cli_give_verdict(const cli_verdict *verdict, bool as_json, cli_report *report)
{
    (as_json ? print_json : print_text)(verdict, report->out);
    pxf_cli_raise(report, verdict->same ? CLI_SUCCESS : CLI_CHECK_FAILED);
}
