/* YUV4MPEG2: a line of tags, then for each frame a FRAME line and its planes. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/maths.h"
#include "base/names.h"
#include "image/desc.h"
#include "io/read/file.h"

enum { TAG_BYTES = 40, FRAME_LINE_BYTES = sizeof "FRAME\n" - 1 };

static const struct {
    char name[9];
    uint8_t format, siting_x, siting_y;
} layouts[] = {
    {"420jpeg", PXL_FORMAT_I420, PXL_SITING_CENTRE, PXL_SITING_CENTRE},
    {"420", PXL_FORMAT_I420, PXL_SITING_CENTRE, PXL_SITING_CENTRE},
    {"420mpeg2", PXL_FORMAT_I420, PXL_SITING_START, PXL_SITING_CENTRE},
    {"420paldv", PXL_FORMAT_I420, PXL_SITING_START, PXL_SITING_START},
    {"422", PXL_FORMAT_I422, PXL_SITING_START},
    {"444", PXL_FORMAT_I444},
    {"mono", PXL_FORMAT_GRAY},
};

/* Each start is followed by the depth, 9 to 16. The formats have 10, 12, 14 or else 16 bits. */
static const struct {
    char start[5];
    uint8_t formats[4];
} deep_layouts[] = {
    {"420p", {PXL_FORMAT_I420P10, PXL_FORMAT_I420P12, PXL_FORMAT_I420P16, PXL_FORMAT_I420P16}},
    {"422p", {PXL_FORMAT_I422P10, PXL_FORMAT_I422P12, PXL_FORMAT_I422P16, PXL_FORMAT_I422P16}},
    {"444p", {PXL_FORMAT_I444P10, PXL_FORMAT_I444P12, PXL_FORMAT_I444P16, PXL_FORMAT_I444P16}},
    {"mono", {PXL_FORMAT_GRAY10, PXL_FORMAT_GRAY12, PXL_FORMAT_GRAY14, PXL_FORMAT_GRAY16}},
};

static bool set_deep_layout(pxl_desc *desc, const char *name) {
    for (size_t i = 0; i < PX_COUNT(deep_layouts); i++) {
        const size_t length = sizeof deep_layouts[i].start - 1;
        if (strncasecmp(name, deep_layouts[i].start, length) != 0)
            continue;
        const int32_t extra = px_find_word(name + length, "9 10 11 12 13 14 15 16");
        if (extra < 0)
            break;
        desc->format = (pxl_format)deep_layouts[i].formats[extra / 2];
        desc->siting_x = desc->siting_y = PXL_SITING_DEFAULT;
        if (9 + extra != pxl_format_get(desc->format)->depth)
            desc->max_value = (1U << (9 + extra)) - 1;
        return true;
    }
    return false;
}

static pxl_status set_layout(pxl_desc *desc, const char *name) {
    desc->max_value = 0;
    if (set_deep_layout(desc, name))
        return PXL_OK;
    for (size_t i = 0; i < PX_COUNT(layouts); i++) {
        if (px_same_name(name, layouts[i].name)) {
            desc->format = (pxl_format)layouts[i].format;
            desc->siting_x = (pxl_siting)layouts[i].siting_x;
            desc->siting_y = (pxl_siting)layouts[i].siting_y;
            return PXL_OK;
        }
    }
    return px_fail(PXL_ERROR_DATA,
                   "Y4M of type C%s is not supported; convert it to 420, 422, 444 or mono", name);
}

/* Stops at UINT32_MAX. Returns what follows the digits. */
static const char *parse_number(const char *text, uint32_t *number) {
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        value = PX_MIN(value * 10 + (uint64_t)(*text - '0'), UINT32_MAX);
    *number = (uint32_t)value;
    return text;
}

/* A ratio that makes no sense is unknown: the pixels do not depend on it. */
static pxl_ratio parse_ratio(const char *text) {
    pxl_ratio ratio = {0, 1};
    text = parse_number(text, &ratio.numerator);
    if (*text == ':')
        text = parse_number(text + 1, &ratio.denominator);
    return *text == '\0' && ratio.numerator != 0 && ratio.denominator != 0 ? ratio : (pxl_ratio){0};
}

static pxl_status apply_tag(PxFile *file, const char *tag) {
    pxl_desc *desc = &file->desc;
    if (tag[0] == 'C')
        return set_layout(desc, tag + 1);
    if ((tag[0] == 'W' && *parse_number(tag + 1, &desc->width) != '\0') ||
        (tag[0] == 'H' && *parse_number(tag + 1, &desc->height) != '\0'))
        return px_fail(PXL_ERROR_DATA, "the Y4M header is damaged: '%s' is no size", tag);
    if (tag[0] == 'F')
        file->rate = parse_ratio(tag + 1);
    else if (tag[0] == 'A')
        file->aspect = parse_ratio(tag + 1);
    else if (strcmp(tag, "It") == 0)
        desc->field = PXL_FIELD_TOP;
    else if (strcmp(tag, "Ib") == 0)
        desc->field = PXL_FIELD_BOTTOM;
    else if (px_same_name(tag, "XCOLORRANGE=FULL"))
        desc->range = PXL_RANGE_FULL;
    else if (px_same_name(tag, "XCOLORRANGE=LIMITED"))
        desc->range = PXL_RANGE_LIMITED;
    return PXL_OK;
}

/* Of a long tag only the start is kept; none that matters is long. */
static pxl_status read_line(PxFile *file, bool apply) {
    char tag[TAG_BYTES];
    size_t length = 0;
    for (uint32_t count = 0; count < PXL_MAX_HEADER_BYTES; count++) {
        const int32_t byte = px_stream_take(&file->stream);
        if (byte < 0)
            return px_fail(PXL_ERROR_DATA, "it is cut short in a Y4M header");
        if (byte > ' ') {
            if (length < sizeof tag - 1)
                tag[length++] = (char)byte;
            continue;
        }
        tag[length] = '\0';
        length = 0;
        if (apply)
            PX_TRY(apply_tag(file, tag));
        if (byte == '\n')
            return PXL_OK;
    }
    return px_header_too_long();
}

static pxl_status begin(PxFile *file) {
    PX_TRY(set_layout(&file->desc, "420jpeg"));
    PX_TRY(read_line(file, true));
    if (file->desc.width == 0 || file->desc.height == 0)
        return px_fail(PXL_ERROR_DATA, "the Y4M header gives no width or no height");
    size_t bytes = 0;
    PX_TRY(px_desc_check(&file->desc, file->source->options.max_pixels));
    PX_TRY(pxl_frame_wrap(NULL, &file->desc, NULL, 0, 0, &bytes));
    const uint64_t left = px_stream_left(&file->stream);
    if (left != UINT64_MAX && left % (bytes + FRAME_LINE_BYTES) == 0)
        file->reader.expected = left / (bytes + FRAME_LINE_BYTES);
    return PXL_OK;
}

static bool seek_frame(PxFile *file) {
    while (px_stream_at(&file->stream, "\n") || px_stream_at(&file->stream, "\r"))
        file->stream.start++;
    return px_stream_peek(&file->stream) >= 0;
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    if (px_stream_at(&file->stream, "YUV4MPEG2")) { /* files joined end to end */
        file->desc = (pxl_desc){0};
        file->rate = file->aspect = (pxl_ratio){0};
        PX_TRY(begin(file));
        file->reader.expected = 0;
    }
    if (!px_stream_at(&file->stream, "FRAME"))
        return px_fail(PXL_ERROR_DATA,
                       "frame %" PRIu64 " lacks its FRAME line; the file is damaged "
                       "or its header is wrong",
                       file->frames + 1);
    PX_TRY(read_line(file, false));
    return px_file_read_planes(file, (PxPadding){0}, packet);
}

const PxFileType px_y4m_file = {"y4m", begin, seek_frame, read_frame};
