#include "expr/names.h"

#include <math.h>

#include "base/error.h"
#include "expr/nearest.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const struct {
    const char *name;
    pxf_instruction instruction;
} constants[] = {
    {"True", {.code = PXF_CODE_BOOL, .number = 1}},
    {"False", {.code = PXF_CODE_BOOL}},
    {"None", {.code = PXF_CODE_NONE}},
    {"nan", {.code = PXF_CODE_REAL, .real = NAN}},
    {"inf", {.code = PXF_CODE_REAL, .real = INFINITY}},
};

static const char *const advice[][2] = {
    {"and", "there is no 'and': write (x > 0) & (y > 0), with the parentheses"},
    {"&&", "there is no '&&': write (x > 0) & (y > 0), with the parentheses"},
    {"or", "there is no 'or': write (x > 0) | (y > 0), with the parentheses"},
    {"||", "there is no '||': write (x > 0) | (y > 0), with the parentheses"},
    {"not", "there is no 'not': write ~(x > 0), with the parentheses"},
    {"!", "there is no '!': write ~(x > 0), with the parentheses"},
    {"+=", "there is no '+=': write x = x + y"},
    {"-=", "there is no '-=': write x = x - y"},
    {"*=", "there is no '*=': write x = x * y"},
    {"/=", "there is no '/=': write x = x / y"},
    {"if", "there is no 'if': write where(condition, x, y)"},
    {"=", "'=' names a step, as in 'd = a - b; d.mean()'; to compare, write '=='"},
};

/* What NumPy and OpenCV call things, where no count of edits would find ours. */
static const char *const synonyms[][2] = {
    {"astype", "cast"},   {"clip", "clamp"},  {"average", "mean"}, {"avg", "mean"},
    {"uint8", "u8"},      {"int8", "i8"},     {"uint16", "u16"},   {"int16", "i16"},
    {"uint32", "u32"},    {"int32", "i32"},   {"int64", "i64"},    {"float16", "f16"},
    {"half", "f16"},      {"float32", "f32"}, {"float", "f32"},    {"float64", "f64"},
    {"double", "f64"},    {"ln", "log"},      {"grey", "gray"},    {"percentile", "quantile"},
    {"bfloat16", "bf16"},
};

const char *pxf_advice_for(pxf_span token)
{
    for (size_t i = 0; i < COUNT(advice); i++) {
        if (pxf_span_is(token, advice[i][0]))
            return advice[i][1];
    }
    return NULL;
}

static void offer(pxf_nearest *nearest, const char *candidate)
{
    pxf_nearest_offer(nearest, candidate, strlen(candidate));
}

/* Adds a suggestion and the caret to the message that the caller has just left. */
static pxf_status suggest(const char *text, pxf_span name, const pxf_nearest *nearest)
{
    pxf_span best = {nearest->best, nearest->best_length};
    for (size_t i = 0; i < COUNT(synonyms); i++) {
        if (pxf_span_is(name, synonyms[i][0]))
            best = pxf_span_of(synonyms[i][1]);
    }
    if (best.start)
        pxf_fail(PXF_INVALID, "%s; did you mean '%.*s'?", pxf_last_error(),
                 PXF_SPAN_ARGUMENTS(best));
    pxf_point_at(text, name.start);
    return PXF_INVALID;
}

static const pxf_operation *operation_named(pxf_span name)
{
    size_t i = 0;
    while (pxf_operation_at(i) && !pxf_span_is(name, pxf_operation_at(i)->name))
        i++;
    return pxf_operation_at(i);
}

static bool is_choice(pxf_span name)
{
    for (size_t i = 0; pxf_operation_at(i); i++) {
        const pxf_operation *operation = pxf_operation_at(i);
        for (int j = 0; j < pxf_parameter_count(operation); j++) {
            const char *const *choice = operation->parameters[j].choices;
            for (; choice && *choice; choice++) {
                if (pxf_span_is(name, *choice))
                    return true;
            }
        }
    }
    return false;
}

static bool find_constant(pxf_span name, pxf_instruction *out)
{
    for (size_t i = 0; i < COUNT(constants); i++) {
        if (pxf_span_is(name, constants[i].name)) {
            *out = constants[i].instruction;
            return true;
        }
    }
    for (pxf_type type = PXF_BOOL; pxf_type_name(type); type++) {
        if (pxf_span_is(name, pxf_type_name(type))) {
            *out = (pxf_instruction){.code = PXF_CODE_TEXT, .text = name};
            return true;
        }
    }
    return false;
}

/* The scope's count if there is none. */
static size_t find_variable(const pxf_scope *scope, pxf_span name)
{
    size_t i = 0;
    while (i < scope->count && !pxf_spans_equal(scope->variables[i], name))
        i++;
    return i;
}

static pxf_status refuse_name(const pxf_scope *scope, pxf_span name)
{
    /* A shell eats the inner quotes of "a.resize(9, 9, method="area")". */
    if (is_choice(name) && operation_named(name))
        return PXF_REFUSE_AT(scope->text, name.start,
                             "'%.*s' is an operation: write %.*s(...); a choice goes in quotes",
                             PXF_SPAN_ARGUMENTS(name), PXF_SPAN_ARGUMENTS(name));
    if (is_choice(name))
        return PXF_REFUSE_AT(scope->text, name.start,
                             "unknown name '%.*s'; a choice goes in quotes: \"%.*s\"",
                             PXF_SPAN_ARGUMENTS(name), PXF_SPAN_ARGUMENTS(name));
    if (operation_named(name))
        return PXF_REFUSE_AT(scope->text, name.start, "'%.*s' is an operation: write %.*s(...)",
                             PXF_SPAN_ARGUMENTS(name), PXF_SPAN_ARGUMENTS(name));

    pxf_nearest nearest = {.word = name.start, .length = name.length};
    for (size_t i = 0; i < scope->count; i++)
        pxf_nearest_offer(&nearest, scope->variables[i].start, scope->variables[i].length);
    for (size_t i = 0; i < COUNT(constants); i++)
        offer(&nearest, constants[i].name);
    for (pxf_type type = PXF_BOOL; pxf_type_name(type); type++)
        offer(&nearest, pxf_type_name(type));

    pxf_fail(PXF_INVALID, "unknown name '%.*s'", PXF_SPAN_ARGUMENTS(name));
    if (!nearest.best && scope->count <= 8) {
        for (size_t i = 0; i < scope->count; i++)
            pxf_fail(PXF_INVALID, "%s%s%.*s%s", pxf_last_error(),
                     i ? ", " : " (known here: ", PXF_SPAN_ARGUMENTS(scope->variables[i]),
                     i + 1 < scope->count ? "" : ")");
    }
    return suggest(scope->text, name, &nearest);
}

pxf_status pxf_scope_resolve(const pxf_scope *scope, pxf_span name, pxf_instruction *out)
{
    size_t variable = find_variable(scope, name);
    *out = (pxf_instruction){.code = PXF_CODE_LOAD, .number = (int64_t)variable};
    return variable < scope->count || find_constant(name, out) ? PXF_OK : refuse_name(scope, name);
}

pxf_status pxf_scope_assign(pxf_scope *scope, pxf_span name, int64_t *out)
{
    pxf_instruction constant;
    if (find_constant(name, &constant) || pxf_advice_for(name))
        return PXF_REFUSE_AT(scope->text, name.start,
                             "'%.*s' has a meaning already, so it cannot name a step",
                             PXF_SPAN_ARGUMENTS(name));
    size_t variable = find_variable(scope, name);
    if (variable == scope->count)
        scope->variables[scope->count++] = name;
    *out = (int64_t)variable;
    return PXF_OK;
}

pxf_status pxf_find_operation(const char *text, pxf_span name, const pxf_operation **out)
{
    *out = operation_named(name);
    if (*out)
        return PXF_OK;
    pxf_nearest nearest = {.word = name.start, .length = name.length};
    pxf_nearest_offer_operations(&nearest);
    offer(&nearest, "width");
    offer(&nearest, "height");
    pxf_fail(PXF_INVALID, "unknown operation '%.*s'", PXF_SPAN_ARGUMENTS(name));
    return suggest(text, name, &nearest);
}

pxf_status pxf_find_parameter(const char *text, const pxf_operation *operation, pxf_span name,
                              const pxf_parameter **out)
{
    int count = pxf_parameter_count(operation);
    pxf_nearest nearest = {.word = name.start, .length = name.length};
    for (int i = 0; i < count; i++) {
        *out = &operation->parameters[i];
        if (pxf_span_is(name, (*out)->name))
            return PXF_OK;
        offer(&nearest, (*out)->name);
    }
    pxf_fail(PXF_INVALID, "%s has no argument '%.*s'", operation->name, PXF_SPAN_ARGUMENTS(name));
    for (int i = 0; !nearest.best && i < count; i++)
        pxf_fail(PXF_INVALID, "%s%s%s", pxf_last_error(), i ? ", " : "; it takes ",
                 operation->parameters[i].name);
    return suggest(text, name, &nearest);
}

const pxf_operation *pxf_find_operator(pxf_span symbol, int operands)
{
    if (operands == 1 && pxf_span_is(symbol, "-"))
        return pxf_operation_find("neg");
    for (size_t i = 0; pxf_operation_at(i); i++) {
        const pxf_operation *operation = pxf_operation_at(i);
        if (operation->symbol && pxf_span_is(symbol, operation->symbol) &&
            pxf_parameter_count(operation) == operands)
            return operation;
    }
    return NULL;
}

bool pxf_takes_many_channels(const pxf_operation *operation)
{
    return strcmp(operation->name, "merge") == 0 || strcmp(operation->name, "channels") == 0;
}
