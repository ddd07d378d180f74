/* A private X server, and a user at it. Windows are named by the start of their titles. */
#ifndef PXF_TESTS_VIEW_DESKTOP_H
#define PXF_TESTS_VIEW_DESKTOP_H

#include "view/pixels.h"

enum { SCREEN_WIDTH = 1000, SCREEN_HEIGHT = 700 };

/* For cmocka: a group's set-up, and a test's teardown. The server ends with the program. */
int pxf_test_start_desktop(void **state);
int pxf_test_clear_desktop(void **state);

#define DESKTOP_TEST(name) cmocka_unit_test_teardown(name, pxf_test_clear_desktop)

/* Runs xdotool with these words. The viewer has not seen the events yet. */
void pxf_test_xdotool(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Lets the viewer handle all that has happened, and returns what pxf_wait gave. */
int pxf_test_settle(void);

/* The X id, or 0 if there is no such window. */
unsigned long pxf_test_find_window(const char *name);

/* What is on the screen there. It goes to pxf_image_free. */
pxf_image pxf_test_grab(const char *name);

/* Valid until the next call. */
const char *pxf_test_title(const char *name);

/* What a window manager does when the user clicks the cross. */
void pxf_test_ask_to_close(const char *name);

#endif
