/* Ownership, types, exceptions and pipelines in the C++ header. */
#include "cases.hpp"

using pxf::Image;
using Numbers = std::vector<double>;

static_assert(std::is_convertible_v<Image<float, 3> &, pxf::View<float, 3>>);
static_assert(std::is_convertible_v<Image<float, 3> &, pxf::View<const float, 3>>);
static_assert(!std::is_convertible_v<const Image<float, 3> &, pxf::View<float, 3>>);
static_assert(!std::is_convertible_v<Image<float, 3> &, pxf::View<float, 1>>);
static_assert(!std::is_copy_constructible_v<pxf::Pipeline>);

static void assigning_operators_saturate_in_the_callers_memory(void ** /*state*/)
{
    std::vector<uint8_t> samples = {10, 200};
    auto image = Image<uint8_t>::wrap(samples.data(), 2, 1);
    image += image;
    assert_true((samples == std::vector<uint8_t>{20, 255}));
    image -= 30;
    assert_true((samples == std::vector<uint8_t>{0, 225}));
    image /= 2;
    assert_int_equal(samples[1], 112);
    image *= 1.5;
    assert_int_equal(samples[1], 168);
}

static void a_view_shares_pixels_and_outlives_its_image(void ** /*state*/)
{
    Image<uint8_t> part;
    Image<uint8_t, 3> copy;
    {
        pxf::Device device("cpu", {2, PXF_CPU_BASELINE});
        Image<uint8_t, 3> whole = pattern<3>(9, 9).to(device, pxf::Stream(device));
        copy = whole.to({});
        part = whole.view_crop(2, 3, 4, 4).view_channels(1).view_batch(0);
        part(0, 0) = 255;
        assert_int_equal(whole(2, 3, 1), 255);
    }
    assert_int_equal(copy(2, 3, 1), pattern<3>(9, 9)(2, 3, 1));
    assert_true(part.max() == Numbers{255});
}

static void statistics_take_masks_pools_and_batches(void ** /*state*/)
{
    Numbers samples = {1, 2, 3, 4, 5, 6, 7, 8};
    auto batch = pxf::AnyImage::wrap(samples.data(), {PXF_F64, 2, 1, 2, 2});
    pxf::AnyImage mask = batch > 2;
    assert_true((batch.sum() == Numbers{4, 6, 12, 14}));
    assert_true((batch.sum({nullptr, PXF_POOL_BATCH, nullptr}) == Numbers{16, 20}));
    assert_true((batch.sum({nullptr, PXF_POOL_CHANNELS, nullptr}) == Numbers{10, 26}));
    assert_true(batch.sum({mask.get(), PXF_POOL_ALL, nullptr}) == Numbers{33});
    assert_true((batch.view_batch(1).quantiles({0, 1}) == Numbers{5, 7, 6, 8}));
    assert_int_equal(batch.stats().size(), 2);
}

static void a_statistic_gives_each_image_of_a_batch_its_own_numbers(void ** /*state*/)
{
    std::vector<float> samples = {1, 3, 10, 30, 100, 300};
    for (int channels : {1, 2}) {
        auto s = pxf::AnyImage::wrap(samples.data(), {PXF_F32, 2 / channels, 1, channels, 3});
        pxf::AnyImage centred = s - s.mean({nullptr, PXF_POOL_CHANNELS, nullptr});
        assert_true(centred.type() == PXF_F32 && centred.channel_count() == channels);
        assert_true((centred.max({nullptr, PXF_POOL_CHANNELS, nullptr}) == Numbers{1, 10, 100}));
    }

    pxf::AnyImage photos = pattern<3>(4, 4).stack(pattern<3>(4, 4, 90));
    pxf::AnyImage scaled = (photos - photos.mean()) / photos.std() + photos.count_in_range(0, 99);
    for (int i = 0; i < photos.batch(); i++) {
        pxf::AnyImage one = photos.view_batch(i);
        pxf::AnyImage alone = (one - one.mean()) / one.std() + one.count_in_range(0, 99);
        assert_true(scaled.type() == alone.type());
        assert_true((scaled.view_batch(i).absdiff(alone).max() == Numbers{0, 0, 0}));
    }
    assert_true(photos.pad(1, 1, 1, 1, photos.max()).crop(0, 0, 1, 1).max() == photos.max());
    assert_throws(PXF_INVALID, "1x1", [&] {
        pxf_image out = {};
        pxf::check(pxf_image_sub(photos.get(), pxf_arg_statistic(photos.get()), &out, nullptr));
    });
    assert_throws(PXF_INVALID, "series", [&] { return photos - photos.argmax(); });

    pxf::Pipeline pipeline;
    pxf::Value input = pipeline.input(photos);
    pxf::Value lowest = input.min();
    pipeline.run();
    assert_true((photos - lowest.read()).min() == Numbers(6, 0));
    photos -= lowest.read_ints();
    assert_true(photos.min() == Numbers(6, 0));
    assert_throws(PXF_INVALID, "each image", [&] { return input - photos.mean(); });
    assert_throws(PXF_INVALID, "each image",
                  [&] { pipeline.set(pipeline.parameter(1.0), photos.mean()); });
}

static void a_pipeline_holds_its_images_and_runs_again(void ** /*state*/)
{
    pxf::Pipeline first;
    pxf::Value input = first.input(pattern<1>(4, 4).fill(3));
    pxf::Value gain = first.parameter(2.0);
    pxf::Value scaled = input;
    scaled *= gain;
    scaled += 3;
    scaled -= 1;
    scaled /= 2;
    pxf::Value sum = scaled.sum();
    pxf::Value count = scaled.count();
    pxf::Value stats = scaled.stats();
    Image<float> out = first.output(scaled);

    pxf::Pipeline pipeline = std::move(first);
    pipeline.prepare();
    pipeline.run();
    assert_true(sum.read() == Numbers{64} && out(3, 3) == 4);
    pipeline.bind(input, pattern<1>(4, 4).fill(5));
    pipeline.set(gain, 4.0);
    pipeline.run();
    assert_true(stats.read_stats().at(0).channel[0].mean == 11 && out(3, 3) == 11);
    assert_true(count.read_ints() == std::vector<int64_t>{16});
    assert_false(pipeline.explain().empty());
}

static void mistakes_throw_with_the_librarys_message(void ** /*state*/)
{
    Image<uint8_t, 3> image = pattern<3>(4, 4);
    assert_throws(PXF_INVALID, "3 x u16", [&] { return Image<uint8_t, 3>(image + image); });
    assert_throws(PXF_INVALID, "1 x u8", [&] { return Image<uint8_t>(image); });
    assert_throws(PXF_INVALID, "add", [&] { image += pattern<3>(5, 4); });
    assert_throws(PXF_INVALID, "bins", [&] { return image.histogram(-1, 0, 1); });
    assert_throws(PXF_INVALID, "width", [&] { return Image<float>(0, 4); });
    assert_throws(PXF_INVALID, "", [&] { return Image<float>().mean(); });
    assert_throws(PXF_TOO_LARGE, "too large", [&] { return image.add(UINT64_MAX); });
    assert_throws(PXF_INVALID, "CUDA", [&] { return pxf::View<const uint8_t, 3>(image); });
    assert_throws(PXF_IO_ERROR, "absent.png", [&] { return pxf::load("absent.png"); });
    assert_throws(PXF_INVALID, "empty", [&] { return pxf::Value().add(1); });

    pxf::Pipeline pipeline;
    pxf::Value input = pipeline.input(image);
    assert_throws(PXF_INVALID, "belong", [&] { pxf::Pipeline().bind(input, image); });
    assert_throws(PXF_INVALID, "crop", [&] { return input.crop(2, 2, 9, 9); });
    assert_throws(PXF_INVALID, "crop", [&] { pipeline.run(); });
}

static void meta_follows_the_pixels(void ** /*state*/)
{
    std::vector<uint8_t> samples = {255, 0, 0, 255, 0, 255, 0, 0};
    auto plain = Image<uint8_t, 4>::wrap(samples.data(), 2, 1);
    pxf::AnyImage halo = plain.with_alpha(PXF_ALPHA_STRAIGHT);
    assert_int_equal(plain.alpha(), PXF_ALPHA_NONE);
    assert_throws(PXF_INVALID, "alpha",
                  [] { return pattern<3>(2, 2).with_alpha(PXF_ALPHA_STRAIGHT); });

    pxf::Pipeline pipeline;
    pxf::Value flipped = pipeline.input(halo).flip_x();
    assert_int_equal(flipped.alpha(), PXF_ALPHA_STRAIGHT);
    for (const pxf::AnyImage &image :
         {halo.to({}), halo.view_crop(1, 0, 1, 1), halo.flip_x(), pipeline.output(flipped)})
        assert_int_equal(image.meta().alpha, PXF_ALPHA_STRAIGHT);
    assert_int_equal(halo.view_channels(0, 2).alpha(), PXF_ALPHA_NONE);

    /* Each result has its own copy of the names, which outlives the image that it came from. */
    const char *const names[] = {"Z"};
    pxf_meta meta = {};
    meta.names = names;
    pxf_image named;
    pxf::check(pxf_image_alloc(nullptr, {PXF_U8, 1, 1, 1, 1}, nullptr, &named));
    pxf::check(pxf_image_set_meta(&named, &meta));
    pxf::AnyImage depth = pxf::AnyImage::own(named).to({}).flip_y().view_batch(0);
    depth += 1;
    assert_string_equal(depth.meta().names[0], "Z");
}

static void a_pipeline_holds_a_batch_of_mixed_sizes_and_takes_another(void ** /*state*/)
{
    pxf::Pipeline pipeline;
    const pxf::Value photos = pipeline.input(pxf::batch({pattern<1>(3, 2), pattern<1>(5, 4)}));
    const pxf::Value areas = photos.width() * photos.height(), sums = photos.sum();
    pipeline.run();
    assert_true((areas.read_ints() == std::vector<int64_t>{6, 20}));
    assert_true(sums.read()[1] == pattern<1>(5, 4).sum()[0]);

    pipeline.bind(photos, pxf::batch({pattern<1>(1, 1), pattern<1>(2, 9), pattern<1>(7, 3)}));
    pipeline.run();
    assert_true((areas.read_ints() == std::vector<int64_t>{1, 18, 21}));
    assert_true(sums.read()[2] == pattern<1>(7, 3).sum()[0]);

    assert_throws(PXF_INVALID, "no images", [] { pxf::batch(std::vector<pxf::AnyImage>()); });
    assert_throws(PXF_INVALID, "images[1]", [] {
        return pxf::batch({pattern<1>(3, 2), pattern<3>(3, 2)}).resize(2, 2);
    });
    assert_throws(PXF_INVALID, "resize", [&] { pipeline.output(photos); });
}

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_row_of_the_table_is_a_method),
        cmocka_unit_test(operators_mean_what_they_do_in_an_expression),
        cmocka_unit_test(assigning_operators_saturate_in_the_callers_memory),
        cmocka_unit_test(a_view_shares_pixels_and_outlives_its_image),
        cmocka_unit_test(statistics_take_masks_pools_and_batches),
        cmocka_unit_test(a_statistic_gives_each_image_of_a_batch_its_own_numbers),
        cmocka_unit_test(a_pipeline_holds_its_images_and_runs_again),
        cmocka_unit_test(a_pipeline_holds_a_batch_of_mixed_sizes_and_takes_another),
        cmocka_unit_test(mistakes_throw_with_the_librarys_message),
        cmocka_unit_test(what_is_made_from_a_temporary_keeps_it_alive),
        cmocka_unit_test(a_sample_on_a_device_is_out_of_the_hosts_reach),
        cmocka_unit_test(meta_follows_the_pixels),
        cmocka_unit_test(a_path_keeps_the_values_and_brightness_converts),
        cmocka_unit_test(a_pixel_type_reaches_whole_pixels),
        cmocka_unit_test(one_number_converts),
        cmocka_unit_test(assign_writes_in_place),
        cmocka_unit_test(arrays_go_in_and_out_of_a_pipeline),
        cmocka_unit_test(functions_take_numbers_in_any_place),
        cmocka_unit_test(options_go_by_place_by_type_or_by_keyword),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
