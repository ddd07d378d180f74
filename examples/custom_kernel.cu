/* Your own kernel between two pipelines, all on one stream, with one wait at the end.
 *
 * The first pipeline turns a depth frame into metres. The kernel measures the largest jump to a
 * neighbour at each pixel. The second pipeline counts the pixels that lie on an edge. The scene is
 * a box in front of a wall, so the right count is known. */
#include <cstdio>
#include <cstdlib>

#include <pixfuse/pixfuse.hpp>

constexpr int WIDTH = 640, HEIGHT = 480;
constexpr int BOX_X = 200, BOX_Y = 150, BOX_WIDTH = 120, BOX_HEIGHT = 90;
constexpr uint16_t BOX_MM = 1000, WALL_MM = 3000;

__global__ void largest_jump(pxf::View<const float> depth, pxf::View<float> jump)
{
    const auto [x, y] = pxf::position();
    if (!jump.contains(x, y))
        return;
    float largest = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (depth.contains(x + dx, y + dy))
                largest = fmaxf(largest, fabsf(depth(x + dx, y + dy) - depth(x, y)));
    jump(x, y) = largest;
}

static bool counts_the_edges()
{
    const pxf::Device gpu("cuda"); /* on the primary context, which the CUDA runtime uses too */
    const pxf::Stream stream(gpu);

    pxf::Image<uint16_t> scene(WIDTH, HEIGHT);
    scene.assign(WALL_MM);
    scene.view_crop(BOX_X, BOX_Y, BOX_WIDTH, BOX_HEIGHT).assign(BOX_MM);

    pxf::Pipeline before(gpu), after(gpu);
    const pxf::Image<float> depth = before.output(before.input(scene.to(gpu, stream)) / 1000);
    pxf::Image<float> jump(WIDTH, HEIGHT, gpu);
    const pxf::Value jumps = after.input(jump);
    const pxf::Value edges = (jumps > 0.1).count_nonzero(), highest = jumps.max();

    const dim3 threads(32, 8), blocks = pxf::blocks_for(jump, threads);
    before.run(stream);
    largest_jump<<<blocks, threads, 0, static_cast<cudaStream_t>(stream.get())>>>(depth, jump);
    if (cudaError_t error = cudaGetLastError(); error != cudaSuccess)
        throw pxf::Error(PXF_DEVICE_ERROR, cudaGetErrorString(error));
    after.run(stream);
    const double edge_count = edges.read(stream), highest_jump = highest.read(stream);

    /* The ring of pixels just inside the box, and the one just outside it. */
    const int expected = (BOX_WIDTH + 2) * (BOX_HEIGHT + 2) - (BOX_WIDTH - 2) * (BOX_HEIGHT - 2);
    const bool right = edge_count == expected && highest_jump == (WALL_MM - BOX_MM) / 1000.0;
    std::printf("%.0f edge pixels, with jumps of up to %g m: %s\n", edge_count, highest_jump,
                right ? "as expected" : "WRONG");
    return right;
}

int main()
{
    try {
        return counts_the_edges() ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const pxf::Error &error) {
        std::fprintf(stderr, "custom_kernel: %s\n", error.what());
        return error.status() == PXF_NO_DEVICE ? 77 : EXIT_FAILURE; /* 77: skipped */
    }
}
