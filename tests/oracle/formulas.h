/* What the pointwise operations mean, where that is a formula of the samples `a` and `b`. A line
 * here puts an operation in the sweeps and the random pipelines. It has the operation's constant,
 * its name, the rule for its type, the ulps that a real may be off by, and the formula, whose
 * functions are those of tgmath.h. */
#ifndef PXF_TESTS_ORACLE_FORMULAS_H
#define PXF_TESTS_ORACLE_FORMULAS_H

typedef enum pxf_oracle_result {
    GIVES_WIDENED, /* of integers, the smallest type that holds every result; else a real */
    GIVES_SAME,    /* of integers, the type of `a`; else a real */
    GIVES_HOLDING, /* of integers, the smallest type that holds both operands; else a real */
    GIVES_REAL,
    GIVES_BOOL,
} pxf_oracle_result;

/* Whether rounding the quotient towards 0, as fmod does, rounds it up. */
#define ROUNDS_UP(a, b) (fmod(a, b) != 0 && ((a) < 0) != ((b) < 0))
#define FLOORED_REMAINDER(a, b) (ROUNDS_UP(a, b) ? fmod(a, b) + (b) : copysign(fmod(a, b), b))
#define FLOORED_QUOTIENT(a, b) \
    ((b) == 0 ? (a) / (b) : copysign(rint(((a)-fmod(a, b)) / (b)) - ROUNDS_UP(a, b), (a) / (b)))

// clang-format off
#define UNARY_FORMULAS(X) \
    X(DO_NEG,      "neg",      GIVES_WIDENED, 0, -a) \
    X(DO_ABS,      "abs",      GIVES_WIDENED, 0, fabs(a)) \
    X(DO_SQUARE,   "square",   GIVES_WIDENED, 0, a * a) \
    X(DO_SQRT,     "sqrt",     GIVES_REAL,    0, sqrt(a)) \
    X(DO_EXP,      "exp",      GIVES_REAL,    2, exp(a)) \
    X(DO_LOG,      "log",      GIVES_REAL,    2, log(a)) \
    X(DO_SIN,      "sin",      GIVES_REAL,    4, sin(a)) \
    X(DO_COS,      "cos",      GIVES_REAL,    4, cos(a)) \
    X(DO_TANH,     "tanh",     GIVES_REAL,    4, tanh(a)) \
    X(DO_SIGMOID,  "sigmoid",  GIVES_REAL,    4, 1 / (1 + exp(-a))) \
    X(DO_SIGN,     "sign",     GIVES_SAME,    0, isnan(a) ? a : (a > 0) - (a < 0)) \
    X(DO_FLOOR,    "floor",    GIVES_SAME,    0, floor(a)) \
    X(DO_CEIL,     "ceil",     GIVES_SAME,    0, ceil(a)) \
    X(DO_ROUND,    "round",    GIVES_SAME,    0, rint(a)) \
    X(DO_ISNAN,    "isnan",    GIVES_BOOL,    0, isnan(a) != 0) \
    X(DO_ISFINITE, "isfinite", GIVES_BOOL,    0, isfinite(a) != 0)

#define BINARY_FORMULAS(X) \
    X(DO_ADD,      "add",      GIVES_WIDENED, 0, a + b) \
    X(DO_SUB,      "sub",      GIVES_WIDENED, 0, a - b) \
    X(DO_MUL,      "mul",      GIVES_WIDENED, 0, a * b) \
    X(DO_DIV,      "div",      GIVES_REAL,    0, a / b) \
    X(DO_POW,      "pow",      GIVES_REAL,    4, pow(a, b)) \
    X(DO_FLOOR_DIV, "floor_div", GIVES_WIDENED, 2, FLOORED_QUOTIENT(a, b)) \
    X(DO_MOD,      "mod",      GIVES_HOLDING, 0, FLOORED_REMAINDER(a, b)) \
    X(DO_ATAN2,    "atan2",    GIVES_REAL,    4, atan2(a, b)) \
    X(DO_HYPOT,    "hypot",    GIVES_REAL,    2, hypot(a, b)) \
    X(DO_ABSDIFF,  "absdiff",  GIVES_WIDENED, 0, fabs(a - b))
// clang-format on

#define FORMULAS(X) UNARY_FORMULAS(X) BINARY_FORMULAS(X)

#endif
