/* cmocka, with the headers that it needs first, and assertions that show the library's message. */
#ifndef PXF_TESTS_SUPPORT_CHECK_H
#define PXF_TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

#include "pixfuse/pixfuse.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Fails the test. Unlike cmocka's own, compilers and linters know that it does not return. */
#define FAIL(...) pxf_test_fail(__FILE__, __LINE__, __VA_ARGS__)

#define assert_ok(call) pxf_test_check_ok(call, #call, __FILE__, __LINE__)
#define assert_contains(text, part) pxf_test_check_contains(text, part, __FILE__, __LINE__)

/* NaN is near NaN, and an infinity is near itself. A tolerance of 0 asks for the same number. */
#define assert_near(actual, expected, tolerance) \
    pxf_test_check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

__attribute__((noreturn)) void pxf_test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void pxf_test_check_ok(pxf_status status, const char *call, const char *file, int line);
void pxf_test_check_contains(const char *text, const char *part, const char *file, int line);
void pxf_test_check_near(long double actual, long double expected, long double tolerance,
                         const char *name, const char *file, int line);

bool pxf_test_is_near(long double actual, long double expected, long double tolerance);

/* Says what a loop is working on. The failures above print it, until the next call. */
void pxf_test_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, to be given to free. The test fails if there is none. */
void *pxf_test_alloc(size_t count, size_t size);

/* Skips the current test for want of something that CI provides; under CI it fails instead. */
void pxf_test_missing(const char *reason);

/* Waits for a child, and fails unless it exits with 0. */
void pxf_test_join(pid_t child);

#endif
