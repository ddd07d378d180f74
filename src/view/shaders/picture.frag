#version 330 core
// A picture over a chequerboard. The texture's filters decide between square pixels and averages.

uniform sampler2D colors;      // multiplied by alpha
uniform vec4 texels, squares; // the viewport's corner and extent, in the texture and on the board
uniform bool has_holes;
uniform sampler2D holes; // a texel for each pixel of the viewport, with the top row first

in vec2 place;
out vec4 color;

void main()
{
    vec4 texel = texture(colors, texels.xy + texels.zw * place);
    ivec2 square = ivec2(squares.xy + squares.zw * place);
    float board = ((square.x ^ square.y) & 1) == 0 ? 0.6 : 0.4;
    color = vec4(texel.rgb + (1 - texel.a) * board, 1);
    if (has_holes && texture(holes, vec2(place.x, 1 - place.y)).r > 0)
        color = vec4(1, 0, 1, 1);
}
