/* pixfuse: image arithmetic, statistics, filters, resizing and drawing, fused into one pass over
 * memory. This header brings in the whole core library. */
#ifndef PIXFUSE_PIXFUSE_H
#define PIXFUSE_PIXFUSE_H

#include "pixfuse/cache.h"
#include "pixfuse/device.h"
#include "pixfuse/direct.h"
#include "pixfuse/expression.h"
#include "pixfuse/image.h"
#include "pixfuse/interrupt.h"
#include "pixfuse/meta.h"
#include "pixfuse/operations.h"
#include "pixfuse/pipeline.h"
#include "pixfuse/statistics.h"
#include "pixfuse/status.h"
#include "pixfuse/table.h"

#endif
