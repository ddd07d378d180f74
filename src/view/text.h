/* Text on a dark panel, as an image to lay over a window. The font has only ASCII. */
#ifndef PXF_VIEW_TEXT_H
#define PXF_VIEW_TEXT_H

#include "view/camera.h"

/* What is between two of these is drawn in a colour that stands out. */
#define PXF_ACCENT "\1"
/* Parts the items on a line. One that does not fit begins the next line. */
#define PXF_ITEM_BREAK " | "

/* The panel fits in `room`, and is as wide as that if it is a `bar`. Lines wrap at spaces, and a
 * tab goes to a second column. *out is RGBA u8, multiplied by alpha, and you own it. */
pxf_status pxf_text_panel(const char *text, pxf_canvas room, bool bar, pxf_image *out);

#endif
