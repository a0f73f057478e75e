/* The layout of AVI, with OpenDML's extensions. Numbers are little-endian, as they are in memory.
 *
 *     RIFF "AVI "
 *         LIST "hdrl": "avih", then for each stream LIST "strl": "strh", "strf", perhaps "vprp"
 *         LIST "movi": frames and sound, perhaps grouped in LIST "rec "
 *         "idx1", an index
 *     RIFF "AVIX", any number of times, each with another LIST "movi"
 *
 * A frame's id is its stream's number in two digits, and "dc" or "db". Each takes one period of the
 * stream's rate. An empty one repeats the frame before it. */
#pragma once

#include <stdint.h>

/* A byte of padding follows an odd number of `bytes`. */
typedef struct PxRiffChunk {
    char id[4];
    uint32_t bytes;
} PxRiffChunk;

/* "RIFF" or "LIST". Its size counts `type` and the chunks that follow. */
typedef struct PxRiffList {
    PxRiffChunk chunk;
    char type[4];
} PxRiffList;

/* "avih" */
typedef struct PxAviHeader {
    uint32_t frame_microseconds, most_bytes_per_second, padding, flags;
    uint32_t frames, initial_frames, streams, buffer_bytes;
    uint32_t width, height;
    uint32_t reserved[4];
} PxAviHeader;

/* "strh" */
typedef struct PxAviStream {
    char type[4]; /* "vids" for video */
    char handler[4];
    uint32_t flags;
    uint16_t priority, language;
    uint32_t initial_frames;
    uint32_t scale, rate; /* rate / scale frames a second */
    uint32_t start, frames, buffer_bytes, quality, sample_bytes;
    int16_t left, top, right, bottom;
} PxAviStream;

/* "strf" of video: Windows's BITMAPINFOHEADER. */
typedef struct PxAviFormat {
    uint32_t bytes;
    int32_t width, height;
    uint16_t planes, bits;
    char codec[4];
    uint32_t frame_bytes, resolution[2], colours[2];
} PxAviFormat;

/* The start of "vprp". */
typedef struct PxAviProperties {
    uint32_t format, standard, refresh_rate, total_width, total_height;
    uint16_t shape_height, shape_width; /* the whole frame's aspect */
    uint32_t width, height;
} PxAviProperties;

/* Each of "idx1". `offset` is of the chunk's header, from the word "movi". */
typedef struct PxAviClassicEntry {
    char id[4];
    uint32_t flags, offset, bytes;
} PxAviClassicEntry;

/* OpenDML's indexes: "ix00" in each list of frames, and "indx" in "strl", which lists those.
 * Entries follow. A position in the file is two words, the low one first. */
typedef struct PxAviIndex {
    PxRiffChunk chunk;
    uint16_t entry_words;
    uint8_t subtype, type;
    uint32_t count;
    char id[4]; /* of the stream's frames */
    uint32_t base[2], reserved;
} PxAviIndex;

/* Each of "ix00". `offset` is of the chunk's data, from `base`. */
typedef struct PxAviChunkEntry {
    uint32_t offset, bytes;
} PxAviChunkEntry;

/* Each of "indx": where an "ix00" lies, its size with its header, and how many chunks it lists. */
typedef struct PxAviSegmentEntry {
    uint32_t at[2], bytes, chunks;
} PxAviSegmentEntry;
