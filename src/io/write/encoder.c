/* Choosing a sink's encoder, and libjpeg-turbo as one. */
#include "io/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "io/write/files.h"

enum { LEAST_BITRATE = 1000 };

typedef struct Software {
    PxEncoder encoder;
    pxl_sink *sink;
    const char *name;
    pxl_encoder *jpeg;
} Software;

static pxl_status write_frame(PxWriter *writer, const pxl_packet *packet) {
    const Software *software = (Software *)writer;
    pxl_packet coded = *packet;
    const pxl_status status = pxl_encoder_run(software->jpeg, &packet->frame, &coded);
    if (status != PXL_OK)
        return px_fail_in(status, px_output_title(software->name));
    return px_sink_write_ready(software->sink, &coded, writer->metadata);
}

static pxl_status close_software(PxWriter *writer, bool complete) {
    (void)complete;
    pxl_encoder_destroy(((Software *)writer)->jpeg);
    free(writer);
    return PXL_OK;
}

static pxl_status check_options(const pxl_sink_options *options) {
    const char *type = pxl_sink_type_name(options->type);
    const bool is_own_codec =
        options->type == PXL_SINK_RAW && options->encoder && strcmp(options->encoder, "auto") != 0;
    const bool is_video = options->type == PXL_SINK_H264 || is_own_codec;
    if (options->encoder && !is_video && !px_holds_jpeg(options->type))
        return px_fail(PXL_ERROR_USAGE,
                       "--encoder is for H.264 and JPEG, and this output is %s; give --out-type "
                       "h264 or jpeg",
                       type);
    if ((options->bitrate || options->gop) && !is_video)
        return px_fail(PXL_ERROR_USAGE, "--bitrate and --gop are for H.264, and this output is %s",
                       type);
    if (options->bitrate && options->bitrate < LEAST_BITRATE)
        return px_fail(PXL_ERROR_USAGE, "--bitrate is in bits a second, as in 500k or 4M");
    return PXL_OK;
}

pxl_status px_encoder_open(pxl_sink *sink, const char *name, PxEncoder **encoder) {
    const pxl_sink_options *options = px_sink_options(sink);
    PX_TRY(check_options(options));
    if (options->encoder || options->type == PXL_SINK_H264)
        return px_hardware_encoder_open(sink, name, encoder);
    if (!px_holds_jpeg(options->type))
        return PXL_OK;
    Software *software = malloc(sizeof *software);
    if (!software)
        return px_out_of_memory();
    *software = (Software){{{.write = write_frame, .close = close_software}}, sink, name};
    *encoder = &software->encoder;
    return pxl_encoder_create(options->quality, &software->jpeg);
}
