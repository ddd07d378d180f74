#include "cli/number.h"

#include <inttypes.h>

double pxf_cli_white(const pxf_image *image)
{
    if (image->meta.white)
        return image->meta.white;
    if (image->type == PXF_BOOL || pxf_cli_is_float(image->type))
        return 1;
    bool is_signed = pxf_type_name(image->type)[0] == 'i';
    return ldexp(1, 8 * (int)pxf_type_size(image->type) - is_signed) - 1;
}

json_t *pxf_cli_number_json(cli_number number)
{
    if (number.kind == CLI_TRUTH)
        return json_boolean(number.integer);
    return number.kind == CLI_INTEGER ? json_integer(number.integer)
                                      : pxf_cli_json_real(number.real);
}

cli_digits pxf_cli_digits(cli_number number)
{
    cli_digits digits;
    if (number.kind == CLI_TRUTH)
        snprintf(digits.text, sizeof digits.text, "%s", number.integer ? "True" : "False");
    else if (number.kind == CLI_INTEGER)
        snprintf(digits.text, sizeof digits.text, "%" PRId64, number.integer);
    else /* a NaN's sign means nothing */
        snprintf(digits.text, sizeof digits.text, "%.7g", isnan(number.real) ? NAN : number.real);
    return digits;
}
