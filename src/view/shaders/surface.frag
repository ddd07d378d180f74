#version 330 core
// Hue tells depth and brightness tells shape, and neither leaks into the other: the three channels
// of every hue add up to the same. The lights travel with the eye, so no side is ever in the dark.

in vec3 normal;
in float openness, farness;
flat in int solid;

out vec4 color;

const vec3 key_light = normalize(vec3(-0.55, -0.55, -0.63)); // up and to the left
const vec3 fill_light = vec3(0, 0, -1);

vec3 hue(float t)
{
    float angle = radians(mix(20, 235, clamp(t, 0, 1)));
    return 0.72 + 0.28 * cos(angle - radians(vec3(0, 120, 240)));
}

void main()
{
    if (solid == 0)
        discard;
    // The back of the surface is grey, so that it is not taken for something the sensor saw.
    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
    vec3 paint = gl_FrontFacing ? hue(farness) : vec3(0.45);
    float key = 0.5 + 0.5 * dot(facing, key_light); // wraps past the shadow's edge
    float light = 0.22 + 0.7 * key * key * key + 0.18 * max(dot(facing, fill_light), 0);
    color = vec4(paint * min(light, 1) * openness, 1);
}
