/* The front end of KinectFusion: it follows a depth camera from frame to frame.
 *
 *     track_depth FOLDER [REGISTERED]
 *
 * FOLDER, or its folder `depth`, has frames of 16 bits with 5,000 units to the metre, each named by
 * its time, as in the TUM RGB-D data set. Each pose is printed in that data set's format.
 * REGISTERED is a folder for the frames as the colour camera would see them. See
 * docs/depth-frames.md.
 *
 * All pipelines are built before the first frame. After that, only reading and writing files
 * allocates, and nothing compiles. */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

#include <pixfuse/pixfuse.hpp>

#include "pose.hpp"

namespace fs = std::filesystem;
using pxf::Value;

constexpr double units_in_a_metre = 5000;
constexpr int levels = 3;
constexpr int most_steps[levels] = {10, 5, 4};            /* from the finest level */
constexpr double farthest_pair = 0.1, least_cosine = 0.8; /* in metres; and of their normals */

/* ICP always ends at some pose. These tell a true one from one that slid along a desk. */
constexpr double least_overlap = 0.25;     /* pairs for each point of the emptier frame */
constexpr double least_agreement = 0.75;   /* see Icp::agreement */
constexpr double largest_last_step = 2e-3; /* in radians plus metres */

struct Pinhole {
    int width, height;
    double fx, fy, cx, cy;

    /* pyr_down keeps the even pixels. */
    Pinhole halved() const
    {
        return {(width + 1) / 2, (height + 1) / 2, fx / 2, fy / 2, cx / 2, cy / 2};
    }

    /* Where each pixel's ray meets the plane z = 1. */
    std::array<Value, 2> rays(const Value &image) const
    {
        return {(image.coord_x() - cx) * (1 / fx), (image.coord_y() - cy) * (1 / fy)};
    }

    Value back_project(const Value &z) const
    {
        const auto [x, y] = rays(z);
        return merge(x * z, y * z, z);
    }

    std::array<Value, 2> project(const Value &points) const
    {
        return {points[0] / points[2] * fx + cx, points[1] / points[2] * fy + cy};
    }
};

struct Calibration {
    Pinhole depth;
    double k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0; /* of its lens, as in OpenCV */
    Pinhole colour = depth;
    Pose depth_to_colour = {};

    /* By the nearest reading, since a blend would put points between an object and the wall. */
    Value undistort(const Value &z) const
    {
        const auto [x, y] = depth.rays(z);
        const Value r2 = x * x + y * y, radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3));
        const Value bent_x = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x);
        const Value bent_y = y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y);
        return z.remap(bent_x * depth.fx + depth.cx, bent_y * depth.fy + depth.cy,
                       pxf::Method::nearest);
    }

    /* Where two points land on one pixel, the nearer hides the other. */
    Value register_to_colour(const Value &z) const
    {
        const Value points = merge(depth.back_project(z), 1).matmul(depth_to_colour.matrix());
        const auto [x, y] = colour.project(points);
        return points[2].mask(points[2] > 0).scatter(x, y, colour.width, colour.height);
    }
};

/* They face the camera. Beside a hole, a normal is a hole. */
static Value normals_of(const Value &vertices)
{
    const Value across = vertices.shift(-1, 0) - vertices.shift(1, 0);
    const Value down = vertices.shift(0, -1) - vertices.shift(0, 1);
    const Value facing = cross(down, across);
    return facing / sqrt(dot(facing, facing));
}

/* As `statistic.read()`, but with no allocation. */
static double number(const Value &statistic)
{
    double only = 0;
    statistic.read(&only, 1);
    return only;
}

/* One level of one frame. */
struct Maps {
    pxf::Image<float, 3> vertices, normals;

    Maps(const Pinhole &camera, const pxf::Device &device)
        : vertices(camera.width, camera.height, device),
          normals(camera.width, camera.height, device)
    {
    }
};

/* A step of point-to-plane ICP at one level, in one pass over the maps. */
class Icp
{
  public:
    Icp(const Pinhole &camera, const Maps &frame, const Maps &model, const pxf::Device &device)
        : pipeline_(device), pose_(pipeline_.parameter(Pose().matrix())),
          vertices_(pipeline_.input(frame.vertices)), normals_(pipeline_.input(frame.normals)),
          model_vertices_(pipeline_.input(model.vertices)),
          model_normals_(pipeline_.input(model.normals))
    {
        const Value p = merge(vertices_, 1).matmul(pose_),
                    turned = merge(normals_, 0).matmul(pose_);
        const auto [x, y] = camera.project(p);
        const Value gap = model_vertices_.remap(x, y, pxf::Method::nearest) - p;
        const Value n = model_normals_.remap(x, y, pxf::Method::nearest);

        /* A comparison with a hole is false, so this also rejects what either frame lacks. */
        const Value squared_gap = dot(gap, gap), near = squared_gap < farthest_pair * farthest_pair;
        const Value paired = near & (dot(turned, n) > least_cosine);
        const Value row = merge(cross(p, n), n, dot(n, gap));
        sums_ = outer(row, row).sum(paired);
        pairs_ = paired.count_nonzero();
        agreement_ = near.mean(squared_gap >= 0);
        pipeline_.prepare();
    }

    void bind(const Maps &frame, const Maps &model)
    {
        pipeline_.bind(vertices_, frame.vertices);
        pipeline_.bind(normals_, frame.normals);
        pipeline_.bind(model_vertices_, model.vertices);
        pipeline_.bind(model_normals_, model.normals);
    }

    /* Gives how many pairs there are, with the frame moved by `pose`. */
    double sum(const Pose &pose, NormalEquations &sums)
    {
        pipeline_.set(pose_, pose.matrix());
        pipeline_.run();
        sums_.read(sums);
        return number(pairs_);
    }

    /* Of the points that the last sum projected onto a surface, the share that were near it. */
    double agreement() const
    {
        return number(agreement_);
    }

    std::string explain() const
    {
        return pipeline_.explain();
    }

  private:
    pxf::Pipeline pipeline_;
    Value pose_, vertices_, normals_, model_vertices_, model_normals_, sums_, pairs_, agreement_;
};

class Tracker
{
  public:
    Tracker(const Calibration &calibration, const pxf::Device &device)
        : raw_(calibration.depth.width, calibration.depth.height, device), pipeline_(device)
    {
        Value z = calibration.undistort(pipeline_.input(raw_).valid() / units_in_a_metre);
        registered_ = pipeline_.output(
            (calibration.register_to_colour(z) * units_in_a_metre).cast<uint16_t>());

        z = z.bilateral(3, 4.5, 0.03);
        Pinhole camera = calibration.depth;
        for (int i = 0; i < levels; i++, z = z.pyr_down(), camera = camera.halved()) {
            const Maps frame(camera, device), model(camera, device);
            const Value vertices = camera.back_project(z), normals = normals_of(vertices);
            levels_.push_back({frame, model, pipeline_.output(vertices, frame.vertices),
                               pipeline_.output(normals, frame.normals),
                               Icp(camera, frame, model, device)});
            if (i == 0)
                points_ = normals[2].count();
        }
        pipeline_.prepare();
    }

    /* Gives why the frame is lost, or else nullptr. A lost frame leaves the pose as it was. */
    const char *track(const pxf::Image<uint16_t> &frame)
    {
        frame.copy_to(raw_);
        for (Level &level : levels_) {
            pipeline_.bind(level.vertices, level.frame.vertices);
            pipeline_.bind(level.normals, level.frame.normals);
        }
        pipeline_.run();
        const double points = number(points_);
        if (points == 0)
            return "it has no valid depth";

        const bool has_model = model_points_ > 0;
        const bool aligned = has_model && align(std::min(points, model_points_));
        if (!aligned && !frame_fixes_a_pose())
            return "its surfaces do not fix a pose";

        /* One frame that does not match may be a bad one. After two, the camera has moved on. */
        const bool missed = has_model && !aligned;
        if (missed && !std::exchange(has_missed_, true))
            return "too little of it matches the frame before";
        for (Level &level : levels_)
            std::swap(level.frame, level.model);
        model_points_ = points;
        has_missed_ = false;
        return missed ? "it does not match either, so tracking starts again from it" : nullptr;
    }

    /* From the camera's space to that of the first frame. */
    const Pose &pose() const
    {
        return pose_;
    }

    const pxf::Image<uint16_t> &registered() const
    {
        return registered_;
    }

  private:
    struct Level {
        Maps frame, model;
        Value vertices, normals; /* the outputs that fill `frame` */
        Icp icp;
    };

    /* Whether it could serve as a model. Noise is least at the coarsest level. */
    bool frame_fixes_a_pose()
    {
        Level &level = levels_.back();
        level.icp.bind(level.frame, level.frame);
        NormalEquations sums;
        const double pairs = level.icp.sum(Pose(), sums);
        return solve(sums, pairs).has_value();
    }

    /* Moves the pose on, and tells whether it could. */
    bool align(double points)
    {
        Pose motion;
        double pairs = 0, last_step = 0;
        for (int i = levels - 1; i >= 0; i--) {
            Level &level = levels_[i];
            level.icp.bind(level.frame, level.model);
            for (int step = 0; step < most_steps[i]; step++) {
                NormalEquations sums;
                pairs = level.icp.sum(motion, sums);
                const std::optional<Pose> change = solve(sums, pairs);
                if (!change)
                    return false;
                motion = motion.then(*change);
                last_step = change->angle() + length(change->translation);
                if (last_step < 2e-5)
                    break;
            }
        }
        if (pairs < least_overlap * points || levels_[0].icp.agreement() < least_agreement ||
            last_step > largest_last_step)
            return false;
        pose_ = motion.then(pose_);
        return true;
    }

    pxf::Image<uint16_t> raw_, registered_;
    pxf::Pipeline pipeline_;
    Value points_;
    std::vector<Level> levels_;
    Pose pose_;
    double model_points_ = 0;
    bool has_missed_ = false; /* a frame has failed to match this model */
};

/* ---- Files ---- */

/* In the order of their times. */
static std::vector<fs::path> frames_in(const fs::path &folder)
{
    std::vector<fs::path> frames;
    for (const auto &entry :
         fs::directory_iterator(fs::is_directory(folder / "depth") ? folder / "depth" : folder))
        if (pxf_format_from_path(entry.path().c_str()) && entry.path().filename().c_str()[0] != '.')
            frames.push_back(entry.path());
    if (frames.empty())
        throw std::runtime_error(folder.string() + " has no frames");
    const auto time = [](const fs::path &path) {
        return std::pair(std::strtod(path.stem().c_str(), nullptr), path);
    };
    std::sort(frames.begin(), frames.end(), [&](auto &a, auto &b) { return time(a) < time(b); });
    return frames;
}

/* With no such file, it is a Kinect whose frames are undistorted and registered already. */
static Calibration calibration_in(const fs::path &path, int width, int height)
{
    const double focal = 525.0 * width / 640;
    Calibration c = {{width, height, focal, focal, (width - 1) / 2.0, (height - 1) / 2.0}};
    if (!fs::exists(path))
        return c;
    std::ifstream file(path);
    Vector turn, move;
    file >> c.depth.fx >> c.depth.fy >> c.depth.cx >> c.depth.cy >> c.k1 >> c.k2 >> c.p1 >> c.p2 >>
        c.k3;
    file >> c.colour.width >> c.colour.height >> c.colour.fx >> c.colour.fy >> c.colour.cx >>
        c.colour.cy;
    file >> turn[0] >> turn[1] >> turn[2] >> move[0] >> move[1] >> move[2];
    if (std::string more; !file || file >> more)
        throw std::runtime_error(path.string() + " must have 21 numbers; see docs/depth-frames.md");
    if (std::min({c.depth.fx, c.depth.fy, c.colour.fx, c.colour.fy}) <= 0 ||
        std::min(c.colour.width, c.colour.height) <= 0)
        throw std::runtime_error(path.string() + " must have focal lengths and sizes above 0");
    c.depth_to_colour = Pose::of(turn, move);
    return c;
}

static void track_folder(const fs::path &folder, const char *registered)
{
    const std::vector<fs::path> paths = frames_in(folder);
    const pxf::AnyImage first = pxf::load(paths[0]);
    const pxf::Device device(nullptr); /* $PIXFUSE_DEVICE, or else the CPU */
    Tracker tracker(calibration_in(folder / "calibration.txt", first.width(), first.height()),
                    device);

    std::chrono::duration<double, std::milli> tracking = {};
    for (const fs::path &path : paths) {
        const pxf::AnyImage frame = pxf::load(path);
        if (frame.type() != PXF_U16 || frame.channel_count() != 1 ||
            frame.width() != first.width() || frame.height() != first.height())
            throw std::runtime_error(
                path.string() + " must be one channel of 16 bits, as large as the first frame");
        const auto start = std::chrono::steady_clock::now();
        const char *why_lost = tracker.track(frame);
        if (path != paths[0])
            tracking += std::chrono::steady_clock::now() - start;

        const auto &[axis, w, at] = tracker.pose();
        if (why_lost)
            std::printf("# %s is lost: %s\n", path.stem().c_str(), why_lost);
        else
            std::printf("%s %.6f %.6f %.6f %.6f %.6f %.6f %.6f\n", path.stem().c_str(), at[0],
                        at[1], at[2], axis[0], axis[1], axis[2], w);
        if (registered)
            tracker.registered().save(registered / path.filename());
    }
    if (paths.size() > 1)
        std::fprintf(stderr, "Tracking took %.3f ms for each frame.\n",
                     tracking.count() / static_cast<double>(paths.size() - 1));
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        std::fputs("usage: track_depth FOLDER [REGISTERED]\n", stderr);
        return 2;
    }
    try {
        if (argc == 3 && fs::exists(fs::path(argv[2])) && !fs::is_empty(argv[2]))
            throw std::runtime_error(std::string(argv[2]) + " must be a new or empty folder");
        if (argc == 3)
            fs::create_directories(argv[2]);
        track_folder(argv[1], argc == 3 ? argv[2] : nullptr);
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "track_depth: %s\n", error.what());
        return 1;
    }
}
