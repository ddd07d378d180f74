/* A scene is a pipeline with the images that it uses, so that a test reads like its case. */
#ifndef PXF_TESTS_ENGINE_SCENE_H
#define PXF_TESTS_ENGINE_SCENE_H

#include <math.h>
#include <stdlib.h>

#include "support/devices.h"
#include "support/images.h"

typedef struct pxf_numbers {
    const long double *items;
    size_t count;
} pxf_numbers;

#define NUMBERS(...)                                   \
    ((pxf_numbers){(const long double[]){__VA_ARGS__}, \
                   sizeof((const long double[]){__VA_ARGS__}) / sizeof(long double)})

#define SHAPE(type, width, height, channels) ((pxf_shape){type, width, height, channels, 1})

/* Every type where that is cheap, else only the usual one. */
#define FOR_TYPES(type, first, last, usual, device)           \
    for (pxf_type type = (first); (type) <= (last); (type)++) \
        if (pxf_scene_tries(device, type, usual))

typedef struct pxf_scene {
    pxf_device *device;
    pxf_pipeline *p;
    pxf_test_image images[32];
    size_t image_count;
} pxf_scene;

bool pxf_scene_tries(const pxf_device *device, pxf_type type, pxf_type usual);

pxf_scene pxf_scene_open(pxf_device *device);
/* Frees everything. The test fails if a byte outside any image was written. */
void pxf_scene_close(pxf_scene *scene);

/* An image of guard bytes. `layout` may be NULL. */
pxf_test_image *pxf_scene_blank(pxf_scene *scene, pxf_shape shape, const pxf_test_layout *layout);
/* A packed image of these samples, repeated until it is full. */
pxf_test_image *pxf_scene_image(pxf_scene *scene, pxf_shape shape, pxf_numbers samples);
/* The same, as an input. */
pxf_value pxf_scene_input(pxf_scene *scene, pxf_shape shape, pxf_numbers samples);
/* Rows of these numbers, as a list on the host. */
pxf_value pxf_scene_list(pxf_scene *scene, pxf_type type, int32_t columns, pxf_numbers numbers);
/* Makes `value` an output, in a new image. */
pxf_test_image *pxf_scene_output(pxf_scene *scene, pxf_value value);

/* The type of a value. */
pxf_type pxf_scene_type(pxf_value value);

/* A result of the last run is exactly these numbers, or is within a tolerance of them. */
#define assert_result(value, ...) assert_result_near(value, 0, __VA_ARGS__)
#define assert_result_near(value, tolerance, ...) \
    pxf_scene_check_result(value, NUMBERS(__VA_ARGS__), tolerance, __FILE__, __LINE__)

/* The same for a test image, whose samples are these numbers, repeated. Its guards are intact. */
#define assert_samples(image, ...) assert_samples_near(image, 0, __VA_ARGS__)
#define assert_samples_near(image, tolerance, ...) \
    pxf_scene_check_samples(image, NUMBERS(__VA_ARGS__), tolerance, __FILE__, __LINE__)

/* The call fails with that status, and its message has each of the words that follow. */
#define assert_fails(call, status, ...) \
    pxf_scene_check_failure(call, status, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

void pxf_scene_check_result(pxf_value value, pxf_numbers expected, long double tolerance,
                            const char *file, int line);
void pxf_scene_check_samples(const pxf_test_image *image, pxf_numbers expected,
                             long double tolerance, const char *file, int line);
void pxf_scene_check_failure(pxf_status status, pxf_status expected, const char *const *words,
                             const char *file, int line);

#endif
