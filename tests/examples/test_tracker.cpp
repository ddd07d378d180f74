/* The parts of examples/track_depth.cpp, on a real frame. test_track_depth.py runs the program. */
#define main example_main
#include "../../examples/track_depth.cpp" // NOLINT(bugprone-suspicious-include)
#undef main

#include <random>

#define _Noreturn [[noreturn]]
extern "C" {
#include "engine/faults.h"
#include "support/data.h"
#include "support/devices.h"
}

/* So that the count of allocations has those of C++ too. */
[[gnu::noinline]] void *operator new(size_t size)
{
    return pxf_test_alloc(size + 1, 1);
}

[[gnu::noinline]] void operator delete(void *memory) noexcept
{
    free(memory);
}

[[gnu::noinline]] void operator delete(void *memory, size_t /*size*/) noexcept
{
    free(memory);
}

namespace
{

using Frame = pxf::Image<uint16_t>;

constexpr double degree = M_PI / 180;
const Pinhole kinect = {640, 480, 525, 525, 319.5, 239.5};

pxf::Device device_of(void **state)
{
    return pxf::Device::borrow(static_cast<pxf_device *>(*state));
}

Frame real_frame()
{
    return Frame(pxf_test_data_path("depth/tum_depth.png"));
}

Frame flat_frame(int depth)
{
    Frame frame(kinect.width, kinect.height);
    frame.assign(depth);
    return frame;
}

Pose inverse(const Pose &pose)
{
    Pose back = {{-pose.axis[0], -pose.axis[1], -pose.axis[2]}, pose.w};
    const Vector moved = back.turned(pose.translation);
    back.translation = {-moved[0], -moved[1], -moved[2]};
    return back;
}

Vector moved(const Pose &pose, const Vector &point)
{
    return Pose{{}, 1, point}.then(pose).translation;
}

double dot(const Vector &a, const Vector &b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Vector point_of(const Frame &frame, int x, int y)
{
    const double z = frame(x, y) / units_in_a_metre;
    return {(x - kinect.cx) / kinect.fx * z, (y - kinect.cy) / kinect.fy * z, z};
}

/* The column and the row of a point, and its depth. */
Vector seen_by(const Calibration &c, const Vector &point)
{
    const double x = point[0] / point[2], y = point[1] / point[2], r2 = x * x + y * y;
    const double radial = 1 + c.k1 * r2 + c.k2 * r2 * r2 + c.k3 * r2 * r2 * r2;
    return {(x * radial + 2 * c.p1 * x * y + c.p2 * (r2 + 2 * x * x)) * c.depth.fx + c.depth.cx,
            (y * radial + 2 * c.p2 * x * y + c.p1 * (r2 + 2 * y * y)) * c.depth.fy + c.depth.cy,
            point[2]};
}

void draw_triangle(Frame &out, const std::array<Vector, 3> &corners)
{
    const auto &[a, b, c] = corners;
    const auto [left, right] = std::minmax({a[0], b[0], c[0]});
    const auto [top, bottom] = std::minmax({a[1], b[1], c[1]});
    const auto area = [](const Vector &p, const Vector &q, double x, double y) {
        return (p[0] - x) * (q[1] - y) - (p[1] - y) * (q[0] - x);
    };
    for (int y = std::max(0, int(top)); y <= bottom && y < out.height(); y++) {
        for (int x = std::max(0, int(left)); x <= right && x < out.width(); x++) {
            const Vector shares = {area(b, c, x, y), area(c, a, x, y), area(a, b, x, y)};
            if (std::min({shares[0], shares[1], shares[2]}) < -1e-9)
                continue;
            const double z = dot(shares, {1, 1, 1}) / dot(shares, {1 / a[2], 1 / b[2], 1 / c[2]});
            const auto depth = static_cast<uint16_t>(std::lround(z * units_in_a_metre));
            out(x, y) = out(x, y) == 0 ? depth : std::min(out(x, y), depth);
        }
    }
}

/* The frame's surface as a mesh, drawn by a camera that is at `pose`. */
Frame seen_from(const Frame &frame, const Pose &pose, const Calibration &camera)
{
    const Pose into_camera = inverse(pose);
    Frame out = flat_frame(0);
    for (int y = 0; y + 1 < frame.height(); y++) {
        for (int x = 0; x + 1 < frame.width(); x++) {
            const auto [nearest, farthest] =
                std::minmax({frame(x, y), frame(x + 1, y), frame(x, y + 1), frame(x + 1, y + 1)});
            if (nearest == 0 || farthest > 1.03 * nearest)
                continue;
            std::array<Vector, 4> at;
            for (int i = 0; i < 4; i++)
                at[i] = seen_by(camera, moved(into_camera, point_of(frame, x + i % 2, y + i / 2)));
            draw_triangle(out, {at[0], at[1], at[2]});
            draw_triangle(out, {at[1], at[3], at[2]});
        }
    }
    return out;
}

void assert_pose(const Pose &found, const Pose &truth)
{
    const Pose error = found.then(inverse(truth));
    print_message("off by %.3f mm and %.4f degrees\n", 1000 * length(error.translation),
                  error.angle() / degree);
    assert_near(length(error.translation), 0, 0.001);
    assert_near(error.angle() / degree, 0, 0.1);
}

const Pose first_move =
    Pose::of({0.8 * degree, -1.5 * degree, 0.6 * degree}, {0.020, -0.012, 0.015});
const Pose second_move =
    Pose::of({-0.4 * degree, -2.5 * degree, 2 * degree}, {0.045, 0.005, -0.005});

void known_poses_are_recovered(void **state)
{
    const Frame frame = real_frame();
    const Calibration camera = {kinect};
    Tracker tracker(camera, device_of(state));
    assert_null(tracker.track(frame));
    for (const Pose &pose : {first_move, second_move}) {
        assert_null(tracker.track(seen_from(frame, pose, camera)));
        assert_pose(tracker.pose(), pose);
    }
}

void a_pose_is_recovered_through_a_lens_that_distorts(void **state)
{
    const Frame frame = real_frame();
    const Calibration camera = {kinect, 0.2, -0.4, 0.005, -0.003, 0.3};
    Tracker tracker(camera, device_of(state));
    for (const Pose &pose : {Pose(), first_move})
        assert_null(tracker.track(seen_from(frame, pose, camera)));
    assert_pose(tracker.pose(), first_move);
}

/* The maps of a frame, with no smoothing. */
Maps maps_of(const Frame &frame, const pxf::Device &device)
{
    Maps maps(kinect, device);
    pxf::Pipeline pipeline(device);
    const Value vertices =
        kinect.back_project(pipeline.input(frame.to(device)).valid() / units_in_a_metre);
    pipeline.output(vertices, maps.vertices);
    pipeline.output(normals_of(vertices), maps.normals);
    pipeline.run();
    return maps;
}

struct HostMaps {
    pxf::Image<float, 3> vertices, normals;
};

Vector vector_at(const pxf::Image<float, 3> &map, int64_t x, int64_t y)
{
    return {map(x, y, 0), map(x, y, 1), map(x, y, 2)};
}

/* In doubles. Gives how many pairs there are. */
double sum_in_a_loop(const HostMaps &frame, const HostMaps &model, const Pose &pose,
                     NormalEquations &sums)
{
    double pairs = 0;
    for (int pixel = 0; pixel < kinect.width * kinect.height; pixel++) {
        const int x = pixel % kinect.width, y = pixel / kinect.width;
        const Vector p = moved(pose, vector_at(frame.vertices, x, y)), at = seen_by({kinect}, p);
        if (!(at[0] >= -0.5 && at[0] < kinect.width - 0.5 && at[1] >= -0.5 &&
              at[1] < kinect.height - 0.5))
            continue;
        const Vector q = vector_at(model.vertices, std::lround(at[0]), std::lround(at[1]));
        const Vector n = vector_at(model.normals, std::lround(at[0]), std::lround(at[1]));
        const Vector gap = {q[0] - p[0], q[1] - p[1], q[2] - p[2]}, arm = cross(p, n);
        if (!(length(gap) < farthest_pair &&
              dot(pose.turned(vector_at(frame.normals, x, y)), n) > least_cosine))
            continue;
        const double row[] = {arm[0], arm[1], arm[2], n[0], n[1], n[2], dot(n, gap)};
        for (size_t i = 0; i < sums.size(); i++)
            sums[i] += row[i / 7] * row[i % 7];
        pairs++;
    }
    return pairs;
}

/* In f32 a few points round to another pixel, or to the other side of a threshold. */
void the_sums_are_those_of_a_plain_loop_and_take_one_pass(void **state)
{
    const pxf::Device device = device_of(state);
    const Frame original = real_frame();
    const Maps model = maps_of(original, device),
               frame = maps_of(seen_from(original, first_move, {kinect}), device);
    const Pose guess = Pose::of({0.7 * degree, -1.4 * degree, 0.5 * degree}, {0.01, -0.01, 0.01});
    Icp icp(kinect, frame, model, device);
    const std::string plan = icp.explain();
    assert_contains(plan.c_str(), "1 stage on");
    assert_true(plan.find("temporary") == std::string::npos);

    NormalEquations sums, expected = {};
    const double pairs =
        sum_in_a_loop({frame.vertices.to({}), frame.normals.to({})},
                      {model.vertices.to({}), model.normals.to({})}, guess, expected);
    assert_true(pairs > 50000);
    assert_near(icp.sum(guess, sums), pairs, 1e-4 * pairs);
    for (size_t i = 0; i < sums.size(); i++)
        assert_near(sums[i], expected[i],
                    2e-4 * std::sqrt(expected[i / 7 * 8] * expected[i % 7 * 8]));
}

void a_frame_with_no_depth_is_lost_and_tracking_goes_on(void **state)
{
    const Frame frame = real_frame();
    const Calibration camera = {kinect};
    Tracker tracker(camera, device_of(state));
    assert_string_equal(tracker.track(flat_frame(0)), "it has no valid depth");
    assert_null(tracker.track(frame));
    assert_string_equal(tracker.track(flat_frame(0)), "it has no valid depth");
    assert_near(tracker.pose().angle() + length(tracker.pose().translation), 0, 0);
    assert_null(tracker.track(seen_from(frame, first_move, camera)));
    assert_pose(tracker.pose(), first_move);
}

void bad_frames_do_not_cost_the_motion_across_them(void **state)
{
    const Frame frame = real_frame(), later = seen_from(frame, first_move, {kinect});
    const Frame patch = flat_frame(0);
    patch.view_crop(300, 300, 40, 40).assign(later.view_crop(300, 300, 40, 40));
    Tracker tracker({kinect}, device_of(state));
    assert_null(tracker.track(frame));
    for (const Frame &each : {patch, flat_frame(10000), patch})
        assert_string_equal(tracker.track(each), "its surfaces do not fix a pose");
    assert_contains(tracker.track(frame.flip_y()), "too little of it matches");
    assert_null(tracker.track(later));
    assert_pose(tracker.pose(), first_move);

    /* Another scene that stays. */
    assert_contains(tracker.track(frame.flip_y()), "too little of it matches");
    assert_contains(tracker.track(frame.flip_y()), "tracking starts again");
    assert_null(tracker.track(frame.flip_y()));
    assert_pose(tracker.pose(), first_move);
}

/* At 2 m a Kinect's noise is about 6 mm, which tilts the normals every way. */
void a_noisy_wall_fixes_no_pose(void **state)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::normal_distribution<double> depth(2 * units_in_a_metre, 0.006 * units_in_a_metre);
    Tracker tracker({kinect}, device_of(state));
    for (int i = 0; i < 2; i++) {
        Frame wall = flat_frame(0);
        for (int pixel = 0; pixel < kinect.width * kinect.height; pixel++)
            wall(pixel % kinect.width, pixel / kinect.width) = static_cast<uint16_t>(depth(random));
        const char *why_lost = tracker.track(wall);
        assert_non_null(why_lost);
        assert_string_equal(why_lost, "its surfaces do not fix a pose");
    }
}

/* From too far away, ICP settles where the desk matches and nothing on it does. */
void a_motion_that_is_too_large_is_lost_and_not_guessed(void **state)
{
    const Frame frame = real_frame();
    int lost = 0;
    for (const double sideways : {-0.4, -0.3, 0.3, 0.4}) {
        const Pose pose = Pose::of({0, 0, 0}, {sideways, 0, 0});
        Tracker tracker({kinect}, device_of(state));
        assert_null(tracker.track(frame));
        if (tracker.track(seen_from(frame, pose, {kinect})))
            lost++;
        else
            assert_pose(tracker.pose(), pose);
    }
    assert_true(lost > 0);
}

void depth_is_registered_to_the_colour_camera(void **state)
{
    const Frame frame = real_frame();
    Calibration camera = {kinect};
    camera.colour = {800, 450, 580, 575, 401.3, 222.8};
    camera.depth_to_colour = Pose::of({0.01, 0.02, -0.005}, {0.05, 0.002, -0.001});
    Tracker tracker(camera, device_of(state));
    assert_null(tracker.track(frame));

    pxf::Image<float> expected(camera.colour.width, camera.colour.height);
    expected.assign(0);
    for (int pixel = 0; pixel < kinect.width * kinect.height; pixel++) {
        const Vector point = point_of(frame, pixel % kinect.width, pixel / kinect.width);
        const Vector at = seen_by({camera.colour}, moved(camera.depth_to_colour, point));
        const long x = std::lround(at[0]), y = std::lround(at[1]);
        const auto z = static_cast<float>(at[2] * units_in_a_metre);
        if (point[2] > 0 && x >= 0 && x < expected.width() && y >= 0 && y < expected.height())
            expected(x, y) = expected(x, y) == 0 ? z : std::min(expected(x, y), z);
    }
    const double landed = (expected > 0).mean();
    const double wrong = (absdiff(tracker.registered().to({}), expected) > 0.51).mean();
    assert_true(landed > 0.5);
    assert_near(wrong, 0, 2e-4); /* f32 rounds a few to the next pixel */
}

void nothing_allocates_or_compiles_after_the_first_frame(void **state)
{
    auto *device = static_cast<pxf_device *>(*state);
    const Frame frame = real_frame();
    const Frame later[] = {seen_from(frame, first_move, {kinect}), flat_frame(0), frame};
    Tracker tracker({kinect}, device_of(state));
    assert_null(tracker.track(frame));

    const uint64_t kernels = pxf_test_kernels_made(device);
    int lost = 0;
    pxf_faults_start(device, 0, false);
    for (const Frame &each : later)
        lost += tracker.track(each) != nullptr;
    assert_int_equal(pxf_faults_stop().attempts, 0);
    assert_int_equal(pxf_test_kernels_made(device), kernels);
    assert_int_equal(lost, 1);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(known_poses_are_recovered),
        cmocka_unit_test(a_pose_is_recovered_through_a_lens_that_distorts),
        cmocka_unit_test(the_sums_are_those_of_a_plain_loop_and_take_one_pass),
        cmocka_unit_test(a_frame_with_no_depth_is_lost_and_tracking_goes_on),
        cmocka_unit_test(bad_frames_do_not_cost_the_motion_across_them),
        cmocka_unit_test(a_noisy_wall_fixes_no_pose),
        cmocka_unit_test(a_motion_that_is_too_large_is_lost_and_not_guessed),
        cmocka_unit_test(depth_is_registered_to_the_colour_camera),
        cmocka_unit_test(nothing_allocates_or_compiles_after_the_first_frame),
    };
    return RUN_ON_DEVICES(tests);
}
