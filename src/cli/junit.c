/* A review as JUnit XML, which most CI systems can show: a test case for each entry. */
#include "cli/review.h"

static void print_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    pxf_cli_print_markup(out, value, CLI_FOR_TERMINAL);
    fputc('"', out);
}

static void print_case(const cli_entry *entry, FILE *out)
{
    fputs("    <testcase classname=\"pixfuse.diff\"", out);
    print_attribute(out, "name", entry->title);
    if (!entry->reason) {
        fputs("/>\n", out);
        return;
    }
    const char *element = entry->rank.grade == CLI_DIFFERENT ? "failure" : "error";
    fprintf(out, ">\n      <%s", element);
    print_attribute(out, "message", entry->reason);
    fputc('>', out);
    pxf_cli_print_markup(out, entry->details, CLI_FOR_LINES);
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

void pxf_cli_print_junit(const cli_review *review, FILE *out)
{
    char *totals =
        pxf_cli_format("name=\"pixfuse diff\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                       review->count, review->counts[CLI_DIFFERENT], review->counts[CLI_UNCHECKED]);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    fprintf(out, "<testsuites %s>\n  <testsuite %s skipped=\"0\">\n", totals, totals);
    for (size_t i = 0; i < review->count; i++)
        print_case(review->entries[i], out);
    fputs("  </testsuite>\n</testsuites>\n", out);
    free(totals);
}
