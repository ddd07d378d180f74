/* Programs that a test puts together by hand, to be judged as the random ones are. */
#ifndef PXF_TESTS_RANDOM_CASES_H
#define PXF_TESTS_RANDOM_CASES_H

#include "random/program.h"

typedef enum pxf_case_content {
    CONTENT_TAME,
    CONTENT_WILD,
    CONTENT_HOLED, /* one sample in five is a hole, or 0 in integers */
    CONTENT_TIED,  /* from 0 to 3 */
    CONTENT_CONES, /* the least and the greatest in any window depend on how far it reaches */
} pxf_case_content;

/* Where compiles are dear only the `chosen` rounds run, unless the test is thorough. */
bool pxf_case_tries(const pxf_device *device, int round, bool chosen);

int pxf_case_input(pxf_program *program, pxf_test_random *random, pxf_shape shape,
                   pxf_case_content content);
/* A plain float. */
int pxf_case_number(pxf_program *program, double number);

/* For a step that the oracle has to accept. One that it refused would go untested. */
int pxf_case_step(pxf_program *program, pxf_program_node node);

/* The same for a filter or a bilateral, of which `node` has the operation, the image, the border
 * and the radius. Its sigmas, kernel or orders are made up, and half of the time a constant's fill.
 */
int pxf_case_filter(pxf_program *program, pxf_test_random *random, pxf_program_node node);

/* Fails the test unless the program is right on the device. It destroys the program. */
void pxf_case_judge(pxf_program *program, pxf_device *device);

#endif
