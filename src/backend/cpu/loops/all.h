/* Every loop, in portable C. See vectors.h for what must come before this. */
#ifndef PXF_BACKEND_CPU_LOOPS_ALL_H
#define PXF_BACKEND_CPU_LOOPS_ALL_H

#include "backend/cpu/loops/axes.h"
#include "backend/cpu/loops/chains.h"
#include "backend/cpu/loops/convert.h"
#include "backend/cpu/loops/count.h"
#include "backend/cpu/loops/folds.h"
#include "backend/cpu/loops/interpolate.h"
#include "backend/cpu/loops/measure.h"
#include "backend/cpu/loops/move.h"
#include "backend/cpu/loops/primitives.h"
#include "backend/cpu/loops/ranks.h"
#include "backend/cpu/loops/resample.h"
#include "backend/cpu/loops/select.h"

static void fill_portable(pxf_loops *loops)
{
    loops->stream_lead = 8 << 10;
    fill_primitives(loops);
    fill_chains(loops);
    fill_conversions(loops);
    fill_moves(loops);
    fill_measures(loops);
    fill_counts(loops);
    fill_selection(loops);
    fill_resampling(loops);
    fill_interpolation(loops);
    fill_folds(loops);
    fill_axes(loops);
    fill_ranks(loops);
}

#endif
