/* EXR, through OpenEXR's C++ library: the C core of version 3.1 cannot decode DWA.
 * Inside this folder failures are exceptions; `guarded` turns them into a status at its edge. */
#ifndef PXF_IO_EXR_EXR_HPP
#define PXF_IO_EXR_EXR_HPP

#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfMultiPartInputFile.h>

#include <cerrno>
#include <memory>
#include <stdexcept>
#include <vector>

extern "C" {
#include "io/codec.h"
}

namespace pxf::exr
{

constexpr int zip_rows = 16; /* in a chunk */

/* Carries a status and this thread's message. */
struct Failure : std::runtime_error {
    explicit Failure(pxf_status why) : std::runtime_error(pxf_last_error()), status(why)
    {
    }
    pxf_status status;
};

inline void check(pxf_status status)
{
    if (status != PXF_OK)
        throw Failure(status);
}

/* The status and message for the exception that is being handled. */
pxf_status report(bool writing) noexcept;

template <typename Work> pxf_status guarded(bool writing, Work work) noexcept
{
    try {
        errno = 0;
        work();
        return PXF_OK;
    } catch (...) {
        return report(writing);
    }
}

class Stream : public Imf::IStream
{
  public:
    explicit Stream(pxf_source *source);
    bool read(char *out, int size) override;
    uint64_t tellg() override;
    void seekg(uint64_t offset) override;

  private:
    pxf_cursor cursor{};
};

/* OpenEXR locks a file while it decodes, so each thread has one of these. */
struct Reader {
    explicit Reader(pxf_source *source);
    Stream stream;
    Imf::MultiPartInputFile file;
    uint64_t tables_end; /* where the tables of chunk offsets, which follow the headers, end */
};

struct Part {
    std::vector<pxf_channel> channels; /* the names point into the first reader's header */
    bool luminance_chroma;             /* R, G and B are made from Y, RY and BY */
};

struct State {
    uint64_t headers_end;
    std::vector<std::unique_ptr<Reader>> readers;
    std::vector<Part> parts;
    std::vector<pxf_part> descriptions;
    bool whole = false; /* check_whole has passed */
};

inline State &state_of(const pxf_file *file)
{
    return *static_cast<State *>(file->state);
}

/* check.cpp: what OpenEXR takes on trust. */
uint64_t check_headers(pxf_source *source); /* returns where they end */
void check_whole(pxf_file *file);
void check_part(pxf_file *file, int part);

void open(pxf_file *file);
void read_pick(pxf_file *file, const pxf_wanted &pick, pxf_image *images);
void write(pxf_sink *sink, const pxf_image &image, const pxf_save_params &params);

} // namespace pxf::exr

#endif
