#include "io/write/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "image/desc.h"
#include "io/path.h"
#include "io/read/inputs.h"
#include "io/write/claims.h"
#include "io/write/containers.h"
#include "io/write/pattern.h"

typedef struct Files {
    PxWriter writer;
    const pxl_sink_options *options;
    PxPattern pattern;
    bool one_frame_each;
    uint64_t number;
    bool began;
    bool is_recording; /* its frames cannot be had again */
    bool keeps_files;  /* a stream of it never replaces a file */
    /* Of the output that is open. */
    char path[PX_PATH_BYTES];
    uint64_t frames;
    pxl_desc first;
    const char *first_input;
    PxOutFile output;
} Files;

const char *px_output_title(const char *name) {
    return strcmp(name, "-") == 0 ? "standard output" : name;
}

static PxInput *input_at(const Files *files, const struct stat *file) {
    return files->options->source ? px_inputs_find(px_source_inputs(files->options->source), file)
                                  : NULL;
}

static pxl_status refuse_input(pxl_status status) {
    return px_fail(status, "it is also an input, and replacing it would lose frames or what is "
                           "stored with them; it is left as it was, so write to another name");
}

static pxl_status fail_deleted(void) {
    return px_fail(PXL_ERROR_IO, "it was deleted while it was being written");
}

/* Names the file in the reason, and the draft too if a recording's frames are left in one. */
static pxl_status fail_in_file(const Files *files, pxl_status status) {
    const char *kept = px_out_file_kept_as(&files->output);
    if (kept)
        return px_fail(status, "%s: %s; it is as it was, and the new frames are in %s", files->path,
                       pxl_reason(), kept);
    return px_fail_in(status, px_output_title(files->path));
}

static bool would_lose_input(const Files *files) {
    PxInput *input = files->output.replaces ? input_at(files, &files->output.earlier) : NULL;
    if (!input)
        return false;
    const bool own = files->first_input ? files->first_input == input->name
                                        : px_source_inputs(files->options->source)->count == 1;
    return !own || !input->complete || input->has_extras || files->frames < input->frames;
}

/* Stills come too often to wait for the disk, unless one takes the place of its own input. */
static pxl_status finish_output(Files *files) {
    PxOutFile *output = &files->output;
    if (files->frames == 0) { /* all were refused */
        px_out_file_abandon(output);
        return PXL_OK;
    }
    if (!files->one_frame_each && px_out_file_was_deleted(output)) {
        px_out_file_abandon(output);
        if (!files->is_recording)
            return fail_deleted();
        px_sink_note(output->sink, "%s was deleted before the job ended", files->writer.path);
        return PXL_OK;
    }
    if (would_lose_input(files)) {
        px_out_file_abandon(output);
        return refuse_input(PXL_ERROR_IO);
    }
    return px_out_file_commit(output, !files->one_frame_each ||
                                          (output->replaces && input_at(files, &output->earlier)));
}

static pxl_status choose_path(Files *files, PxNameValues *values, char *path) {
    const bool skips = files->options->numbering == PXL_NUMBER_NEXT;
    if (skips && !files->began)
        PX_TRY(px_pattern_skip_existing(&files->pattern, values));
    files->began = true;
    for (struct stat file;; values->number++) {
        PX_TRY(px_pattern_expand(&files->pattern, values, path));
        if (!skips || lstat(path, &file) != 0)
            break;
    }
    files->number = values->number + 1;
    return PXL_OK;
}

static pxl_status check_alike(const Files *files, const pxl_desc *desc) {
    const pxl_desc *first = &files->first;
    if (!px_container_is_uniform(files->options->type) || px_desc_same_shape(first, desc))
        return PXL_OK;
    return px_fail(PXL_ERROR_DATA,
                   "frames changed from %ux%u %s to %ux%u %s, and %s output cannot change size or "
                   "format; add the stages resize=%ux%u,format=%s",
                   first->width, first->height, pxl_format_get(first->format)->name, desc->width,
                   desc->height, pxl_format_get(desc->format)->name,
                   pxl_sink_type_name(files->options->type), first->width, first->height,
                   pxl_format_get(first->format)->name);
}

static pxl_status open_output(Files *files, const PxNameValues *values, char *path) {
    PxOutFile *output = &files->output;
    PxOutMode mode = files->is_recording ? PX_OUT_RECORDING : PX_OUT_STREAM;
    if (files->one_frame_each || files->keeps_files)
        mode = files->one_frame_each ? PX_OUT_STILL : PX_OUT_KEEPING;
    memcpy(files->path, path, strlen(path) + 1);
    files->frames = 0;
    px_pattern_make_folders(&files->pattern, path);
    const PxSinkOwner *owner = px_sink_owner(output->sink);
    if (owner->claims)
        PX_TRY(px_claims_take(owner->claims, owner->output, path, values));
    PX_TRY(px_out_file_open(output, path, mode));
    files->writer.path = output->moved ? output->target : files->path;
    return PXL_OK;
}

/* A recording starts its file again. Any other job has lost its first frames, and fails. */
static pxl_status notice_deletion(Files *files) {
    PxOutFile *output = &files->output;
    if (!output->is_open || !px_out_file_was_deleted(output))
        return PXL_OK;
    px_out_file_abandon(output);
    if (!files->is_recording)
        return fail_deleted();
    px_sink_note(output->sink,
                 "the file was deleted while it was being written, so it is started again");
    return PXL_OK;
}

static pxl_status write_to_path(Files *files, const pxl_packet *packet, const PxNameValues *values,
                                char *path) {
    PxOutFile *output = &files->output;
    PX_TRY(notice_deletion(files));
    if (output->is_open && strcmp(path, files->path) != 0)
        PX_TRY(finish_output(files));
    if (!output->is_open)
        PX_TRY(open_output(files, values, path));
    if (files->frames == 0) {
        files->first = packet->frame.desc;
        files->first_input = packet->name;
    }
    PX_TRY(check_alike(files, &packet->frame.desc));
    PX_TRY(px_container_write(output, files->options, packet, files->frames));
    if (files->frames++ == 0 && output->moved)
        px_sink_note(output->sink, "a file has that name, so the frames go to %s", output->target);
    return files->one_frame_each && output->is_file ? finish_output(files) : PXL_OK;
}

static pxl_status write_packet(PxWriter *writer, const pxl_packet *packet) {
    Files *files = (Files *)writer;
    const int64_t time_ns = packet->frame.wall_clock_ns;
    /* Without a source to ask, the sign of a camera's frame is its wall-clock time. */
    files->is_recording |= !files->options->source && time_ns != 0;
    PxNameValues values = {files->number, packet->name,
                           time_ns != 0 ? time_ns : px_wall_clock_ns()};
    char path[PX_PATH_BYTES];
    pxl_status status = choose_path(files, &values, path);
    if (status != PXL_OK)
        return px_fail_in(status, files->pattern.text);
    status = write_to_path(files, packet, &values, path);
    /* After a refused frame the file can still be completed, so no draft is named. */
    if (status == PXL_ERROR_IO)
        return fail_in_file(files, status);
    return status == PXL_OK ? PXL_OK : px_fail_in(status, px_output_title(files->path));
}

static pxl_status end_output(Files *files, bool complete) {
    PxOutFile *output = &files->output;
    if (!output->is_open)
        return PXL_OK;
    if (complete) {
        const pxl_status status = finish_output(files);
        return status == PXL_OK ? PXL_OK : fail_in_file(files, status);
    }
    px_out_file_abandon(output);
    /* After a failed write, its reason has said this. */
    if (output->status == PXL_OK && px_out_file_kept_as(output))
        px_sink_note(output->sink, "it is as it was, and the new frames are in %s", output->draft);
    return PXL_OK;
}

static void restart_files(PxWriter *writer, bool complete) {
    Files *files = (Files *)writer;
    /* Standard output and its like cannot begin anew: a second header would break the stream. */
    if (files->output.is_open && px_inherited_descriptor(files->output.target) >= 0) {
        files->output.status = PXL_OK;
        return;
    }
    (void)end_output(files, complete);
    files->keeps_files = true;
}

static pxl_status close_files(PxWriter *writer, bool complete) {
    const pxl_status status = end_output((Files *)writer, complete);
    free(writer);
    return status;
}

static pxl_status check_name(Files *files) {
    const PxPattern *pattern = &files->pattern;
    const pxl_source *source = files->options->source;
    if (files->options->numbering != PXL_NUMBER_FROM_ONE && !pattern->counts)
        return px_fail(PXL_ERROR_USAGE,
                       "--start-number needs a count in the name, as in f%%04d.jpg "
                       "or f{n}.jpg");
    if (files->options->dry_run)
        return PXL_OK;
    if (source && pattern->names && !pattern->counts)
        PX_TRY(px_inputs_check_stems(px_source_inputs(source)));
    if (pattern->text[pattern->fixed_length] != '\0') {
        /* Any name in the last folder that the fields do not touch. */
        (void)snprintf(files->path, sizeof files->path, "%.*s.pixlane", (int)pattern->fixed_length,
                       pattern->text);
        return memchr(pattern->text, '%', pattern->fixed_length) ? PXL_OK
                                                                 : px_out_file_check(files->path);
    }
    struct stat file;
    if (source && files->one_frame_each && px_source_inputs(source)->count > 1 &&
        stat(pattern->text, &file) == 0 && input_at(files, &file))
        return refuse_input(PXL_ERROR_USAGE);
    /* Appending to the input would feed it for ever. */
    if (px_names_standard_output(pattern->text) && fstat(1, &file) == 0 && input_at(files, &file))
        return refuse_input(PXL_ERROR_USAGE);
    return px_out_file_check(pattern->text);
}

static bool names_a_still(pxl_sink_type type, const char *name) {
    return (type == PXL_SINK_JPEG || type == PXL_SINK_PNM || type == PXL_SINK_PNG) &&
           px_has_extension(name, PX_JPEG_STILL_EXTENSIONS " ppm pgm pnm png");
}

pxl_status px_files_open(pxl_sink *sink, const char *name, PxWriter **writer, bool *uniform) {
    const pxl_sink_options *options = px_sink_options(sink);
    Files *files = calloc(1, sizeof *files);
    if (!files)
        return px_out_of_memory();
    files->writer =
        (PxWriter){px_container_accept(options, name), write_packet, close_files, restart_files};
    files->options = options;
    files->output.sink = sink;
    files->pattern = px_pattern_parse(name, options->dated);
    files->number = options->numbering == PXL_NUMBER_FROM_START ? options->start_number : 1;
    files->one_frame_each = files->pattern.counts || names_a_still(options->type, name);
    files->is_recording = options->source && !px_source_is_repeatable(options->source);
    files->keeps_files = files->pattern.dates;
    files->writer.keeps_shape = px_container_is_uniform(options->type) && !files->one_frame_each;
    if (options->dated)
        tzset();
    const pxl_status status = check_name(files);
    if (status != PXL_OK && !(status == PXL_ERROR_IO && px_sink_owner(sink)->optional)) {
        free(files);
        return px_fail_in(status, px_output_title(name));
    }
    *uniform = px_container_is_uniform(options->type) && name[files->pattern.fixed_length] == '\0';
    *writer = &files->writer;
    return PXL_OK;
}
