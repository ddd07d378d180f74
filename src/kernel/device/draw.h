/* The drawing kernel. It comes after the printed rect_at() and paint(), which it calls.
 *
 * Each rectangle of each image gets `parts` blocks. With one colour, overlaps do not matter. With
 * several, the last outline must win, so a pixel is skipped if any later outline has it. A block
 * first lists its "rivals": the later rectangles that meet its own, which are usually few. */
#define MOST_RIVALS 2048

KERNEL stage(PARAMETERS)
{
    SHARED u32 rivals[MOST_RIVALS];
    SHARED u32 rival_count;
    await_earlier_work();
    for (i64 job = BLOCK; job < width * batch * parts; job += BLOCKS) {
        const u32 part = (u32)(job % parts), index = (u32)(job / parts % width);
        const Place place =
            place_in_plane((u32)(job / parts / width), (u32)batch, CHANNELS, part, (u32)parts);
        const Rect rect = rect_at(index, place, ARGUMENTS);

        u32 count = 0;
#if MANY_COLORS
        sync_block();
        if (THREAD == 0)
            rival_count = 0;
        sync_block();
        for (u32 later = index + 1 + THREAD; later < width; later += BLOCK_SIZE) {
            if (boxes_meet(rect.outline.box, rect_at(later, place, ARGUMENTS).outline.box)) {
                u32 slot = shared_increment(&rival_count);
                if (slot < MOST_RIVALS)
                    rivals[slot] = later;
            }
        }
        sync_block();
        count = rival_count;
#endif
        const bool listed = count <= MOST_RIVALS;
        count = listed ? count : (u32)width - index - 1;

        for (u32 side = 0; side < 4; side++) {
            const Box box = side_of(rect.outline, side);
            const u32 columns = (u32)(box.right - box.left);
            const u32 rows = columns > 0 ? (u32)(box.bottom - box.top) : 0;
            for (Walk walk = walk_start(max(columns, 1U), &place, part, (u32)parts);
                 walk.row < rows; walk_step(&walk)) {
                const i32 x = box.left + (i32)walk.column, y = box.top + (i32)walk.row;
                bool hidden = false;
                for (u32 i = 0; i < count && !hidden; i++) {
                    Outline other =
                        rect_at(listed ? rivals[i] : index + 1 + i, place, ARGUMENTS).outline;
                    hidden = box_has(other.box, x, y) && !box_has(other.hole, x, y);
                }
                if (!hidden)
                    paint(&rect, (u32)x, (u32)y, place, ARGUMENTS);
            }
        }
    }
}
