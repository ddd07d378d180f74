/* Indexed writes: scatters, and the calls that fill tables. */
#include "backend/cpu/machine.h"

/* Threads may meet at one sample. Most keys do not win, and those need no atomic write. */
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SCATTER(T)                                                                              \
    static void scatter_##T(char *image, const pxf_cpu_view *view, const T *keys, const i32 *x, \
                            const i32 *y, int count)                                            \
    {                                                                                           \
        for (int i = 0; i < count; i++) {                                                       \
            if (x[i] < 0)                                                                       \
                continue;                                                                       \
            T *to = (T *)(image + y[i] * view->y_stride + x[i] * view->x_stride);               \
            T old = __atomic_load_n(to, __ATOMIC_RELAXED);                                      \
            while (keys[i] < old &&                                                             \
                   !__atomic_compare_exchange_n(to, &old, keys[i], true, __ATOMIC_RELAXED,      \
                                                __ATOMIC_RELAXED))                              \
                continue;                                                                       \
        }                                                                                       \
    }
SCATTER(i32)
SCATTER(i64)
// NOLINTEND(bugprone-macro-parentheses)

void pxf_cpu_scatter(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *view = &machine->views[step->index];
    char *image = pxf_cpu_address(view, 0, 0, 0, machine->image);
    const void *keys = machine->values[step->args[0]].at;
    const i32 *x = (const i32 *)machine->values[step->args[1]].at;
    const i32 *y = (const i32 *)machine->values[step->args[2]].at;
    if (step->size == sizeof(i32))
        scatter_i32(image, view, keys, x, y, machine->chunk.count);
    else
        scatter_i64(image, view, keys, x, y, machine->chunk.count);
}

/* The first chunk does all the parts. */
void pxf_cpu_fill_table(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    if (machine->chunk.x > 0)
        return;
    f64 operands[PXF_WRITE_OPERANDS];
    for (int n = 0; n < step->arg_count; n++)
        operands[n] = *(const f64 *)machine->values[step->args[n]].at;
    const pxf_cpu_view *view = &machine->views[step->index];
    pxf_fillers[machine->plan->stage->writes[step->channel].filler].fill(
        operands, pxf_cpu_address(view, 0, 0, 0, machine->image), view->y_stride, 0, 1);
}
