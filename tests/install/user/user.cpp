/* Prints the mean of a file with one channel. */
#include <cstdio>
#include <pixfuse/pixfuse.hpp>

int main(int argc, char **argv)
{
    try {
        pxf::Image<uint8_t> image = pxf::load(argc == 2 ? argv[1] : "");
        std::printf("%g\n", (image * 2).mean()[0] / 2);
    } catch (const std::exception &error) {
        std::puts(error.what());
        return 1;
    }
}
