/* The channels of a part as pxf_layers: packed images of up to four each, and a list of names. */
#include <stdlib.h>
#include <string.h>

#include "io/load.h"

static pxf_status copy_names(const pxf_part *part, const pxf_channel_pick *pick, pxf_layers *out)
{
    if (!(out->names = calloc(pick->count, sizeof *out->names)))
        return PXF_OUT_OF_MEMORY();
    out->channel_count = pick->count;
    for (size_t i = 0; i < pick->count; i++)
        if (!(out->names[i] = strdup(part->channels[pick->channels[i]].name)))
            return PXF_OUT_OF_MEMORY();
    return PXF_OK;
}

static pxf_status copy_in_fours(const pxf_image *whole, const pxf_load_params *params,
                                pxf_layers *out)
{
    size_t count = (whole->channels + PXF_FEW_CHANNELS - 1) / PXF_FEW_CHANNELS;
    if (!(out->images = calloc(count, sizeof *out->images)))
        return PXF_OUT_OF_MEMORY();
    for (int32_t first = 0; first < whole->channels; first += PXF_FEW_CHANNELS) {
        int32_t left = whole->channels - first;
        pxf_image view;
        PXF_TRY(pxf_view_channels(whole, first, left < PXF_FEW_CHANNELS ? left : PXF_FEW_CHANNELS,
                                  &view));
        PXF_TRY(pxf_image_upload(&view, params->device, params->stream,
                                 &out->images[out->image_count++]));
    }
    return PXF_OK;
}

pxf_status pxf_file_read_layers(pxf_file *file, const pxf_load_params *params, pxf_layers *out)
{
    if (!out)
        return PXF_REFUSE("out is NULL");
    *out = (pxf_layers){0};
    pxf_load_params given = params ? *params : (pxf_load_params){0}, on_host = given;
    on_host.device = NULL;
    pxf_channel_pick pick;
    pxf_image whole;
    pxf_status status = pxf_read_picked(file, &on_host, true, &pick, &whole);
    if (status == PXF_OK) {
        status = copy_names(&file->parts[pick.part], &pick, out);
        if (status == PXF_OK)
            status = copy_in_fours(&whole, &given, out);
        if (status != PXF_OK) {
            pxf_fail(status, "%s: %s", file->name, pxf_last_error());
            pxf_layers_free(out);
        }
    }
    pxf_image_free(&whole);
    free(pick.channels);
    return status;
}

void pxf_layers_free(pxf_layers *layers)
{
    if (!layers)
        return;
    for (size_t i = 0; i < layers->image_count; i++)
        pxf_image_free(&layers->images[i]);
    for (size_t i = 0; i < layers->channel_count; i++)
        free(layers->names[i]);
    free(layers->images);
    free(layers->names);
    *layers = (pxf_layers){0};
}
