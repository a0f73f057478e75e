/* From a flat field, a picture of evenly lit white, to a gain for each sample of the mosaic.
 *
 * The flat is either a mosaic as the sensor gave it, or a picture of any size that is stretched
 * over the sensor. It is read as 16-bit words, or as RGB bytes. */
#include <stdio.h>

#include "graph/files.h"
#include "image/mapping.h"
#include "ops/demosaic/defects.h"

/* A narrower flat is no sensor's frame, and its samples may differ for other reasons. */
enum { NARROWEST_SENSOR = 128 };

typedef struct Request {
    const PxPicture *picture;
    uint32_t width, height; /* of the frame that the flat covers */
    pxl_mapping to_frame;   /* from the picture */
    bool fits;              /* the flat has that size, and one sample to a pixel */
    bool same_white;
    double black, threshold; /* as shares of white; no defects are sought if the second reaches 1 */
} Request;

typedef struct Flat {
    const pxl_frame *still;
    bool is_mosaic;
    /* The brightest place, as shares of white. These are by place in a cell for a mosaic, and else
     * in the order red, green, green, blue. */
    double peak[4];
} Flat;

/* What is derived. */
typedef struct Gains {
    bool colours_differ;       /* from place to place in a cell */
    double dimmest, brightest; /* of the peak; the first counts from black */
    bool is_mosaic;
    uint8_t words[];
} Gains;

static const uint8_t *row_of(const pxl_frame *still, uint32_t y) {
    return still->data[0] + (ptrdiff_t)y * still->stride[0];
}

static uint32_t stored_at(const pxl_frame *still, uint32_t x, uint32_t y, uint32_t colour) {
    return still->desc.format == PXL_FORMAT_RGB24 ? row_of(still, y)[3 * x + (colour + 1) / 2]
                                                  : px_sample(row_of(still, y), x, 16, 0);
}

/* The sensor's defects are in its flat too, and would come back as spots. */
static uint32_t mosaic_at(const pxl_frame *still, uint32_t x, uint32_t y, double threshold) {
    const pxl_desc *desc = &still->desc;
    if (threshold >= 1 || PX_MIN(desc->width, desc->height) < PX_LEAST_REPAIRED_SIDE)
        return stored_at(still, x, y, 0);
    const PxDefectRows rows = {row_of(still, y < 2 ? y + 2 : y - 2), row_of(still, y),
                               row_of(still, y + 2 >= desc->height ? y - 2 : y + 2)};
    return px_repaired(&rows, x, x, desc->width, (uint32_t)(threshold * px_white(desc)));
}

/* The means of a square whose side is a whole number of cells. Returns their sum. */
static double block_means(Flat *flat, uint32_t left, uint32_t top, uint32_t side,
                          double threshold) {
    const uint32_t cell = flat->is_mosaic ? 2 : 1;
    double total = 0;
    for (uint32_t i = 0; i < 4; i++) {
        double sum = 0;
        for (uint32_t y = top + i / 2 % cell; y < top + side; y += cell)
            for (uint32_t x = left + i % cell; x < left + side; x += cell)
                sum += flat->is_mosaic ? mosaic_at(flat->still, x, y, threshold)
                                       : stored_at(flat->still, x, y, i);
        flat->peak[i] = sum * cell * cell / (side * side) / px_white(&flat->still->desc);
        total += flat->peak[i];
    }
    return total;
}

/* Finds the brightest place. In a sensor's frame it is a block, so that noise cannot be it. */
static void survey(Flat *flat, double threshold, Gains *gains) {
    const pxl_desc *desc = &flat->still->desc;
    const uint32_t cell = flat->is_mosaic ? 2 : 1;
    const uint32_t wanted = desc->width < NARROWEST_SENSOR ? cell : PX_MAX(desc->width / 64, 16);
    const uint32_t side = PX_MIN(wanted, desc->height) / cell * cell;
    uint32_t best_left = 0, best_top = 0;
    double best = 0;
    for (uint32_t top = 0; top + side <= desc->height; top += side) {
        for (uint32_t left = 0; left + side <= desc->width; left += side) {
            const double total = block_means(flat, left, top, side, 1);
            if (total > best) {
                best = total;
                best_left = left;
                best_top = top;
            }
        }
    }
    (void)block_means(flat, best_left, best_top, side, threshold);
    const double *peak = flat->peak;
    gains->dimmest = PX_MIN(PX_MIN(peak[0], peak[1]), PX_MIN(peak[2], peak[3]));
    gains->brightest = PX_MAX(PX_MAX(peak[0], peak[1]), PX_MAX(peak[2], peak[3]));
}

/* Bilinear. Past the outermost centres the slope goes on, since shading is steepest there. */
static double picture_at(const pxl_frame *still, double x, double y, uint32_t colour) {
    const uint32_t last_x = still->desc.width - 1, last_y = still->desc.height - 1;
    const uint32_t right = PX_MIN((uint32_t)PX_MAX(x + 0.5, 1), last_x), left = right - (right > 0);
    const uint32_t below = PX_MIN((uint32_t)PX_MAX(y + 0.5, 1), last_y), top = below - (below > 0);
    double rows[2];
    for (uint32_t i = 0; i < 2; i++) {
        const double first = stored_at(still, left, i ? below : top, colour);
        rows[i] =
            first + (stored_at(still, right, i ? below : top, colour) - first) * (x - 0.5 - left);
    }
    return rows[0] + (rows[1] - rows[0]) * (y - 0.5 - top);
}

static void make_gains(const pxl_frame *still, void *zeroed, const void *context) {
    const Request *request = context;
    const pxl_desc *desc = &still->desc, *mosaic = &request->picture->desc;
    Gains *gains = zeroed;
    Flat flat = {still, desc->format != PXL_FORMAT_RGB24 && PX_MIN(desc->width, desc->height) >= 2};
    survey(&flat, request->threshold, gains);
    gains->colours_differ = flat.is_mosaic && gains->brightest > 1.1 * gains->dimmest;
    gains->is_mosaic = request->fits && (request->same_white || gains->colours_differ);
    if (flat.is_mosaic && !gains->is_mosaic) {
        flat.is_mosaic = false;
        survey(&flat, request->threshold, gains);
    }
    const double black = flat.is_mosaic ? request->black : 0, white = px_white(desc);
    gains->dimmest = (gains->dimmest - black) / (1 - black);

    const double x_scale = (double)desc->width / request->width;
    const double y_scale = (double)desc->height / request->height;
    const uint32_t phase = px_format(mosaic->format)->bayer_phase;
    for (uint32_t row = 0; row < mosaic->height; row++) {
        for (uint32_t column = 0; column < mosaic->width; column++) {
            double x = column + 0.5, y = row + 0.5;
            pxl_mapping_apply(request->to_frame, &x, &y);
            const uint32_t place = flat.is_mosaic ? (uint32_t)x % 2 + (uint32_t)y % 2 * 2
                                                  : (column % 2 + row % 2 * 2) ^ phase;
            const double sample =
                flat.is_mosaic ? mosaic_at(still, (uint32_t)x, (uint32_t)y, request->threshold)
                               : picture_at(still, x * x_scale, y * y_scale, place);
            const double here = sample - black * white;
            const double peak =
                PX_MAX(flat.peak[place] - black, 0) * white * (1 << PX_SHADING_SHIFT);
            px_put_word(gains->words, (size_t)row * mosaic->width + column,
                        peak < here * INT16_MAX ? (uint32_t)(peak / here + 0.5) : INT16_MAX);
        }
    }
}

static pxl_status judge(PxGraph *graph, const char *path, const pxl_desc *flat,
                        const Request *request, const Gains *gains) {
    const bool bayer = pxl_format_get(flat->format)->family == PXL_FAMILY_BAYER;
    if (!request->fits && (bayer || (gains->colours_differ && flat->width >= NARROWEST_SENSOR)))
        return px_fail(
            PXL_ERROR_USAGE,
            "%s is a mosaic of %ux%u, but the frames are %ux%u; take it in the same mode", path,
            flat->width, flat->height, request->width, request->height);
    if (gains->dimmest < 1.0 / 32)
        return px_fail(PXL_ERROR_USAGE,
                       "%s is too dark for a flat field; take evenly lit white at about half scale",
                       path);
    const double stretch = (double)flat->width * request->height / flat->height / request->width;
    if (gains->is_mosaic && gains->brightest > 0.99)
        px_graph_note(graph, "%s is overexposed, so it corrects too little", path);
    else if (stretch < 0.8 || stretch > 1.25)
        px_graph_note(graph, "%s has another shape than the %ux%u frame, and is stretched over it",
                      path, request->width, request->height);
    /* Nothing tells whether a picture has a tone curve, and most of 8 bits do. */
    if (!gains->is_mosaic && px_white(flat) <= UINT8_MAX)
        px_graph_note(
            graph,
            "%s is taken as linear light, as demosaic gives it; one from isp corrects too little",
            path);
    return PXL_OK;
}

pxl_status px_flat_field(PxGraph *graph, const PxPicture *picture, const char *path, uint32_t black,
                         uint32_t threshold, const uint8_t **words) {
    const pxl_frame *still = NULL;
    PX_TRY(px_graph_still(graph, path, &still));
    const pxl_desc *flat = &still->desc, *mosaic = &picture->desc;
    const pxl_family family = pxl_format_get(flat->format)->family;
    const double white = px_white(mosaic);
    Request request = {picture,
                       graph->input.width,
                       graph->input.height,
                       pxl_mapping_invert(picture->from_stored),
                       .same_white =
                           family == PXL_FAMILY_BAYER || px_white(flat) == px_white(mosaic),
                       .black = black / white,
                       .threshold = (threshold + 0.5) / white};
    const bool whole = flat->width == request.width && flat->height == request.height;
    const bool cropped = !whole && flat->width == mosaic->width && flat->height == mosaic->height;
    if (cropped) { /* it was taken through the same crop or turn */
        request.width = mosaic->width;
        request.height = mosaic->height;
        request.to_frame = px_mapping_scale(1, 1, 0, 0);
    }
    pxl_format format = family == PXL_FAMILY_GRAY ? PXL_FORMAT_GRAY16 : PXL_FORMAT_RGB24;
    if (family == PXL_FAMILY_BAYER)
        format = px_bayer_with_phase(PXL_FORMAT_RGGB16, px_format(flat->format)->bayer_phase);
    request.fits = (whole || cropped) && format != PXL_FORMAT_RGB24;

    char key[160]; /* all that the gains depend on */
    const pxl_mapping *map = &request.to_frame;
    (void)snprintf(key, sizeof key, "flat %u %u %u %u %u %u %u %u %g %g %g %g %g %g",
                   mosaic->format, mosaic->width, mosaic->height, px_white(mosaic), request.width,
                   request.height, black, threshold, map->xx, map->xy, map->x0, map->yx, map->yy,
                   map->y0);
    const PxDerivation derivation = {key, format,
                                     sizeof(Gains) + UINT64_C(2) * mosaic->width * mosaic->height,
                                     make_gains, &request};
    const void *gains = NULL;
    PX_TRY(px_graph_derive(graph, path, &derivation, &gains));
    *words = ((const Gains *)gains)->words;
    return judge(graph, path, flat, &request, gains);
}
