/* libjpeg decodes and encodes the entropy codes, and reaches the coefficients between them through
 * its memory manager's virtual arrays. Those are ours here. The decoder's are kept between frames,
 * and the encoder's make each row of blocks as it is asked for, so there is no second picture. */
#include "io/jpeg/lossless.h"

#include <string.h>

#include "base/maths.h"
#include "base/status.h"
#include "io/jpeg/blocks.h"
#include "io/jpeg/describe.h"
#include "io/jpeg/libjpeg.h"

/* 8-bit samples give no larger coefficient, and the standard Huffman tables have no code for one.
 */
enum { LARGEST_COEFFICIENT = 1023 };
enum { ICC_MARKER = JPEG_APP0 + 2 };
static const char ICC_NAME[] = "ICC_PROFILE";

/* One component's coefficients. libjpeg knows this type by name only. */
struct jvirt_barray_control {
    JBLOCKROW blocks;
    size_t width;        /* in blocks */
    size_t cleared_rows; /* the rest still hold an earlier frame */
    JBLOCKROW rows[MAX_SAMP_FACTOR];
    JBLOCKARRAY moved_rows;
};
typedef struct jvirt_barray_control Component;

typedef struct Transform {
    struct jpeg_decompress_struct in;
    struct jpeg_compress_struct out;
    PxJpegErrors errors;
    PxJpegOutput output;
    PxLossless *memory;
    const PxMove *move;
    uint32_t component_count;
    Component components[PX_JPEG_MAX_COMPONENTS];
    PxMoveBlocks *move_blocks;
    PxBlockRow row;
} Transform;

static jvirt_barray_ptr make_component(j_common_ptr codec, int pool, boolean cleared,
                                       JDIMENSION width, JDIMENSION height, JDIMENSION band_rows) {
    (void)pool, (void)cleared, (void)band_rows;
    Transform *transform = codec->client_data;
    PxBuffer *buffer = &transform->memory->blocks[transform->component_count];
    size_t bytes = 0;
    if (!px_checked_size(width * sizeof(JBLOCK), height, &bytes) ||
        px_buffer_fit(buffer, bytes) != PXL_OK)
        ERREXIT1(codec, JERR_OUT_OF_MEMORY, 0);
    Component *component = &transform->components[transform->component_count++];
    *component = (Component){(JBLOCKROW)(void *)buffer->data, width};
    return component;
}

static void clear_up_to(Component *component, size_t rows) {
    if (rows <= component->cleared_rows)
        return;
    memset(component->blocks + component->cleared_rows * component->width, 0,
           (rows - component->cleared_rows) * component->width * sizeof(JBLOCK));
    component->cleared_rows = rows;
}

static JBLOCKARRAY stored_rows(j_common_ptr codec, Component *component, JDIMENSION first,
                               JDIMENSION count, boolean writable) {
    (void)writable;
    if (count > MAX_SAMP_FACTOR)
        ERREXIT(codec, JERR_BAD_VIRTUAL_ACCESS);
    clear_up_to(component, first + count);
    for (size_t i = 0; i < count; i++)
        component->rows[i] = component->blocks + (first + i) * component->width;
    return component->rows;
}

/* Only the mean of a black block at quality 100 reaches -1024. */
static bool is_in_range(const PxBlockRow *row) {
    for (size_t i = 0; i < row->count * DCTSIZE2; i++)
        if (row->to[i] > LARGEST_COEFFICIENT ||
            row->to[i] < -LARGEST_COEFFICIENT - (i % DCTSIZE2 == 0))
            return false;
    return true;
}

/* A lone component has blocks of 8x8, whatever sampling it claims. */
static uint32_t unit_side(const struct jpeg_decompress_struct *in, uint32_t axis) {
    const int most = axis == 0 ? in->max_h_samp_factor : in->max_v_samp_factor;
    return DCTSIZE * (in->num_components == 1 ? 1 : (uint32_t)most);
}

/* Along an axis of the stored picture, the block that is `index` blocks into the result. */
static size_t find_block(const Transform *transform, size_t component, uint32_t axis,
                         size_t index) {
    const PxMove *move = transform->move;
    const jpeg_component_info *info = &transform->out.comp_info[component];
    const int per_unit = axis == move->transposes ? info->h_samp_factor : info->v_samp_factor;
    const uint32_t edge = move->start[axis] + (move->reverses[axis] ? move->length[axis] : 0);
    const size_t first = (size_t)per_unit * (edge / unit_side(&transform->in, axis));
    return move->reverses[axis] ? first - 1 - index : first + index;
}

static JBLOCKARRAY moved_rows(j_common_ptr codec, Component *component, JDIMENSION first,
                              JDIMENSION count, boolean writable) {
    (void)writable;
    Transform *transform = codec->client_data;
    const size_t index = (size_t)(component - transform->components);
    const jpeg_component_info *info = &transform->out.comp_info[index];
    /* The stored axis that the result's rows run along, and the blocks in a step on each. */
    const uint32_t along = transform->move->transposes;
    const size_t strides[2] = {1, component->width};
    PxBlockRow row = transform->row;
    row.step = (transform->move->reverses[along] ? -1 : 1) * (ptrdiff_t)strides[along] * DCTSIZE2;
    row.count = info->width_in_blocks;
    if (count > (JDIMENSION)info->v_samp_factor)
        ERREXIT(codec, JERR_BAD_VIRTUAL_ACCESS);
    for (size_t y = 0; y < count && first + y < info->height_in_blocks; y++) {
        row.from =
            component->blocks[find_block(transform, index, along, 0) * strides[along] +
                              find_block(transform, index, !along, first + y) * strides[!along]];
        row.to = component->moved_rows[y][0];
        if (transform->move_blocks(&row) > LARGEST_COEFFICIENT && !is_in_range(&row))
            ERREXIT(codec, JERR_BAD_DCT_COEF);
    }
    return component->moved_rows;
}

static void transpose_parameters(struct jpeg_compress_struct *out) {
    const UINT16 density = out->X_density;
    out->X_density = out->Y_density;
    out->Y_density = density;
    for (int i = 0; i < out->num_components; i++) {
        const int across = out->comp_info[i].h_samp_factor;
        out->comp_info[i].h_samp_factor = out->comp_info[i].v_samp_factor;
        out->comp_info[i].v_samp_factor = across;
    }
    for (size_t i = 0; i < NUM_QUANT_TBLS; i++) {
        JQUANT_TBL *table = out->quant_tbl_ptrs[i];
        if (!table)
            continue;
        const JQUANT_TBL before = *table;
        for (size_t k = 0; k < DCTSIZE2; k++)
            table->quantval[k % DCTSIZE * DCTSIZE + k / DCTSIZE] = before.quantval[k];
    }
}

static void write_picture(Transform *transform, pxl_range range) {
    struct jpeg_compress_struct *out = &transform->out;
    const PxMove *move = transform->move;
    jpeg_create_compress(out);
    px_jpeg_write_to(out, &transform->output, &transform->memory->output);
    jpeg_copy_critical_parameters(&transform->in, out);
    out->image_width = move->length[move->transposes];
    out->image_height = move->length[!move->transposes];
#if JPEG_LIB_VERSION >= 70
    out->jpeg_width = out->image_width;
    out->jpeg_height = out->image_height;
#endif
    if (out->num_components == 1)
        out->comp_info[0].h_samp_factor = out->comp_info[0].v_samp_factor = 1;
    if (move->transposes)
        transpose_parameters(out);

    Component *arrays[PX_JPEG_MAX_COMPONENTS];
    for (size_t i = 0; i < PX_JPEG_MAX_COMPONENTS; i++)
        arrays[i] = &transform->components[i];
    out->mem->access_virt_barray = moved_rows;
    jpeg_write_coefficients(out, arrays);
    for (int i = 0; i < out->num_components; i++) {
        const jpeg_component_info *stored = &transform->in.comp_info[i];
        clear_up_to(arrays[i], stored->height_in_blocks); /* in case no scan had this component */
        arrays[i]->moved_rows = out->mem->alloc_barray((j_common_ptr)out, JPOOL_IMAGE,
                                                       out->comp_info[i].width_in_blocks,
                                                       (JDIMENSION)out->comp_info[i].v_samp_factor);
    }
    for (jpeg_saved_marker_ptr saved = transform->in.marker_list; saved; saved = saved->next)
        if (saved->data_length > sizeof ICC_NAME &&
            memcmp(saved->data, ICC_NAME, sizeof ICC_NAME) == 0)
            jpeg_write_marker(out, ICC_MARKER, saved->data, saved->data_length);
    if (range == PXL_RANGE_LIMITED)
        jpeg_write_marker(out, JPEG_COM, (const JOCTET *)PX_JPEG_LIMITED, sizeof PX_JPEG_LIMITED);
    jpeg_finish_compress(out);
}

static pxl_status transform_picture(Transform *transform, const pxl_packet *packet) {
    struct jpeg_decompress_struct *in = &transform->in;
    jpeg_create_decompress(in);
    jpeg_save_markers(in, ICC_MARKER, UINT16_MAX);
    PX_TRY(px_jpeg_read_header(in, packet));
    PX_TRY(px_move_check_blocks(transform->move, unit_side(in, 0), unit_side(in, 1)));
    in->mem->request_virt_barray = make_component;
    in->mem->access_virt_barray = stored_rows;
    jpeg_read_coefficients(in);
    write_picture(transform, packet->frame.desc.range);
    return PXL_OK;
}

static pxl_status transform_guarded(Transform *transform, const pxl_packet *packet) {
    transform->in.err = transform->out.err = px_jpeg_catch_errors(&transform->errors);
    transform->in.client_data = transform->out.client_data = transform;
    if (setjmp(transform->errors.escape) == 0)
        transform->errors.status = transform_picture(transform, packet);
    jpeg_destroy_compress(&transform->out);
    jpeg_destroy_decompress(&transform->in);
    return transform->errors.status;
}

pxl_status px_lossless_run(PxLossless *lossless, const pxl_packet *packet, const PxMove *move,
                           pxl_packet *moved) {
    Transform transform = {.memory = lossless,
                           .move = move,
                           .move_blocks = px_choose_move_blocks(),
                           .row = px_block_row_of(move)};
    PX_TRY(transform_guarded(&transform, packet));
    *moved = px_jpeg_describe_moved(packet, move);
    moved->jpeg = lossless->output.data;
    moved->jpeg_bytes = px_jpeg_bytes_written(&transform.output);
    return PXL_OK;
}
