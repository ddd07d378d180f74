/* Your own kernel between two pipelines, all on one stream, with one wait at the end.
 *
 * The first pipeline turns a depth frame into metres. The kernel measures the largest jump to a
 * neighbour at each pixel. The second pipeline counts the pixels that lie on an edge. The scene is
 * a box in front of a wall, so the right count is known. */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <pixfuse/device.cuh>
#include <pixfuse/pixfuse.h>

constexpr int WIDTH = 640, HEIGHT = 480;
constexpr int BOX_X = 200, BOX_Y = 150, BOX_WIDTH = 120, BOX_HEIGHT = 90;
constexpr uint16_t BOX_MM = 1000, WALL_MM = 3000;

__global__ void largest_jump(pxf::View<const float> depth, pxf::View<float> jump)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!jump.contains(x, y))
        return;
    float largest = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (depth.contains(x + dx, y + dy))
                largest = fmaxf(largest, fabsf(depth(x + dx, y + dy) - depth(x, y)));
    jump(x, y) = largest;
}

static void check(pxf_status status)
{
    if (status != PXF_OK) {
        std::fprintf(stderr, "custom_kernel: %s\n", pxf_last_error());
        std::exit(status == PXF_NO_DEVICE ? 77 : EXIT_FAILURE); /* 77: skipped */
    }
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
        check(pxf_fail(PXF_DEVICE_ERROR, "%s", cudaGetErrorString(error)));
}

static pxf_image upload_scene(pxf_device *device, cudaStream_t stream)
{
    std::vector<uint16_t> millimetres(WIDTH * HEIGHT, WALL_MM);
    for (int y = BOX_Y; y < BOX_Y + BOX_HEIGHT; y++)
        for (int x = BOX_X; x < BOX_X + BOX_WIDTH; x++)
            millimetres[y * WIDTH + x] = BOX_MM;
    const pxf_image host =
        pxf_image_wrap(nullptr, millimetres.data(), {PXF_U16, WIDTH, HEIGHT, 1, 1}, nullptr);
    pxf_image frame;
    check(pxf_image_upload(&host, device, stream, &frame));
    return frame;
}

int main()
{
    pxf_device *device; /* on the primary context, which the CUDA runtime uses too */
    check(pxf_device_open("cuda", nullptr, &device));
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));

    pxf_image frame = upload_scene(device, stream), depth, jump;
    check(pxf_image_alloc(device, {PXF_F32, WIDTH, HEIGHT, 1, 1}, nullptr, &depth));
    check(pxf_image_alloc(device, {PXF_F32, WIDTH, HEIGHT, 1, 1}, nullptr, &jump));

    pxf_pipeline *before = pxf_pipeline_create(device);
    pxf_output(pxf_div(pxf_input(before, &frame), pxf_real(before, 1000)), &depth);

    pxf::View<const float> depth_view;
    pxf::View<float> jump_view;
    check(pxf::make_view(depth, &depth_view));
    check(pxf::make_view(jump, &jump_view));
    const dim3 threads(32, 8), blocks((WIDTH + 31) / 32, (HEIGHT + 7) / 8);

    pxf_pipeline *after = pxf_pipeline_create(device);
    const pxf_value jumps = pxf_input(after, &jump);
    const pxf_value edges = pxf_count_nonzero(pxf_gt(jumps, pxf_real(after, 0.1)), nullptr);
    const pxf_value highest = pxf_max(jumps, nullptr);

    check(pxf_run(before, stream));
    largest_jump<<<blocks, threads, 0, stream>>>(depth_view, jump_view);
    check(cudaGetLastError());
    check(pxf_run(after, stream));

    double edge_count, highest_jump;
    check(pxf_read(edges, stream, &edge_count, 1));
    check(pxf_read(highest, stream, &highest_jump, 1));

    /* The ring of pixels just inside the box, and the one just outside it. */
    const int expected = (BOX_WIDTH + 2) * (BOX_HEIGHT + 2) - (BOX_WIDTH - 2) * (BOX_HEIGHT - 2);
    const bool right = edge_count == expected && highest_jump == (WALL_MM - BOX_MM) / 1000.0;
    std::printf("%.0f edge pixels, with jumps of up to %g m: %s\n", edge_count, highest_jump,
                right ? "as expected" : "WRONG");

    pxf_pipeline_destroy(&before);
    pxf_pipeline_destroy(&after);
    pxf_image_free(&frame);
    pxf_image_free(&depth);
    pxf_image_free(&jump);
    check(cudaStreamDestroy(stream));
    pxf_device_close(&device);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
