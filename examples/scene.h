/* A made-up room, as a depth camera sees it: a floor, a wall with a doorway, and moving spheres.
 * The camera is a pinhole at the picture's centre, with a focal length equal to the width. */
#ifndef PIXFUSE_EXAMPLES_SCENE_H
#define PIXFUSE_EXAMPLES_SCENE_H

#include <stdint.h>

/* Fills width * height samples, row by row, with the scene at `time` seconds. `truth` is the exact
 * depth in metres. `reading` is a sensor's: millimetres, with noise, and 0 where it saw nothing.
 * Either may be NULL. The same arguments give the same samples. */
void scene_render(int width, int height, double time, float *truth, uint16_t *reading);

#endif
