/* The edge between C and C++. */
#include <cstring>

#include "io/exr/exr.hpp"

namespace pxf::exr
{

pxf_status report(bool writing) noexcept
{
    try {
        throw;
    } catch (const Failure &failure) {
        return pxf_fail(failure.status, "%s", failure.what());
    } catch (const std::bad_alloc &) {
        return PXF_OUT_OF_MEMORY();
    } catch (const std::exception &error) {
        if (errno == ENOMEM) /* OpenEXR's tasks and zlib calls pass on only words */
            return PXF_OUT_OF_MEMORY();
        /* The cause follows the name of the stream, which is empty. */
        const char *cause = error.what();
        while (const char *name = std::strstr(cause, "\"\". "))
            cause = name + 4;
        return writing ? PXF_REFUSE("cannot encode EXR: %s", cause)
                       : PXF_BAD("corrupt or unsupported EXR: %s", cause);
    }
}

} // namespace pxf::exr

using namespace pxf;

extern "C" constexpr pxf_codec pxf_exr_codec = {
    [](pxf_file *file) noexcept { return exr::guarded(false, [&] { exr::open(file); }); },
    nullptr,
    [](pxf_file *file, const pxf_channel_pick *pick, pxf_image *out) noexcept {
        return exr::guarded(false, [&] { exr::read_pick(file, *pick, out); });
    },
    [](pxf_file *file) noexcept { delete static_cast<exr::State *>(file->state); },
    [](pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
       pxf_file *old) noexcept {
        return exr::guarded(true, [&] { exr::write(sink, *image, *params, old); });
    },
};
