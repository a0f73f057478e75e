#include "kit.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Every block stays reachable, so that none counts as a leak. */
static void **newest_block;

Bytes repeated(uint8_t byte, size_t count) {
    void **block = (void **)calloc(1, sizeof *block + count + 1);
    REQUIRE(block, "out of memory");
    *block = (void *)newest_block;
    newest_block = block;
    return (Bytes){memset((void *)(block + 1), byte, count), count};
}

Bytes bytes_of(const void *data, size_t size) {
    const Bytes bytes = repeated(0, size);
    if (size > 0)
        memcpy(bytes.data, data, size);
    return bytes;
}

Bytes joined(const Bytes *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    const Bytes all = repeated(0, size);
    for (size_t i = 0, at = 0; i < count; at += parts[i++].size)
        if (parts[i].size > 0)
            memcpy(all.data + at, parts[i].data, parts[i].size);
    return all;
}

Bytes spliced(Bytes bytes, size_t at, size_t removed, Bytes inserted) {
    return JOIN({bytes.data, at}, inserted, {bytes.data + at + removed, bytes.size - at - removed});
}

Bytes file_bytes(const char *path) {
    size_t size = 0;
    uint8_t *data = read_file(path, &size);
    const Bytes bytes = bytes_of(data, size);
    free(data);
    return bytes;
}

void require_bytes(Bytes expected, Bytes got) {
    for (size_t i = 0; i < PX_MIN(expected.size, got.size); i++)
        REQUIRE(expected.data[i] == got.data[i], "byte %zu is %u, not %u", i, got.data[i],
                expected.data[i]);
    REQUIRE(expected.size == got.size, "%zu bytes, not %zu", got.size, expected.size);
}

void require_file(const char *path, Bytes expected) {
    require_bytes(expected, file_bytes(path));
}

Path file_of(const char *name, Bytes bytes) {
    const Path folder = temp_folder(), path = path_in(&folder, name);
    write_file(path.text, bytes.data, bytes.size);
    return path;
}

uint32_t count_files(const Path *folder) {
    DIR *listing = opendir(folder->text);
    REQUIRE(listing, "cannot list %s", folder->text);
    uint32_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

void keep_note(void *context, const char *text) {
    Notes *notes = context;
    notes->count++;
    (void)snprintf(notes->last, sizeof notes->last, "%s", text);
}

Reading read_named(const char *name, const pxl_source_options *options) {
    Reading reading = {0};
    pxl_source_options noting = options ? *options : (pxl_source_options){0};
    noting.note = keep_note;
    noting.note_context = &reading.notes;
    pxl_source *source = NULL;
    reading.status = pxl_source_open(name, &noting, &source);
    pxl_frame frame;
    while (reading.status == PXL_OK &&
           (reading.status = pxl_source_read(source, &frame)) == PXL_OK) {
        if (reading.count < KEPT_FRAMES) {
            reading.frame[reading.count] = frame_new(frame.desc);
            REQUIRE_OK(pxl_frame_copy(&frame, &reading.frame[reading.count]));
        }
        reading.count++;
    }
    if (reading.status != PXL_END)
        (void)snprintf(reading.reason, sizeof reading.reason, "%s", pxl_reason());
    if (source)
        pxl_source_get_info(source, &reading.info);
    pxl_source_close(source);
    return reading;
}

Reading read_bytes(Bytes bytes, const pxl_source_options *options) {
    return read_named(file_of("input", bytes).text, options);
}

typedef struct Feed {
    int fd;
    Bytes bytes;
    size_t chunk;
} Feed;

static void *feed(void *context) {
    const Feed *from = context;
    for (size_t at = 0; at < from->bytes.size; at += from->chunk)
        if (send(from->fd, from->bytes.data + at, PX_MIN(from->chunk, from->bytes.size - at),
                 MSG_NOSIGNAL) < 0)
            break;
    close(from->fd);
    return NULL;
}

Reading read_piped(Bytes bytes, size_t chunk, const pxl_source_options *options) {
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0 && ends[0] > STDIN_FILENO &&
                dup2(ends[0], STDIN_FILENO) == STDIN_FILENO,
            "cannot make a pipe");
    close(ends[0]);
    Feed from = {ends[1], bytes, chunk};
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, feed, &from) == 0, "cannot start a thread");
    const Reading reading = read_named("-", options);
    for (char rest = 0; read(STDIN_FILENO, &rest, 1) > 0;)
        continue;
    pthread_join(thread, NULL);
    return reading;
}

Reading read_good(Bytes bytes, const pxl_source_options *options, uint32_t count) {
    const Reading file = read_bytes(bytes, options);
    const Reading piped = read_piped(bytes, 1 + bytes.size / 400, options);
    REQUIRE(file.status == PXL_END && piped.status == PXL_END, "%s%s", file.reason, piped.reason);
    REQUIRE(file.count == count && piped.count == count, "%u frames, %u by pipe, not %u",
            file.count, piped.count, count);
    REQUIRE(file.info.dropped == piped.info.dropped, "a pipe drops other frames than a file");
    for (uint32_t i = 0; i < PX_MIN(count, (uint32_t)KEPT_FRAMES); i++)
        require_same_frames(&file.frame[i], &piped.frame[i], "by pipe");
    return file;
}

void require_refusal(Reading reading, pxl_status status, const char *words) {
    REQUIRE(reading.status == status && strstr(reading.reason, words),
            "status %d and '%s', not %d and '%s'", reading.status, reading.reason, status, words);
}

Bytes pixels_of(const pxl_frame *frame) {
    size_t size = 0;
    REQUIRE_OK(pxl_frame_wrap(NULL, &frame->desc, NULL, 0, 0, &size));
    const Bytes bytes = repeated(0, size);
    pxl_frame tight;
    REQUIRE_OK(pxl_frame_wrap(&tight, &frame->desc, bytes.data, 0, 0, NULL));
    REQUIRE_OK(pxl_frame_copy(frame, &tight));
    return bytes;
}

void require_pixels(const pxl_frame *frame, Bytes expected) {
    require_bytes(expected, pixels_of(frame));
}

pxl_sink *sink_for(const char *name, const pxl_sink_options *options) {
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open(name, options, &sink));
    return sink;
}

void write_converted(pxl_sink *sink, const pxl_frame *frame) {
    const pxl_pipeline_options options = {.accept = pxl_sink_get_info(sink)->accept};
    pxl_frame converted = run_chain("", frame, &options);
    REQUIRE_OK(pxl_sink_write(sink, &converted));
    frame_free(&converted);
}

Bytes saved_as(const char *name, const pxl_frame *frame, const pxl_sink_options *options) {
    const Path folder = temp_folder(), path = path_in(&folder, name);
    pxl_sink *sink = sink_for(path.text, options);
    write_converted(sink, frame);
    REQUIRE_OK(pxl_sink_close(sink));
    return file_bytes(path.text);
}
