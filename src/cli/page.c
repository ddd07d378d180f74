/* A review as one HTML page, with its pictures inside it. page.html has the styles and the script.
 * Whatever comes from a file or from the command line goes through pxf_cli_print_markup. */
#include "cli/review.h"

#define MAX_ASPECT 8.0 /* a thinner picture is stretched, so that it can be seen */

static const unsigned char head[] = {
#include "page_head.inc"
};

static void print_base64(const unsigned char *bytes, size_t size, FILE *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        size_t left = size - i;
        unsigned bits =
            bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) | (left > 2 ? bytes[i + 2] : 0);
        for (size_t k = 0; k < 4; k++)
            putc_unlocked(k <= left ? digits[bits >> (18 - 6 * k) & 63] : '=', out);
    }
}

static const struct {
    const char *class, *label;
} views[CLI_VIEWS] = {{"a", "A"}, {"b", "B"}, {"heat", "Difference"}};

static void print_image(const cli_encoded *images, int view, FILE *out)
{
    fprintf(out, "<img class=\"%s\" alt=\"%s\" src=\"data:image/%s;base64,", views[view].class,
            views[view].label, pxf_format_name(images[view].format));
    print_base64(images[view].data, images[view].size, out);
    fputs("\">", out);
}

static void print_element(const char *name, const char *text, cli_escape purpose, FILE *out)
{
    fprintf(out, "<%s>", name);
    pxf_cli_print_markup(out, text, purpose);
    fprintf(out, "</%s>", name);
}

/* Opens an element that tells the styles the shape of an area, and where its worst pixel is. */
static void open_area(const char *class, cli_area area, FILE *out)
{
    double aspect = fmin(fmax((double)area.width / area.height, 1 / MAX_ASPECT), MAX_ASPECT);
    fprintf(
        out,
        "\n<div class=\"%s\" style=\"--columns:%d;--rows:%d;--aspect:%.4f;--x:%.3f%%;--y:%.3f%%\">",
        class, area.width, area.height, aspect, 100 * (area.x + 0.5) / area.width,
        100 * (area.y + 0.5) / area.height);
}

static void print_slider(const cli_previews *previews, FILE *out)
{
    bool compared = previews->whole[CLI_HEAT].data;
    fprintf(out, "<figure><div class=\"picture slider%s\">", compared ? "" : " unlike");
    print_image(previews->whole, CLI_SIDE_A, out);
    print_image(previews->whole, CLI_SIDE_B, out);
    fputs("<input type=\"range\" step=\"0.5\" autocomplete=\"off\" aria-label=\"A against B\">",
          out);
    fputs(compared ? "<i class=\"mark\"></i></div>" : "</div>", out);
    if (previews->caption)
        print_element("figcaption", previews->caption, CLI_FOR_TERMINAL, out);
    fputs("</figure>", out);
}

static void open_marked_figure(const cli_encoded *images, int view, FILE *out)
{
    fputs("\n<figure><div class=\"picture\">", out);
    print_image(images, view, out);
    fputs("<i class=\"mark\"></i></div>", out);
}

static void print_legend(double largest_error, FILE *out)
{
    fputs("<figcaption class=\"legend\">", out);
    if (largest_error > 0)
        fprintf(out, "Error 0<i class=\"past\"></i>%.4g<i class=\"within\"></i>tolerated",
                largest_error);
    fputs("<i class=\"hole\"></i>NaN or infinity<i class=\"worst\"></i>worst pixel</figcaption>",
          out);
}

static void print_previews(const cli_entry *entry, FILE *out)
{
    const cli_previews *previews = entry->previews;
    open_area("views", previews->whole_area, out);
    print_slider(previews, out);
    if (!previews->whole[CLI_HEAT].data) {
        fputs("</div>", out);
        return;
    }
    open_marked_figure(previews->whole, CLI_HEAT, out);
    print_legend(previews->largest_error, out);
    fputs("</figure></div>", out);

    open_area("close", previews->close_area, out);
    for (int view = 0; view < CLI_VIEWS; view++) {
        open_marked_figure(previews->close_up, view, out);
        fprintf(out, "<figcaption>%s</figcaption></figure>", views[view].label);
    }
    print_element("pre", entry->details, CLI_FOR_LINES, out);
    fputs("</div>", out);
}

static void print_entry(const cli_entry *entry, FILE *out)
{
    static const char *const classes[CLI_GRADES] = {"same", "different", "unchecked"};
    fprintf(out, "<section class=\"%s\">", classes[entry->rank.grade]);
    print_element("h2", entry->title, CLI_FOR_TERMINAL, out);
    if (entry->reason) {
        fputs("<p>", out);
        if (entry->partner) {
            fputs("Against ", out);
            print_element("span", entry->partner, CLI_FOR_TERMINAL, out);
            fputs(": ", out);
        }
        print_element("strong", entry->reason, CLI_FOR_TERMINAL, out);
        fputs("</p>", out);
    }
    if (entry->previews)
        print_previews(entry, out);
    else
        print_element("pre", entry->details, CLI_FOR_LINES, out);
    fputs("</section>\n", out);
}

static void print_heading(const cli_review *review, FILE *out)
{
    static const cli_option settings[] = {CLI_TOLERANCE,      CLI_RELATIVE, CLI_MAX_DIFFERING,
                                          CLI_HARD_TOLERANCE, CLI_MIN_SSIM, CLI_CHANNELS,
                                          CLI_PART,           CLI_LEVEL,    CLI_RAW};
    const cli_options *options = review->options;
    fputs("<title>", out);
    pxf_cli_print_counts(review, out);
    fputs("</title>\n<h1>", out);
    pxf_cli_print_counts(review, out);
    fputs("</h1>\n<p>A is ", out);
    print_element("code", options->operands[0], CLI_FOR_TERMINAL, out);
    fputs(" and B is ", out);
    print_element("code", options->operands[1], CLI_FOR_TERMINAL, out);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (!options->given[settings[i]])
            continue;
        fprintf(out, " &middot; <code>%s</code> ", pxf_cli_option_rows[settings[i]].name);
        print_element("code", options->given[settings[i]], CLI_FOR_TERMINAL, out);
    }
    fputs("</p>\n", out);
    if (review->bar.grade == CLI_DIFFERENT)
        fprintf(out,
                "<p>To keep this page small, only the worst %zu differences have pictures.</p>\n",
                review->pictured_count);
}

void pxf_cli_print_page(const cli_review *review, FILE *out)
{
    fputs((const char *)head, out);
    print_heading(review, out);
    cli_entry **sorted = pxf_cli_worst_first(review);
    size_t same = review->counts[CLI_SAME], failed = review->count - same;
    for (size_t i = 0; i < failed; i++)
        print_entry(sorted[i], out);
    if (same > 0) {
        fprintf(out, "<details%s><summary>%zu same</summary>\n", failed ? "" : " open", same);
        for (size_t i = failed; i < review->count; i++)
            print_entry(sorted[i], out);
        fputs("</details>\n", out);
    }
    fputs("</html>\n", out);
    free(sorted);
}
