/* Two frames, sample by sample. */
#include <math.h>
#include <string.h>

#include "cli/compare/compare.h"
#include "cli/message.h"

/* The grays of the difference picture. Past the tolerance, each 8-bit level of error adds one. */
enum { SHADE_WITHIN = 64, SHADE_PAST = 128, SHADE_BRIGHTEST = 255 };

static bool ends_with(const char *name, const char *ending) {
    return strcmp(name + strlen(name) - strlen(ending), ending) == 0;
}

pxl_format unpacked_format(pxl_format format) {
    const pxl_format_info *info = pxl_format_get(format);
    if (info->family == PXL_FAMILY_YUV && info->planes == 1)
        return PXL_FORMAT_I422;
    if (info->family == PXL_FAMILY_RGB && pxl_plane_row_bytes(&(pxl_desc){format, 1, 1}, 0) == 2)
        return PXL_FORMAT_RGB24;
    if (ends_with(info->name, "p")) {
        char words[16];
        (void)snprintf(words, sizeof words, "%.*s", (int)strlen(info->name) - 1, info->name);
        (void)pxl_format_parse(words, &format, NULL);
    }
    return format;
}

typedef struct SampleType {
    uint32_t bytes; /* 4 is a float */
    uint32_t shift;
    bool is_signed, big_endian;
    double white;
} SampleType;

static SampleType sample_type_of(const pxl_desc *desc) {
    const pxl_format_info *info = pxl_format_get(desc->format);
    const uint32_t depth = info->depth;
    if (depth == 32)
        return (SampleType){4, .white = 1};
    return (SampleType){
        .bytes = depth > 8 ? 2 : 1,
        /* P010 and its kin keep their samples at the top of the word. */
        .shift = depth > 8 && info->planes == 2 ? 16 - depth : desc->shift,
        .is_signed = strncmp(info->name, "i8-", 3) == 0,
        .big_endian = ends_with(info->name, "be"),
        .white = desc->max_value ? desc->max_value : (1U << depth) - 1,
    };
}

static double sample_at(const SampleType *type, const uint8_t *at) {
    if (type->bytes == 1)
        return type->is_signed ? (int8_t)*at : *at;
    if (type->bytes == 2)
        return (at[type->big_endian] | at[!type->big_endian] << 8) >> type->shift;
    float value = 0;
    memcpy(&value, at, sizeof value);
    return value;
}

static double error_between(const double values[2]) {
    if (values[0] == values[1] || (isnan(values[0]) && isnan(values[1])))
        return 0;
    const double error = fabs(values[0] - values[1]);
    return isnan(error) ? HUGE_VAL : error;
}

typedef struct Pass {
    Tally *tally;
    const pxl_frame *frames, *picture;
    SampleType types[2];
    double tolerance, max_error;
    uint32_t shift_x, shift_y; /* of the plane in hand */
} Pass;

/* Brightens each pixel that the sample belongs to. */
static void mark(const Pass *pass, const Difference *at, double error) {
    const pxl_frame *picture = pass->picture;
    const double past = SHADE_PAST + error * 255 / pass->types[0].white;
    const uint8_t shade = error <= pass->tolerance ? SHADE_WITHIN
                          : past < SHADE_BRIGHTEST ? (uint8_t)past
                                                   : SHADE_BRIGHTEST;
    for (uint32_t y = at->y; y < at->y + (1U << pass->shift_y) && y < picture->desc.height; y++)
        for (uint32_t x = at->x; x < at->x + (1U << pass->shift_x) && x < picture->desc.width;
             x++) {
            uint8_t *pixel = picture->data[0] + (ptrdiff_t)y * picture->stride[0] + x;
            *pixel = *pixel > shade ? *pixel : shade;
        }
}

static void count(Pass *pass, const Difference *at, double error) {
    Tally *tally = pass->tally;
    const Difference *first = &tally->first;
    /* Planes come one after the other, so a later one may differ earlier in the picture. */
    if (tally->differing++ == 0 || (at->frame == first->frame &&
                                    (at->y < first->y || (at->y == first->y && at->x < first->x))))
        tally->first = *at;
    const double relative = error / pass->types[0].white;
    tally->squares += relative * relative;
    pass->max_error = error > pass->max_error ? error : pass->max_error;
    if (pass->picture)
        mark(pass, at, error);
}

static void tally_plane(Pass *pass, uint32_t plane) {
    const pxl_frame *frames = pass->frames;
    const pxl_desc *desc = &frames[0].desc;
    const size_t row_bytes = pxl_plane_row_bytes(desc, plane);
    const uint32_t rows = pxl_plane_rows(desc, plane), bytes = pass->types[0].bytes;
    const uint32_t columns = (desc->width + (1U << pass->shift_x) - 1) >> pass->shift_x;
    const uint32_t channels = (uint32_t)(row_bytes / bytes / columns);
    pass->tally->samples += (uint64_t)rows * columns * channels;
    for (uint32_t y = 0; y < rows; y++) {
        const uint8_t *a = frames[0].data[plane] + (ptrdiff_t)y * frames[0].stride[plane];
        const uint8_t *b = frames[1].data[plane] + (ptrdiff_t)y * frames[1].stride[plane];
        if (pass->types[0].shift == pass->types[1].shift && memcmp(a, b, row_bytes) == 0)
            continue;
        Difference at = {pass->tally->frames, .y = y << pass->shift_y, .plane = plane};
        for (; at.x < desc->width; at.x += 1U << pass->shift_x)
            for (at.channel = 0; at.channel < channels; at.channel++, a += bytes, b += bytes) {
                at.values[0] = sample_at(&pass->types[0], a);
                at.values[1] = sample_at(&pass->types[1], b);
                const double error = error_between(at.values);
                if (error > 0)
                    count(pass, &at, error);
            }
    }
}

double tally_frames(Tally *tally, const pxl_frame frames[2], double tolerance,
                    const pxl_frame *picture) {
    const pxl_format_info *info = pxl_format_get(frames[0].desc.format);
    Pass pass = {tally, frames, picture, .tolerance = tolerance,
                 .types = {sample_type_of(&frames[0].desc), sample_type_of(&frames[1].desc)}};
    if (picture)
        memset(picture->data[0], 0, (size_t)picture->desc.width * picture->desc.height);
    for (uint32_t plane = 0; plane < info->planes; plane++) {
        tally_plane(&pass, plane);
        pass.shift_x = info->chroma_shift_x;
        pass.shift_y = info->chroma_shift_y;
    }
    tally->frames++;
    tally->differing_frames += pass.max_error > 0;
    tally->max_error = pass.max_error > tally->max_error ? pass.max_error : tally->max_error;
    return pass.max_error;
}
