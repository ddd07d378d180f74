/* Making images to show, and judging the RGB u8 pictures that come back. */
#ifndef PXF_TESTS_VIEW_PIXELS_H
#define PXF_TESTS_VIEW_PIXELS_H

#include "pixfuse/view.h"
#include "support/check.h"

typedef struct rgb {
    int r, g, b;
} rgb;

#define GREY(level) ((rgb){level, level, level})
#define MAGENTA ((rgb){255, 0, 255})
#define BACKGROUND ((rgb){24, 26, 32})

/* These give host images, which go to pxf_image_free. */
pxf_image pxf_test_blank(pxf_type type, int width, int height, int channels);
pxf_image pxf_test_row(pxf_type type, int width, int channels, const double *samples);
pxf_image pxf_test_depths(int width, int height, double (*depth)(int x, int y));
/* RGB u8, in which neighbouring pixels differ, and so do those 256 apart. */
pxf_image pxf_test_pattern(int width, int height);
pxf_image pxf_test_screenshot(const pxf_image *image, pxf_show_params params);

rgb pxf_test_pixel(const pxf_image *picture, int x, int y);
bool pxf_test_is_background(const pxf_image *picture, int x, int y);
/* The share of pixels with a sample that differs by more than `tolerance`. */
double pxf_test_differing(const pxf_image *a, const pxf_image *b, int tolerance);

#define assert_pixel(picture, x, y, expected, tolerance) \
    pxf_test_check_pixel(picture, x, y, expected, tolerance, __FILE__, __LINE__)
#define assert_same_picture(a, b) assert_near(pxf_test_differing(a, b, 0), 0, 0)

void pxf_test_check_pixel(const pxf_image *picture, int x, int y, rgb expected, int tolerance,
                          const char *file, int line);

#endif
