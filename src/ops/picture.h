/* The frame between two stages, as views. It is unpacked only when a stage needs planes, and
 * packed only at the end, so a chain pays for neither twice. */
#pragma once

#include "graph/builder.h"
#include "image/format.h"

enum { PX_Y = 0, PX_U = 1, PX_V = 2, PX_R = 0, PX_G = 1, PX_B = 2, PX_ALPHA = 3 };

typedef struct PxPicture {
    pxl_desc desc; /* what the frame is to the user, with every default resolved */
    /* The format that the views are in; PXL_FORMAT_NONE once each is one component, in the order
     * above. RGB without an alpha plane is opaque. Deep samples are then 16-bit words. */
    pxl_format packed_as;
    PxView view[PXL_MAX_PLANES];
    uint32_t view_count;
    /* The chroma as it is held. After an odd crop, say, it is finer than the format's. */
    uint32_t chroma_shift_x, chroma_shift_y;
    /* Points come from the upright input at its full size through `geometry`, which is NULL before
     * the first warp that is not affine, and then through `mapping`. */
    const struct pxl_geometry *geometry;
    pxl_mapping mapping;
    pxl_mapping from_stored; /* from the input as it lies in memory */
    bool reducible;          /* nothing so far depended on the input's scale */
    /* What the last stage left for the next one to do. The views are still those before it. */
    const struct PxResampling *deferred;
} PxPicture;

static inline pxl_family px_picture_family(const PxPicture *picture) {
    return pxl_format_get(picture->desc.format)->family;
}

static inline bool px_picture_is_deep(const PxPicture *picture) {
    return pxl_format_get(picture->desc.format)->depth > 8;
}

static inline bool px_picture_is_chroma(const PxPicture *picture, uint32_t view) {
    return view > 0 && px_picture_family(picture) == PXL_FAMILY_YUV;
}

/* The views other than alpha, once unpacked. */
static inline uint32_t px_picture_colours(const PxPicture *picture) {
    return picture->view_count > PX_ALPHA ? (uint32_t)PX_ALPHA : picture->view_count;
}

/* The caller's frame, described by a resolved `input`. */
PxPicture px_picture_of_input(PxGraph *graph, const pxl_desc *input);
/* Records the picture's new size. `step` says where its old points went, which also gives a
 * mosaic's new order. */
void px_picture_move(PxPicture *picture, uint32_t width, uint32_t height, pxl_mapping step);

/* The input row that crops, flips and bars left on top, or -1 if rows were scaled or turned. Rows
 * above the input count back from 2^31, which keeps their field. */
int32_t px_picture_top_row(const PxPicture *picture);

/* The bytes of a view's row that its first `pixels` pixels take, in whole cells and groups. */
uint32_t px_picture_row_bytes(const PxPicture *picture, uint32_t view, uint32_t pixels);
/* A colour as the level of each component of an 8-bit picture. Alpha is opaque. */
void px_picture_levels(const PxPicture *picture, const double rgb[3],
                       uint8_t levels[PXL_MAX_PLANES]);

/* Sample i of a component is byte offset + i * step of a view's row. */
typedef struct PxComponent {
    uint32_t view, offset, step;
} PxComponent;

/* In the order of an unpacked picture, whose samples must be whole bytes. Returns how many. */
uint32_t px_picture_components(const PxPicture *picture, PxComponent components[PXL_MAX_PLANES]);

/* Whether the picture is packed in bit fields, which nothing can filter or paint. */
static inline bool px_picture_has_bit_fields(const PxPicture *picture) {
    const PxFormat *format = px_format(picture->packed_as);
    return format && format->packing == PX_PACKING_RGB_WORD;
}

PxView px_swap_bytes(PxGraph *graph, PxView words);
/* These two do nothing to other formats. After the first, only packing knows the byte order. */
void px_picture_make_little_endian(PxGraph *graph, PxPicture *picture);
/* Rounds deep YUV to 8 bits, and says so in a note. */
void px_picture_narrow_yuv(PxGraph *graph, PxPicture *picture);
/* To a deep YUV format from its plain kin. The picture is then packed. */
void px_picture_widen_yuv(PxGraph *graph, PxPicture *picture, pxl_format format);

/* Makes the picture one view for each component. */
void px_picture_unpack(PxGraph *graph, PxPicture *picture);
/* Makes its views the planes of desc.format. */
void px_picture_pack(PxGraph *graph, PxPicture *picture);
/* Unpacks, and upsamples or averages the chroma until it is held with these shifts. */
void px_picture_resample_chroma(PxGraph *graph, PxPicture *picture, uint32_t shift_x,
                                uint32_t shift_y);

/* Default tags follow the rules of the format stage. */
typedef struct PxConversion {
    pxl_format format;
    pxl_matrix matrix;
    pxl_range range;
    pxl_chroma chroma;
} PxConversion;

pxl_status px_picture_convert(PxGraph *graph, PxPicture *picture, PxConversion to);
/* Applies isp to a mosaic, and says so in a note. */
pxl_status px_picture_develop(PxGraph *graph, PxPicture *picture);
/* Scales deep gray to 8 bits, and says so in a note. */
void px_picture_narrow(PxGraph *graph, PxPicture *picture);
/* The stored luma, or that of RGB, as gray that is tagged full range. */
pxl_status px_picture_take_luma(PxGraph *graph, PxPicture *picture);

/* Unpacks, and replaces each plane of bytes with `move` of it. Words move as two such planes. */
void px_picture_move_samples(PxGraph *graph, PxPicture *picture,
                             PxView (*move)(PxGraph *graph, PxView bytes));
void px_picture_flip_horizontally(PxGraph *graph, PxPicture *picture);
void px_picture_flip_vertically(PxGraph *graph, PxPicture *picture);
/* Applies EXIF orientation 1 to 8. */
void px_picture_orient(PxGraph *graph, PxPicture *picture, uint32_t orientation);
