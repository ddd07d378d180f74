/* What the generator's files share. `like` is the value that an operand has to go with. */
#ifndef PXF_TESTS_RANDOM_GENERATOR_H
#define PXF_TESTS_RANDOM_GENERATOR_H

#include <math.h>

#include "random/program.h"

typedef struct generator {
    pxf_program *program;
    pxf_test_random random;
    bool careless; /* it now and then makes arguments that are wrong */
} generator;

static inline int32_t between(generator *g, int32_t lowest, int32_t highest)
{
    return pxf_test_between(&g->random, lowest, highest);
}

static inline bool one_in(generator *g, int32_t n)
{
    return pxf_test_one_in(&g->random, n);
}

/* 1 to go just past a limit. */
static inline int32_t slip(generator *g)
{
    return g->careless && one_in(g, 4);
}

static inline const pxf_oracle_value *value_of(const generator *g, int id)
{
    return &g->program->nodes[id].value;
}

static inline pxf_type any_type(generator *g)
{
    static const pxf_type common[] = {PXF_U8, PXF_F32, PXF_U16};
    return one_in(g, 4) ? common[between(g, 0, 2)] : (pxf_type)between(g, PXF_BOOL, PXF_LAST_TYPE);
}

/* Mostly small, with widths on both sides of every vector and run length. A few span many tiles. */
pxf_shape pxf_pick_shape(generator *g);
int pxf_pick_input(generator *g, pxf_shape shape);
int pxf_pick_list(generator *g, pxf_type type, int32_t rows, int32_t columns);
int pxf_pick_numbers(generator *g, pxf_type type, int32_t count, bool flat_list);
int pxf_pick_number(generator *g, pxf_type type, long double number);
/* One of its own samples at times, so that equality and thresholds have something to find. */
long double pxf_pick_number_near(generator *g, const pxf_oracle_value *like, pxf_type type);
int32_t pxf_pick_channels_for(generator *g, const pxf_oracle_value *like);
/* A scalar, or a number for each channel. If `to_store`, they are meant to fit the image's type. */
int pxf_pick_numbers_for(generator *g, const pxf_oracle_value *like, bool to_store);
/* An earlier node, more likely a recent one; or 0. */
int pxf_pick_earlier(generator *g, pxf_kind kind, const pxf_oracle_value *like);
int pxf_pick_image_for(generator *g, const pxf_oracle_value *like);
void pxf_pick_stat_params(generator *g, pxf_program_node *node);
int pxf_pick_statistic_for(generator *g, const pxf_oracle_value *like);
int pxf_pick_scalar_for(generator *g, const pxf_oracle_value *like);
int pxf_pick_operand_for(generator *g, const pxf_oracle_value *like);
/* What `draw` gives, as a plain number of that type or as a pixel for each image; or a statistic.
 */
int pxf_pick_setting(generator *g, const pxf_oracle_value *like, pxf_type type,
                     long double (*draw)(generator *));
/* What fill, replace, threshold and mask write. */
int pxf_pick_filling_for(generator *g, const pxf_oracle_value *like, bool optional);

/* An image cast to `type`, and cut down to one channel if `single`. */
int pxf_pick_adapted(generator *g, int image, pxf_type type, bool single);
/* At times, turns a new list into a narrow image, as given or as computed. */
int pxf_pick_list_form(generator *g, int list);

/* A new width or height for that one. */
int32_t pxf_pick_size(generator *g, int32_t size);
/* The oracle takes time for every tap, so only a small image gets a large radius. */
int32_t pxf_pick_radius(generator *g, const pxf_oracle_value *a, int32_t largest);
/* Sets the node's border, and gives a fill for it or 0. */
int pxf_pick_border(generator *g, pxf_program_node *node);

/* Fills in the rest of a node whose operation and first operand are chosen. */
void pxf_pick_arguments(generator *g, pxf_program_node *node);
/* The part of that for operations whose pixels come from other places. */
void pxf_pick_geometry(generator *g, pxf_program_node *node);
/* The part for remap, warp, rotate and scatter. */
void pxf_pick_warp(generator *g, pxf_program_node *node);
/* The part for slices, and for the channels of a pixel as a vector. */
void pxf_pick_vector(generator *g, pxf_program_node *node);
/* The parts for filters, and for ssim and psnr. */
void pxf_pick_filter(generator *g, pxf_program_node *node);
void pxf_pick_score(generator *g, pxf_program_node *node);

#endif
