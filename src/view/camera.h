/* Where the user is looking from. A picture lies in the image plane, and a surface is projected
 * onto it through the sensor's own lens, from an eye that orbits. So one zoom and pan serve both.
 */
#ifndef PXF_VIEW_CAMERA_H
#define PXF_VIEW_CAMERA_H

#include "view/frame.h"

typedef struct pxf_point {
    double x, y;
} pxf_point;

/* Of a window or a screenshot, in pixels. */
typedef struct pxf_canvas {
    int32_t width, height;
} pxf_canvas;

typedef struct pxf_camera {
    double zoom;      /* 1 fits the image to the canvas */
    pxf_point center; /* the point of the image plane that is in the middle of the canvas */
    pxf_orbit orbit;
} pxf_camera;

/* canvas = (plane - origin) * scale. In both, pixel (0, 0) is the square from 0 to 1. */
typedef struct pxf_mapping {
    pxf_point origin;
    double scale;
} pxf_mapping;

/* eye = rotation * sensor + shift. In both, x is right, y is down and z is ahead. */
typedef struct pxf_pose {
    float rotation[3][3];
    float shift[3];
} pxf_pose;

pxf_camera pxf_camera_start(const pxf_frame *frame);
pxf_mapping pxf_camera_mapping(const pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas);
pxf_pose pxf_camera_pose(const pxf_camera *camera, const pxf_frame *frame);

/* These take points and distances on the canvas. What is at `anchor` stays there. */
void pxf_camera_zoom(pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas,
                     pxf_point anchor, double factor);
void pxf_camera_pan(pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas, pxf_point drag);
void pxf_camera_orbit(pxf_camera *camera, pxf_point drag);

/* Finds the pixel of the image that is seen at a point of the canvas, if there is one. */
bool pxf_camera_pick(const pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas,
                     pxf_point at, int32_t *x, int32_t *y);

#endif
