/* NumPy arrays of pictures or tensors: one, or several end to end as a pipe gets them. */
#include <string.h>

#include "base/maths.h"
#include "image/desc.h"
#include "image/format.h"
#include "io/path.h"
#include "io/read/file.h"

enum { ROWS, PIXELS, CHANNELS };

static pxl_status refuse_shape(const PxNpyHeader *header) {
    char shape[64];
    px_npy_describe_shape(header, shape, sizeof shape);
    return px_fail(PXL_ERROR_DATA,
                   "its shape is %s; a picture is (height, width) or (height, width, 1, 3 or 4), "
                   "and an axis before those counts frames",
                   shape);
}

static bool counts_channels(uint32_t size) {
    return size == 1 || size == 3 || size == 4;
}

static size_t sample_bytes(const PxNpyHeader *header) {
    return (size_t)(header->type[2] - '0');
}

/* Floats and signed bytes are what the tensor stage makes, and stay tensors. */
static bool has_tensor_type(const PxNpyHeader *header) {
    return px_is_one_of(header->type, "<f4 |i1");
}

static pxl_status choose_format(PxFile *file, bool planar) {
    static const uint8_t tensors[2][2][2] = {{{PXL_FORMAT_I8_NHWC_GRAY, PXL_FORMAT_I8_NHWC},
                                              {PXL_FORMAT_I8_NCHW_GRAY, PXL_FORMAT_I8_NCHW}},
                                             {{PXL_FORMAT_F32_NHWC_GRAY, PXL_FORMAT_F32_NHWC},
                                              {PXL_FORMAT_F32_NCHW_GRAY, PXL_FORMAT_F32_NCHW}}};
    const PxNpyHeader *header = &file->npy.header;
    const uint32_t channels = file->npy.channels;
    const bool deep = px_is_one_of(header->type, "<u2 >u2");
    if (has_tensor_type(header) && (planar || header->axes == 4) && channels < 4 &&
        !header->fortran_order)
        file->desc.format = tensors[header->type[1] == 'f'][planar][channels == 3];
    else if (!deep && !px_is_one_of(header->type, "|u1 <u1 >u1 |b1"))
        return px_fail(PXL_ERROR_DATA,
                       "it holds '%s', and a picture is uint8, uint16 or bool; scale it to 0..255 "
                       "and save array.astype('uint8'). A tensor is float32 or int8, (C, H, W) or "
                       "with four axes",
                       header->type);
    else if (channels == 1)
        file->desc.format = deep ? PXL_FORMAT_GRAY16 : PXL_FORMAT_GRAY;
    else
        file->desc.format = channels == 3 ? PXL_FORMAT_RGB24 : PXL_FORMAT_RGBA;
    if (deep && channels > 1 && file->frames == 0)
        px_source_note(file->source, PX_DEEP_COLOUR_NOTE);
    return px_take_as_mosaic(file, &file->desc);
}

/* Finds the axes, and from their order the steps along them. */
static pxl_status describe(PxFile *file) {
    const PxNpyHeader *header = &file->npy.header;
    if (header->axes < 2 || header->axes > 4)
        return refuse_shape(header);
    const bool interleaved = header->axes > 2 && counts_channels(header->shape[header->axes - 1]);
    /* Python has a tensor without the axis of frames. */
    const bool lone_tensor =
        header->axes == 3 && has_tensor_type(header) && counts_channels(header->shape[0]);
    const bool planar = (header->axes == 4 || lone_tensor) && !interleaved;
    const bool counted = header->axes > 2U + (interleaved || planar);
    const uint32_t *shape = header->shape + counted;
    const uint32_t sizes[] = {shape[planar], shape[1 + planar],
                              planar || interleaved ? shape[planar ? 0 : 2] : 1};
    if (!counts_channels(sizes[CHANNELS]) || sizes[ROWS] == 0 || sizes[PIXELS] == 0)
        return refuse_shape(header);
    file->npy.frames_left = counted ? header->shape[0] : 1;
    if (header->fortran_order && file->npy.frames_left > 1)
        return px_fail(PXL_ERROR_DATA,
                       "its frames are in Fortran order; save numpy.ascontiguousarray(array)");
    file->npy.channels = sizes[CHANNELS];
    file->desc = (pxl_desc){.width = sizes[PIXELS], .height = sizes[ROWS]};
    PX_TRY(choose_format(file, planar));
    PX_TRY(px_desc_check(&file->desc, file->source->options.max_pixels));

    size_t step = sample_bytes(header);
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t place = header->fortran_order ? i : 2 - i;
        const uint32_t axis = (place + 2 * planar) % 3;
        file->npy.steps[axis] = step;
        if (!px_checked_size(step, sizes[axis], &step))
            return px_fail(PXL_ERROR_LIMIT, "the picture is past this machine's address limit");
    }
    file->frame_bytes = step;
    return PXL_OK;
}

static pxl_status begin(PxFile *file) {
    PxStream *stream = &file->stream;
    size_t bytes = 0;
    (void)px_stream_need(stream, PX_NPY_LEAD_BYTES);
    PX_TRY(px_npy_header_bytes(px_stream_data(stream), px_stream_buffered(stream), &bytes));
    (void)px_stream_need(stream, bytes);
    PX_TRY(px_npy_parse(px_stream_data(stream), px_stream_buffered(stream), &file->npy.header));
    stream->start += bytes;
    PX_TRY(describe(file));
    if (file->npy.frames_left == 0)
        return px_fail(PXL_ERROR_DATA, "it holds no frame");
    if (file->frames == 0 &&
        px_stream_left(stream) == (uint64_t)file->npy.frames_left * file->frame_bytes)
        file->reader.expected = file->npy.frames_left;
    return PXL_OK;
}

static bool seek_frame(PxFile *file) {
    return file->npy.frames_left > 0 || px_stream_at(&file->stream, PX_NPY_MAGIC) ||
           px_file_ignore_rest(file);
}

/* Whether the array lies as a frame of its format does. */
static bool is_native(const PxFile *file) {
    const PxNpyHeader *header = &file->npy.header;
    const size_t *steps = file->npy.steps;
    if (pxl_format_get(file->desc.format)->family == PXL_FAMILY_TENSOR)
        return true;
    if (header->fortran_order || header->type[1] == 'b')
        return false;
    if (file->npy.channels == 1)
        return header->type[0] != '>';
    return steps[CHANNELS] == 1 && steps[PIXELS] == file->npy.channels;
}

static void gather(const PxFile *file, const uint8_t *array, uint8_t *to) {
    const PxNpyHeader *header = &file->npy.header;
    const size_t *steps = file->npy.steps, channels = file->npy.channels;
    const bool deep = sample_bytes(header) == 2, big = header->type[0] == '>';
    for (size_t y = 0; y < file->desc.height; y++)
        for (size_t x = 0; x < file->desc.width; x++)
            for (size_t i = 0; i < channels; i++) {
                const uint8_t *at =
                    array + y * steps[ROWS] + x * steps[PIXELS] + i * steps[CHANNELS];
                if (!deep) {
                    *to++ = header->type[1] == 'b' && *at ? UINT8_MAX : *at;
                } else if (channels == 1) {
                    *to++ = at[big];
                    *to++ = at[!big];
                } else {
                    *to++ = (uint8_t)(((at[!big] << 8 | at[big]) + 128) / 257);
                }
            }
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    PxStream *stream = &file->stream;
    if (file->npy.frames_left == 0)
        PX_TRY(begin(file));
    file->npy.frames_left--;
    if (is_native(file))
        return px_file_read_planes(file, (PxPadding){0}, packet);
    PX_TRY(px_file_buffer(file, file->frame_bytes));
    PX_TRY(px_source_frame(file->source, &file->desc, packet));
    gather(file, px_stream_data(stream), packet->frame.data[0]);
    stream->start += file->frame_bytes;
    return PXL_OK;
}

const PxFileType px_npy_file = {"npy", begin, seek_frame, read_frame};
