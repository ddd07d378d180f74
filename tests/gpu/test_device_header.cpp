/* The views of device.cuh, tried on host memory that poses as a CUDA device's. */
#include "pixfuse/device.cuh"

#include <array>

#include "pixfuse/pixfuse.h"

extern "C" {
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

pxf_device *pxf_test_pretend_cuda(void);
}

#include <cstring>

static_assert(pxf::sample_type<bool>() == PXF_BOOL && pxf::sample_type<__half>() == PXF_F16);
static_assert(pxf::sample_type<__nv_bfloat16>() == PXF_BF16 &&
              pxf::View<float, 150>::channels == 150);
static_assert(pxf::sample_type<uint8_t>() == PXF_U8 && pxf::sample_type<int8_t>() == PXF_I8);
static_assert(pxf::sample_type<uint16_t>() == PXF_U16 && pxf::sample_type<int16_t>() == PXF_I16);
static_assert(pxf::sample_type<uint32_t>() == PXF_U32 && pxf::sample_type<int32_t>() == PXF_I32);
static_assert(pxf::sample_type<int64_t>() == PXF_I64 && pxf::sample_type<long long>() == PXF_I64);
static_assert(pxf::sample_type<const float>() == PXF_F32 && pxf::sample_type<double>() == PXF_F64);
static_assert(std::is_trivially_copyable_v<pxf::View<float, 3>>);
static_assert(std::is_convertible_v<pxf::View<float>, pxf::View<const float>>);
static_assert(!std::is_convertible_v<pxf::View<const float>, pxf::View<float>>);

static std::array<int16_t, 7 * 5 * 3 * 2> samples;

static pxf_image whole_image(bool planar)
{
    const pxf_layout layout = {planar, 0};
    return pxf_image_wrap(pxf_test_pretend_cuda(), samples.data(), {PXF_I16, 7, 5, 3, 2}, &layout);
}

static void a_view_finds_every_sample(void ** /*state*/)
{
    for (bool planar : {false, true}) {
        pxf_image image = whole_image(planar);
        assert_int_equal(pxf_view_crop(&image, 1, 2, 4, 3, &image), PXF_OK);
        assert_int_equal(pxf_view_flip_y(&image, &image), PXF_OK);
        pxf::View<int16_t, 3> writable;
        assert_int_equal(pxf::make_view(image, &writable), PXF_OK);
        assert_true(writable.width == 4 && writable.height == 3 && writable.batch == 2);
        const pxf::View<const int16_t, 3> view = writable;
        for (int n = 0; n < view.batch; n++)
            for (int y = 0; y < view.height; y++)
                for (int x = 0; x < view.width; x++)
                    for (int c = 0; c < 3; c++)
                        assert_ptr_equal(&view[n](x, y, c), pxf_image_at(&image, x, y, c, n));
        assert_true(view.contains(0, 0) && view.contains(3, 2));
        assert_false(view.contains(-1, 0) || view.contains(0, -1));
        assert_false(view.contains(4, 0) || view.contains(0, 3));
    }
}

template <typename View> static void assert_refused(const pxf_image &image, const char *reason)
{
    View view;
    view.width = view.height = 1;
    assert_int_equal(pxf::make_view(image, &view), PXF_INVALID);
    assert_non_null(std::strstr(pxf_last_error(), reason));
    assert_false(view.contains(0, 0));
}

static void a_mismatch_gives_an_empty_view(void ** /*state*/)
{
    pxf_image image = whole_image(false);
    assert_refused<pxf::View<uint16_t, 3>>(image, "3 x u16");
    assert_refused<pxf::View<int16_t>>(image, "1 x i16");
    image.offset = 1;
    assert_refused<pxf::View<int16_t, 3>>(image, "aligned");
    image = whole_image(false);
    image.device = nullptr;
    assert_refused<pxf::View<int16_t, 3>>(image, "upload");
}

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_view_finds_every_sample),
        cmocka_unit_test(a_mismatch_gives_an_empty_view),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
