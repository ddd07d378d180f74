/* No pointer outlives a temporary, and the host never reads a device's memory. */
#include "cases.hpp"

using pxf::Image;
using Numbers = std::vector<double>;

/* Whether Use<T> compiles for an object with a name, and does not for a temporary. */
template <template <typename> class Use, typename T, typename = void>
constexpr bool compiles = false;
template <template <typename> class Use, typename T>
constexpr bool compiles<Use, T, std::void_t<Use<T>>> = true;
template <template <typename> class Use, typename T>
constexpr bool needs_a_name = compiles<Use, T &> && !compiles<Use, T> && !compiles<Use, const T>;

template <typename T> using Get = decltype(std::declval<T>().get());
template <typename T> using Meta = decltype(std::declval<T>().meta());
template <typename T> using Write = decltype(std::declval<T>()(0, 0) = 1);

static_assert(needs_a_name<Get, pxf::AnyImage> && needs_a_name<Get, Image<float>>);
static_assert(needs_a_name<Get, pxf::Device> && needs_a_name<Get, pxf::Stream>);
static_assert(needs_a_name<Get, pxf::Pipeline> && needs_a_name<Get, pxf::List>);
static_assert(needs_a_name<Meta, pxf::AnyImage> && needs_a_name<Write, Image<float>>);
static_assert(compiles<Get, pxf::Value>); /* its handle lives as long as the pipeline */

static_assert(!std::is_convertible_v<Image<float>, pxf::View<float>>);
static_assert(!std::is_convertible_v<Image<float>, pxf::View<const float>>);
static_assert(!std::is_convertible_v<decltype(pxf::list(Numbers())), pxf_list>);
static_assert(!std::is_reference_v<decltype(Image<float>()(0, 0))>);
static_assert(!std::is_reference_v<decltype(pxf::AnyImage().stream())>);
static_assert(!std::is_reference_v<decltype(pxf::Device().info())>);

void what_is_made_from_a_temporary_keeps_it_alive(void ** /*state*/)
{
    Image<uint8_t> image = pattern<1>(4, 4).fill(1);
    const pxf::AnyImage::Arg three = image * 3;
    const auto table = pxf::list(std::vector<uint8_t>(256, 7));
    const auto boxes = pxf::list(std::vector<std::array<int, 4>>{{0, 0, 2, 2}, {1, 1, 2, 2}});
    pxf::Value total;
    {
        pxf::Pipeline pipeline;
        total = pipeline.input(image.fill(2)).sum();
    }
    /* These take the place of anything that was freed. */
    const std::vector<uint8_t> zeros(256);
    const pxf::AnyImage others[] = {image.fill(9), image * 9};

    assert_true((image + three).max() == Numbers{4});
    assert_true(image.lut(table).max() == Numbers{7});
    assert_int_equal(image.crop_resize(boxes, 3, 3).batch(), 2);
    pxf::check(pxf_run(total.get().pipeline, nullptr));
    assert_true(total.read() == Numbers{32});
}

void a_sample_on_a_device_is_out_of_the_hosts_reach(void ** /*state*/)
{
    assert_throws(PXF_INVALID, "empty", [] { return Image<float>()(0, 0); });
    Image<uint8_t> on_cpu = pattern<1>(4, 4).to(pxf::Device("cpu"));
    assert_int_equal(on_cpu(1, 0), 37);

    pxf_device_info infos[32];
    size_t count = std::min(pxf_device_list(infos, std::size(infos)), std::size(infos));
    size_t tried = 0;
    for (const pxf_device_info *info = infos; info < infos + count; info++) {
        if (!info->usable || info->kind == PXF_CPU)
            continue;
        Image<uint8_t> image = on_cpu.to(pxf::Device(info->name));
        assert_throws(PXF_INVALID, info->name, [&] { image(1, 0) = 0; });
        assert_throws(PXF_INVALID, "to(", [&] { return std::as_const(image)(1, 0); });
        assert_throws(PXF_INVALID, "to(",
                      [&] { return Image<uint8_t>(image.view_batch(0))(1, 0); });
        assert_int_equal(Image<uint8_t>(image.to(pxf::Device()))(1, 0), 37);
        tried++;
    }
    if (tried == 0) {
        print_message("there is neither a CUDA nor an OpenCL device\n");
        skip();
    }
}
