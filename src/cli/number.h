/* A number in a result. Integers stay exact, which a double would not keep past 2^53. */
#ifndef PXF_CLI_NUMBER_H
#define PXF_CLI_NUMBER_H

#include "cli/json.h"
#include "pixfuse/image.h"

typedef struct cli_number {
    enum { CLI_REAL, CLI_INTEGER, CLI_TRUTH } kind;
    double real; /* always set */
    int64_t integer;
} cli_number;

typedef struct cli_digits {
    char text[32];
} cli_digits;

static inline bool pxf_cli_is_float(pxf_type type)
{
    return type == PXF_F16 || type == PXF_BF16 || type == PXF_F32 || type == PXF_F64;
}

/* The value that stands for white in an image. */
double pxf_cli_white(const pxf_image *image);

static inline double pxf_cli_pixel_aspect(const pxf_meta *meta)
{
    return meta->pixel_aspect != 0 ? meta->pixel_aspect : 1;
}

static inline cli_number pxf_cli_real(double real)
{
    return (cli_number){.kind = CLI_REAL, .real = real};
}

static inline cli_number pxf_cli_integer(int64_t integer)
{
    return (cli_number){.kind = CLI_INTEGER, .real = (double)integer, .integer = integer};
}

json_t *pxf_cli_number_json(cli_number number);

/* For people: reals are cut to seven digits. */
cli_digits pxf_cli_digits(cli_number number);

#endif
