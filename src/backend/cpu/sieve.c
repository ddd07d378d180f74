/* Sieves; see ir/sieve.h. A thread sifts into a tray in its own frame, and tips that into the
 * result's pile in the scratch memory. Whichever thread tips the last samples finds the ranks. The
 * order of a pile varies from run to run, but not what is in it. */
#include "ir/sieve.h"

#include "backend/cpu/machine.h"
#include "base/types.h"
#include "portable/selection.h"

enum { TRAY_KEYS = 1024 }; /* and then room for one more chunk */

typedef struct tray {
    int64_t image;  /* whose samples it has, if it has any */
    i64 seen, kept; /* `seen` counts masked samples too */
    pxf_sifting sifting;
    i64 keys[]; /* or i32s */
} tray;

typedef struct pile {
    _Atomic i64 seen, kept, all, under, lows, highs;
    i64 keys[]; /* or i32s; past `room` they are counted in `kept`, and lost */
} pile;

static pxf_type key_type(const pxf_stage *stage, const pxf_sieve *sieve)
{
    return stage->program.code[sieve->feed.values[0]].type;
}

static int64_t pile_count(const pxf_stage *stage, const pxf_sieve *sieve)
{
    return sieve->feed.pool_batch ? 1 : stage->batch;
}

static size_t pile_bytes(const pxf_stage *stage, const pxf_sieve *sieve)
{
    size_t bytes = 0;
    pxf_cpu_reserve(&bytes,
                    sizeof(pile) + (size_t)sieve->room * pxf_type_size(key_type(stage, sieve)));
    return bytes;
}

size_t pxf_cpu_piles_size(const pxf_stage *stage, int32_t sieves)
{
    size_t bytes = 0;
    for (const pxf_sieve *sieve = stage->sieves; sieve < stage->sieves + sieves; sieve++)
        bytes += (size_t)pile_count(stage, sieve) * pile_bytes(stage, sieve);
    return bytes;
}

static pile *pile_at(const pxf_stage *stage, int32_t index, int64_t image)
{
    char *piles = (char *)stage->scratch.base + stage->scratch.offset;
    return (pile *)(piles + pxf_cpu_piles_size(stage, index) +
                    (size_t)image * pile_bytes(stage, &stage->sieves[index]));
}

static size_t tray_bytes(const pxf_cpu_plan *plan)
{
    return sizeof(tray) + (TRAY_KEYS + (size_t)plan->code.chunk) * sizeof(i64);
}

static tray *tray_at(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_cpu_plan *plan = machine->plan;
    return pxf_cpu_in_frame(machine, plan->trays_at + (size_t)index * tray_bytes(plan));
}

/* ---- Results ---- */

/* In order, the keys are: under, lows, kept, highs, and those over the bracket. A rank outside the
 * bracket gives its nearer end. */
static i64 key_at(const pile *p, const tray *t, size_t size, i64 place)
{
    if (place < 0 || place >= p->kept)
        return place < 0 ? t->sifting.low : t->sifting.high;
    return size == sizeof(i32) ? ((const i32 *)p->keys)[place] : p->keys[place];
}

static void finish(const pxf_cpu_plan *plan, const pxf_sieve *sieve, pile *p, const tray *t)
{
    f64 quantile = plan->stage->params[sieve->quantile].f;
    Selection all = selection_start(p->all);
    i64 first = selection_rank(&all, quantile);
    i64 second = first + 1 < p->all ? first + 1 : first;
    if (sieve->guesses) {
        i64 margin = (i64)pxf_sieve_margin((f64)p->all, sieve->feed.count,
                                           (f64)pile_count(plan->stage, sieve), quantile);
        first -= margin;
        second += margin;
    }

    pxf_sifted result = {p->all == 0, p->all, t->sifting.low, t->sifting.high};
    if (p->all > 0 && p->kept <= sieve->room) {
        size_t size = pxf_type_size(key_type(plan->stage, sieve));
        i64 before = p->under + p->lows;
        plan->loops->rank[size](p->keys, p->kept, first - before, second - before);
        result.found = first >= p->under && second < before + p->kept + p->highs;
        result.low = key_at(p, t, size, first - before);
        result.high = key_at(p, t, size, second - before);
    }
    memcpy(pxf_cpu_address(&plan->views[sieve->result], 0, 0, 0, t->image), &result, sizeof result);
}

static void tip(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_stage *stage = machine->plan->stage;
    const pxf_sieve *sieve = &stage->sieves[index];
    tray *t = tray_at(machine, index);
    if (t->seen == 0)
        return;

    pile *p = pile_at(stage, index, t->image);
    size_t size = pxf_type_size(key_type(stage, sieve));
    i64 place = atomic_fetch_add(&p->kept, t->kept);
    if (place + t->kept <= sieve->room)
        memcpy((char *)p->keys + (size_t)place * size, t->keys, (size_t)t->kept * size);
    p->all += t->sifting.all;
    p->under += t->sifting.under;
    p->lows += t->sifting.lows;
    p->highs += t->sifting.highs;

    i64 pixels = (i64)stage->width * stage->height * (stage->batch / pile_count(stage, sieve));
    if (atomic_fetch_add(&p->seen, t->seen) + t->seen == pixels * sieve->feed.count)
        finish(machine->plan, sieve, p, t);
    t->seen = 0;
}

/* ---- Sifting ---- */

static void start_tray(const pxf_cpu_plan *plan, const pxf_sieve *sieve, tray *t, int64_t image)
{
    pxf_type type = key_type(plan->stage, sieve);
    pxf_sifted bracket = {.low = pxf_type_lowest(type), .high = pxf_type_highest(type)};
    if (sieve->bracket >= 0)
        memcpy(&bracket, pxf_cpu_address(&plan->views[sieve->bracket], 0, 0, 0, image),
               sizeof bracket);
    *t = (tray){.image = image, .sifting = {.low = bracket.low, .high = bracket.high}};
}

void pxf_cpu_sift(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_sieve *sieve = &machine->plan->stage->sieves[step->index];
    int64_t image = sieve->feed.pool_batch ? 0 : machine->image;
    tray *t = tray_at(machine, step->index);
    if (t->image != image || t->kept >= TRAY_KEYS)
        tip(machine, step->index);
    if (t->seen == 0)
        start_tray(machine->plan, sieve, t, image);

    const u8 *mask = pxf_cpu_step_mask(step, machine);
    t->kept += machine->loops->sift[step->size](
        (char *)t->keys + t->kept * step->size, machine->values[step->args[0]].at, mask,
        machine->chunk.count, pxf_cpu_step_blocks(machine), &t->sifting);
    t->seen += machine->chunk.count;
}

void pxf_cpu_sieves_plan(pxf_cpu_plan *plan)
{
    plan->trays_at =
        pxf_cpu_reserve(&plan->frame_size, (size_t)plan->stage->sieve_count * tray_bytes(plan));
}

void pxf_cpu_sieves_clear(const pxf_stage *stage)
{
    for (int32_t i = 0; i < stage->sieve_count; i++)
        for (int64_t image = 0; image < pile_count(stage, &stage->sieves[i]); image++)
            memset(pile_at(stage, i, image), 0, sizeof(pile));
}

void pxf_cpu_sieves_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->sieve_count; i++)
        *tray_at(machine, i) = (tray){0};
}

void pxf_cpu_sieves_stop(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->sieve_count; i++)
        tip(machine, i);
}
