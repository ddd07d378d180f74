/* The host's share of track_depth.cpp: rigid motions, and the 6x6 solve of a step of ICP. */
#ifndef PIXFUSE_EXAMPLES_POSE_HPP
#define PIXFUSE_EXAMPLES_POSE_HPP

#include <array>
#include <cmath>
#include <optional>

using Vector = std::array<double, 3>;

inline Vector cross(const Vector &a, const Vector &b)
{
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length(const Vector &a)
{
    return std::hypot(a[0], a[1], a[2]);
}

/* A rotation, as the unit quaternion (axis, w), and then a translation. */
struct Pose {
    Vector axis = {0, 0, 0};
    double w = 1;
    Vector translation = {0, 0, 0};

    /* `turn` lies along the axis, and its length is the angle in radians. */
    static Pose of(const Vector &turn, const Vector &translation) noexcept
    {
        const double angle = length(turn), scale = angle > 0 ? std::sin(angle / 2) / angle : 0;
        return {
            {turn[0] * scale, turn[1] * scale, turn[2] * scale}, std::cos(angle / 2), translation};
    }

    double angle() const
    {
        return 2 * std::atan2(length(axis), std::abs(w));
    }

    Vector turned(Vector a) const
    {
        const Vector once = cross(axis, a), twice = cross(axis, once);
        for (int i = 0; i < 3; i++)
            a[i] += 2 * (w * once[i] + twice[i]);
        return a;
    }

    /* This motion, followed by `next`. */
    Pose then(const Pose &next) const
    {
        Pose both = {cross(next.axis, axis), next.w * w, next.turned(translation)};
        for (int i = 0; i < 3; i++) {
            both.axis[i] += next.w * axis[i] + w * next.axis[i];
            both.w -= next.axis[i] * axis[i];
            both.translation[i] += next.translation[i];
        }
        return both;
    }

    /* The row (x, y, z, 1) times this is the point after the motion. */
    std::array<Vector, 4> matrix() const
    {
        return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}), translation};
    }
};

/* The sums of products of rows that each have six derivatives and then a residual. */
using NormalEquations = std::array<double, 7 * 7>;

/* The small motion that best explains the residuals. There is none if the rows leave some direction
 * free, as those of a bare wall do. The matrix is symmetric and positive, so needs no pivoting. */
inline std::optional<Pose> solve(NormalEquations sums, double pairs)
{
    /* Of a turn and of a move, for each pair. A Kinect's noise alone gives a wall up to 1e-3. */
    constexpr double least_constraint[] = {1e-4, 2e-3};
    const auto at = [&sums](int row, int column) -> double & { return sums[7 * row + column]; };
    for (int i = 0; i < 6; i++) {
        if (!(at(i, i) > least_constraint[i / 3] * pairs))
            return std::nullopt;
        for (int row = 0; row < 6; row++) {
            const double factor = row == i ? 0 : at(row, i) / at(i, i);
            for (int column = i; column < 7; column++)
                at(row, column) -= factor * at(i, column);
        }
    }
    const auto x = [&at](int i) { return at(i, 6) / at(i, i); };
    return Pose::of({x(0), x(1), x(2)}, {x(3), x(4), x(5)});
}

#endif
