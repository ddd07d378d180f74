/* An enum class for each choice that an operation takes. docs/reference.md has their meanings. */
#ifndef PIXFUSE_CXX_CHOICES_HPP
#define PIXFUSE_CXX_CHOICES_HPP

#include <iterator>
#include <type_traits>

#include "pixfuse/pixfuse.h"

namespace pxf
{

// clang-format off
enum class Type {
    boolean = PXF_BOOL, u8 = PXF_U8, i8 = PXF_I8, u16 = PXF_U16, i16 = PXF_I16, u32 = PXF_U32,
    i32 = PXF_I32, i64 = PXF_I64, f16 = PXF_F16, f32 = PXF_F32, f64 = PXF_F64, bf16 = PXF_BF16
};

enum class Alpha {
    none = PXF_ALPHA_NONE, straight = PXF_ALPHA_STRAIGHT, premultiplied = PXF_ALPHA_PREMULTIPLIED
};

/* Written by `make generate`: */
enum class Align { center, origin, corners };
enum class Axis { x, y, batch, channels };
enum class Bayer { rggb, bggr, grbg, gbrg };
enum class Border { reflect, symmetric, replicate, wrap, constant };
enum class BoxFormat { xywh, xyxy };
enum class ColorMatrix { bt601, bt709, bt2020 };
enum class ColorRange { limited, full };
enum class Distribution { uniform, normal };
enum class Footprint { square, cross, disc };
enum class Holes { skip, propagate };
enum class Method { linear, nearest, lower, cubic, lanczos, area };
enum class Palette { turbo, viridis, gray };
enum class Per { sample, pixel };
enum class Pick { min, max };
enum class Pool { channels, batch, all };
/* End of what it writes. */
// clang-format on

namespace detail
{

/* C is the C enum that means the same as E. A choice of the table also has the `keyword` of its
 * parameter and, in the order of E, its `words` and the constants `in_c`. */
template <typename E> struct Spelling;

template <> struct Spelling<Type> {
    using C = pxf_type;
};

template <> struct Spelling<Alpha> {
    using C = pxf_alpha;
};

// clang-format off
/* Written by `make generate`: */
template <> struct Spelling<Align> {
    using C = pxf_align;
    static constexpr const char *keyword = "align";
    static constexpr const char *words[] = {"center", "origin", "corners"};
    static constexpr C in_c[] = {PXF_ALIGN_CENTER, PXF_ALIGN_ORIGIN, PXF_ALIGN_CORNERS};
};
template <> struct Spelling<Axis> {
    using C = pxf_axis;
    static constexpr const char *keyword = "axis";
    static constexpr const char *words[] = {"x", "y", "batch", "channels"};
    static constexpr C in_c[] = {PXF_AXIS_X, PXF_AXIS_Y, PXF_AXIS_BATCH, PXF_AXIS_CHANNELS};
};
template <> struct Spelling<Bayer> {
    using C = pxf_bayer;
    static constexpr const char *keyword = "pattern";
    static constexpr const char *words[] = {"rggb", "bggr", "grbg", "gbrg"};
    static constexpr C in_c[] = {PXF_RGGB, PXF_BGGR, PXF_GRBG, PXF_GBRG};
};
template <> struct Spelling<Border> {
    using C = pxf_border;
    static constexpr const char *keyword = "border";
    static constexpr const char *words[] = {"reflect", "symmetric", "replicate", "wrap",
        "constant"};
    static constexpr C in_c[] = {PXF_BORDER_REFLECT, PXF_BORDER_SYMMETRIC, PXF_BORDER_REPLICATE,
        PXF_BORDER_WRAP, PXF_BORDER_CONSTANT};
};
template <> struct Spelling<BoxFormat> {
    using C = pxf_box_format;
    static constexpr const char *keyword = "format";
    static constexpr const char *words[] = {"xywh", "xyxy"};
    static constexpr C in_c[] = {PXF_XYWH, PXF_XYXY};
};
template <> struct Spelling<ColorMatrix> {
    using C = pxf_matrix;
    static constexpr const char *keyword = "matrix";
    static constexpr const char *words[] = {"bt601", "bt709", "bt2020"};
    static constexpr C in_c[] = {PXF_BT601, PXF_BT709, PXF_BT2020};
};
template <> struct Spelling<ColorRange> {
    using C = pxf_range;
    static constexpr const char *keyword = "range";
    static constexpr const char *words[] = {"limited", "full"};
    static constexpr C in_c[] = {PXF_RANGE_LIMITED, PXF_RANGE_FULL};
};
template <> struct Spelling<Distribution> {
    using C = pxf_distribution;
    static constexpr const char *keyword = "kind";
    static constexpr const char *words[] = {"uniform", "normal"};
    static constexpr C in_c[] = {PXF_UNIFORM, PXF_NORMAL};
};
template <> struct Spelling<Footprint> {
    using C = pxf_footprint;
    static constexpr const char *keyword = "shape";
    static constexpr const char *words[] = {"square", "cross", "disc"};
    static constexpr C in_c[] = {PXF_FOOTPRINT_SQUARE, PXF_FOOTPRINT_CROSS, PXF_FOOTPRINT_DISC};
};
template <> struct Spelling<Holes> {
    using C = pxf_holes;
    static constexpr const char *keyword = "holes";
    static constexpr const char *words[] = {"skip", "propagate"};
    static constexpr C in_c[] = {PXF_HOLES_SKIP, PXF_HOLES_PROPAGATE};
};
template <> struct Spelling<Method> {
    using C = pxf_method;
    static constexpr const char *keyword = "method";
    static constexpr const char *words[] = {"linear", "nearest", "lower", "cubic", "lanczos",
        "area"};
    static constexpr C in_c[] = {PXF_LINEAR, PXF_NEAREST, PXF_LOWER, PXF_CUBIC, PXF_LANCZOS,
        PXF_AREA};
};
template <> struct Spelling<Palette> {
    using C = pxf_palette;
    static constexpr const char *keyword = "name";
    static constexpr const char *words[] = {"turbo", "viridis", "gray"};
    static constexpr C in_c[] = {PXF_PALETTE_TURBO, PXF_PALETTE_VIRIDIS, PXF_PALETTE_GRAY};
};
template <> struct Spelling<Per> {
    using C = pxf_per;
    static constexpr const char *keyword = "per";
    static constexpr const char *words[] = {"sample", "pixel"};
    static constexpr C in_c[] = {PXF_PER_SAMPLE, PXF_PER_PIXEL};
};
template <> struct Spelling<Pick> {
    using C = pxf_pick;
    static constexpr const char *keyword = "combine";
    static constexpr const char *words[] = {"min", "max"};
    static constexpr C in_c[] = {PXF_PICK_MIN, PXF_PICK_MAX};
};
template <> struct Spelling<Pool> {
    using C = pxf_pool;
    static constexpr const char *keyword = "pool";
    static constexpr const char *words[] = {"channels", "batch", "all"};
    static constexpr C in_c[] = {PXF_POOL_CHANNELS, PXF_POOL_BATCH, PXF_POOL_ALL};
};
/* End of what it writes. */
// clang-format on

template <typename Given, typename E>
constexpr bool spells = std::is_same_v<Given, E> || std::is_same_v<Given, typename Spelling<E>::C>;

/* What the table calls a choice. It is null for the 0 that picks a default in C, and for any other
 * number it is a word that the library refuses. */
template <typename E, typename Given> const char *word(Given choice)
{
    if constexpr (std::is_same_v<E, Type>) {
        const char *name = pxf_type_name(static_cast<pxf_type>(choice));
        return name ? name : "?";
    } else {
        for (size_t i = 0; i < std::size(Spelling<E>::words); i++) {
            if constexpr (std::is_same_v<Given, E>) {
                if (choice == static_cast<E>(i))
                    return Spelling<E>::words[i];
            } else if (choice == Spelling<E>::in_c[i]) {
                return Spelling<E>::words[i];
            }
        }
        return choice == Given{} ? nullptr : "?";
    }
}

} // namespace detail

/* `type()` and `alpha()` give C's enums, which compare with these. */
// clang-format off
constexpr bool operator==(pxf_type a, Type b) { return static_cast<Type>(a) == b; }
constexpr bool operator!=(pxf_type a, Type b) { return !(a == b); }
constexpr bool operator==(pxf_alpha a, Alpha b) { return static_cast<Alpha>(a) == b; }
constexpr bool operator!=(pxf_alpha a, Alpha b) { return !(a == b); }
// clang-format on

} // namespace pxf

#endif
