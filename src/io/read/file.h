/* Readers of files and pipes. */
#pragma once

#include "image/npy.h"
#include "image/padding.h"
#include "io/read/source.h"
#include "io/read/stream.h"

typedef struct PxFile PxFile;

typedef struct PxFileType {
    const char *kind;
    /* Optional: reads what comes before the first frame. */
    pxl_status (*begin)(PxFile *file);
    /* Steps over whatever separates frames. False if none follows. */
    bool (*seek_frame)(PxFile *file);
    /* Called after seek_frame. PXL_END if there was no good frame after all. */
    pxl_status (*read_frame)(PxFile *file, pxl_packet *packet);
} PxFileType;

struct PxFile {
    PxReader reader;
    const PxFileType *type;
    pxl_source *source;
    const char *name;
    PxStream stream;
    uint64_t frames; /* good ones so far */
    /* From the stream's header or the options, where all frames are alike. */
    pxl_desc desc;
    pxl_ratio rate, aspect;
    size_t frame_bytes; /* of a raw or NumPy file */
    bool finished;      /* what follows is no frame, whatever it looks like */
    union {             /* what a type's reader keeps between frames */
        struct {
            pxl_field first_field; /* none until two fields have been seen */
            bool progressive;      /* whatever its pictures' marks say */
        } mjpeg;
        struct {
            uint32_t streams;     /* declared so far */
            char video[2];        /* the digits of its stream; zeros until that is declared */
            bool in_video;        /* its headers are being read */
            uint32_t chunk_bytes; /* of the last frame, whose padding is yet to come */
            uint32_t repeats;     /* empty chunks before the next frame */
            bool lost;            /* damage lies before it too */
        } avi;
        struct {
            PxNpyHeader header;
            uint32_t frames_left;
            uint32_t channels;
            size_t steps[3]; /* bytes from one row, pixel and channel to the next */
        } npy;
    };
};

extern const PxFileType px_raw_file, px_pnm_file, px_pam_file, px_png_file, px_y4m_file,
    px_jpeg_file, px_avi_file, px_npy_file;

#define PX_PNG_MAGIC "\x89PNG"
#define PX_DEEP_COLOUR_NOTE "colour deeper than 8 bits is rounded to 8"

/* Refuses a frame of which a file holds too little, before memory is taken for it. */
pxl_status px_file_expect(PxFile *file, uint64_t bytes);
/* Has the stream buffer that many, or refuses likewise. */
pxl_status px_file_buffer(PxFile *file, size_t bytes);
/* Fills `to` or refuses likewise. */
pxl_status px_file_read(PxFile *file, uint8_t *to, size_t bytes);
/* Reads a frame of `file->desc` with that padding. */
pxl_status px_file_read_planes(PxFile *file, PxPadding padding, pxl_packet *packet);
pxl_status px_header_too_long(void);
/* For a colour picture where the options name a Bayer format. */
pxl_status px_not_a_mosaic(void);
/* A Bayer format in the options makes `gray` or `gray16` a mosaic of that order. The file does not
 * say how many of 16 bits a sensor filled, so the format gives that too, if it is one of words. */
pxl_status px_take_as_mosaic(const PxFile *file, pxl_desc *desc);
/* For seek_frame, where no picture follows: tells of anything else, and returns false. */
bool px_file_ignore_rest(PxFile *file);

/* Whether a JPEG comes next, perhaps behind the text of HTTP or multipart headers. */
bool px_leads_to_jpeg(PxStream *stream);
/* Whether the rest of a JPEG comes next, and then another. If so, the rest is passed over. */
bool px_joins_mjpeg(PxFile *file);
