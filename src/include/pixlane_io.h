/* Sources, sinks and JPEG codecs.
 *
 * The short way is pxl_source_read and pxl_sink_write. To spread the work over threads, pass
 * packets along: pxl_source_next, pxl_decoder_run, pxl_encoder_run, pxl_sink_write_packet. */
#ifndef PIXLANE_IO_H
#define PIXLANE_IO_H

#include "pixlane.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

#define PXL_MAX_HEADER_BYTES 65536
#define PXL_MAX_JPEG_SCANS 500

/* ---- Packets ---- */

/* Unknown while either part is 0. */
typedef struct pxl_ratio {
    uint32_t numerator, denominator;
} pxl_ratio;

/* Hears one line that is no failure but that a person should see, on the thread of the call that
 * caused it. `text` lasts until it returns. */
typedef void pxl_note_handler(void *context, const char *text);

/* A frame, either as pixels or as JPEG. It owns nothing and may be copied. */
typedef struct pxl_packet {
    pxl_frame frame;     /* of a JPEG: no planes, and the description of a full decode */
    const uint8_t *jpeg; /* NULL for pixels */
    size_t jpeg_bytes;
    const char *name; /* of the input, or NULL; lives as long as the source */
    pxl_ratio rate;   /* frames per second */
    pxl_ratio aspect; /* a pixel's width over its height */
    bool lone;        /* the only frame of its file */
    uint64_t reserved[8];
} pxl_packet;

/* Describes a JPEG that is in the caller's memory, leaving out whatever follows its end. */
pxl_status pxl_packet_wrap_jpeg(pxl_packet *packet, const void *jpeg, size_t bytes);

/* ---- Sources ---- */

typedef struct pxl_source pxl_source;

typedef enum pxl_standard {
    PXL_STANDARD_DEFAULT = 0,
    PXL_STANDARD_PAL,
    PXL_STANDARD_NTSC
} pxl_standard;

typedef struct pxl_camera_options {
    bool select_input; /* switch to `input` */
    uint32_t input;
    pxl_standard standard;
    const char *const *controls; /* each "NAME=VALUE" */
    uint32_t control_count;
    bool latest;    /* give the newest frame and drop those queued before it */
    bool reconnect; /* wait for a lost camera to come back */
    uint64_t reserved[8];
} pxl_camera_options;

typedef struct pxl_source_options {
    /* These describe a raw file, and are asked of a camera or a test source. A Bayer format
     * without a size gives the order of the mosaic in a PGM. */
    pxl_format format;
    bool mjpeg; /* in place of a format */
    uint32_t width, height;
    pxl_ratio rate; /* also replaces a file's own; a file without one counts as 25/1 */
    /* Raw input: the first plane's allocated bytes per row and rows, the bytes before the first
     * frame, and the position of a sample's lowest bit in its word. */
    size_t stride;
    uint32_t rows;
    uint64_t offset;
    uint32_t shift;
    /* These replace the input's own tags. */
    pxl_matrix matrix;
    pxl_range range;
    pxl_field field;
    bool no_exif_rotate;

    uint64_t skip;        /* frames to discard first */
    int64_t every_ns;     /* keep one frame in each such period, by timestamp */
    int64_t timeout_ns;   /* the longest silence; default: a few seconds for a camera, else none */
    uint64_t test_frames; /* the length of a test source, after `skip`; default 100 */
    uint64_t max_pixels;  /* default PXL_DEFAULT_MAX_PIXELS */
    uint32_t max_held;    /* packets that the caller holds at once; default 2 */
    pxl_camera_options camera;
    pxl_note_handler *note;
    void *note_context;
    uint64_t reserved[16];
} pxl_source_options;

/* `name` is a file, a glob, "-", a V4L2 device, "test:bars" or "test:scene". Nothing is read from
 * a file or pipe yet. `options` may be NULL. Only note_context is kept of what is passed in. */
pxl_status pxl_source_open(const char *name, const pxl_source_options *options,
                           pxl_source **source);
/* Several inputs, one after the other. A camera must be the only one. */
pxl_status pxl_source_open_list(const char *const *names, size_t count,
                                const pxl_source_options *options, pxl_source **source);
/* Ends the life of all its packets and frames, released or not. NULL is accepted. */
void pxl_source_close(pxl_source *source);

/* The next good frame as pixels, valid until the next read. Statuses as for pxl_source_next. */
pxl_status pxl_source_read(pxl_source *source, pxl_frame *frame);

/* Lends the next packet, or returns PXL_END. Frames that are visibly damaged are dropped and
 * counted. An input without a single frame is a failure. After a failure the next call goes on
 * with the next input, or tries a camera again. */
pxl_status pxl_source_next(pxl_source *source, pxl_packet *packet);
/* Gives a packet back, in any order. Any thread may call this at any time. */
void pxl_source_release(pxl_source *source, const pxl_packet *packet);
/* Says that a packet, still to be released, gave PXL_ERROR_DATA on this thread just now. In a
 * stream it is counted as dropped and the result is PXL_OK. For a lone picture the result is
 * PXL_ERROR_DATA, with the same reason. Any thread may call this at any time. */
pxl_status pxl_source_reject(pxl_source *source, const pxl_packet *packet);
/* Makes the current and all later reads return PXL_INTERRUPTED. Safe in a signal handler and from
 * any thread. */
void pxl_source_cancel(pxl_source *source);

typedef struct pxl_source_info {
    const char
        *kind;       /* "jpeg", "pnm", "y4m", "raw", "test" or "camera"; "" before a file is read */
    bool live;       /* frames are lost if they are not read in time */
    uint64_t inputs; /* after globs are expanded */
    uint64_t expected; /* frames in all, where that is known without reading them; else 0 */
    uint64_t frames;   /* lent so far and not rejected */
    uint64_t dropped;  /* damaged, rejected or lost; not those left out by `skip` or `every_ns` */
    uint64_t reserved[8];
} pxl_source_info;

/* Any thread may call this at any time. */
void pxl_source_get_info(pxl_source *source, pxl_source_info *info);

/* ---- JPEG ---- */

/* Without JPEG in the build, creating either gives PXL_ERROR_DATA. */
typedef struct pxl_decoder pxl_decoder;
typedef struct pxl_encoder pxl_encoder;

pxl_status pxl_decoder_create(pxl_decoder **decoder);
/* NULL is accepted. */
void pxl_decoder_destroy(pxl_decoder *decoder);
/* Gives a JPEG packet's pixels, in the decoder's memory until its next call. `request` may be
 * NULL. A damaged or cut-short picture is PXL_ERROR_DATA; the decoder stays usable. */
pxl_status pxl_decoder_run(pxl_decoder *decoder, const pxl_packet *packet,
                           const pxl_decode_request *request, pxl_frame *frame);
/* Whether a JPEG packet is whole, without making its pixels: call it before forwarding one. */
pxl_status pxl_decoder_check(pxl_decoder *decoder, const pxl_packet *packet);

/* `quality` is 1 to 100, or 0 for 85. */
pxl_status pxl_encoder_create(uint32_t quality, pxl_encoder **encoder);
/* NULL is accepted. */
void pxl_encoder_destroy(pxl_encoder *encoder);
/* Compresses gray, i420, i422 or i444 in 601 full range. Sets the frame, jpeg and jpeg_bytes of
 * `packet` and leaves the rest. The bytes are in the encoder's memory until its next call. */
pxl_status pxl_encoder_run(pxl_encoder *encoder, const pxl_frame *frame, pxl_packet *packet);

/* ---- Sinks ---- */

typedef struct pxl_sink pxl_sink;

typedef enum pxl_sink_type {
    PXL_SINK_DEFAULT = 0, /* by the name's extension, or else raw */
    PXL_SINK_RAW,
    PXL_SINK_JPEG,
    PXL_SINK_PNM,
    PXL_SINK_Y4M,
    PXL_SINK_NPY,
    PXL_SINK_MULTIPART
} pxl_sink_type;

/* NULL if `type` is none. */
const char *pxl_sink_type_name(pxl_sink_type type);
pxl_status pxl_sink_type_parse(const char *name, pxl_sink_type *type);

typedef enum pxl_numbering {
    PXL_NUMBER_FROM_ONE = 0,
    PXL_NUMBER_FROM_START, /* from start_number */
    PXL_NUMBER_NEXT        /* after the highest that exists; no file is replaced */
} pxl_numbering;

typedef struct pxl_sink_options {
    pxl_sink_type type;
    uint32_t quality;     /* JPEG: 1 to 100; default 85 */
    uint32_t subsampling; /* JPEG: 420 (default), 422 or 444 */
    size_t stride;        /* raw: the first plane's allocated bytes per row and rows */
    uint32_t rows;
    pxl_numbering numbering;
    uint64_t start_number;
    bool dated; /* the name has strftime fields, so a plain %d is the day */
    /* If set, the sink replaces a file of this source only with the whole of that file's own
     * result. The source must be closed after the sink. */
    const pxl_source *source;
    pxl_note_handler *note;
    void *note_context;
    uint64_t reserved[16];
} pxl_sink_options;

/* `name` is a file, a pattern (%04d, {n}, {name}), "-", "null:", a V4L2 output or a framebuffer.
 * No file is made or changed before the first frame. `options` may be NULL. */
pxl_status pxl_sink_open(const char *name, const pxl_sink_options *options, pxl_sink **sink);
/* Completes the output and frees the sink, also on failure. An existing file that holds every
 * frame is replaced only now, and only if a frame was written and no write failed. NULL is
 * accepted. */
pxl_status pxl_sink_close(pxl_sink *sink);
/* The same after a failed job: such a file stays as it was. A new one keeps its whole frames. */
void pxl_sink_abandon(pxl_sink *sink);

typedef struct pxl_sink_info {
    pxl_sink_type type; /* never DEFAULT */
    pxl_accept accept;  /* for pxl_pipeline_options */
    bool takes_jpeg;    /* frames may be encoded beforehand, with `quality` */
    uint32_t quality;
    bool standard_output;
    bool uniform; /* all frames must have the format and size of the first */
    uint64_t reserved[8];
} pxl_sink_info;

/* Lives as long as the sink and never changes. */
const pxl_sink_info *pxl_sink_get_info(const pxl_sink *sink);
/* Whether a source's packet can be written as it is, without decoding: an upright JPEG, to a JPEG
 * sink for which no quality or subsampling was set. Any thread may call this at any time. */
bool pxl_sink_forwards(const pxl_sink *sink, const pxl_packet *packet);

/* Writes a frame that `accept` allows, encoding it if need be. When the reader of a pipe has gone
 * the result is PXL_ERROR_CLOSED, and no SIGPIPE is delivered. */
pxl_status pxl_sink_write(pxl_sink *sink, const pxl_frame *frame);
/* The same for pixels or a ready JPEG, with the input's name, rate and aspect. Missing Huffman
 * tables are inserted. */
pxl_status pxl_sink_write_packet(pxl_sink *sink, const pxl_packet *packet);
/* From now on a write gives up on a stalled reader and returns PXL_INTERRUPTED; one that makes
 * progress goes on. A write that is already blocked on standard output notices only if a signal
 * reaches its thread. Safe in a signal handler and from any thread. */
void pxl_sink_cancel(pxl_sink *sink);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
