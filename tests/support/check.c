#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static _Thread_local char context[256];

void pxf_test_context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void pxf_test_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, context[0] ? "\n  with %s\n" : "%s\n", context);
    _fail(file, line);
    abort();
}

void pxf_test_check_ok(pxf_status status, const char *call, const char *file, int line)
{
    if (status != PXF_OK)
        pxf_test_fail(file, line, "%s gave status %d: %s", call, status, pxf_last_error());
}

void pxf_test_check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        pxf_test_fail(file, line, "\"%s\" is not in \"%s\"", part, text);
}

bool pxf_test_is_near(long double actual, long double expected, long double tolerance)
{
    if (isnan(actual) || isnan(expected))
        return isnan(actual) && isnan(expected);
    if (isinf(actual) || isinf(expected))
        return actual == expected;
    return fabsl(actual - expected) <= tolerance;
}

void pxf_test_check_near(long double actual, long double expected, long double tolerance,
                         const char *name, const char *file, int line)
{
    if (!pxf_test_is_near(actual, expected, tolerance))
        pxf_test_fail(file, line, "%s is %.20Lg, not within %Lg of %.20Lg", name, actual, tolerance,
                      expected);
}

void *pxf_test_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        FAIL("the test could not allocate %zu items of %zu bytes", count, size);
    return memory;
}

void pxf_test_missing(const char *reason)
{
    const char *ci = getenv("CI");
    if (ci && strcmp(ci, "true") == 0)
        FAIL("%s", reason);
    print_message("%s\n", reason);
    skip();
}

void pxf_test_join(pid_t child)
{
    int status = -1;
    assert_true(child > 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
