#version 330 core
// The normal at each sample of a depth map, and how open it is to light.
//
// A sensor's depths are noisy and come in steps, so the normal of one triangle says little. We fit
// a plane to the samples around instead. Over a plane, 1/depth is linear in the pixel's coordinates,
// so the fit is a linear regression, and is exact right up to an edge or a hole.

uniform sampler2D depths;
uniform vec4 rays;

in vec2 place;
out vec4 normal_and_openness;

ivec2 here, size;
float depth;

// How much nearer than this sample another is, as a share of its depth. -1 for a hole.
float nearness(ivec2 offset)
{
    ivec2 at = here + offset;
    float other = texelFetch(depths, clamp(at, ivec2(0), size - 1), 0).r;
    bool inside = all(greaterThanEqual(at, ivec2(0))) && all(lessThan(at, size));
    return inside && other > 0 ? depth / other - 1 : -1;
}

struct Fit {
    vec2 slope; // of `nearness`, for each pixel
    float misfit; // the samples' distance from the plane, as a root mean square
};

Fit fit_plane(int spacing)
{
    mat3 moments = mat3(1e-4); // keeps a line or a lone point solvable
    vec3 sums = vec3(0);
    float squares = 0;
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            float value = nearness(ivec2(x, y) * spacing);
            vec3 tap = vec3(x, y, 1);
            float weight = abs(value) < 0.09 ? 1 / (1 + 0.25 * dot(tap.xy, tap.xy)) : 0;
            moments += weight * outerProduct(tap, tap);
            sums += weight * value * tap;
            squares += weight * value * value;
        }
    }
    vec3 plane = inverse(moments) * sums;
    return Fit(plane.xy / spacing, sqrt(max(squares - dot(plane, sums), 0) / moments[2][2]));
}

// Noise fits about as badly at any spacing, but a curve or a crease fits far worse at a wide one.
// So the wide fit is trusted only where the narrow one is little better.
vec2 find_slope(int spacing)
{
    Fit narrow = fit_plane(spacing), wide = fit_plane(2 * spacing + 1);
    float detail = smoothstep(1.5, 3.5, wide.misfit / (narrow.misfit + 3e-4));
    return mix(wide.slope, narrow.slope, detail);
}

// Creases, and the ground beside an object, are darker: what rises over the plane there hides some
// of the sky. The taps wind outward by the golden angle.
float openness(vec2 slope, float reach)
{
    const int taps = 24;
    float hidden = 0;
    for (int i = 0; i < taps; i++) {
        float radius = reach * (i + 1.0) / taps, angle = 2.399963 * i;
        ivec2 offset = ivec2(round(radius * vec2(cos(angle), sin(angle))));
        float value = nearness(offset), rise = value - dot(slope, vec2(offset));
        float run = max(radius, 1) * (rays.x + length(slope));
        if (value > -1)
            hidden += smoothstep(0.25, 1.2, rise / run) * (1 - smoothstep(0.1, 0.25, rise));
    }
    return 1 - min(1.1 * hidden / taps, 0.6);
}

void main()
{
    size = textureSize(depths, 0);
    here = ivec2(place * size);
    depth = texelFetch(depths, here, 0).r;
    if (depth == 0) {
        normal_and_openness = vec4(0, 0, -1, 1);
        return;
    }
    int longest = max(size.x, size.y);
    vec2 slope = find_slope(max(1, (longest + 160) / 320));

    // The plane is dot(n, ray) = 1 / depth, whose n points away from the sensor.
    vec2 tilt = slope / rays.xy, ray = rays.xy * here + rays.zw;
    vec3 normal = -normalize(vec3(tilt, 1 - dot(tilt, ray)));
    normal_and_openness = vec4(normal, openness(slope, longest / 28.0));
}
