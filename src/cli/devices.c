/* pixfuse devices: the one command that loads the GPU drivers without being told which. */
#include "cli/command.h"
#include "cli/json.h"
#include "cli/table.h"

#define MAX_DEVICES 256

static void print_json(const pxf_device_info *device, FILE *out)
{
    json_t *line = json_pack("{so so sI sb so}", "name", pxf_cli_json_text(device->name),
                             "description", pxf_cli_json_text(device->description), "memory",
                             (json_int_t)device->memory, "usable", device->usable, "reason",
                             pxf_cli_json_text(device->usable ? NULL : device->reason));
    pxf_cli_json_print(out, line);
}

static void add_row(const pxf_device_info *device, cli_table *table)
{
    pxf_cli_cell(table, "%s", device->name);
    if (device->usable)
        pxf_cli_cell(table, "%s, %.1f GiB", device->description,
                     (double)device->memory / (1 << 30));
    else
        pxf_cli_cell(table, "%s%snot usable: %s", device->description,
                     *device->description ? ", " : "", device->reason);
}

static void run_devices(const cli_options *options, cli_report *report)
{
    if (options->operand_count > 0) {
        pxf_cli_misuse(options, report, "devices takes no files");
        return;
    }
    pxf_device_info *devices = pxf_cli_alloc(MAX_DEVICES, sizeof *devices);
    size_t count = pxf_device_list(devices, MAX_DEVICES);
    cli_table table = {.align = "ll"};
    for (size_t i = 0; i < count && i < MAX_DEVICES; i++) {
        if (options->given[CLI_JSON])
            print_json(&devices[i], report->out);
        else
            add_row(&devices[i], &table);
    }
    pxf_cli_table_print(&table, report->out, "");
    free(devices);
}

const cli_command pxf_cli_devices = {
    .name = "devices",
    .summary = "List the devices that --device takes",
    .usage = {""},
    .description = "Lists the CPU, and each CUDA and OpenCL device. One that cannot be used is "
                   "listed with the reason.",
    .examples = {{"See whether the GPU is ready", "devices"}},
    .run = run_devices,
};
