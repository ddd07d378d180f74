#include "cli/verdict.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

void pxf_cli_verdict_free(cli_verdict *verdict)
{
    free(verdict->title);
    json_decref(verdict->part);
    free(verdict->reason);
    free(verdict->max_channel);
    free(verdict->worst_channel);
    *verdict = (cli_verdict){0};
}

static cli_number max_error(const cli_comparison *found)
{
    return pxf_cli_maximum(&found->error, found->error_type);
}

static double psnr(const cli_comparison *found)
{
    return 20 * log10(found->white / found->error.rms);
}

static json_t *position_json(const cli_verdict *verdict, pxf_position at)
{
    json_int_t x = at.x, y = at.y;
    if (verdict->comparison.has_worst && x >= 0) {
        x += verdict->left;
        y += verdict->top;
    }
    return json_pack("[II]", x, y);
}

static json_t *worst_json(const cli_verdict *verdict)
{
    const cli_comparison *found = &verdict->comparison;
    json_t *worst = json_pack("{so so so so}", "at", position_json(verdict, found->worst),
                              "channel", pxf_cli_json_text(verdict->worst_channel), "a",
                              pxf_cli_number_json(found->values[0]), "b",
                              pxf_cli_number_json(found->values[1]));
    if (verdict->in_batch)
        json_object_set_new(worst, "image", json_integer(found->worst.image));
    return worst;
}

static json_t *figures_json(const cli_verdict *verdict)
{
    if (!verdict->compared)
        return json_pack("{snsnsnsnsnsnsnsn so}", "differing", "max_error", "max_at", "channel",
                         "mean_error", "rmse", "psnr", "hole_mismatches", "reason",
                         pxf_cli_json_text(verdict->reason));
    const cli_comparison *found = &verdict->comparison;
    const pxf_channel_summary *error = &found->error;
    json_t *figures = json_object();
    json_object_set_new(figures, "differing", json_integer(found->differing));
    json_object_set_new(figures, "max_error", pxf_cli_number_json(max_error(found)));
    json_object_set_new(figures, "max_at", position_json(verdict, error->argmax));
    json_object_set_new(figures, "channel", pxf_cli_json_text(verdict->max_channel));
    json_object_set_new(figures, "mean_error", pxf_cli_json_real(error->mean));
    json_object_set_new(figures, "rmse", pxf_cli_json_real(error->rms));
    json_object_set_new(figures, "psnr", pxf_cli_json_real(psnr(found)));
    json_object_set_new(figures, "hole_mismatches", json_integer(found->hole_mismatches));
    if (found->has_ssim)
        json_object_set_new(figures, "ssim", pxf_cli_json_real(found->ssim));
    if (found->has_worst)
        json_object_set_new(figures, "worst", worst_json(verdict));
    return figures;
}

static void print_json(const cli_verdict *verdict, FILE *out)
{
    json_t *line = json_pack("{sosO?sb}", "file", pxf_cli_json_text(verdict->file), "part",
                             verdict->part, "same", !verdict->reason);
    if (verdict->level > 0)
        json_object_set_new(line, "level", json_integer((json_int_t)verdict->level));
    json_object_update_new(line, figures_json(verdict));
    pxf_cli_json_print(out, line);
}

/* "(3, 2) in G". You free it. */
static char *place(const cli_verdict *verdict, pxf_position at, const char *channel)
{
    char image[32] = "";
    if (verdict->in_batch)
        snprintf(image, sizeof image, " of image %" PRId64, at.image);
    return pxf_cli_format("(%" PRId64 ", %" PRId64 ") in %s%s", at.x + verdict->left,
                          at.y + verdict->top, channel, image);
}

/* Two reals that are close get as many digits as it takes to tell them apart. */
static void print_worst(const cli_verdict *verdict, const char *indent, FILE *out)
{
    const cli_number *values = verdict->comparison.values;
    cli_digits texts[2] = {pxf_cli_digits(values[0]), pxf_cli_digits(values[1])};
    for (int digits = 8; digits <= DBL_DECIMAL_DIG && !strcmp(texts[0].text, texts[1].text);
         digits++) {
        for (int i = 0; i < 2; i++) {
            if (values[i].kind == CLI_REAL)
                snprintf(texts[i].text, sizeof texts[i].text, "%.*g", digits, values[i].real);
        }
    }
    char *where = place(verdict, verdict->comparison.worst, verdict->worst_channel);
    pxf_cli_print_line(out, "%sworst pixel       %s against %s at %s", indent, texts[0].text,
                       texts[1].text, where);
    free(where);
}

void pxf_cli_print_figures(const cli_verdict *verdict, const char *indent, FILE *out)
{
    const cli_comparison *found = &verdict->comparison;
    const pxf_channel_summary *error = &found->error;
    if (!found->has_worst)
        return;
    fprintf(out, "%sdiffering pixels  %" PRId64 " of %" PRId64 " (%.3g%%)\n", indent,
            found->differing, found->pixels,
            100.0 * (double)found->differing / (double)found->pixels);
    if (found->hole_mismatches > 0)
        fprintf(out, "%shole mismatches   %" PRId64 "\n", indent, found->hole_mismatches);
    print_worst(verdict, indent, out);
    if (error->max > 0) {
        char *where = place(verdict, error->argmax, verdict->max_channel);
        pxf_cli_print_line(out, "%smax error         %s at %s", indent,
                           pxf_cli_digits(max_error(found)).text, where);
        free(where);
        fprintf(out, "%smean error        %.7g\n", indent, error->mean);
        fprintf(out, "%srmse              %.7g\n", indent, error->rms);
        fprintf(out, "%spsnr              %.2f dB\n", indent, psnr(found));
    }
    if (found->has_ssim)
        fprintf(out, "%sssim              %s\n", indent,
                pxf_cli_digits(pxf_cli_real(found->ssim)).text);
}

static void print_text(const cli_verdict *verdict, FILE *out)
{
    const cli_comparison *found = &verdict->comparison;
    if (!verdict->compared)
        pxf_cli_print_line(out, "%s: DIFFERENT: %s", verdict->title, verdict->reason);
    else if (verdict->reason)
        pxf_cli_print_line(out, "%s: DIFFERENT", verdict->title);
    else
        pxf_cli_print_line(out, "%s: same%s", verdict->title,
                           found->has_worst  ? ", within the tolerance"
                           : found->has_ssim ? ", ssim 1"
                                             : "");
    pxf_cli_print_figures(verdict, "  ", out);
}

void pxf_cli_give_verdict(const cli_verdict *verdict, bool as_json, cli_report *report)
{
    (as_json ? print_json : print_text)(verdict, report->out);
    pxf_cli_raise(report, verdict->reason ? CLI_CHECK_FAILED : CLI_SUCCESS);
}
