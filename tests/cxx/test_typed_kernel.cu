/* Images of CUDA's vector types go straight into a kernel. */
#include <cstdio>
#include <cstdlib>

#include <pixfuse/pixfuse.hpp>

constexpr int WIDTH = 70, HEIGHT = 19, SKIPPED = 77;
const dim3 threads(32, 8);

__global__ void lift(pxf::View<float3> p)
{
    auto [x, y] = pxf::position();
    if (p.contains(x, y))
        p(x, y).z += 1;
}

template <typename Pixel> __global__ void copy(pxf::View<const Pixel> in, pxf::View<Pixel> out)
{
    auto [x, y] = pxf::position();
    if (out.contains(x, y))
        out(x, y) = in(x, y);
}

static void expect(bool truth, const char *what)
{
    if (cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess || !truth) {
        std::printf("wrong: %s (CUDA says: %s)\n", what, cudaGetErrorString(error));
        std::exit(EXIT_FAILURE);
    }
}

static void a_kernel_changes_only_its_view(const pxf::Device &gpu)
{
    pxf::Image<float> depth(WIDTH, HEIGHT, gpu);
    depth.assign(2);
    pxf::Image<float3> points = merge(depth.coord_x() * depth, depth.coord_y() * depth, depth);
    pxf::Image<float3> part = points.view_crop(3, 1, 41, 11);
    lift<<<pxf::blocks_for(part, threads), threads>>>(part);

    const pxf::Image<float3> host = points.to({});
    expect(host(3, 1).x == 6 && host(3, 1).y == 2 && host(3, 1).z == 3, "a pixel of the view");
    expect(points[2].sum() == 2 * WIDTH * HEIGHT + 41 * 11, "the pixels around it");
}

template <typename Pixel> static void a_kernel_copies(const pxf::Device &gpu)
{
    using Image = pxf::Image<Pixel>;
    const Image in =
        (Image(WIDTH, HEIGHT, gpu).noise(1) * 255).template cast<typename Image::Sample>();
    Image out(WIDTH, HEIGHT, gpu);
    out.assign(0);
    copy<Pixel><<<pxf::blocks_for(out, threads), threads>>>(in, out);
    expect((out == in).all(pxf::Pool::all) && out.any(pxf::Pool::all), __PRETTY_FUNCTION__);
}

template <typename... Pixels> static void kernels_copy(const pxf::Device &gpu)
{
    (a_kernel_copies<Pixels>(gpu), ...);
}

int main()
{
    try {
        const pxf::Device gpu("cuda");
        a_kernel_changes_only_its_view(gpu);
        kernels_copy<float1, float2, float3, float4, int1, int2, int3, int4, uchar1, uchar2, uchar3,
                     uchar4>(gpu);
        std::puts("typed kernels: as expected");
    } catch (const pxf::Error &error) {
        std::puts(error.what());
        return error.status() == PXF_NO_DEVICE ? SKIPPED : EXIT_FAILURE;
    }
}
