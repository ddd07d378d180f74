/* The walk of an interleaved stage. It takes all the planes of a few pixels at a time, so that each
 * plane finds in the cache the lines that the one before it brought.
 *
 * A sample of one plane would still cost a trip to the second level. So packed channels are split
 * four at a time into planes in the frame, which the steps load and store in the image's stead. */
#include "backend/cpu/machine.h"
#include "base/integers.h"

enum {
    PIECE = 2048, /* pixels */
    GROUP = PXF_FEW_CHANNELS,
    RUN = 256, /* pixels whose groups are brought together at once */
};

static int sample_size(const pxf_cpu_plan *plan, int32_t view)
{
    return (int)pxf_type_size(plan->stage->views[view].type);
}

/* Planes that are a multiple of 4 KiB apart would share cache sets. */
static int64_t plane_bytes(int size)
{
    return (int64_t)PIECE * size + PXF_CACHE_LINE;
}

void pxf_cpu_interleaved_plan(pxf_cpu_plan *plan)
{
    if (!plan->stage->interleaved || plan->takes_whole_pixels)
        return;
    for (int32_t v = 0; v < plan->stage->view_count; v++)
        if (plan->views[v].loaded || plan->views[v].stored)
            plan->views[v].planes_at = pxf_cpu_reserve(
                &plan->frame_size, (size_t)(GROUP * plane_bytes(sample_size(plan, v))));
}

static bool is_split(const pxf_cpu_plan *plan, int32_t v)
{
    return plan->views[v].planes_at > 0 && plan->views[v].plane_stride == sample_size(plan, v);
}

INLINE void copy_units(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                       size_t bytes, int count)
{
    for (int i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, bytes);
}

/* Copies a group of samples for each of `count` pixels. A constant size makes that one move. */
static void copy_groups(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                        int size, int count)
{
    if (size == 1)
        copy_units(to, to_stride, from, from_stride, GROUP * sizeof(u8), count);
    else if (size == 2)
        copy_units(to, to_stride, from, from_stride, GROUP * sizeof(u16), count);
    else if (size == 4)
        copy_units(to, to_stride, from, from_stride, GROUP * sizeof(u32), count);
    else
        copy_units(to, to_stride, from, from_stride, GROUP * sizeof(u64), count);
}

/* Moves the group that starts at `plane` between a piece of a view and its planes in the frame. */
static void move_group(const pxf_cpu_machine *machine, int32_t v, const pxf_cpu_task *piece,
                       int64_t plane, bool stores)
{
    const pxf_cpu_view *view = &machine->plan->views[v];
    _Alignas(PXF_CACHE_LINE) char packed[RUN * GROUP * sizeof(f64)];
    int size = sample_size(machine->plan, v);
    char *own = pxf_cpu_in_frame(machine, view->planes_at);
    for (int64_t y = piece->top; y < piece->bottom; y++) {
        for (int64_t x = piece->left; x < piece->right; x += RUN) {
            int count = (int)pxf_min64(RUN, piece->right - x);
            char *pixels = pxf_cpu_address(view, x, y, 0, plane), *planes[GROUP];
            for (int c = 0; c < GROUP; c++)
                planes[c] = own + c * plane_bytes(size);
            if (stores) {
                machine->loops->join[size][GROUP](packed, planes, count);
                copy_groups(pixels, view->x_stride, packed, (int64_t)GROUP * size, size, count);
            } else {
                copy_groups(packed, (int64_t)GROUP * size, pixels, view->x_stride, size, count);
                machine->loops->split[size][GROUP](planes, packed, count);
            }
            own += (ptrdiff_t)count * size;
        }
    }
}

/* The planes in the frame, as a view in which they have the places of that piece and group. */
static pxf_cpu_view view_of_group(const pxf_cpu_machine *machine, int32_t v,
                                  const pxf_cpu_task *piece, int64_t channel)
{
    pxf_cpu_view view = machine->plan->views[v];
    view.x_stride = sample_size(machine->plan, v);
    view.y_stride = view.x_stride * (piece->right - piece->left);
    view.plane_stride = plane_bytes((int)view.x_stride);
    view.image_stride = 0;
    view.base = pxf_cpu_in_frame(machine, view.planes_at);
    view.origin =
        piece->left * view.x_stride + piece->top * view.y_stride + channel * view.plane_stride;
    return view;
}

static void walk_piece(pxf_cpu_machine *machine, const pxf_cpu_task *piece, int64_t image,
                       int32_t part, bool again)
{
    const pxf_cpu_plan *plan = machine->plan;
    pxf_cpu_view *own_views = pxf_cpu_in_frame(machine, plan->own_views_at);
    int64_t channels = plan->stage->channels;
    for (int64_t first = 0; first < channels; first += GROUP) {
        int64_t plane = image * channels + first, count = pxf_min64(GROUP, channels - first);
        for (int32_t v = 0; v < plan->stage->view_count; v++) {
            bool splits = count == GROUP && is_split(plan, v);
            own_views[v] = splits ? view_of_group(machine, v, piece, first) : plan->views[v];
            if (splits && plan->views[v].loaded)
                move_group(machine, v, piece, plane, false);
        }
        for (int64_t c = 0; c < count; c++) {
            pxf_cpu_machine_seek(machine, plane + c);
            pxf_cpu_walk_image(machine, piece);
            pxf_cpu_reductions_end_image(machine, part, again);
        }
        for (int32_t v = 0; v < plan->stage->view_count; v++)
            if (count == GROUP && is_split(plan, v) && plan->views[v].stored)
                move_group(machine, v, piece, plane, true);
    }
}

void pxf_cpu_walk_interleaved(pxf_cpu_machine *machine, const pxf_cpu_task *task, int64_t image,
                              int32_t part)
{
    int64_t rows = pxf_cpu_clamp(PIECE / (task->right - task->left), 1, PIECE);
    machine->views = pxf_cpu_in_frame(machine, machine->plan->own_views_at);
    for (int64_t y = task->top; y < task->bottom; y += rows) {
        for (int64_t x = task->left; x < task->right; x += PIECE) {
            pxf_cpu_task piece = {x, pxf_min64(x + PIECE, task->right), y,
                                  .bottom = pxf_min64(y + rows, task->bottom)};
            walk_piece(machine, &piece, image, part, x > task->left || y > task->top);
        }
    }
}
