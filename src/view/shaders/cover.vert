#version 330 core
// A strip of four vertices that covers the viewport.

// From 0 to 1, rightward and upward. gl_FragCoord would not do: Mesa 22 leaves it upside down when
// a program goes from a window to a framebuffer object.
out vec2 place;

void main()
{
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2 * place - 1, 0, 1);
}
