/* Windows from C++, on a private X server. This links no libpixfuse-io, as test_cxx links no
 * viewer: the header must need only what a program calls. */
#include "cases.hpp"

extern "C" {
#include "view/desktop.h"
}

static void assert_shows(const char *name, const pxf::AnyImage &image, pxf_show_mode mode)
{
    const pxf::AnyImage seen = pxf::AnyImage::own(pxf_test_grab(name));
    pxf_show_params params = {};
    params.mode = mode;
    params.width = seen.width();
    params.height = seen.height();
    const pxf::AnyImage expected = pxf::AnyImage::own(pxf_test_screenshot(image.get(), params));
    assert_true(pxf_test_differing(seen.get(), expected.get(), 1) < 0.002);
}

static pxf::Image<float> slope()
{
    return pxf::Image<float>(300, 200).coord_x() / 300 + 1;
}

static void an_image_shows_itself(void ** /*state*/)
{
    slope().show("depth", pxf::Show::surface);
    pxf_test_settle();
    assert_shows("depth", slope(), PXF_SHOW_SURFACE);
}

static void a_window_keeps_its_mode_and_closes_with_its_object(void ** /*state*/)
{
    {
        pxf::Window first("depth", pxf::Show::surface);
        const pxf::Window window = std::move(first);
        for (const char *caption : {"opened", "opened again"}) {
            window.show(slope(), caption);
            pxf_test_settle();
            assert_shows("depth", slope(), PXF_SHOW_SURFACE);
            assert_non_null(std::strstr(pxf_test_title("depth"), caption));
            pxf_test_ask_to_close("depth");
            assert_int_equal(pxf::wait(5000), pxf::key::closed);
            assert_false(window.is_open());
        }
        window.show(slope());
    }
    assert_false(pxf_window_is_open("depth"));
}

int main()
{
    const CMUnitTest tests[] = {
        DESKTOP_TEST(an_image_shows_itself),
        DESKTOP_TEST(a_window_keeps_its_mode_and_closes_with_its_object),
    };
    return cmocka_run_group_tests(tests, pxf_test_start_desktop, nullptr);
}
