/* What a window writes over its picture: a bar that says what is shown and how, and the list of
 * keys. Neither is in a screenshot. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "view/colors.h"
#include "view/text.h"
#include "view/window.h"
#include "view_shaders.h"

#define NAMES_LISTED 8
#define STRESSED(text) PXF_ACCENT text PXF_ACCENT
#define BREAK PXF_ITEM_BREAK

/* The channels that make the picture stand out from the others. */
static void describe_channels(const pxf_frame *frame, FILE *out)
{
    int32_t count = frame->samples.channels;
    pxf_channel_span shown = pxf_frame_shown(frame);
    for (int32_t c = 0; c < count; c++) {
        bool is_shown = c >= shown.first && c < shown.first + shown.count;
        pxf_channel_name room;
        if (is_shown || count <= NAMES_LISTED)
            fprintf(out, is_shown ? " " STRESSED("%s") : " %s", pxf_frame_name(frame, c, &room));
    }
    if (count > NAMES_LISTED)
        fprintf(out, " of %d channels", count);
}

static void describe_brightness(const pxf_frame *frame, FILE *out)
{
    const pxf_show_settings *settings = &frame->settings;
    if (settings->has_range)
        fprintf(out, BREAK "black %g, white %g", settings->range.lo, settings->range.hi);
    if (pxf_colors_are_stretched(&frame->samples, settings))
        fputs(BREAK "least is black, most is white", out);
    else if (pxf_colors_are_curved(&frame->samples, settings))
        fputs(BREAK "sRGB curve", out);
    if (settings->exposure != 0)
        fprintf(out, BREAK STRESSED("exposure %+g"), settings->exposure);
}

static pxf_status write_bar(pxf_viewer *viewer, FILE *out)
{
    pxf_frame *frame = &viewer->frame;
    const pxf_image *samples = &frame->samples;
    PXF_TRY(pxf_frame_survey(frame));
    if (viewer->details && *viewer->details)
        fprintf(out, "%s" BREAK, viewer->details);
    fprintf(out, "%dx%d %s ", samples->width, samples->height, pxf_type_name(samples->type));
    describe_channels(frame, out);
    if (!isnan(frame->survey.least))
        fprintf(out, BREAK "values %.5g to %.5g", frame->survey.least, frame->survey.most);
    if (frame->survey.holes > 0)
        fprintf(out, BREAK STRESSED("%.0f NaN or infinite%s"), frame->survey.holes,
                pxf_frame_is_surface(frame) ? "" : ", in magenta");
    if (!pxf_frame_is_surface(frame))
        describe_brightness(frame, out);
    fputs(BREAK "h for help", out);
    return PXF_OK;
}

static pxf_status write_help(pxf_viewer *viewer, FILE *out)
{
    if (pxf_frame_is_surface(&viewer->frame))
        fputs("Drag\tOrbit; with Shift, pan\n", out);
    else
        fputs("+  -\tExposure, by half a stop\n"
              "c  C\tNext or previous channel, by itself\n"
              "Drag\tPan\n",
              out);
    fputs("Wheel\tZoom\n"
          "r\tReset the view\n"
          "i\tShow or hide the bar\n"
          "Ctrl+S\tSave the view as a PNG\n",
          out);
    if (viewer->keys)
        fprintf(out, "%s\n", viewer->keys);
    fputs(STRESSED("h\tClose this help"), out);
    return PXF_OK;
}

/* A bar goes along the bottom, and anything else in the top left corner. */
static pxf_status draw_panel(pxf_panel_pass *pass, const pxf_image *panel, pxf_canvas canvas,
                             bool bar)
{
    PXF_TRY(pxf_gl_use_program(&pass->program, cover_vert, panel_frag));
    pxf_gl_upload(&pass->texture, panel);
    glViewport(0, bar ? 0 : canvas.height - panel->height, panel->width, panel->height);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisable(GL_BLEND);
    return pxf_gl_status();
}

static pxf_status draw_text(pxf_viewer *viewer, pxf_status (*write)(pxf_viewer *, FILE *), bool bar)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return PXF_OUT_OF_MEMORY();
    pxf_status status = write(viewer, out);
    if (fclose(out) != 0 || !text)
        status = PXF_OUT_OF_MEMORY();
    pxf_canvas canvas = pxf_viewer_size(viewer), room = canvas;
    if (bar) /* where it lies over the picture, it leaves most of that in sight */
        room.height =
            (int32_t)fmin(PXF_BAR_HEIGHT, fmax(canvas.height / (viewer->details ? 1.0 : 3.0), 1));
    pxf_image panel = {0};
    if (status == PXF_OK)
        status = pxf_text_panel(text, room, bar, &panel);
    if (status == PXF_OK)
        status = draw_panel(&viewer->panels, &panel, canvas, bar);
    pxf_image_free(&panel);
    free(text);
    return status;
}

bool pxf_viewer_has_bar(const pxf_viewer *viewer)
{
    const pxf_show_settings *settings = &viewer->frame.settings;
    if (viewer->bar != PXF_BAR_AUTO)
        return viewer->bar == PXF_BAR_ON;
    return viewer->details || settings->exposure != 0 || settings->alone;
}

pxf_status pxf_viewer_draw_overlay(pxf_viewer *viewer)
{
    if (pxf_viewer_has_bar(viewer) && !pxf_frame_is_empty(&viewer->frame))
        PXF_TRY(draw_text(viewer, write_bar, true));
    return viewer->shows_help ? draw_text(viewer, write_help, false) : PXF_OK;
}
