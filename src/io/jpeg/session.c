#include "io/jpeg/session.h"

#include <jerror.h>

void pxf_jpeg_escape(pxf_jpeg *session, pxf_status status)
{
    session->status = status;
    longjmp(session->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    pxf_jpeg *session = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        pxf_jpeg_escape(session, PXF_OUT_OF_MEMORY());
    if (session->past_end)
        pxf_jpeg_escape(session, PXF_CUT_OFF());
    pxf_jpeg_escape(session, jpeg->is_decompressor
                                 ? PXF_BAD("corrupt or unsupported JPEG: %s", message)
                                 : PXF_REFUSE("cannot encode JPEG: %s", message));
}

/* Cameras leave stray bytes before markers. Every block has had its data by then. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL &&
        code != JWRN_EXTRANEOUS_DATA)
        on_error(jpeg);
}

struct jpeg_error_mgr *pxf_jpeg_errors(pxf_jpeg *session)
{
    jpeg_std_error(&session->errors);
    session->errors.error_exit = on_error;
    session->errors.emit_message = on_message;
    return &session->errors;
}

const pxf_codec pxf_jpeg_codec = {
    .open = pxf_jpeg_open, .read = pxf_jpeg_read, .write = pxf_jpeg_write};
