/* Not getopt, since an argument that starts with a dash need not be an option here: it may be a
 * file such as -1.png, or an expression such as -a. */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/memory.h"

#define MAX_THREADS 1024

const cli_option_row pxf_cli_option_rows[CLI_OPTION_COUNT] = {
    [CLI_DEVICE] =
        {"--device", .value = "DEVICE",
         .help = "Compute on cpu, cuda[:N] or opencl[:N]. The default is $PIXFUSE_DEVICE, or "
                 "else cpu.",
         .words = "cpu cuda opencl"},
    [CLI_THREADS] = {"--threads", .value = "N",
                     .help = "Use N threads. The default is one for each core."},
    [CLI_JSON] = {"--json", .help = "Print each result as one line of JSON."},
    [CLI_QUIET] = {"--quiet",
                   .help = "Print no results, notes or progress. Errors are still printed."},
    [CLI_EXPLAIN] =
        {"--explain",
         .help = "Print the plan for the first file on standard error: its passes, the bytes "
                 "that they move, and their code."},
    [CLI_CHANNELS] = {"--channels", .value = "NAME,...",
                      .help = "Read these channels, by name or index and in this order, or all the "
                              "channels of one layer. '*' reads every channel of an EXR."},
    [CLI_PART] = {"--part", .value = "NAME|INDEX",
                  .help = "Read this part of a multi-part EXR, or this page of another file."},
    [CLI_LEVEL] = {"--level", .value = "N",
                   .help = "Read this mip or rip level of an EXR. 0 is the largest."},
    [CLI_RAW] = {"--raw", .help = "Read the stored samples, with no palette, inversion, turning, "
                                  "nodata, mask or scale."},
    [CLI_LAYOUT] = {"--layout", .value = "hwc|nhw",
                    .help = "Read an NPY of three dimensions as one image with channels, which is "
                            "the default, or as a batch.",
                    .words = "hwc nhw"},
    [CLI_MAX_BYTES] =
        {"--max-bytes", .value = "N",
         .help = "Refuse a file that decodes to more than N bytes. The default is 16 GiB."},
    [CLI_HELP] = {"--help", .letter = "-h", .help = "Print the command's help."},
    [CLI_RECURSIVE] = {"--recursive", .letter = "-r",
                       .help = "Look in the folders inside a folder, too. A check always does."},
    [CLI_NO_RECURSIVE] = {"--no-recursive",
                          .help = "Leave out the folders inside a folder. If they hold pictures, a "
                                  "figure for all files needs either this or --recursive."},
    [CLI_FILES_FROM] =
        {"--files-from", .value = "LIST",
         .help = "Also take the files that LIST names, one on each line. - is standard input."},
    [CLI_EXPRESSION] = {"--expr", .letter = "-e", .value = "EXPR",
                        .help = "Look at the image that EXPR gives, in which the file is a."},
    [CLI_TOTAL] = {"--total", .help = "End with the statistics of all files together."},
    [CLI_TOTAL_ONLY] = {"--total-only", .help = "Print that total alone."},
    [CLI_FAIL_ON] =
        {"--fail-on", .value = "nan,inf",
         .help =
             "Exit with 1 if any channel has a NaN, or an infinity, and say where the first is.",
         .words = "nan inf nan,inf"},
    [CLI_OUTPUT] = {"--output", .letter = "-o", .value = "OUT",
                    .help = "Write the image to OUT, in the format of its extension. {name} in OUT "
                            "stands for the first input's name, {stem} for that less its "
                            "extension, and {folder} for the subfolder that it was found in."},
    [CLI_FORMAT] = {"--format", .value = "FORMAT",
                    .help =
                        "Write in this format, whatever OUT is called. With it, -o - writes the "
                        "image to standard output.",
                    .words = "png exr jpeg tiff pfm pgm ppm npy"},
    [CLI_QUALITY] = {"--quality", .value = "N",
                     .help = "The quality of a JPEG, from 1 to 100. The default is 95."},
    [CLI_STRIP] = {"--strip", .help = "Write over a file without keeping its metadata, even if "
                                      "something that it holds is lost."},
    [CLI_EACH] = {"--each", .help = "Run the expression on each file in turn, as a."},
    [CLI_PAIRS] = {"--pairs", .help = "Run it on each pair of files from two folders that have the "
                                      "same name, whatever their extensions, as a and b."},
    [CLI_AVERAGE] = {"--average", .help = "End with the mean over all files or pairs."},
    [CLI_TOLERANCE] =
        {"--tolerance", .value = "X",
         .help =
             "Samples differ only if they are more than X apart, in B's units. The default is 0."},
    [CLI_RELATIVE] = {"--relative", .value = "R",
                      .help = "Add R times the magnitude of B's sample to the tolerance."},
    [CLI_HARD_TOLERANCE] =
        {"--hard-tolerance", .value = "X",
         .help = "One error above X is a difference, whatever the other options allow."},
    [CLI_MAX_DIFFERING] = {"--max-differing", .value = "N",
                           .help =
                               "Let N pixels differ, or a share such as 0.1%. The default is 0."},
    [CLI_MIN_SSIM] = {"--min-ssim", .value = "X",
                      .help = "Add the structural similarity, which is 1 for equal images. A score "
                              "under X is a difference too."},
    [CLI_REPORT] = {"--report", .value = "PAGE",
                    .help = "Write one HTML page with the verdicts, worst first, and pictures of "
                            "the differences."},
    [CLI_JUNIT] = {"--junit", .value = "FILE", .help = "Write the verdicts as JUnit XML, for CI."},
    [CLI_MODE] = {"--mode", .value = "MODE",
                  .help = "Show as gray, rgb, rgba or surface. The default follows the channels.",
                  .words = "gray rgb rgba surface"},
    [CLI_RANGE] = {"--range", .value = "LO,HI",
                   .help = "Show LO as black and HI as white. Of a surface, keep these depths."},
    [CLI_INTRINSICS] = {"--intrinsics", .value = "FX,FY,CX,CY",
                        .help = "The depth camera's pinhole, in pixels. By default it is centred, "
                                "with a focal length equal to the width."},
    [CLI_ORBIT] = {"--orbit", .value = "YAW,PITCH",
                   .help = "Look at a surface from so many degrees to the right of the camera, and "
                           "above it. The default is -12,7."},
    [CLI_SIZE] = {"--size", .value = "WxH",
                  .help = "The size of the window or screenshot. The default is the image's."},
    [CLI_SCREENSHOT] = {"--screenshot", .value = "OUT",
                        .help =
                            "Write the picture to OUT, and open no window. {name} in OUT stands "
                            "for the file's name, and {stem} for that less its extension."},
    [CLI_PRINT] = {"--print", .value = "WHAT",
                   .help =
                       "Print the reference of all operations in Markdown, the manual page, or the "
                       "completion script for bash: reference, man or bash.",
                   .words = "reference man bash"},
};

const cli_option pxf_cli_common_options[] = {
    CLI_DEVICE,    CLI_THREADS, CLI_JSON,  CLI_QUIET, CLI_EXPLAIN,
    CLI_CHANNELS,  CLI_PART,    CLI_LEVEL, CLI_RAW,   CLI_LAYOUT,
    CLI_MAX_BYTES, CLI_HELP,    0,
};

bool pxf_cli_misuse(const cli_options *options, cli_report *report, const char *problem)
{
    pxf_cli_fail(report, "%s", problem);
    pxf_cli_print_usage(report->err, options->command);
    return false;
}

/* Also finds --name=VALUE and -oVALUE, and then sets *attached. */
static cli_option find_in(const cli_option *list, const char *argument, const char **attached)
{
    for (; *list; list++) {
        const cli_option_row *row = &pxf_cli_option_rows[*list];
        size_t length = strcspn(argument, "=");
        if (length == strlen(row->name) && strncmp(argument, row->name, length) == 0) {
            *attached = argument[length] ? argument + length + 1 : NULL;
            return *list;
        }
        if (row->letter && strncmp(argument, row->letter, 2) == 0 && (row->value || !argument[2])) {
            *attached = argument[2] ? argument + 2 : NULL;
            return *list;
        }
    }
    return 0;
}

static cli_option find(const cli_command *command, const char *argument, const char **attached)
{
    cli_option option = find_in(command->options, argument, attached);
    return option ? option : find_in(pxf_cli_common_options, argument, attached);
}

static void offer_options(pxf_nearest *nearest, const cli_option *list)
{
    for (; *list; list++) {
        const char *name = pxf_cli_option_rows[*list].name + 2;
        pxf_nearest_offer(nearest, name, strlen(name));
    }
}

static bool refuse_option(const cli_command *command, const char *argument, cli_report *report)
{
    const char *word = argument + strspn(argument, "-");
    pxf_nearest nearest = {.word = word, .length = strcspn(word, "=")};
    offer_options(&nearest, command->options);
    offer_options(&nearest, pxf_cli_common_options);
    if (nearest.best)
        return pxf_cli_fail(report, "%s has no option '%s'; did you mean '--%s'?", command->name,
                            argument, nearest.best);
    return pxf_cli_fail(report, "'%s' is neither a file nor an option; see 'pixfuse %s --help'",
                        argument, command->name);
}

/* For an argument that is not, letter for letter, an option. */
static bool is_operand(const cli_options *options, const char *argument, cli_option resembles)
{
    if (argument[0] != '-' || argument[1] == '\0' || access(argument, F_OK) == 0)
        return true;
    return options->command->expression_first && options->operand_count == 0 && !resembles &&
           argument[1] != '-';
}

static bool set_option(cli_options *options, cli_option option, const char *value,
                       cli_report *report)
{
    const cli_option_row *row = &pxf_cli_option_rows[option];
    if (!row->value && value)
        return pxf_cli_fail(report, "%s takes no value", row->name);
    if (row->value && (!value || !*value))
        return pxf_cli_fail(report, "%s needs a value: %s %s", row->name, row->name, row->value);
    if (value && options->given[option] && strcmp(value, options->given[option]) != 0)
        return pxf_cli_fail(report, "%s is given twice, as '%s' and '%s'", row->name,
                            options->given[option], value);
    options->given[option] = value ? value : "";
    return true;
}

static bool read_arguments(cli_options *options, int count, char **arguments, cli_report *report)
{
    int i = 0;
    for (; i < count && strcmp(arguments[i], "--") != 0; i++) {
        const char *value = NULL;
        cli_option option = find(options->command, arguments[i], &value);
        if ((!option || value) && is_operand(options, arguments[i], option)) {
            options->operands[options->operand_count++] = arguments[i];
            continue;
        }
        if (!option)
            return refuse_option(options->command, arguments[i], report);
        if (!value && pxf_cli_option_rows[option].value && i + 1 < count)
            value = arguments[++i];
        if (!set_option(options, option, value, report))
            return false;
    }
    for (i++; i < count; i++)
        options->operands[options->operand_count++] = arguments[i];
    return true;
}

bool pxf_cli_option_real(const cli_options *options, cli_option option, double *out,
                         cli_report *report)
{
    const char *text = options->given[option];
    if (!text)
        return true;
    char *end = NULL;
    *out = strtod(text, &end);
    return (*end == '\0' && *out >= 0) ||
           pxf_cli_fail(report, "%s takes a number of 0 or more, such as 0.5, not '%s'",
                        pxf_cli_option_rows[option].name, text);
}

bool pxf_cli_option_count(const cli_options *options, cli_option option, int64_t lowest,
                          int64_t highest, int64_t *out, cli_report *report)
{
    const char *text = options->given[option], *name = pxf_cli_option_rows[option].name;
    if (!text)
        return true;
    char *end = NULL;
    errno = 0;
    *out = strtoll(text, &end, 10);
    if (*end != '\0' || *out < lowest)
        return pxf_cli_fail(report, "%s takes a whole number of %lld or more, not '%s'", name,
                            (long long)lowest, text);
    return (errno == 0 && *out <= highest) ||
           pxf_cli_fail(report, "%s is at most %lld, not %s", name, (long long)highest, text);
}

static bool split_channels(cli_options *options, cli_report *report)
{
    const char *text = options->given[CLI_CHANNELS];
    if (!text)
        return true;
    const char **names = pxf_cli_alloc(strlen(text) + 1, sizeof *names);
    options->load.names = names;
    options->channel_text = pxf_cli_format("%s", text);
    for (char *rest = options->channel_text; rest;) {
        const char *name = strsep(&rest, ",");
        if (!*name)
            return pxf_cli_fail(report, "--channels has an empty name in '%s'", text);
        names[options->load.name_count++] = name;
    }
    return true;
}

static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool pxf_cli_parse_options(const cli_command *command, int count, char **arguments,
                           cli_options *out, cli_report *report)
{
    *out = (cli_options){.command = command};
    out->operands = pxf_cli_alloc((size_t)count, sizeof *out->operands);
    int64_t threads = usable_cores(), max_bytes = 0, level = 0;
    if (!read_arguments(out, count, arguments, report) ||
        !pxf_cli_option_count(out, CLI_THREADS, 1, MAX_THREADS, &threads, report) ||
        !pxf_cli_option_count(out, CLI_LEVEL, 0, INT32_MAX, &level, report) ||
        !pxf_cli_option_count(out, CLI_MAX_BYTES, 1, INT64_MAX, &max_bytes, report))
        return false;
    out->threads = out->load.threads = (int)threads;
    out->load.max_bytes = (uint64_t)max_bytes;
    out->load.part = out->given[CLI_PART];
    out->load.level = (size_t)level;
    out->load.raw = out->given[CLI_RAW];
    const char *layout = out->given[CLI_LAYOUT];
    out->load.nhw = layout && strcmp(layout, "nhw") == 0;
    if (layout && !out->load.nhw && strcmp(layout, "hwc") != 0)
        return pxf_cli_fail(report, "--layout takes hwc or nhw, not '%s'", layout);
    return split_channels(out, report);
}

void pxf_cli_options_free(cli_options *options)
{
    free(options->operands);
    free((void *)options->load.names);
    free(options->channel_text);
    *options = (cli_options){0};
}
