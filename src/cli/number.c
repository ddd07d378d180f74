#include "cli/number.h"

#include <inttypes.h>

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
