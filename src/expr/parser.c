/* Recursive descent over this part of Python's grammar:
 *
 *     program = { NAME { "," NAME } "=" tuple BREAK } tuple
 *     tuple   = binary { "," binary } [ "," ]
 *     binary  = unary { OPERATOR unary }                by the table of precedence below
 *     unary   = ( "-" | "+" | "~" ) unary | postfix [ "**" unary ]
 *     postfix = atom { "." NAME [ arguments ] }
 *     atom    = NUMBER | STRING | NAME [ arguments ] | "(" [ tuple ] ")" | "[" [ tuple ] "]"
 *
 * PXF_MAX_NESTING bounds the recursion. */
#include <stdlib.h>

#include "base/error.h"
#include "expr/lexer.h"
#include "expr/names.h"

typedef struct parser {
    const pxf_token *token; /* the next one */
    pxf_scope scope;
    pxf_program *program; /* with room for two instructions a token */
    int brackets, signs;  /* how deep we are in each */
} parser;

#define COMPARISON 1 /* the loosest */

static const struct {
    const char *symbol;
    int precedence;
} operators[] = {
    {"<", COMPARISON},  {"<=", COMPARISON}, {">", COMPARISON}, {">=", COMPARISON},
    {"==", COMPARISON}, {"!=", COMPARISON}, {"|", 2},          {"^", 3},
    {"&", 4},           {"<<", 5},          {">>", 5},         {"+", 6},
    {"-", 6},           {"*", 7},           {"/", 7},          {"//", 7},
    {"%", 7},           {"@", 7},
};

#define REFUSE(p, token, ...) PXF_REFUSE_AT((p)->scope.text, (token)->span.start, __VA_ARGS__)

static pxf_status parse_binary(parser *p, int loosest);

static bool is(const pxf_token *token, const char *symbol)
{
    return token->kind == PXF_TOKEN_SYMBOL && pxf_span_is(token->span, symbol);
}

static bool accept(parser *p, const char *symbol)
{
    bool found = is(p->token, symbol);
    p->token += found;
    return found;
}

static bool ends_statement(const pxf_token *token)
{
    return token->kind == PXF_TOKEN_END || token->kind == PXF_TOKEN_BREAK;
}

static bool starts_assignment(const pxf_token *token)
{
    return token->kind == PXF_TOKEN_NAME && is(token + 1, "=");
}

/* How many names a statement gives values to. */
static int64_t count_targets(const pxf_token *token)
{
    int64_t count = 1;
    for (; token->kind == PXF_TOKEN_NAME && is(token + 1, ","); token += 2)
        count++;
    return starts_assignment(token) ? count : 0;
}

static pxf_status expected(const parser *p, const char *what)
{
    const pxf_token *found = p->token;
    const char *advice = pxf_advice_for(found->span);
    if (advice)
        return REFUSE(p, found, "%s", advice);
    if (found->kind == PXF_TOKEN_END)
        return REFUSE(p, found, "expected %s, but the expression ends here", what);
    return REFUSE(p, found, "expected %s", what);
}

/* Adds an instruction whose text runs from `first` to the last token that was read. */
static void emit(parser *p, const pxf_token *first, const pxf_token *place, pxf_instruction next)
{
    pxf_span last = p->token[-1].span;
    next.span.start = first->span.start;
    next.span.length = (size_t)(last.start - first->span.start) + last.length;
    next.place = place->span.start;
    p->program->instructions[p->program->count++] = next;
}

static pxf_status emit_operator(parser *p, const pxf_token *first, const pxf_token *symbol,
                                int operands)
{
    const pxf_operation *operation = pxf_find_operator(symbol->span, operands);
    if (!operation)
        return REFUSE(p, symbol, "no operation has this symbol");
    emit(p, first, symbol,
         (pxf_instruction){.code = PXF_CODE_CALL, .number = operands, .operation = operation});
    return PXF_OK;
}

/* Steps over the token that opens a level. */
static pxf_status deepen(parser *p, int *depth)
{
    if (++*depth > PXF_MAX_NESTING)
        return PXF_FAIL_AT(PXF_TOO_LARGE, p->scope.text, p->token->span.start,
                           "an expression has at most %d levels of nesting", PXF_MAX_NESTING);
    p->token++;
    return PXF_OK;
}

static pxf_status close_bracket(parser *p, const pxf_token *opening)
{
    bool round = is(opening, "(");
    p->brackets--;
    if (accept(p, round ? ")" : "]"))
        return PXF_OK;
    if (ends_statement(p->token))
        return REFUSE(p, opening, "this '%c' is never closed", *opening->span.start);
    return expected(p, round ? "an operator, ',' or ')'" : "an operator, ',' or ']'");
}

static bool ends_items(const pxf_token *token)
{
    return ends_statement(token) || is(token, ")") || is(token, "]");
}

/* Values with commas between them. `single` says that it was one value and no comma. */
static pxf_status parse_items(parser *p, int64_t *count, bool *single)
{
    bool comma = true;
    for (*count = 0; comma && !ends_items(p->token); ++*count) {
        PXF_TRY(parse_binary(p, COMPARISON));
        comma = accept(p, ",");
    }
    *single = *count == 1 && !comma;
    return PXF_OK;
}

static pxf_status parse_brackets(parser *p)
{
    const pxf_token *opening = p->token;
    pxf_instruction sequence = {.code = PXF_CODE_SEQUENCE};
    bool single = false;
    PXF_TRY(deepen(p, &p->brackets));
    PXF_TRY(parse_items(p, &sequence.number, &single));
    PXF_TRY(close_bracket(p, opening));
    if (!single || is(opening, "["))
        emit(p, opening, opening, sequence);
    return PXF_OK;
}

static pxf_status parse_keyword_argument(parser *p, const pxf_operation *operation)
{
    const pxf_token *name = p->token;
    const pxf_parameter *parameter = NULL;
    PXF_TRY(pxf_find_parameter(p->scope.text, operation, name->span, &parameter));
    p->token += 2;
    PXF_TRY(parse_binary(p, COMPARISON));
    emit(p, name + 2, name,
         (pxf_instruction){.code = PXF_CODE_KEYWORD, .keyword = parameter->name});
    return PXF_OK;
}

static bool takes_axis(const pxf_operation *operation)
{
    for (int i = 0; i < pxf_parameter_count(operation); i++)
        if (strcmp(operation->parameters[i].name, "axis") == 0)
            return true;
    return false;
}

static pxf_status parse_positional_argument(parser *p, const pxf_operation *operation,
                                            int64_t position)
{
    /* Otherwise max(a, b) would quietly be the largest sample of a where b is not zero. */
    const char *name = position < PXF_MAX_PARAMETERS ? operation->parameters[position].name : NULL;
    if (name && strcmp(name, "mask") == 0) {
        bool extremum = !strcmp(operation->name, "min") || !strcmp(operation->name, "max");
        return REFUSE(p, p->token, "%s takes further arguments by name, as in mask=%s%s",
                      operation->name, takes_axis(operation) ? " or axis=\"channels\"" : "",
                      extremum ? "; to compare two values, use minimum or maximum" : "");
    }
    return parse_binary(p, COMPARISON);
}

/* From the opening bracket. A method's first argument is on the stack already. */
static pxf_status parse_call(parser *p, const pxf_token *first, const pxf_operation *operation)
{
    const pxf_token *opening = p->token, *name = opening - 1;
    int64_t count = first == name ? 0 : 1;
    bool by_name = false;
    PXF_TRY(deepen(p, &p->brackets));
    for (bool comma = true; comma && !ends_items(p->token); comma = accept(p, ",")) {
        if (count == PXF_MAX_PARAMETERS && !pxf_takes_images(operation) &&
            !pxf_takes_many_channels(operation))
            return REFUSE(p, p->token, "too many arguments for %s", operation->name);
        if (by_name && !starts_assignment(p->token))
            return REFUSE(p, p->token, "an argument without a name cannot follow a named one");
        by_name = starts_assignment(p->token);
        PXF_TRY(by_name ? parse_keyword_argument(p, operation)
                        : parse_positional_argument(p, operation, count));
        count++;
    }
    PXF_TRY(close_bracket(p, opening));
    emit(p, first, name,
         (pxf_instruction){.code = PXF_CODE_CALL, .number = count, .operation = operation});
    return PXF_OK;
}

static pxf_status parse_atom(parser *p)
{
    const pxf_token *token = p->token;
    pxf_instruction atom;
    if (is(token, "(") || is(token, "["))
        return parse_brackets(p);
    if (token->kind == PXF_TOKEN_INTEGER) {
        if (token->integer > INT64_MAX)
            return REFUSE(p, token, "this integer is past i64; a decimal point makes it a float");
        atom = (pxf_instruction){.code = PXF_CODE_INTEGER, .number = (int64_t)token->integer};
    } else if (token->kind == PXF_TOKEN_REAL) {
        atom = (pxf_instruction){.code = PXF_CODE_REAL, .real = token->real};
    } else if (token->kind == PXF_TOKEN_STRING) {
        pxf_span inside = {token->span.start + 1, token->span.length - 2};
        atom = (pxf_instruction){.code = PXF_CODE_TEXT, .text = inside};
    } else if (token->kind != PXF_TOKEN_NAME || pxf_advice_for(token->span)) {
        return expected(p, "a value");
    } else if (is(token + 1, "(")) {
        const pxf_operation *operation = NULL;
        PXF_TRY(pxf_find_operation(p->scope.text, token->span, &operation));
        p->token++;
        return parse_call(p, token, operation);
    } else {
        PXF_TRY(pxf_scope_resolve(&p->scope, token->span, &atom));
    }
    p->token++;
    emit(p, token, token, atom);
    return PXF_OK;
}

/* From after the dot. */
static pxf_status parse_member(parser *p, const pxf_token *first)
{
    const pxf_token *name = p->token;
    if (name->kind != PXF_TOKEN_NAME)
        return expected(p, "the name of an operation");
    p->token++;
    bool width = pxf_span_is(name->span, "width");
    if (width || pxf_span_is(name->span, "height")) {
        if (is(p->token, "("))
            return REFUSE(p, p->token, "width and height are numbers, and take no parentheses");
        emit(p, first, name, (pxf_instruction){.code = width ? PXF_CODE_WIDTH : PXF_CODE_HEIGHT});
        return PXF_OK;
    }
    const pxf_operation *operation = NULL;
    PXF_TRY(pxf_find_operation(p->scope.text, name->span, &operation));
    if (!is(p->token, "("))
        return REFUSE(p, p->token, "'%s' is an operation: write %s()", operation->name,
                      operation->name);
    return parse_call(p, first, operation);
}

static pxf_status parse_postfix(parser *p)
{
    const pxf_token *first = p->token;
    PXF_TRY(parse_atom(p));
    while (accept(p, "."))
        PXF_TRY(parse_member(p, first));
    if (is(p->token, "["))
        return REFUSE(p, p->token,
                      "there is no indexing: write x.channels(0), x.crop(x, y, width, height) or "
                      "x.slice(axis, start, count)");
    return PXF_OK;
}

/* The one integer whose digits are past i64 until the sign is applied. */
static bool starts_lowest_integer(const pxf_token *token)
{
    return is(token, "-") && token[1].kind == PXF_TOKEN_INTEGER &&
           token[1].integer == (uint64_t)INT64_MAX + 1 && !is(token + 2, "**") &&
           !is(token + 2, ".");
}

static pxf_status parse_unary(parser *p)
{
    const pxf_token *first = p->token;
    if (starts_lowest_integer(first)) {
        p->token += 2;
        emit(p, first, first, (pxf_instruction){.code = PXF_CODE_INTEGER, .number = INT64_MIN});
        return PXF_OK;
    }
    bool sign = is(first, "-") || is(first, "+") || is(first, "~");
    if (!sign) {
        PXF_TRY(parse_postfix(p));
        if (!is(p->token, "**"))
            return PXF_OK;
    }
    const pxf_token *symbol = p->token;
    PXF_TRY(deepen(p, &p->signs));
    PXF_TRY(parse_unary(p));
    p->signs--;
    return is(symbol, "+") ? PXF_OK : emit_operator(p, first, symbol, sign ? 1 : 2);
}

/* 0 for a token that is no binary operator. */
static int precedence_of(const pxf_token *token)
{
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (is(token, operators[i].symbol))
            return operators[i].precedence;
    }
    return 0;
}

static pxf_status parse_binary(parser *p, int loosest)
{
    const pxf_token *first = p->token;
    PXF_TRY(parse_unary(p));
    while (precedence_of(p->token) >= loosest) {
        const pxf_token *symbol = p->token++;
        int precedence = precedence_of(symbol);
        PXF_TRY(parse_binary(p, precedence + 1));
        PXF_TRY(emit_operator(p, first, symbol, 2));
        if (precedence == COMPARISON && precedence_of(p->token) == COMPARISON)
            return REFUSE(p, p->token,
                          "comparisons cannot be chained: write (0 < x) & (x < 9), with the "
                          "parentheses");
    }
    return PXF_OK;
}

/* The rest of a statement: a value, or a tuple without brackets. */
static pxf_status parse_value(parser *p)
{
    const pxf_token *first = p->token;
    pxf_instruction tuple = {.code = PXF_CODE_SEQUENCE};
    bool single = false;
    PXF_TRY(parse_items(p, &tuple.number, &single));
    if (tuple.number == 0)
        return expected(p, "a value");
    if (!ends_statement(p->token) && ends_items(p->token))
        return REFUSE(p, p->token, "this '%c' closes nothing", *p->token->span.start);
    if (!ends_statement(p->token))
        return expected(p, "an operator");
    if (!single)
        emit(p, first, first, tuple);
    return PXF_OK;
}

static void skip_breaks(parser *p)
{
    while (p->token->kind == PXF_TOKEN_BREAK)
        p->token++;
}

static pxf_status parse_assignment(parser *p)
{
    const pxf_token *first = p->token;
    int64_t count = count_targets(first);
    p->token += 2 * count;
    PXF_TRY(parse_value(p));
    if (count > 1)
        emit(p, first, first, (pxf_instruction){.code = PXF_CODE_UNPACK, .number = count});
    for (int64_t i = 0; i < count; i++) {
        const pxf_token *name = first + 2 * i;
        pxf_instruction store = {.code = PXF_CODE_STORE};
        PXF_TRY(pxf_scope_assign(&p->scope, name->span, &store.number));
        emit(p, name, name, store);
    }
    return PXF_OK;
}

static pxf_status parse_program(parser *p)
{
    for (skip_breaks(p); count_targets(p->token) > 0;) {
        const pxf_token *name = p->token;
        PXF_TRY(parse_assignment(p));
        skip_breaks(p);
        if (p->token->kind == PXF_TOKEN_END)
            return REFUSE(p, p->token, "a result must follow the last step, as in '...; %.*s'",
                          PXF_SPAN_ARGUMENTS(name->span));
    }
    const pxf_token *result = p->token;
    PXF_TRY(parse_value(p));
    skip_breaks(p);
    if (p->token->kind != PXF_TOKEN_END)
        return REFUSE(p, result,
                      "this value would be lost: name it, as in 'x = ...;', or put it in a tuple "
                      "with the other results");
    return PXF_OK;
}

static pxf_status check_arguments(const char *text, const pxf_named_value *names, size_t count)
{
    if (!text)
        return PXF_REFUSE("the expression is NULL");
    for (size_t i = 0; i < count; i++) {
        if (!names || !names[i].name)
            return PXF_REFUSE("name %zu of the expression's values is NULL", i);
    }
    return PXF_OK;
}

pxf_status pxf_program_parse(const char *text, const pxf_named_value *names, size_t count,
                             pxf_program *out)
{
    *out = (pxf_program){0};
    pxf_token *tokens = NULL;
    size_t token_count = 0;
    PXF_TRY(check_arguments(text, names, count));
    PXF_TRY(pxf_tokenize(text, &tokens, &token_count));

    pxf_span *variables = calloc(count + token_count, sizeof *variables);
    out->instructions = calloc(2 * token_count, sizeof *out->instructions);
    for (size_t i = 0; variables && i < count; i++)
        variables[i] = pxf_span_of(names[i].name);
    parser p = {.token = tokens, .scope = {text, variables, count}, .program = out};
    pxf_status status = variables && out->instructions ? parse_program(&p) : PXF_OUT_OF_MEMORY();
    out->variables = p.scope.count;

    free(variables);
    free(tokens);
    if (status != PXF_OK) {
        free(out->instructions);
        out->instructions = NULL;
    }
    return status;
}

pxf_status pxf_parse_check(const char *text, const pxf_named_value *names, size_t count)
{
    pxf_program program;
    pxf_status status = pxf_program_parse(text, names, count, &program);
    free(program.instructions);
    return status;
}
