/* Threads of our own for reading and writing. OpenEXR's pool is not used: its size is a setting of
 * the whole process, and it does not survive a fork. */
#include <algorithm>
#include <cstdio>
#include <thread>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

constexpr int64_t samples_per_thread = 1 << 17; /* fewer do not pay for its start */
constexpr int min_band_rows = 32;

int band_rows(const Imf::Header &header)
{
    if (header.hasType() && is_tiled(header))
        return static_cast<int>(header.tileDescription().ySize);
    return std::max(rows_in_chunk(header.compression()), min_band_rows);
}

} // namespace

Bands::Bands(const Imf::Header &header, const Imath::Box2i &window)
    : rows(band_rows(header)), count(window.size().y / rows + 1), whole(window)
{
}

int Bands::threads_for(int64_t samples, int most) const
{
    return static_cast<int>(std::min<int64_t>({most, count, samples / samples_per_thread + 1}));
}

void Bands::share(int threads, bool writing, const std::function<void(int)> &work)
{
    pxf_status failure = PXF_OK; /* the first, whose message is in its own thread */
    char message[PXF_MESSAGE_SIZE] = "";
    auto run = [&](int thread) noexcept {
        pxf_status status = guarded(writing, [&] { work(thread); });
        if (status != PXF_OK && !failed.exchange(true)) {
            failure = status;
            std::snprintf(message, sizeof message, "%s", pxf_last_error());
        }
    };
    std::vector<std::thread> helpers;
    try {
        for (int thread = 1; thread < threads; thread++)
            helpers.emplace_back(run, thread);
    } catch (const std::exception &) {
        /* The threads that did start share the work. */
    }
    run(0);
    for (std::thread &helper : helpers)
        helper.join();
    if (failed)
        check(pxf_fail(failure, "%s", message));
}

bool Bands::take(int &band)
{
    band = next++;
    return band < count && !failed;
}

Imath::Box2i Bands::box(int band) const
{
    int top = whole.min.y + band * rows;
    return {{whole.min.x, top}, {whole.max.x, std::min(top + rows - 1, whole.max.y)}};
}

} // namespace pxf::exr
