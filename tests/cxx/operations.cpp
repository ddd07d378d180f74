/* Each method, on an image and on a value, against the same thing in the expression language. */
#include <set>

#include "cases.hpp"

namespace
{

using Numbers = std::vector<double>;

/* The type and shape, then every sample. */
Numbers numbers(const pxf::AnyImage &image)
{
    pxf_shape shape = image.shape();
    Numbers out = {double(shape.type), double(shape.width), double(shape.channels)};
    out.resize(3 + size_t(shape.width) * shape.height * shape.channels * shape.batch);
    shape.type = PXF_F64;
    image.cast(PXF_F64).replace(__builtin_nan(""), -1).copy_to(pxf::AnyImage::wrap(&out[3], shape));
    return out;
}

template <typename N> Numbers numbers(const std::vector<N> &result)
{
    return {result.begin(), result.end()};
}

Numbers numbers(const std::vector<pxf_summary> &result)
{
    const pxf_channel_summary &last = result.at(0).channel[2];
    return {last.mean, last.std, last.max};
}

struct Bench {
    pxf::AnyImage x = pattern<3>(7, 5), y = pattern<3>(7, 5, 90).maximum(x.flip_x());
    pxf::Pipeline pipeline;
    pxf::Value a = pipeline.input(x), b = pipeline.input(y);
    std::set<std::string> seen;

    Numbers run(pxf_value value)
    {
        pxf_value_info info;
        pxf::check(pxf_describe(value, &info));
        if (info.kind == PXF_IMAGE) {
            outputs.emplace_back(info.shape);
            pxf_output(value, outputs.back().get());
            pipeline.run();
            return numbers(outputs.back());
        }
        pipeline.run();
        if (info.kind == PXF_SUMMARY) {
            std::vector<pxf_summary> summaries(1);
            pxf::check(pxf_read_stats(value, nullptr, summaries.data(), 1));
            return numbers(summaries);
        }
        Numbers out(info.entries * info.shape.channels);
        pxf::check(pxf_read(value, nullptr, out.data(), out.size()));
        return out;
    }

    pxf_status parse(const std::string &text, pxf_result **out) const
    {
        const pxf_named_value names[] = {{"a", a.get()}, {"b", b.get()}};
        return pxf_parse(pipeline.get(), text.c_str(), names, 2, out);
    }

    static bool is_valid(const char *text)
    {
        pxf_result *result = nullptr;
        const pxf_status status = Bench().parse(text, &result);
        pxf_result_free(&result);
        return status == PXF_OK;
    }

    void compare(const std::string &text, const Numbers &at_once, const pxf::Value &fused)
    {
        pxf_result *result = nullptr;
        pxf::check(parse(text, &result));
        Numbers expected = run(result->value);
        pxf_result_free(&result);
        if (at_once != expected)
            fail_msg("%s differs on an image", text.c_str());
        if (run(fused.get()) != expected)
            fail_msg("%s differs on a value", text.c_str());
        for (size_t dot = 0; (dot = text.find('.', dot + 1)) != std::string::npos;)
            seen.insert(text.substr(dot + 1, text.find('(', dot) - dot - 1));
    }

    /* `code` is called with images, and again with values. */
    template <typename Code>
    static void check(std::set<std::string> &seen, const char *text, Code code)
    {
        Bench bench;
        bench.compare(text, numbers(code(bench.x, bench.y)), code(bench.a, bench.b));
        seen.merge(bench.seen);
    }

    std::vector<pxf::AnyImage> outputs;
};

} // namespace

#define AS(text, ...)        \
    Bench::check(seen, text, \
                 [&](const auto &a, [[maybe_unused]] const auto &b) { return __VA_ARGS__; })
#define SAME(...) AS(#__VA_ARGS__, __VA_ARGS__)

/* A plain operation is checked on those of these operands that it takes, and must take some. */
#define IF_VALID(...) (Bench::is_valid(#__VA_ARGS__) ? SAME(__VA_ARGS__) : void())
#define PLAIN_UNARY(name) IF_VALID(a.name()), IF_VALID((a / 7 - 9).name())
#define PLAIN_BINARY(name) IF_VALID(a.name(b)), IF_VALID(a.name(2))
#define PLAIN_TERNARY(name) SAME(a.name(b, 90))

static void check_filters(std::set<std::string> &seen)
{
    // clang-format off
    SAME(a.gaussian(0.8)); SAME(a.gaussian(2, 1)); SAME(a.box(2)); SAME(a.pyr_down());
    SAME(a.erode(1)); SAME(a.dilate(1)); SAME(a.median_filter(1)); SAME(a.sobel(0, 1));
    SAME(a.laplacian()); SAME(a.pad(9, 9, 9, 9).equalize()); SAME(a.bilateral(1, 2, 50));
    SAME(a.psnr(b)); SAME(a.psnr(b, 100)); SAME(a.gray().psnr(b));
    SAME(a.resize(14, 12).ssim(b.resize(14, 12)));
    SAME(a.resize(14, 12).ssim(b.resize(14, 12), 100));
    // clang-format on
#define OPTIONS "mask=b > 90, border='constant', fill=9)"
    AS("a.gaussian(2, 1, " OPTIONS, a.gaussian(2, 1, b > 90, PXF_BORDER_CONSTANT, 9));
    AS("a.box(1, " OPTIONS, a.box(1, b > 90, PXF_BORDER_CONSTANT, 9));
    AS("a.pyr_down(" OPTIONS, a.pyr_down(b > 90, PXF_BORDER_CONSTANT, 9));
    AS("a.median_filter(1, " OPTIONS, a.median_filter(1, b > 90, PXF_BORDER_CONSTANT, 9));
    AS("a.erode(2, 'disc', " OPTIONS,
       a.erode(2, PXF_FOOTPRINT_DISC, b > 90, PXF_BORDER_CONSTANT, 9));
    AS("a.dilate(2, 'cross', " OPTIONS,
       a.dilate(2, PXF_FOOTPRINT_CROSS, b > 90, PXF_BORDER_CONSTANT, 9));
#undef OPTIONS
    AS("a.box(2, border='symmetric')", a.box(2, {}, PXF_BORDER_SYMMETRIC));
    AS("a.shift(2, -1, border='wrap')", a.shift(2, -1, {}, PXF_BORDER_WRAP));
    AS("a.pad(1, 2, 3, 4, border='reflect')", a.pad(1, 2, 3, 4, {}, PXF_BORDER_REFLECT));
    AS("a.sobel(1, 0, 5, 'replicate')", a.sobel(1, 0, 5, PXF_BORDER_REPLICATE));
    AS("a.laplacian('constant', 9)", a.laplacian(PXF_BORDER_CONSTANT, 9));

    const std::vector<std::array<float, 5>> rows = {
        {1, 2, 3, 4, 5}, {0, 0.5, 0, 0, 0}, {-1, 0, 0, 0, 9}};
    AS("a.correlate([[1, 2, 3, 4, 5], [0, 1 / 2, 0, 0, 0], [-1, 0, 0, 0, 9]])",
       a.correlate(pxf::list(rows)));
    AS("a.correlate([[1], [2], [4]], 'wrap')",
       a.correlate(pxf::list(std::vector{1, 2, 4}), PXF_BORDER_WRAP));
    AS("a.convolve([1, 2, 4], 'constant', 9)", a.convolve({1, 2, 4}, PXF_BORDER_CONSTANT, 9));
    AS("a.convolve(b.gray())", a.convolve(b.gray()));
}

static void check_channels_and_axes(std::set<std::string> &seen)
{
    // clang-format off
    SAME((a / 64).softmax()); SAME(a.dot(b)); SAME(a.cross(b)); SAME(a.outer(b));
    SAME(a.gt(200).any()); SAME(a.gt(9).all());
    // clang-format on
    const std::vector<std::array<float, 2>> matrix = {{1, 2}, {0.5, 0}, {-1, 9}};
    AS("a.matmul([[1, 2], [1 / 2, 0], [-1, 9]])", a.matmul(pxf::list(matrix)));
    AS("a.slice('x', 5, 3, -2)", a.slice(PXF_AXIS_X, 5, 3, -2));
    AS("a.slice('channels', 1, 2)", a.slice(PXF_AXIS_CHANNELS, 1, 2));
    AS("a.cast(bf16)", a.cast(PXF_BF16));
    AS("(a >> 6).lut([7, 8], fill=9)",
       a.shift_right(6).lut(pxf::list(std::vector<uint8_t>{7, 8}), 9));
    AS("(a >> 7).replace(1, 9, per='pixel')", a.shift_right(7).replace(1, 9, pxf::Per::pixel));
    AS("a.keep(20, 240).count(per='pixel')", a.keep(20, 240).count(pxf::Per::pixel));
    AS("(a >> 7).count_nonzero(per='pixel')", a.shift_right(7).count_nonzero(pxf::Per::pixel));
    AS("merge(a, b, a, merge(b, b))", pxf::merge(std::vector{a, b, a, b, b}));
    AS("merge(a.channels(2, 0, 1, 1), a.channels(0, 2))", a.channels({2, 0, 1, 1, 0, 2}));
#define ALONG(name) AS("(a >> 6)." #name "(axis='y')", a.shift_right(6).name(pxf::Axis::y))
    // clang-format off
    ALONG(count); ALONG(sum); ALONG(mean); ALONG(std); ALONG(l1); ALONG(l2); ALONG(min); ALONG(max);
    ALONG(argmin); ALONG(argmax); ALONG(any); ALONG(all);
    // clang-format on
#undef ALONG

    Bench bench;
    const pxf::Image<uint8_t, 6> six = bench.x.merge(bench.y);
    const pxf::Value stats = bench.a.merge(bench.b).stats();
    bench.pipeline.run();
    for (const auto &each : {six.channel_stats(), stats.read_channel_stats()})
        assert_true(each.size() == 6 && each[5].sum == bench.y.sum()[2]);
}

static void check_geometry(std::set<std::string> &seen)
{
    // clang-format off
    SAME(a.transpose()); SAME(a.rot90()); SAME(a.rot90(-2)); SAME(a.center_crop(4, 8));
    SAME(a.center_crop(4, 8, 9)); SAME(a.rotate(30)); SAME(a.remap(b.gray() / 40, a.gray() / 60));
    SAME(a.scatter(b.gray() / 90, a.gray() / 90, 3, 2)); SAME(a.noise(7));
    // clang-format on
    AS("a.resize(4)", a.resize(4));
    AS("a.resize(height=4)", a.resize({}, 4));
    AS("a.resize(shorter=4)", a.resize(pxf::arg::shorter = 4));
    AS("a.letterbox(4, 6, method='nearest')", a.letterbox(4, 6, {}, false, PXF_NEAREST));
    AS("a.rotate(30, True, 'cubic', 'constant', 9)",
       a.rotate(30, true, PXF_CUBIC, PXF_BORDER_CONSTANT, 9));
    AS("a.remap(b.gray(), a.gray(), 'nearest', 'wrap')",
       a.remap(b.gray(), a.gray(), PXF_NEAREST, PXF_BORDER_WRAP));
    AS("a.scatter(b.gray() / 90, a.gray() / 90, 3, 2, 'max')",
       a.scatter(b.gray() / 90, a.gray() / 90, 3, 2, PXF_PICK_MAX));
    AS("a.warp([[1, 1 / 4, -1], [0, 2, 0]])", a.warp({1, 0.25, -1, 0, 2, 0}));
    const std::vector<std::array<double, 3>> matrix = {{1, 0, -1}, {0, 2, 0}, {0.125, 0, 1}};
    AS("a.warp([[1, 0, -1], [0, 2, 0], [1 / 8, 0, 1]], 6, 4, True, 'cubic', 'reflect')",
       a.warp(pxf::list(matrix), 6, 4, true, PXF_CUBIC, PXF_BORDER_REFLECT));

    const std::vector<std::array<int32_t, 4>> boxes = {{1, 1, 5, 4}, {0, 2, 3, 3}};
    AS("a.stack(b).crop_resize([[1, 1, 5, 4], [0, 2, 3, 3]], 3, 2, 'xywh', 'cubic', True, [1, 0], "
       "True)",
       a.stack(b).crop_resize(pxf::list(boxes), 3, 2, PXF_XYWH, PXF_CUBIC, true, {1, 0}, true));
    AS("a.stack(b).draw_rects([[1, 1, 5, 4], [0, 2, 3, 3]], 9, index=[1, 0])",
       a.stack(b).draw_rects(pxf::list(boxes), 9, 1, PXF_XYWH, {1, 0}));

    AS("a.noise(7, 'normal')", a.noise(7, PXF_NORMAL));
    AS("a.gray().demosaic('rggb')", a.gray().demosaic(PXF_RGGB));
    AS("a.gray().demosaic('bggr')", a.gray().demosaic(PXF_BGGR));
    AS("a.gray().demosaic('grbg')", a.gray().demosaic(PXF_GRBG));
    AS("a.gray().demosaic('gbrg')", a.gray().demosaic(PXF_GBRG));
    AS("a.crop(0, 0, 6, 5).channels(0, 1).from_yuyv('bt601', 'limited')",
       a.crop(0, 0, 6, 5).channels({0, 1}).from_yuyv(PXF_BT601, PXF_RANGE_LIMITED));
    AS("a.gray().from_i420(a.gray().pyr_down(), b.gray().pyr_down(), 'bt709', 'full')",
       a.gray().from_i420(a.gray().pyr_down(), b.gray().pyr_down(), PXF_BT709, PXF_RANGE_FULL));
}

/* `code` gives the same on a batch of mixed sizes, at once and in a pipeline, as on each image. */
template <typename Code> static void check_mixed(Code code)
{
    const std::vector photos = {pattern<3>(7, 5), pattern<3>(4, 9, 90)};
    const Numbers expected = numbers(code(photos[0]).stack(code(photos[1])));
    assert_true(numbers(code(pxf::batch(photos))) == expected);

    pxf::Pipeline pipeline;
    const pxf::AnyImage fused = pipeline.output(code(pipeline.input(pxf::batch(photos))));
    pipeline.run();
    assert_true(numbers(fused) == expected);
}

static void check_mixed_sizes(std::set<std::string> &seen)
{
    check_mixed([](const auto &a) { return a.resize(3, 4); });
    check_mixed([](const auto &a) { return a.letterbox(6, 6, 9, true, PXF_CUBIC); });
    check_mixed([](const auto &a) { return a.center_crop(5, 6, 9); });
    check_mixed([](const auto &a) { return a.warp({1, 0.25, -1, 0, 2, 0}, 6, 4, true); });
    const std::vector<std::array<int32_t, 4>> box = {{1, 1, 3, 4}}, twice = {box[0], box[0]};
    const pxf::AnyImage wide = pattern<3>(7, 5), tall = pattern<3>(4, 9, 90);
    const pxf::AnyImage crops =
        pxf::batch({wide, tall})
            .crop_resize(pxf::list(twice), 2, 2, PXF_XYWH, PXF_LINEAR, false, {1, 0});
    assert_true(numbers(crops) == numbers(tall.crop_resize(pxf::list(box), 2, 2)
                                              .stack(wide.crop_resize(pxf::list(box), 2, 2))));
    seen.insert("batch");
}

void every_row_of_the_table_is_a_method(void ** /*state*/)
{
    std::set<std::string> seen;
    // clang-format off
    /* Written by `make generate`: */
    PLAIN_BINARY(add); PLAIN_BINARY(sub); PLAIN_BINARY(mul); PLAIN_BINARY(div);
    PLAIN_BINARY(floor_div); PLAIN_BINARY(mod); PLAIN_UNARY(neg); PLAIN_UNARY(abs);
    PLAIN_UNARY(sign); PLAIN_BINARY(absdiff); PLAIN_UNARY(square); PLAIN_UNARY(floor);
    PLAIN_UNARY(ceil); PLAIN_UNARY(round); PLAIN_BINARY(minimum); PLAIN_BINARY(maximum);
    PLAIN_TERNARY(clamp); PLAIN_BINARY(shift_left); PLAIN_BINARY(shift_right); PLAIN_BINARY(pow);
    PLAIN_UNARY(sqrt); PLAIN_UNARY(exp); PLAIN_UNARY(log); PLAIN_UNARY(sin); PLAIN_UNARY(cos);
    PLAIN_BINARY(atan2); PLAIN_BINARY(hypot); PLAIN_UNARY(tanh); PLAIN_UNARY(sigmoid);
    PLAIN_BINARY(lt); PLAIN_BINARY(le); PLAIN_BINARY(gt); PLAIN_BINARY(ge); PLAIN_BINARY(eq);
    PLAIN_BINARY(ne); PLAIN_UNARY(isnan); PLAIN_UNARY(isfinite); PLAIN_BINARY(bit_and);
    PLAIN_BINARY(bit_or); PLAIN_BINARY(bit_xor); PLAIN_UNARY(bit_not); PLAIN_TERNARY(where);
    /* End of what it writes. */

    SAME(a.pow(0.5)); SAME(a.gt(37)); SAME(a.ge(37)); SAME(a.clamp(20, 90));
    SAME(a.fill(9)); SAME(a.replace(37, 1)); SAME(a.threshold(100, 1, 2)); SAME(a.keep(20, 90));
    SAME(a.mask(b.gt(150), 4)); SAME(a.gray()); SAME(a.rgb()); SAME(a.rgba()); SAME(a.rgba(7));
    SAME(a.merge(b.gray())); SAME(a.crop(1, 2, 4, 3)); SAME(a.flip_x()); SAME(a.flip_y());
    SAME(a.resize(4, 3)); SAME(a.valid()); SAME(a.valid(37)); SAME(a.coord_x()); SAME(a.coord_y());
    SAME(a.shift(2, -1)); SAME(a.shift(2, -1, 9)); SAME(a.pad(1, 2, 3, 4, 9)); SAME(a.stack(b, a));
    SAME(a.letterbox(4, 6)); SAME(a.decimate(2));
    SAME(a.fraction_below(90));
    SAME(a.count()); SAME(a.count_nan()); SAME(a.count_inf()); SAME(a.count_nonzero());
    SAME(a.count_in_range(20, 90)); SAME(a.sum()); SAME(a.mean()); SAME(a.std()); SAME(a.l1());
    SAME(a.l2()); SAME(a.linf()); SAME(a.rms()); SAME(a.min()); SAME(a.max()); SAME(a.argmin());
    SAME(a.argmax()); SAME(a.median()); SAME(a.quantile(0.3)); SAME(a.stats());
    SAME(a.histogram()); SAME(a.histogram(5, 10, 200));
    // clang-format on
    AS("a.cast(i8)", a.cast(PXF_I8));
    AS("a.convert(u16)", a.convert(PXF_U16));
    AS("a.reinterpret(i8)", a.reinterpret(PXF_I8));
    AS("a.channels(2, 0)", a.channels({2, 0}));
    AS("a.threshold(100, above=2)", a.threshold(100, {}, 2));
    AS("a.resize(4, 3, 'cubic')",
       a.resize(4, 3, {PXF_CUBIC, PXF_ALIGN_DEFAULT, false, {}, PXF_HOLES_SKIP}));
    AS("a.decimate(2, mask=b > 150)", a.decimate(2, b > 150));
    AS("a.letterbox(4, 6, 9, True)", a.letterbox(4, 6, 9, true));
    AS("a.stack(b)", pxf::stack(std::vector{a, b}));
    AS("a.convert(f32).to_srgb()", a.convert(PXF_F32).to_srgb());
    AS("a.convert(f32).from_srgb()", a.convert(PXF_F32).from_srgb());
    AS("a.convert(f32).to_hsv()", a.convert(PXF_F32).to_hsv());
    AS("a.convert(f32).from_hsv()", a.convert(PXF_F32).from_hsv());
    AS("a.gray().colormap()", a.gray().colormap());
    AS("a.gray().valid().colormap(20, 90, 'viridis', [1, 2, 3])",
       a.gray().valid().colormap(20, 90, PXF_PALETTE_VIRIDIS, {1, 2, 3}));
    AS("a.gray().valid().bilateral(1, 2, 50)", a.gray().valid().bilateral(1, 2, 50));
    AS("a.keep(20, 90).fill_holes(1, 'min')", a.keep(20, 90).fill_holes(1, PXF_PICK_MIN));
    AS("a.gray().from_nv12(b.crop(0, 0, 4, 3).channels(0, 1), 'bt709', 'full')",
       a.gray().from_nv12(b.crop(0, 0, 4, 3).channels({0, 1}), PXF_BT709, PXF_RANGE_FULL));

    check_filters(seen);
    check_geometry(seen);
    check_mixed_sizes(seen);
    check_channels_and_axes(seen);

    Bench sized;
    for (auto [scale, left, top] : {sized.x.letterbox_map(14, 17), sized.a.letterbox_map(14, 17)})
        assert_true(scale == 2 && left == 0 && top == 3);
    seen.insert("letterbox_map");

    const std::vector<std::array<int32_t, 4>> rects = {{1, 1, 5, 4}};
    AS("a.draw_rects([[1, 1, 5, 4]], [255, 0, 9], 2)",
       a.draw_rects(pxf::list(rects), {255, 0, 9}, 2));
    AS("a.draw_rects([[1, 1, 5, 4]], 9, format='xyxy')",
       a.draw_rects(pxf::list(rects), 9, 1, PXF_XYXY));
    const std::vector<std::array<float, 4>> boxes = {{0.5, 1, 5, 4}, {2, 0, 3, 3}};
    AS("a.crop_resize([[0.5, 1, 5, 4], [2, 0, 3, 3]], 4, 3, 'xyxy')",
       a.crop_resize(pxf::list(boxes), 4, 3, PXF_XYXY));
    std::vector<uint8_t> table(256);
    std::string text = "a.lut([";
    for (int i = 0; i < 256; i++)
        text += std::to_string(table[i] = 255 - i) + ",";
    AS((text + "])").c_str(), a.lut(pxf::list(table)));

    for (size_t i = 0; const pxf_operation *row = pxf_operation_at(i); i++)
        if (seen.count(row->name) == 0)
            fail_msg("`%s` needs a line here", row->name);
}

void operators_mean_what_they_do_in_an_expression(void ** /*state*/)
{
    std::set<std::string> seen;
    // clang-format off
    SAME(a + b); SAME(a - b); SAME(a * b); SAME(a / 3); SAME(-(a + 1)); SAME(~(a & b));
    SAME(2 + a); SAME(2 - a); SAME(2.5 * a); SAME(2 / (a + 1)); SAME(a | b); SAME(a ^ b);
    SAME(a < b); SAME(a <= b); SAME(a > 37); SAME(a >= 37); SAME(a == 37); SAME(a != b);
    SAME(37 < a); SAME(37 != a); SAME(a % 7); SAME(300 % (a + 1)); SAME(a << 2); SAME(a >> 2);
    // clang-format on
    AS("a * [1, 2, 3]", a.mul({1, 2, 3}));
    AS("a * [1, 0.5, 3]", a.mul({1, 0.5, 3}));
    AS("2 ** (a / 99)", (a / 99).rpow(2));
    AS("a - a.max() * 1.0", a * 1.0 - a.max());
}

void functions_take_numbers_in_any_place(void ** /*state*/)
{
    std::set<std::string> seen;
    // clang-format off
    SAME(sqrt(a)); SAME(minimum(90, a)); SAME(pow(2, a / 99)); SAME(atan2(1, a));
    SAME(where((a > 0) & (a != 37), sqrt(a), 0.0)); SAME(where(1, 7, a)); SAME(clamp(90, a, b));
    SAME(dot(a, b)); SAME(cross(a, b)); SAME(outer(a, b)); SAME(merge(1, a)); SAME(stack(a, b));
    // clang-format on
    AS("cross([0, 0, 1], a)", cross({0, 0, 1}, a));
    AS("a * [1, 2, 3]", (a * std::array{1, 2, 3}));
    AS("clamp(a, hi=90)", clamp(a, {}, 90));
    AS("merge(a.channels(2), 1, b)", pxf::merge({a[2], 1, b}));
    AS("merge(merge(1, 2, 3, a), 4, merge(b, 5))", merge(1, 2, 3, a, 4, b, 5));
    AS("merge(merge(1, 2, 3, merge(4, a)))", merge(1, 2, 3, 4, a));
    AS("a.stack(b)", pxf::stack({a, b}));
}

void options_go_by_place_by_type_or_by_keyword(void ** /*state*/)
{
    using namespace pxf;
    std::set<std::string> seen;
    AS("a.resize(4, 3, 'lower')", a.resize(4, 3, Method::lower));
    AS("a.resize(4, 3, 'cubic', 'corners', False)",
       a.resize(4, 3, Align::corners, arg::antialias = false, Method::cubic));
    AS("a.box(2, border='wrap')", a.box(2, Border::wrap));
    AS("a.box(2, mask=b > 90, border='constant', fill=[1, 2, 3])",
       a.box(2, arg::fill = {1, 2, 3}, Border::constant, arg::mask = b > 90));
    AS("a.erode(1, 'disc', border='wrap')", a.erode(1, Footprint::disc, {}, Border::wrap));
    AS("a.mean(mask=b > 90, pool='all')", a.mean(b > 90, Pool::all));
    AS("a.sum(pool='channels')", a.sum(Pool::channels));
    AS("a.sum(mask=b > 90, axis='x')", a.sum(Axis::x, b > 90));
    AS("a.quantile([0, 1 / 2], mask=b > 90)", a.quantiles({0, 0.5}, b > 90));
    AS("a.histogram(mask=b > 90)", a.histogram(arg::mask = b > 90));
    AS("a.cast(f16)", a.cast(Type::f16));
    AS("a.convert(u16)", a.template convert<uint16_t>());
    AS("a.gray().demosaic('grbg')", a.gray().demosaic(Bayer::grbg));

    Bench bench;
    const AnyImage &image = bench.x;
    assert_true(image.type() == Type::u8 && image.alpha() != Alpha::straight);
    assert_true(image.channel_stats(bench.y > 90)[1].sum == image.sum(bench.y > 90)[1]);
    assert_throws(PXF_INVALID, "no argument `step`", [&] { return image.box(1, arg::step = 1); });
    assert_throws(PXF_INVALID, "twice", [&] { return image.box(1, Border::wrap, Border::wrap); });
    assert_throws(PXF_INVALID, "lanczos", [&] { return image.rotate(9, Method::lanczos); });
    assert_throws(PXF_INVALID, "integer", [&] { return image.rot90(arg::k = 0.5); });
    assert_throws(PXF_INVALID, "empty", [&] { return bench.a.mean(Value()); });
}
