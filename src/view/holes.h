/* A shrunk picture is averaged, which would fade a small hole away. So the screen pixels that cover
 * a hole are found apart, and painted over the picture. */
#ifndef PXF_VIEW_HOLES_H
#define PXF_VIEW_HOLES_H

#include "view/renderer.h"

/* Gives a packed image of bool for an area of the canvas, which is true where a screen pixel covers
 * a hole of the shot's frame. You own *out; it is all zeros if there is no such pixel. */
pxf_status pxf_find_covered_holes(const pxf_shot *shot, pxf_area area, pxf_image *out);

#endif
