#include "cli/facts.h"

#include "cli/number.h"

/* JSON has no number for a marker that is NaN or infinite, and null stands for no marker. */
static json_t *nodata_json(const pxf_part *part)
{
    if (!part->has_nodata)
        return json_null();
    if (isfinite(part->nodata))
        return json_real(part->nodata);
    return json_string(isnan(part->nodata) ? "nan" : part->nodata > 0 ? "inf" : "-inf");
}

static json_t *chromaticities_json(const float *numbers)
{
    json_t *list = numbers ? json_array() : json_null();
    for (int i = 0; numbers && i < 8; i++)
        json_array_append_new(list, pxf_cli_json_real(numbers[i]));
    return list;
}

void pxf_cli_facts_json(const pxf_part *part, json_t *object)
{
    const pxf_meta *meta = &part->meta;
    json_object_set_new(object, "alpha", json_string(pxf_alpha_name(meta->alpha)));
    json_object_set_new(object, "white", meta->white ? json_integer(meta->white) : json_null());
    json_object_set_new(object, "nodata", nodata_json(part));
    json_object_set_new(object, "profile",
                        meta->profile ? json_integer((json_int_t)meta->profile_size) : json_null());
    json_object_set_new(object, "chromaticities", chromaticities_json(meta->chromaticities));
    json_object_set_new(object, "gamma",
                        meta->gamma != 0 ? pxf_cli_json_real(meta->gamma) : json_null());
    json_object_set_new(object, "pixel_aspect", pxf_cli_json_real(pxf_cli_pixel_aspect(meta)));
    json_object_set_new(object, "palette", json_boolean(part->palette));
    json_object_set_new(object, "min_is_white", json_boolean(part->min_is_white));
    json_object_set_new(object, "masked", json_boolean(part->has_mask));
    json_object_set_new(object, "scaled", json_boolean(part->has_scale));
    json_object_set_new(object, "orientation", json_integer(part->orientation));
    json_object_set_new(object, "levels", json_integer((json_int_t)part->level_count));
}

void pxf_cli_facts_print(const pxf_part *part, FILE *out)
{
    const pxf_meta *meta = &part->meta;
    if (meta->alpha)
        fprintf(out, "; %s alpha", pxf_alpha_name(meta->alpha));
    else if (part->shape.channels == 2 || part->shape.channels == 4)
        fputs("; no alpha", out);
    if (meta->white)
        fprintf(out, "; white %u", meta->white);
    if (part->has_nodata)
        fprintf(out, "; nodata %.10g", part->nodata);
    if (meta->profile)
        fprintf(out, "; ICC profile of %zu bytes", meta->profile_size);
    for (int i = 0; meta->chromaticities && i < 8; i += 2)
        fprintf(out, "%s (%g, %g)", i ? "," : "; chromaticities", meta->chromaticities[i],
                meta->chromaticities[i + 1]);
    if (meta->gamma != 0)
        fprintf(out, "; gamma %g", meta->gamma);
    if (pxf_cli_pixel_aspect(meta) != 1)
        fprintf(out, "; pixel aspect %g", meta->pixel_aspect);
    if (part->palette)
        fputs("; palette", out);
    if (part->min_is_white)
        fputs("; min is white", out);
    if (part->has_mask)
        fputs("; masked", out);
    if (part->has_scale)
        fputs("; scaled", out);
    if (part->orientation > 1)
        fprintf(out, "; orientation %d", part->orientation);
    if (part->level_count > 1)
        fprintf(out, "; %zu levels", part->level_count);
}
