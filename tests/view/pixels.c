#include "view/pixels.h"

#include <stdlib.h>
#include <string.h>

#include "support/samples.h"

pxf_image pxf_test_blank(pxf_type type, int width, int height, int channels)
{
    pxf_image image;
    assert_ok(pxf_image_alloc(NULL, (pxf_shape){type, width, height, channels, 1}, NULL, &image));
    memset(pxf_image_at(&image, 0, 0, 0, 0), 0, image.y_stride * height);
    return image;
}

pxf_image pxf_test_row(pxf_type type, int width, int channels, const double *samples)
{
    pxf_image image = pxf_test_blank(type, width, 1, channels);
    for (int i = 0; i < width * channels; i++)
        pxf_test_store(type, pxf_image_at(&image, i / channels, 0, i % channels, 0), samples[i]);
    return image;
}

pxf_image pxf_test_depths(int width, int height, double (*depth)(int x, int y))
{
    pxf_image image = pxf_test_blank(PXF_F32, width, height, 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *(float *)pxf_image_at(&image, x, y, 0, 0) = (float)depth(x, y);
    return image;
}

pxf_image pxf_test_pattern(int width, int height)
{
    pxf_image image = pxf_test_blank(PXF_U8, width, height, 3);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            uint8_t *pixel = pxf_image_at(&image, x, y, 0, 0);
            pixel[0] = (uint8_t)x;
            pixel[1] = (uint8_t)y;
            pixel[2] = (uint8_t)(100 + x / 256 + 16 * (y / 256));
        }
    }
    return image;
}

pxf_image pxf_test_screenshot(const pxf_image *image, pxf_show_params params)
{
    pxf_image picture;
    assert_ok(pxf_screenshot(image, &params, &picture));
    assert_int_equal(picture.type, PXF_U8);
    assert_int_equal(picture.channels, 3);
    assert_int_equal(picture.width, params.width ? params.width : image->width);
    assert_int_equal(picture.height, params.height ? params.height : image->height);
    return picture;
}

rgb pxf_test_pixel(const pxf_image *picture, int x, int y)
{
    if (x < 0 || y < 0 || x >= picture->width || y >= picture->height)
        FAIL("(%d, %d) is outside the picture", x, y);
    const uint8_t *pixel = pxf_image_at(picture, x, y, 0, 0);
    return (rgb){pixel[0], pixel[1], pixel[2]};
}

static bool is_near(rgb a, rgb b, int tolerance)
{
    return abs(a.r - b.r) <= tolerance && abs(a.g - b.g) <= tolerance &&
           abs(a.b - b.b) <= tolerance;
}

bool pxf_test_is_background(const pxf_image *picture, int x, int y)
{
    return is_near(pxf_test_pixel(picture, x, y), BACKGROUND, 0);
}

double pxf_test_differing(const pxf_image *a, const pxf_image *b, int tolerance)
{
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    double count = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            count += !is_near(pxf_test_pixel(a, x, y), pxf_test_pixel(b, x, y), tolerance);
    return count / a->width / a->height;
}

void pxf_test_check_pixel(const pxf_image *picture, int x, int y, rgb expected, int tolerance,
                          const char *file, int line)
{
    rgb found = pxf_test_pixel(picture, x, y);
    if (!is_near(found, expected, tolerance))
        pxf_test_fail(file, line, "pixel (%d, %d) is %d %d %d, not %d %d %d", x, y, found.r,
                      found.g, found.b, expected.r, expected.g, expected.b);
}
