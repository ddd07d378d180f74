#include "ir/routines.h"

#include <string.h>

#define TYPE_u8 PXF_U8
#define TYPE_u16 PXF_U16
#define TYPE_i32 PXF_I32
#define TYPE_i64 PXF_I64
#define TYPE_f32 PXF_F32
#define TYPE_f64 PXF_F64
#define ROUTINE_ROW(name, file, result, ...) {#name, #file, TYPE_##result},

const pxf_routine_info pxf_routines[PXF_ROUTINE_COUNT] = {PXF_ROUTINES(ROUTINE_ROW)};

bool pxf_routine_is_short(pxf_routine routine)
{
    return routine == PXF_ROUTINE_border_position || routine == PXF_ROUTINE_quotient_u8 ||
           routine == PXF_ROUTINE_quotient_u16 ||
           strcmp(pxf_routines[routine].file, "interpolation") == 0;
}

#define IS_THAT_ROUTINE(name) routine == PXF_ROUTINE_##name ||

bool pxf_routine_has_ordinary_form(pxf_routine routine)
{
    return PXF_ORDINARY_ROUTINES(IS_THAT_ROUTINE) false;
}
