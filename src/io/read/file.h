/* Readers of files and pipes. */
#pragma once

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
    size_t frame_bytes; /* of a raw file */
    bool finished;      /* what follows is no frame, whatever it looks like */
};

extern const PxFileType px_raw_file, px_pnm_file, px_pam_file, px_png_file, px_y4m_file,
    px_jpeg_file;

#define PX_PNG_MAGIC "\x89PNG"
#define PX_DEEP_COLOUR_NOTE "colour deeper than 8 bits is rounded to 8"

/* Refuses a frame of which a file holds too little, before memory is taken for it. */
pxl_status px_file_expect(PxFile *file, uint64_t bytes);
/* Fills `to` or refuses likewise. */
pxl_status px_file_read(PxFile *file, uint8_t *to, size_t bytes);
/* Reads a frame of `file->desc` with that padding. */
pxl_status px_file_read_planes(PxFile *file, PxPadding padding, pxl_packet *packet);
pxl_status px_header_too_long(void);
/* For a colour picture where the options name a Bayer format. */
pxl_status px_not_a_mosaic(void);
