/* Both ends are the same build on the same machine, so structs go as their bytes. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/error.h"
#include "view/channel.h"

#define NAME_SIZE 256 /* as in an EXR */

static const char version[16] = PXF_VERSION;

typedef struct reply {
    pxf_status status;
    char message[512];
} reply;

typedef enum direction { SEND, RECEIVE } direction;

static int transfer(int channel, direction heading, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        ssize_t count = heading == SEND ? send(channel, rest, size - done, MSG_NOSIGNAL)
                                        : recv(channel, rest, size - done, 0);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno == ECONNRESET)
            return EPIPE;
        else if (errno != EINTR)
            return errno == EAGAIN ? ETIMEDOUT : errno;
    }
    return 0;
}

static int transfer_samples(int channel, direction heading, const pxf_image *packed)
{
    size_t pixels = (size_t)packed->width * packed->height * packed->batch;
    return transfer(channel, heading, pxf_image_at(packed, 0, 0, 0, 0),
                    pixels * packed->channels * pxf_type_size(packed->type));
}

/* The names follow the samples, each in NAME_SIZE bytes. */
static int send_names(int channel, const pxf_image *image)
{
    int error = 0;
    for (int32_t c = 0; image->meta.names && c < image->channels && !error; c++) {
        char name[NAME_SIZE] = "";
        snprintf(name, sizeof name, "%s", image->meta.names[c]);
        error = transfer(channel, SEND, name, sizeof name);
    }
    return error;
}

static pxf_status receive_names(int channel, pxf_image *image)
{
    size_t count = (size_t)image->channels;
    const char **names = calloc(count, sizeof *names + NAME_SIZE);
    if (!names)
        return PXF_OUT_OF_MEMORY();
    char *texts = (char *)(names + count);
    for (size_t c = 0; c < count; c++)
        names[c] = texts + c * NAME_SIZE;
    pxf_meta meta = image->meta;
    meta.names = names;
    pxf_status status = transfer(channel, RECEIVE, texts, count * NAME_SIZE)
                            ? pxf_fail(PXF_IO_ERROR, "the image was cut off")
                            : pxf_image_set_meta(image, &meta);
    free(names);
    return status;
}

int pxf_channel_send(int channel, const pxf_snapshot *snapshot)
{
    int error = transfer(channel, SEND, version, sizeof version);
    if (!error)
        error = transfer(channel, SEND, snapshot, sizeof *snapshot);
    if (!error)
        error = transfer_samples(channel, SEND, &snapshot->image);
    return error ? error : send_names(channel, &snapshot->image);
}

static pxf_status receive_header(int channel, pxf_snapshot *out)
{
    char theirs[sizeof version] = {0};
    if (transfer(channel, RECEIVE, theirs, sizeof theirs))
        return pxf_fail(PXF_IO_ERROR, "no image came");
    if (memcmp(theirs, version, sizeof version) != 0)
        return pxf_fail(PXF_NO_DEVICE, PXF_VISUALIZER " is of pixfuse %s, and the program has %.*s",
                        version, (int)sizeof theirs, theirs);
    if (transfer(channel, RECEIVE, out, sizeof *out))
        return pxf_fail(PXF_IO_ERROR, "the image was cut off");
    return PXF_OK;
}

pxf_status pxf_channel_receive(int channel, pxf_snapshot *out)
{
    pxf_status status = receive_header(channel, out);
    pxf_image theirs = out->image; /* whose pointers mean nothing here */
    out->image = (pxf_image){0};
    PXF_TRY(status);
    PXF_TRY(pxf_image_alloc(NULL, pxf_image_shape(&theirs), NULL, &out->image));
    out->image.meta = theirs.meta;
    out->image.meta.names = NULL;
    out->image.meta.chromaticities = NULL;
    out->image.meta.profile = NULL;
    out->image.meta.profile_size = 0;
    if (transfer_samples(channel, RECEIVE, &out->image))
        return pxf_fail(PXF_IO_ERROR, "the image was cut off");
    return theirs.meta.names ? receive_names(channel, &out->image) : PXF_OK;
}

void pxf_channel_reply(int channel, pxf_status status)
{
    reply answer = {.status = status};
    if (status != PXF_OK)
        snprintf(answer.message, sizeof answer.message, "%s", pxf_last_error());
    transfer(channel, SEND, &answer, sizeof answer);
}

int pxf_channel_await_reply(int channel, pxf_status *status)
{
    reply answer = {0};
    int error = transfer(channel, RECEIVE, &answer, sizeof answer);
    if (!error)
        *status = answer.status ? pxf_fail(answer.status, "%s", answer.message) : PXF_OK;
    return error;
}
