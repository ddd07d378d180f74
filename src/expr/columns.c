/* NumPy's broadcasting of a list along the columns of a matrix, such as an (N, 4) array of boxes.
 * The engine broadcasts along channels, so the call is made that way first, and each column then
 * takes its own channel of the result. */
#include "pixfuse/expression.h"
#include "pixfuse/operations.h"
#include "run/pipeline.h"

pxf_value pxf_channels_to_columns(pxf_value a)
{
    pxf_value_info info = {0};
    pxf_status status = pxf_describe(a, &info);
    pxf_shape shape = info.shape;
    if (status == PXF_OK && shape.width != 1 && shape.width != shape.channels)
        status = PXF_REFUSE(
            "pxf_channels_to_columns: `a` has %d channels, so its width must be that or 1, not %d",
            shape.channels, shape.width);
    if (status != PXF_OK) {
        pxf_pipeline_stick(a.pipeline, status);
        return (pxf_value){a.pipeline, -1};
    }
    if (shape.width == 1)
        a = pxf_resize(a, shape.channels, shape.height,
                       &(pxf_resize_params){.method = PXF_NEAREST});
    pxf_value column = pxf_coord_x(a), joined = pxf_channels(a, (const int[]){0}, 1);
    for (int c = 1; c < shape.channels; c++)
        joined = pxf_where(pxf_eq(column, pxf_int(a.pipeline, c)), pxf_channels(a, &c, 1), joined);
    return joined;
}
