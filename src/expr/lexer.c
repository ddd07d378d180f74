/* Characters are classified by hand, and reals are read in the C locale: the host program's locale
 * must not change what an expression means. */
#include "expr/lexer.h"

#include <locale.h>
#include <stdlib.h>

#include "base/error.h"
#include "pixfuse/expression.h"

typedef struct lexer {
    const char *text, *at;
    int open_brackets;
} lexer;

/* Longest first. Some are here only so that the parser can say what to write instead. */
static const char *const symbols[] = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                      "||", "+=", "-=", "*=", "/=", "+",  "-",  "*",  "/",
                                      "%",  "@",  "&",  "|",  "^",  "~",  "!",  "<",  ">",
                                      "=",  "(",  ")",  "[",  "]",  ",",  ".",  ":"};

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/* Past any base for a character that is no digit. */
static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 99;
}

static bool is_digit(char c)
{
    return digit_value(c) < 10;
}

/* One underscore may stand between two digits. */
static const char *skip_digits(const char *at, unsigned base)
{
    while (digit_value(*at) < base)
        at += at[1] == '_' && digit_value(at[2]) < base ? 2 : 1;
    return at;
}

static uint64_t integer_value(const char *from, const char *to, unsigned base)
{
    uint64_t value = 0;
    for (; from < to; from++) {
        if (*from != '_' && (__builtin_mul_overflow(value, base, &value) ||
                             __builtin_add_overflow(value, digit_value(*from), &value)))
            return UINT64_MAX;
    }
    return value;
}

static pxf_status real_value(const char *from, const char *to, double *out)
{
    char *digits = calloc((size_t)(to - from) + 1, 1);
    locale_t plain = digits ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (!plain) {
        free(digits);
        return PXF_OUT_OF_MEMORY();
    }
    for (char *end = digits; from < to; from++) {
        if (*from != '_')
            *end++ = *from;
    }
    *out = strtod_l(digits, NULL, plain);
    freelocale(plain);
    free(digits);
    return PXF_OK;
}

/* Skips 0x, 0o or 0b, and returns the base. */
static unsigned read_base(lexer *lex)
{
    const char *at = lex->at;
    int letter = at[0] == '0' ? at[1] | 0x20 : 0;
    unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    if (base != 10)
        lex->at += at[2] == '_' ? 3 : 2;
    return base;
}

static const char *skip_fraction_and_exponent(const char *at)
{
    if (*at == '.')
        at = skip_digits(at + 1, 10);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *power = at[1] == '+' || at[1] == '-' ? at + 2 : at + 1;
    return is_digit(*power) ? skip_digits(power, 10) : at;
}

static pxf_status read_number(lexer *lex, pxf_token *token)
{
    const char *start = lex->at;
    unsigned base = read_base(lex);
    const char *digits = lex->at, *whole_end = skip_digits(digits, base);
    lex->at = base == 10 ? skip_fraction_and_exponent(whole_end) : whole_end;
    if (lex->at == digits || is_letter(*lex->at) || is_digit(*lex->at))
        return PXF_REFUSE_AT(lex->text, lex->at, "a number looks like 12, 0.5, 1e-3 or 0xff");
    if (lex->at != whole_end) {
        token->kind = PXF_TOKEN_REAL;
        return real_value(start, lex->at, &token->real);
    }
    token->kind = PXF_TOKEN_INTEGER;
    token->integer = integer_value(digits, whole_end, base);
    if (base == 10 && *start == '0' && token->integer != 0)
        return PXF_REFUSE_AT(lex->text, start,
                             "an integer does not start with 0, and decimals follow a point");
    return PXF_OK;
}

static pxf_status read_string(lexer *lex)
{
    const char stops[] = {*lex->at, '\n', '\r', '\0'};
    const char *end = lex->at + 1 + strcspn(lex->at + 1, stops);
    if (*end != *lex->at)
        return PXF_REFUSE_AT(lex->text, lex->at, "this string has no closing quote");
    lex->at = end + 1;
    return PXF_OK;
}

static pxf_status read_symbol(lexer *lex)
{
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        size_t length = strlen(symbols[i]);
        if (strncmp(lex->at, symbols[i], length) == 0) {
            lex->open_brackets += *lex->at == '(' || *lex->at == '[';
            lex->open_brackets -= *lex->at == ')' || *lex->at == ']';
            lex->at += length;
            return PXF_OK;
        }
    }
    unsigned char byte = (unsigned char)*lex->at;
    if (byte >= 0x80)
        return PXF_REFUSE_AT(lex->text, lex->at,
                             "this character is not ASCII; if it looks like a quote, a minus or a "
                             "space, type the plain one");
    if (byte < ' ' || byte == 0x7f)
        return PXF_REFUSE_AT(lex->text, lex->at, "unexpected control character 0x%02x", byte);
    return PXF_REFUSE_AT(lex->text, lex->at, "unexpected '%c'", byte);
}

static void skip_space(lexer *lex)
{
    for (;;) {
        lex->at += strspn(lex->at, lex->open_brackets > 0 ? " \t\f\r\n" : " \t\f");
        if (*lex->at == '#')
            lex->at += strcspn(lex->at, "\r\n");
        else if (strncmp(lex->at, "\\\r\n", 3) == 0)
            lex->at += 3;
        else if (strncmp(lex->at, "\\\n", 2) == 0)
            lex->at += 2;
        else
            return;
    }
}

static pxf_status read_token(lexer *lex, pxf_token *token)
{
    skip_space(lex);
    const char *start = lex->at;
    pxf_status status = PXF_OK;
    if (*start == '\0') {
        token->kind = PXF_TOKEN_END;
    } else if (strchr(";\r\n", *start)) {
        token->kind = PXF_TOKEN_BREAK;
        lex->at++;
    } else if (is_letter(*start)) {
        token->kind = PXF_TOKEN_NAME;
        while (is_letter(*lex->at) || is_digit(*lex->at))
            lex->at++;
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        status = read_number(lex, token);
    } else if (*start == '"' || *start == '\'') {
        token->kind = PXF_TOKEN_STRING;
        status = read_string(lex);
    } else {
        token->kind = PXF_TOKEN_SYMBOL;
        status = read_symbol(lex);
    }
    token->span = (pxf_span){start, (size_t)(lex->at - start)};
    return status;
}

static bool is_too_long(const char *text)
{
    size_t characters = 0;
    for (size_t i = 0; text[i]; i++) {
        characters += !pxf_continues_character(text[i]);
        if (characters > PXF_MAX_EXPRESSION || i / 4 >= PXF_MAX_EXPRESSION)
            return true;
    }
    return false;
}

pxf_status pxf_tokenize(const char *text, pxf_token **out, size_t *count)
{
    *out = NULL;
    *count = 0;
    if (is_too_long(text)) {
        pxf_fail(PXF_TOO_LARGE, "an expression has at most %d characters", PXF_MAX_EXPRESSION);
        return PXF_TOO_LARGE;
    }
    pxf_token *tokens = calloc(strlen(text) + 1, sizeof *tokens);
    if (!tokens)
        return PXF_OUT_OF_MEMORY();

    lexer lex = {.text = text, .at = text};
    do {
        pxf_status status = read_token(&lex, &tokens[*count]);
        if (status != PXF_OK) {
            free(tokens);
            return status;
        }
    } while (tokens[(*count)++].kind != PXF_TOKEN_END);
    *out = tokens;
    return PXF_OK;
}
