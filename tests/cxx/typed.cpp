/* Typed images as their user writes them: files, whole pixels, free functions, and work in place.
 */
#include <filesystem>

#include "cases.hpp"

using pxf::Image;
using Numbers = std::vector<double>;

namespace
{

/* As CUDA's float3 and float4, which this build may not have. */
struct Point {
    float x, y, z;
};

struct alignas(16) Quad {
    float x, y, z, w;
};

struct Folder {
    std::string path = P_tmpdir "/pixfuse-cxx-XXXXXX";

    Folder()
    {
        assert_non_null(mkdtemp(path.data()));
    }

    ~Folder()
    {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    std::string holding(const char *name, const pxf::AnyImage &image) const
    {
        image.save(path + "/" + name);
        return path + "/" + name;
    }
};

template <typename T> Image<T> row(std::vector<T> samples)
{
    return Image<T>::wrap(samples.data(), static_cast<int32_t>(samples.size()), 1).to({});
}

} // namespace

static_assert(std::is_convertible_v<Image<Point> &, pxf::View<Point>>);
static_assert(std::is_convertible_v<Image<Point> &, pxf::View<float, 3>>);
static_assert(std::is_convertible_v<const Image<float, 3> &, pxf::View<const Point>>);
static_assert(!std::is_convertible_v<const Image<Point> &, pxf::View<Point>>);
static_assert(!std::is_convertible_v<Image<Point>, pxf::View<Point>>);
static_assert(!std::is_convertible_v<Image<Point> &, pxf::View<Quad>>);
static_assert(!std::is_convertible_v<Image<Point> &, pxf::View<int, 3>>);

void a_path_keeps_the_values_and_brightness_converts(void ** /*state*/)
{
    const Folder folder;
    const std::string depth = folder.holding("depth.pgm", row<uint16_t>({0, 5000, 65535}));
    assert_true(Image<float>(depth)(1, 0) == 5000 && pxf::load<int>(depth)(2, 0) == 65535);
    assert_true(Image<float>(std::filesystem::path(depth), pxf::Device("cpu"))(1, 0) == 5000);
    assert_true(Image<Point>(depth)(1, 0).z == 5000);
    const Image<float> bright = pxf::load(depth, pxf::brightness);
    assert_true(bright(2, 0) == 1 && pxf::load<float>(depth, pxf::brightness)(2, 0) == 1);
    assert_int_equal(Image<uint8_t>(depth, pxf::brightness)(1, 0), 19);
    assert_throws(PXF_INVALID, "u8 cannot hold", [&] { return Image<uint8_t>(depth); });

    const std::string photo = folder.path + "/photo.ppm";
    pxf::save(photo, pattern<3>(5, 4));
    assert_true((pxf::load(photo) == pattern<3>(5, 4)).all(pxf::Pool::all));
    assert_true(Image<Quad>(photo)(1, 0).y == 96 && Image<Quad>(photo)(1, 0).w == 255);
    assert_true(Image<uint8_t>(photo, pxf::brightness).eq(pattern<3>(5, 4).gray()).all());
    assert_throws(PXF_INVALID, "3 channels, not 1", [&] { return Image<float>(photo); });
    assert_throws(PXF_IO_ERROR, "absent.png", [] { return Image<float>("absent.png"); });
}

void a_pixel_type_reaches_whole_pixels(void ** /*state*/)
{
    const Image<float> z = row<float>({2, 4});
    Image<Point> points = merge(z.coord_x() * z, 1, z);
    points(1, 0).z += 1;
    assert_true(points(1, 0).x == 4 && points(1, 0, 1) == 1 && points[2].max() == 5);

    Image<Quad> quads = merge(points, 9);
    Image<Point> first_three = quads.view_channels(0, 3);
    first_three(1, 0) = {7, 8, 6};
    assert_true(quads(1, 0).y == 8 && quads(1, 0).w == 9);

    assert_throws(PXF_INVALID, "packed", [] { return Image<Point>(2, 2, {}, {true, 0}); });
    assert_throws(PXF_INVALID, "16 bytes",
                  [&] { return Image<Quad>(merge(z, quads).view_channels(1, 4)); });
    assert_throws(PXF_INVALID, "3 x f32", [&] { return Image<Point>(z); });
}

void one_number_converts(void ** /*state*/)
{
    const Image<float> depth = row<float>({0, 1, 3, 9});
    const double middle = depth.mean((depth > 0) & (depth != 9));
    const int64_t far = (depth == 9).count_nonzero();
    assert_true(middle == 2 && far == 1 && std::sqrt(depth.max()) == 3);
    assert_true(depth.max() / depth.count() == 2 + (depth.max() - depth).min() + 0.25);
    assert_throws(PXF_INVALID, "3 numbers", [] { return double(pattern<3>(2, 2).mean()); });
}

void assign_writes_in_place(void ** /*state*/)
{
    Image<uint8_t, 3> image(4, 2);
    const pxf::AnyImage same_pixels = image;
    image.assign(7);
    image.view_crop(0, 0, 1, 1).assign({1, 2, 3});
    image[1].view_crop(2, 1, 2, 1).assign(row<float>({9.6F, 300}));
    image[2] += 1;
    image.view_crop(1, 0, 1, 1) &= 3;
    assert_true(image(0, 0, 1) == 2 && image(2, 1, 1) == 10 && image(3, 1, 1) == 255);
    assert_true(image(1, 0, 0) == 3 && image(1, 1, 2) == 8);
    image.assign(image.flip_x());
    assert_true((same_pixels.view_crop(3, 0, 1, 1).max() == Numbers{1, 2, 4}));
    const Image<int> ramp = row<int>({1, 2, 3, 4});
    ramp.view_crop(1, 0, 3, 1).assign(ramp.view_crop(0, 0, 3, 1));
    assert_true((ramp == row<int>({1, 1, 2, 3})).all());
    assert_throws(PXF_INVALID, "fill", [&] { image.assign(256); });
    assert_throws(PXF_INVALID, "5x5", [&] { image.assign(pattern<3>(5, 5)); });
}

void arrays_go_in_and_out_of_a_pipeline(void ** /*state*/)
{
    std::array<std::array<float, 2>, 2> matrix = {{{1, 0}, {0, 1}}};
    pxf::Pipeline pipeline;
    const pxf::Value z = pipeline.input(row<float>({2, 4}));
    const pxf::Value m = pipeline.parameter(matrix), t = pipeline.parameter(std::array{0.F, 0.F});
    const pxf::Value sums = (matmul(merge(z, 1), m) + t).sum();
    std::array<double, 2> out = {};
    pipeline.run();
    sums.read(out);
    assert_true((out == std::array<double, 2>{6, 2}));

    matrix[1] = {10, 20};
    pipeline.set(m, matrix);
    pipeline.set(t, std::array{0.5F, 1.F});
    pipeline.run();
    sums.read(out);
    assert_true((out == std::array<double, 2>{27, 42}));
    assert_throws(PXF_INVALID, "capacity", [&] { sums.read(out.data(), 1); });
}
