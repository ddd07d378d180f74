/* EXR, through OpenEXR's C++ library: the C core of version 3.1 cannot decode DWA.
 * Inside this folder failures are exceptions; `guarded` turns them into a status at its edge. */
#ifndef PXF_IO_EXR_EXR_HPP
#define PXF_IO_EXR_EXR_HPP

#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfMultiPartInputFile.h>

#include <array>
#include <cerrno>
#include <memory>
#include <stdexcept>
#include <vector>

extern "C" {
#include "io/codec.h"
#include "io/layers.h"
#include "io/replace.h"
#include "io/threads.h"
}

namespace pxf::exr
{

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

/* bands.cpp: a band is a multiple of the rows in a chunk, so that no chunk is coded twice. */
struct Bands {
    Bands(const Imf::Header &header, const Imath::Box2i &window);
    Imath::Box2i box(int64_t band) const;

    /* Calls `work` with the bands as tasks, and its thread's number. Throws the first failure. */
    template <typename Work> void share(int threads, bool writing, Work work) const
    {
        auto run = [&](pxf_tasks *tasks, int thread) {
            return guarded(writing, [&] { work(tasks, thread); });
        };
        auto start = [](pxf_tasks *tasks, int thread, void *user) {
            return (*static_cast<decltype(run) *>(user))(tasks, thread);
        };
        check(pxf_share_tasks(count, threads, start, &run));
    }

    int rows, count;
    Imath::Box2i whole;
};

/* versions.cpp: what differs between releases of OpenEXR. */
int rows_in_chunk(Imf::Compression compression);
/* Throws if OpenEXR would take the value of an attribute to be of another size than it states. */
void check_attribute(pxf_source *source, const char *type, uint64_t offset, int size);

/* OpenEXR locks a file while it decodes, so each thread has one of these. */
struct Reader {
    explicit Reader(pxf_source *source);
    std::unique_ptr<Imf::IStream> stream;
    Imf::MultiPartInputFile file;
};

/* One size of a part. Only a part with mip or rip levels has more than one. */
struct Level {
    int x, y; /* how often its width and its height have been halved */
    Imath::Box2i window;
    uint64_t first_chunk, chunk_count; /* in the part's table */
};

/* levels.cpp: in the order of the part's table of chunks. */
std::vector<Level> levels_of(const Imf::Header &header);
bool is_tiled(const Imf::Header &header);
Imath::V2i64 chunk_size(const Imf::Header &header);

struct Part {
    std::vector<const char *> names;
    std::vector<Level> levels;
    std::vector<pxf_window> windows; /* of the levels */
    std::array<float, 8> chromaticities;
    std::vector<pxf_channel> channels; /* the names point into the first reader's header */
    bool luminance_chroma;             /* R, G and B are made from Y, RY and BY */
};

struct State {
    uint64_t headers_end;
    std::vector<std::unique_ptr<Reader>> readers;
    std::vector<Part> parts;
    std::vector<uint64_t> tables; /* the offsets of the tables of chunks, from check_whole */
};

inline State &state_of(const pxf_file *file)
{
    return *static_cast<State *>(file->state);
}

/* check.cpp: what OpenEXR takes on trust. */
uint64_t check_headers(pxf_source *source); /* returns where they end */
void check_whole(pxf_file *file);
void check_level(pxf_file *file, int part, const Level &level);
/* Before a reader decodes these rows, which are whole chunks. Tells whether its next need it too.
 */
bool check_rows(pxf_file *file, int part, const Level &level, int64_t first, int64_t count);

/* chunk.cpp: whether a chunk's data is the pixels in `box`, no more and no fewer. */
struct Span {
    uint64_t offset, size;
};
uint64_t bytes_in(const Imf::Header &header, const Imath::Box2i &box, int float_bytes = 4);
bool holds_pixels(pxf_source *source, Span data, const Imf::Header &header,
                  const Imath::Box2i &box);

void open(pxf_file *file);
void read_pick(pxf_file *file, const pxf_channel_pick &pick, pxf_image *out);
void write(pxf_sink *sink, const pxf_image &image, const pxf_save_params &params,
           const pxf_file *old);

} // namespace pxf::exr

#endif
