#include "io/write/avi.h"

#include <string.h>

#include "base/maths.h"
#include "base/pace.h"

/* Older players stop at 1 GiB. The count bounds the memory that the index takes. */
enum { SEGMENT_BYTES = 1 << 30, SEGMENT_CHUNKS = 1 << 18 };
/* A longer gap is a jump of the clock or a camera that was away, and is closed. */
enum { MOST_MISSING = 100000 };
/* For a camera that does not tell its rate. Empty chunks fill the periods that it leaves out. */
enum { FINE_RATE = 60 };
enum { HAS_INDEX = 0x10, KEY_FRAME = 0x10, INDEX_OF_INDEXES = 0, INDEX_OF_CHUNKS = 1 };

#define UNKNOWN_BYTES UINT32_MAX
#define NO_KEY_FRAME 0x80000000U
/* The size of the chunk that starts at `member` of the head, and ends before `next`. */
#define BYTES_UP_TO(member, next) \
    (uint32_t)(offsetof(PxAviHead, next) - offsetof(PxAviHead, member) - sizeof(PxRiffChunk))

static void set_id(char *id, const char *text) {
    memcpy(id, text, 4); // NOLINT(bugprone-not-null-terminated-result): an id has no terminator
}

static void set_list(PxRiffList *list, const char *id, const char *type, uint32_t bytes) {
    set_id(list->chunk.id, id);
    list->chunk.bytes = bytes;
    set_id(list->type, type);
}

static void set_rate(PxAviHead *head, pxl_ratio rate) {
    head->stream.rate = rate.numerator;
    head->stream.scale = rate.denominator;
    head->file.frame_microseconds = (uint32_t)PX_MIN(px_period_ns(rate) / 1000, INT32_MAX);
}

static void begin_file(PxAvi *avi, PxOutFile *output, const pxl_packet *packet) {
    const uint32_t width = packet->frame.desc.width, height = packet->frame.desc.height;
    const pxl_ratio assumed = {packet->frame.wall_clock_ns ? FINE_RATE : PX_DEFAULT_RATE, 1};
    const PxBuffer sizes = avi->sizes;
    memset(avi, 0, sizeof *avi);
    avi->sizes = sizes;
    avi->rate = px_ratio_is_known(packet->rate) ? packet->rate : assumed;
    avi->movi_at = offsetof(PxAviHead, movi);

    PxAviHead *head = &avi->head;
    set_list(&head->riff, "RIFF", "AVI ", UNKNOWN_BYTES);
    set_list(&head->hdrl, "LIST", "hdrl", BYTES_UP_TO(hdrl, movi));
    head->avih = (PxRiffChunk){"avih", sizeof head->file};
    head->file = (PxAviHeader){.streams = 1, .width = width, .height = height};
    set_list(&head->strl, "LIST", "strl", BYTES_UP_TO(strl, odml));
    head->strh = (PxRiffChunk){"strh", sizeof head->stream};
    head->stream = (PxAviStream){"vids", "MJPG", .quality = UINT32_MAX,
                                 .right = (int16_t)PX_MIN(width, (uint32_t)INT16_MAX),
                                 .bottom = (int16_t)PX_MIN(height, (uint32_t)INT16_MAX)};
    head->strf = (PxRiffChunk){"strf", sizeof head->format};
    head->format = (PxAviFormat){
        sizeof head->format, (int32_t)width, (int32_t)height, 1, 24, "MJPG", width * height * 3};
    head->indx = (PxAviIndex){{"JUNK", BYTES_UP_TO(indx, odml)},
                              sizeof *head->segments / 4,
                              .type = INDEX_OF_INDEXES,
                              .id = "00dc"};
    set_list(&head->odml, "LIST", "odml", BYTES_UP_TO(odml, movi));
    head->dmlh = (PxRiffChunk){"dmlh", BYTES_UP_TO(dmlh, movi)};
    set_list(&head->movi, "LIST", "movi", UNKNOWN_BYTES);
    set_rate(head, avi->rate);
    px_out_file_write(output, head, sizeof *head);
}

/* Moves the position to a frame after the first, and returns how many are missing before it. */
static uint32_t count_missing(PxAvi *avi, int64_t time_ns) {
    const double step = ((double)time_ns - (double)avi->last_ns) * avi->rate.numerator /
                        (1e9 * avi->rate.denominator);
    avi->position += avi->resumes || step <= 0 || step > MOST_MISSING ? 1 : step;
    /* A frame may come a quarter of a period early, or nearly three quarters late. */
    const double missing = avi->position + 0.25 - (double)avi->chunks;
    return missing >= 1 ? (uint32_t)missing : 0;
}

/* No frame is dropped to keep time. If they come faster than was said, the rate gives way. */
static pxl_ratio true_rate(const PxAvi *avi) {
    const double latest = (double)(avi->chunks - 1);
    if (latest < avi->position + 2)
        return avi->rate;
    const double microseconds = (double)px_period_ns(avi->rate) / 1000 * avi->position / latest;
    return microseconds >= 1 && microseconds < INT32_MAX
               ? (pxl_ratio){1000000, (uint32_t)(microseconds + 0.5)}
               : avi->rate;
}

/* Sends what is buffered, and makes the headers describe it. The open segment's list of frames ends
 * `tail` bytes before the segment does. */
static pxl_status update_headers(PxAvi *avi, PxOutFile *output, uint32_t tail) {
    PX_TRY(px_out_file_end_frame(output));
    if (!output->is_file)
        return PXL_OK;
    PxAviHead *head = &avi->head;
    const uint64_t end = output->written - sizeof(PxRiffChunk);
    const uint32_t riff_bytes = (uint32_t)(end - avi->segment_at);
    const uint32_t movi_bytes = (uint32_t)(end - avi->movi_at) - tail;
    if (avi->segments == 0) {
        head->riff.chunk.bytes = riff_bytes;
        head->movi.chunk.bytes = movi_bytes;
        head->file.frames = avi->size_count;
    } else {
        const PxRiffList lists[] = {{{"RIFF", riff_bytes}, "AVIX"}, {{"LIST", movi_bytes}, "movi"}};
        PX_TRY(px_out_file_rewrite(output, avi->segment_at, lists, sizeof lists));
    }
    head->total_frames = head->stream.frames = (uint32_t)avi->chunks;
    set_rate(head, true_rate(avi));
    return px_out_file_rewrite(output, 0, head, sizeof *head);
}

/* An entry for each chunk of the open segment: of "idx1" if `classic`, or else of "ix00". Offsets
 * count from the word "movi". */
static void write_entries(const PxAvi *avi, PxOutFile *output, bool classic) {
    uint32_t at = 4;
    for (uint32_t i = 0, bytes = 0; i < avi->size_count; i++) {
        memcpy(&bytes, avi->sizes.data + i * sizeof bytes, sizeof bytes);
        const PxAviClassicEntry entry = {"00dc", bytes ? KEY_FRAME : 0, at, bytes};
        at += sizeof(PxRiffChunk);
        if (classic)
            px_out_file_write(output, &entry, sizeof entry);
        else
            px_out_file_write(output, &(PxAviChunkEntry){at, bytes ? bytes : NO_KEY_FRAME},
                              sizeof(PxAviChunkEntry));
        at += bytes + bytes % 2;
    }
}

static void write_segment_index(PxAvi *avi, PxOutFile *output) {
    const uint64_t at = output->written, base = avi->movi_at + sizeof(PxRiffChunk);
    const uint32_t bytes =
        (uint32_t)(sizeof(PxAviIndex) + avi->size_count * sizeof(PxAviChunkEntry));
    const PxAviIndex index = {{"ix00", bytes - (uint32_t)sizeof(PxRiffChunk)},
                              sizeof(PxAviChunkEntry) / 4,
                              .type = INDEX_OF_CHUNKS,
                              .count = avi->size_count,
                              .id = "00dc",
                              .base = {(uint32_t)base, (uint32_t)(base >> 32)}};
    px_out_file_write(output, &index, sizeof index);
    write_entries(avi, output, false);
    if (avi->segments < PX_AVI_INDEXED_SEGMENTS)
        avi->head.segments[avi->head.indx.count++] =
            (PxAviSegmentEntry){{(uint32_t)at, (uint32_t)(at >> 32)}, bytes, avi->size_count};
}

/* "idx1" is written as "JUNK", since a player that trusted it would miss the later segments. */
static pxl_status end_segment(PxAvi *avi, PxOutFile *output, bool last) {
    if (avi->segments > 0 || !last)
        write_segment_index(avi, output);
    uint32_t tail = 0;
    if (avi->segments == 0) {
        const PxRiffChunk idx1 = {"JUNK", avi->size_count * (uint32_t)sizeof(PxAviClassicEntry)};
        avi->idx1_at = output->written + output->buffered;
        px_out_file_write(output, &idx1, sizeof idx1);
        write_entries(avi, output, true);
        tail = (uint32_t)sizeof idx1 + idx1.bytes;
    }
    PX_TRY(update_headers(avi, output, tail));
    avi->segments++;
    avi->size_count = 0;
    return PXL_OK;
}

static pxl_status make_room_in_segment(PxAvi *avi, PxOutFile *output, uint32_t chunks,
                                       size_t bytes) {
    /* More than a chunk takes beside its data: a header, padding, and an entry in each index. */
    enum { OVERHEAD_BYTES = 40 };
    const uint32_t count = avi->size_count + chunks;
    const uint64_t total =
        output->written - avi->segment_at + bytes + (uint64_t)count * OVERHEAD_BYTES;
    if (avi->size_count > 0 && (count > SEGMENT_CHUNKS || total > SEGMENT_BYTES)) {
        static const PxRiffList lists[] = {{{"RIFF", UNKNOWN_BYTES}, "AVIX"},
                                           {{"LIST", UNKNOWN_BYTES}, "movi"}};
        PX_TRY(end_segment(avi, output, false));
        avi->segment_at = output->written;
        avi->movi_at = avi->segment_at + sizeof *lists;
        px_out_file_write(output, lists, sizeof lists);
    }
    return px_buffer_grow(&avi->sizes, (avi->size_count + chunks) * sizeof(uint32_t));
}

static void write_chunk(PxAvi *avi, PxOutFile *output, const uint8_t *data, uint32_t bytes) {
    px_out_file_write(output, &(PxRiffChunk){"00dc", bytes}, sizeof(PxRiffChunk));
    px_out_file_write(output, data, bytes);
    px_out_file_write(output, NULL, bytes % 2);
    avi->chunks++;
    if (output->is_file)
        memcpy(avi->sizes.data + avi->size_count++ * sizeof bytes, &bytes, sizeof bytes);
}

pxl_status px_avi_write(PxAvi *avi, PxOutFile *output, const pxl_packet *packet, bool first) {
    if (packet->jpeg_bytes > SEGMENT_BYTES)
        return px_too_many_bytes("an AVI's frame", (size_t)SEGMENT_BYTES);
    const uint32_t bytes = (uint32_t)packet->jpeg_bytes;
    if (first)
        begin_file(avi, output, packet);
    const uint32_t missing = first ? 0 : count_missing(avi, packet->frame.timestamp_ns);
    avi->last_ns = packet->frame.timestamp_ns;
    avi->resumes = false;
    if (output->is_file)
        PX_TRY(make_room_in_segment(avi, output, missing + 1, bytes));
    for (uint32_t i = 0; i < missing; i++)
        write_chunk(avi, output, NULL, 0);
    write_chunk(avi, output, packet->jpeg, bytes);
    PxAviHead *head = &avi->head;
    head->file.buffer_bytes = head->stream.buffer_bytes = PX_MAX(head->file.buffer_bytes, bytes);
    return update_headers(avi, output, 0);
}

pxl_status px_avi_finish(PxAvi *avi, PxOutFile *output) {
    if (!output->is_file)
        return PXL_OK;
    PX_TRY(end_segment(avi, output, true));
    PX_TRY(px_out_file_rewrite(output, avi->idx1_at, "idx1", 4));
    avi->head.file.flags = HAS_INDEX;
    if (avi->segments > 1 && avi->segments <= PX_AVI_INDEXED_SEGMENTS)
        set_id(avi->head.indx.chunk.id, "indx");
    return px_out_file_rewrite(output, 0, &avi->head, sizeof avi->head);
}
