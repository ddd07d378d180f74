#version 330 core
// An instance is the strip of triangles between two rows of the depth map. Each vertex ends one
// triangle of the strip, and decides through a flat output whether that one is drawn.

uniform sampler2D depths, normals;
uniform vec4 rays, lens;
uniform mat3 rotation;
uniform vec3 shift;
uniform vec2 log_range;

out vec3 normal;
out float openness, farness;
flat out int solid;

const float near = 0.01; // of the median depth; there is no far plane
const float jump = 0.09999; // a tenth, less what rounding may have taken from one

ivec2 sample_of(int vertex)
{
    return ivec2(max(vertex, 0) >> 1, gl_InstanceID + (vertex & 1));
}

float depth_of(int vertex)
{
    return texelFetch(depths, sample_of(vertex), 0).r;
}

void main()
{
    float depth = depth_of(gl_VertexID);
    float second = depth_of(gl_VertexID - 1), first = depth_of(gl_VertexID - 2);
    float lo = min(depth, min(first, second)), hi = max(depth, max(first, second));
    solid = int(hi - lo < jump * lo); // a hole is 0, so it fails too

    // A hole's triangles are discarded, but cost least when they are small.
    if (depth == 0)
        depth = hi > 0 ? hi : 1;

    ivec2 at = sample_of(gl_VertexID);
    vec3 point = rotation * (vec3(rays.xy * at + rays.zw, 1) * depth) + shift;
    gl_Position = vec4(lens.xy * point.xy + lens.zw * point.z, point.z - 2 * near, point.z);

    vec4 found = texelFetch(normals, at, 0);
    normal = rotation * found.xyz;
    openness = found.w;
    farness = (log2(depth) - log_range.x) / (log_range.y - log_range.x);
}
