#version 330 core
// A panel of text that fills the viewport, with a texel for each pixel.

uniform sampler2D panel; // multiplied by alpha, with the top row first

in vec2 place;
out vec4 color;

void main()
{
    color = texture(panel, vec2(place.x, 1 - place.y));
}
