#include "io/write/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/pace.h"
#include "image/desc.h"
#include "io/path.h"
#include "io/read/inputs.h"
#include "io/write/avi.h"
#include "io/write/claims.h"
#include "io/write/containers.h"
#include "io/write/pattern.h"
#include "io/write/spool.h"
#include "io/write/syncer.h"

/* A power failure costs a recording about this much at most. */
#define SYNC_PERIOD_NS (5 * PX_NS_PER_SECOND)

typedef struct Files {
    PxWriter writer;
    const pxl_sink_options *options;
    PxPattern pattern;
    bool one_frame_each;
    uint64_t number;
    bool began;
    bool is_recording;  /* its frames cannot be had again */
    bool keeps_files;   /* a stream of it never replaces a file */
    bool skips_numbers; /* its count goes on after the highest that exists */
    bool splits;        /* a name is chosen only when a file begins */
    bool syncs;         /* each finished stream, with its folder */
    bool syncs_often;   /* also while a stream grows */
    bool syncs_behind;  /* in mid-run, `syncer` does it */
    PxSyncer *syncer;   /* of the file before; or NULL */
    /* Of the output that is open. */
    PxPace split;
    int64_t sync_at_ns;
    bool name_is_synced;
    char path[PX_PATH_BYTES];
    bool has_new_name, owes_event;
    uint64_t frames;
    pxl_desc first;
    const char *first_input;
    PxAvi avi;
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

static uint32_t made_folders(const Files *files) {
    uint32_t count = 0;
    for (const char *at = files->pattern.text + files->pattern.fixed_length; *at != '\0'; at++)
        count += *at == '/';
    return count;
}

static void tell_closed(const Files *files) {
    const PxSinkOwner *owner = px_sink_owner(files->output.sink);
    if (owner->tell_closed)
        owner->tell_closed(files->options->note_context, owner->output, files->writer.path);
}

static pxl_status finish_stream(Files *files, bool goes_on) {
    PxOutFile *output = &files->output;
    const uint64_t before = output->written;
    px_syncer_end(files->syncer);
    files->syncer = goes_on && files->syncs_behind && output->is_file
                        ? px_syncer_start(output, files->writer.path, made_folders(files))
                        : NULL;
    if (files->syncer)
        return px_out_file_commit(output, true);
    pxl_status status =
        files->options->type == PXL_SINK_AVI ? px_avi_finish(&files->avi, output) : PXL_OK;
    if (status == PXL_OK && files->syncs)
        status = px_out_file_sync(output);
    if (status != PXL_OK) {
        px_out_file_abandon(output);
        return status;
    }
    PX_TRY(px_out_file_commit(output, true));
    if (!output->is_file)
        return PXL_OK;
    if (files->syncs)
        px_out_file_sync_name(output, made_folders(files));
    px_keeper_count(output->keeper, output->written - before, 0);
    tell_closed(files);
    return PXL_OK;
}

/* Stills come too often to wait for the disk, unless one takes the place of its own input. */
static pxl_status finish_output(Files *files, bool goes_on) {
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
    if (!files->one_frame_each)
        return finish_stream(files, goes_on);
    PX_TRY(px_out_file_commit(output, output->replaces && input_at(files, &output->earlier)));
    /* A still that each frame replaces is announced once: at the end, if its name is fixed. */
    if (files->pattern.text[files->pattern.fixed_length] == '\0')
        files->owes_event = output->is_file;
    else if (files->has_new_name && output->is_file)
        tell_closed(files);
    return PXL_OK;
}

static pxl_status choose_path(Files *files, PxNameValues *values, char *path) {
    const bool skips = files->skips_numbers;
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

static bool is_alike(const Files *files, const pxl_desc *desc) {
    if (files->options->type == PXL_SINK_AVI)
        return px_desc_same_size(&files->first, desc);
    return !px_container_is_uniform(files->options->type) ||
           px_desc_same_shape(&files->first, desc);
}

static pxl_status check_alike(const Files *files, const pxl_desc *desc) {
    const pxl_desc *first = &files->first;
    if (is_alike(files, desc))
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
    files->has_new_name = strcmp(files->path, path) != 0;
    memcpy(files->path, path, strlen(path) + 1);
    files->frames = 0;
    files->sync_at_ns = 0;
    files->name_is_synced = false;
    const PxSinkOwner *owner = px_sink_owner(output->sink);
    if (owner->claims)
        PX_TRY(px_claims_take(owner->claims, owner->output, path, values));
    pxl_status status = PXL_OK;
    uint32_t tries = 0;
    for (bool again = true; again;) {
        errno = 0;
        px_pattern_make_folders(&files->pattern, path);
        const int folder_error = errno;
        status = px_out_file_open(output, path, mode);
        again = status != PXL_OK &&
                px_keeper_make_room(output->keeper, errno == ENOENT ? folder_error : errno, &tries);
    }
    PX_TRY(status);
    px_keeper_begin_file(output->keeper, output->fd);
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

static PxNameValues values_of(const Files *files, const pxl_packet *packet) {
    const int64_t time_ns = packet->frame.wall_clock_ns;
    return (PxNameValues){files->number, packet->name, time_ns != 0 ? time_ns : px_wall_clock_ns()};
}

bool px_files_would_finish(const PxWriter *writer, const pxl_packet *packet) {
    const Files *files = (const Files *)writer;
    const PxPattern *pattern = &files->pattern;
    if (!files->output.is_open || packet->dependent || pattern->text[pattern->fixed_length] == '\0')
        return false;
    if (files->splits) {
        PxPace split = files->split;
        return (split.period_ns != 0 && px_pace_keeps(&split, packet->frame.timestamp_ns)) ||
               !is_alike(files, &packet->frame.desc) ||
               (pattern->names && packet->name != files->first_input);
    }
    const PxNameValues values = values_of(files, packet);
    char path[PX_PATH_BYTES];
    return px_pattern_expand(pattern, &values, path) != PXL_OK || strcmp(path, files->path) != 0;
}

static pxl_status write_frame(Files *files, const pxl_packet *packet) {
    PxOutFile *output = &files->output;
    if (files->frames == 0) {
        files->first = packet->frame.desc;
        files->first_input = packet->name;
        /* A file that is due stays on the grid of periods. One that is early starts another. */
        if (!px_pace_keeps(&files->split, packet->frame.timestamp_ns))
            files->split.start_ns = packet->frame.timestamp_ns;
    }
    PX_TRY(check_alike(files, &packet->frame.desc));
    const uint64_t before = output->written;
    PX_TRY(files->options->type == PXL_SINK_AVI
               ? px_avi_write(&files->avi, output, packet, files->frames == 0)
               : px_container_write(output, files->options, packet, files->writer.metadata,
                                    files->frames));
    px_keeper_count(output->keeper, output->written - before,
                    output->replaces ? (uint64_t)output->earlier.st_size : 0);
    if (files->frames++ == 0 && output->moved)
        px_sink_note(output->sink, "a file has that name, so the frames go to %s", output->target);
    return files->one_frame_each && output->is_file ? finish_output(files, true) : PXL_OK;
}

static pxl_status name_failure(const Files *files, pxl_status status) {
    /* After a refused frame the file can still be completed, so no draft is named. */
    if (status == PXL_ERROR_IO)
        return fail_in_file(files, status);
    return status == PXL_OK ? PXL_OK : px_fail_in(status, px_output_title(files->path));
}

static pxl_status write_packet(PxWriter *writer, const pxl_packet *packet) {
    Files *files = (Files *)writer;
    /* Without a source to ask, the sign of a camera's frame is its wall-clock time. */
    files->is_recording |= !files->options->source && packet->frame.wall_clock_ns != 0;
    pxl_status status = notice_deletion(files);
    if (status == PXL_OK && px_files_would_finish(writer, packet))
        status = finish_output(files, true);
    if (status == PXL_OK && !files->output.is_open) {
        if (packet->dependent)
            return PXL_OK;
        PxNameValues values = values_of(files, packet);
        char path[PX_PATH_BYTES];
        status = choose_path(files, &values, path);
        if (status != PXL_OK)
            return px_fail_in(status, files->pattern.text);
        status = open_output(files, &values, path);
    }
    return name_failure(files, status == PXL_OK ? write_frame(files, packet) : status);
}

static bool sync_is_due(const Files *files) {
    return files->syncs_often && files->output.is_open && files->output.is_file &&
           px_now_ns() >= files->sync_at_ns;
}

bool px_files_are_untidy(const PxWriter *writer) {
    const Files *files = (const Files *)writer;
    return sync_is_due(files) || px_keeper_is_due(files->output.keeper);
}

pxl_status px_files_tidy(PxWriter *writer) {
    Files *files = (Files *)writer;
    px_keeper_tidy(files->output.keeper);
    if (!sync_is_due(files))
        return PXL_OK;
    PX_TRY(name_failure(files, px_out_file_sync(&files->output)));
    if (!files->name_is_synced)
        px_out_file_sync_name(&files->output, made_folders(files));
    files->name_is_synced = true;
    files->sync_at_ns = px_now_ns() + SYNC_PERIOD_NS;
    return PXL_OK;
}

static pxl_status end_output(Files *files, bool complete) {
    PxOutFile *output = &files->output;
    if (!output->is_open)
        return PXL_OK;
    if (complete) {
        const pxl_status status = finish_output(files, false);
        return status == PXL_OK ? PXL_OK : fail_in_file(files, status);
    }
    px_out_file_abandon(output);
    /* After a failed write, its reason has said this. */
    if (output->status == PXL_OK && px_out_file_kept_as(output))
        px_sink_note(output->sink, "it is as it was, and the new frames are in %s", output->draft);
    return PXL_OK;
}

pxl_status px_files_end_clip(PxWriter *writer) {
    Files *files = (Files *)writer;
    files->split.has_begun = false;
    return files->splits ? end_output(files, true) : PXL_OK;
}

pxl_status px_files_end_event(PxWriter *writer) {
    Files *files = (Files *)writer;
    files->avi.resumes = true;
    files->sync_at_ns = 0;
    return px_sink_owner(files->output.sink)->split_events ? px_files_end_clip(writer) : PXL_OK;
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

static void free_files(Files *files) {
    px_syncer_end(files->syncer);
    px_keeper_destroy(files->output.keeper);
    free(files->avi.sizes.data);
    free(files);
}

static pxl_status close_files(PxWriter *writer, bool complete) {
    Files *files = (Files *)writer;
    const pxl_status status = end_output(files, complete);
    if (status == PXL_OK)
        px_keeper_tidy(files->output.keeper);
    if (((Files *)writer)->owes_event)
        tell_closed((Files *)writer);
    free_files(files);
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

static pxl_status check_recording(const Files *files) {
    const PxPattern *pattern = &files->pattern;
    if ((files->splits || files->options->keep_bytes) && !pattern->counts && !pattern->dates)
        return px_fail(PXL_ERROR_USAGE,
                       "%s needs a count in the name, as in clip%%04d.avi, or a date with "
                       "--strftime",
                       files->splits ? "--split" : "--keep");
    if (files->splits && files->one_frame_each)
        return px_fail(PXL_ERROR_USAGE,
                       "--split is for streams, and such a file holds one frame; use .avi");
    if (files->options->type == PXL_SINK_AVI && files->one_frame_each)
        return px_fail(PXL_ERROR_USAGE, "a count in an AVI's name numbers its clips; add --split "
                                        "SECONDS or --split event");
    return PXL_OK;
}

/* Only an output that asks for the recorder has a spool. Scripts rely on any other to have written
 * each frame, and to name its file, by the time that the frame is logged. */
static pxl_status prepare_recording(Files *files, PxWriter **writer) {
    const pxl_sink_options *options = files->options;
    const pxl_sink *sink = files->output.sink;
    const bool asked = px_sink_records(sink);
    const bool live =
        options->source && px_input_is_camera(px_source_inputs(options->source)->input[0].name);
    files->syncs = asked || live;
    files->syncs_behind = live && !asked;
    files->syncs_often = asked && files->is_recording && !files->one_frame_each;
    if (options->keep_bytes)
        PX_TRY(
            px_keeper_create(sink, &files->pattern, !files->one_frame_each, &files->output.keeper));
    *writer = &files->writer;
    return asked ? px_spool_open(sink, writer) : PXL_OK;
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
    files->split.period_ns = options->split_ns;
    files->splits = options->split_ns > 0 || px_sink_owner(sink)->split_events;
    files->skips_numbers =
        files->pattern.counts && (options->numbering == PXL_NUMBER_NEXT || files->splits ||
                                  options->keep_bytes || px_sink_owner(sink)->resumes);
    files->one_frame_each =
        (files->pattern.counts && !files->splits) || names_a_still(options->type, name);
    files->is_recording = options->source && !px_source_is_repeatable(options->source);
    files->keeps_files = files->pattern.dates || files->splits || px_sink_owner(sink)->resumes;
    files->writer.keeps_shape =
        (px_container_is_uniform(options->type) || options->type == PXL_SINK_AVI) &&
        !files->one_frame_each;
    if (options->dated)
        tzset();
    pxl_status status = check_recording(files);
    if (status == PXL_OK)
        status = check_name(files);
    if (status == PXL_OK || (status == PXL_ERROR_IO && px_sink_owner(sink)->optional))
        status = prepare_recording(files, writer);
    if (status != PXL_OK) {
        free_files(files);
        return px_fail_in(status, px_output_title(name));
    }
    *uniform = px_container_is_uniform(options->type) && name[files->pattern.fixed_length] == '\0';
    return PXL_OK;
}
