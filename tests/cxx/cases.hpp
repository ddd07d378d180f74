/* What the files of the test share. */
#ifndef PXF_TESTS_CXX_CASES_HPP
#define PXF_TESTS_CXX_CASES_HPP

#include <cstring>

#include "pixfuse/pixfuse.hpp"

extern "C" {
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
}

/* Samples that differ from their neighbours, from 0 to 250. */
template <int Channels> pxf::Image<uint8_t, Channels> pattern(int width, int height, int seed = 0)
{
    pxf::Image<uint8_t, Channels> image(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < Channels; c++)
                image(x, y, c) = static_cast<uint8_t>((x * 37 + y * 101 + c * 59 + seed) % 251);
    return image;
}

template <typename Code> void assert_throws(pxf_status status, const char *part, Code code)
{
    try {
        code();
    } catch (const pxf::Error &error) {
        if (error.status() != status || !std::strstr(error.what(), part))
            fail_msg("expected \"%s\", got status %d: %s", part, error.status(), error.what());
        return;
    }
    fail_msg("nothing was thrown, where \"%s\" was expected", part);
}

void every_row_of_the_table_is_a_method(void **state);
void operators_mean_what_they_do_in_an_expression(void **state);
void what_is_made_from_a_temporary_keeps_it_alive(void **state);
void a_sample_on_a_device_is_out_of_the_hosts_reach(void **state);
void a_path_keeps_the_values_and_brightness_converts(void **state);
void a_pixel_type_reaches_whole_pixels(void **state);
void one_number_converts(void **state);
void assign_writes_in_place(void **state);
void arrays_go_in_and_out_of_a_pipeline(void **state);
void functions_take_numbers_in_any_place(void **state);
void options_go_by_place_by_type_or_by_keyword(void **state);

#endif
