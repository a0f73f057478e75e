/* The life of a source and of its inputs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "image/desc.h"
#include "image/padding.h"
#include "io/path.h"
#include "io/read/source.h"

enum { DEFAULT_HELD = 2, MOST_HELD = 1 << 20 };

static bool names_test(const char *name) {
    return px_starts_with(name, "test:");
}

bool px_input_is_camera(const char *name) {
#ifdef PX_HAVE_DEVICES
    return px_names_camera(name);
#else
    return px_looks_like_device(name);
#endif
}

static pxl_status open_reader(pxl_source *source, const char *name) {
    if (names_test(name))
        return px_test_source_open(source, name, &source->reader);
    if (!px_input_is_camera(name))
        return px_file_open(source, name, &source->reader);
#ifdef PX_HAVE_DEVICES
    return px_camera_open(source, name, &source->reader);
#else
    return px_fail(PXL_ERROR_IO, "this build has no cameras; build with -DPIXLANE_V4L2=ON");
#endif
}

pxl_status px_source_begin_input(pxl_source *source) {
    source->input = &source->inputs.input[source->inputs_begun++];
    source->at_last_frame = false;
    const pxl_status status = open_reader(source, source->input->name);
    if (status != PXL_OK) {
        source->reader = NULL;
        return status;
    }
    pthread_mutex_lock(&source->lock);
    source->info.kind = source->reader->kind;
    if (source->reader->live)
        source->info.live = true;
    pthread_mutex_unlock(&source->lock);
    return PXL_OK;
}

void px_source_end_input(pxl_source *source) {
    if (!source->reader)
        return;
    source->reader->close(source->reader);
    source->reader = NULL;
    source->sequence += source->input->frames;
    source->start_ns = source->end_ns;
}

/* The pointers, then their texts, in one block. */
static pxl_status copy_controls(pxl_source *source, const pxl_camera_options *from) {
    if (from->control_count == 0)
        return PXL_OK;
    size_t bytes = 0;
    for (uint32_t i = 0; i < from->control_count; i++) {
        if (!from->controls || !from->controls[i])
            return px_fail(PXL_ERROR_USAGE, "a camera control in the options is NULL");
        bytes += sizeof(char *) + strlen(from->controls[i]) + 1;
    }
    char **controls = (char **)malloc(bytes);
    if (!controls)
        return px_out_of_memory();
    char *text = (char *)(controls + from->control_count);
    for (uint32_t i = 0; i < from->control_count; i++) {
        controls[i] = text;
        text = stpcpy(text, from->controls[i]) + 1;
    }
    source->controls = (void *)controls;
    source->options.camera.controls = (const char *const *)controls;
    return PXL_OK;
}

static pxl_status check_options(const pxl_source_options *options) {
    PX_TRY(px_check_reserved(options, pxl_source_options));
    PX_TRY(px_check_reserved(&options->camera, pxl_camera_options));
    const pxl_format_info *format = pxl_format_get(options->format);
    if (options->format != PXL_FORMAT_NONE && (!format || options->mjpeg))
        return px_fail(PXL_ERROR_USAGE, "a source takes one known format, or mjpeg");
    if (format && format->family == PXL_FAMILY_TENSOR)
        return px_fail(PXL_ERROR_USAGE, "%s is a tensor, not an input format", format->name);
    if (options->matrix > PXL_MATRIX_709 || options->range > PXL_RANGE_FULL ||
        options->field > PXL_FIELD_SEQ_BOTTOM || options->every_ns < 0 || options->timeout_ns < 0 ||
        options->max_held > MOST_HELD)
        return px_fail(PXL_ERROR_USAGE, "a source option is out of range; zero the struct first");
    if (!(options->camera.auto_exposure >= 0 && options->camera.auto_exposure < 1))
        return px_fail(PXL_ERROR_USAGE, "--auto-exposure takes a level above 0 and below 1");
    if (options->width != 0 || options->height != 0)
        return px_check_size(options->width, options->height, options->max_pixels);
    return PXL_OK;
}

static pxl_status check_raw_options(const pxl_source_options *options) {
    if (options->format == PXL_FORMAT_NONE) {
        if (px_is_padded(PX_PADDING_OF(options)) || options->offset != 0 || options->shift != 0)
            return px_fail(PXL_ERROR_USAGE, "stride, rows, offset and shift describe raw input; "
                                            "give --in-format and --in-size too");
        return PXL_OK;
    }
    if (options->width == 0) /* a mosaic may be in a PGM, which has its own */
        return pxl_format_get(options->format)->family == PXL_FAMILY_BAYER ? PXL_OK
                                                                           : px_raw_needs_size();
    const pxl_desc desc = {options->format, options->width, options->height,
                           .shift = options->shift};
    return px_frame_wrap_padded(NULL, &desc, NULL, PX_PADDING_OF(options), NULL);
}

static pxl_status add_input(pxl_source *source, const char *name) {
    if (px_input_is_camera(name) || names_test(name))
        return px_inputs_add(&source->inputs, name);
    const pxl_status status = check_raw_options(&source->options);
    if (status != PXL_OK)
        return px_fail_in(status, px_input_title(name));
    return px_inputs_add_files(&source->inputs, name);
}

static pxl_status set_up(pxl_source *source, const char *const *names, size_t count,
                         const pxl_source_options *given) {
    pxl_source_options *options = &source->options;
    *options = *given;
    options->camera.controls = NULL;
    source->pace.period_ns = options->every_ns;
    if (options->max_held == 0)
        options->max_held = DEFAULT_HELD;
    if (options->max_pixels == 0)
        options->max_pixels = PXL_DEFAULT_MAX_PIXELS;
    if (count == 0)
        return px_fail(PXL_ERROR_USAGE, "a source needs an input");
    pxl_status status = check_options(options);
    if (status != PXL_OK)
        return px_fail_in(status, px_input_title(names[0]));
    PX_TRY(copy_controls(source, &given->camera));
    source->loans = calloc(options->max_held, sizeof *source->loans);
    if (!source->loans)
        return px_out_of_memory();
    for (size_t i = 0; i < count; i++)
        PX_TRY(add_input(source, names[i]));
    PX_TRY(px_inputs_index(&source->inputs));
    source->info = (pxl_source_info){.kind = "", .inputs = source->inputs.count};
    for (size_t i = 0; i < source->inputs.count && source->inputs.count > 1; i++)
        if (px_input_is_camera(source->inputs.input[i].name))
            return px_fail(PXL_ERROR_USAGE, "%s: a camera must be the only input",
                           source->inputs.input[i].name);
    source->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (source->wake < 0)
        return px_fail(PXL_ERROR_IO, "cannot wait for input: %s", strerror(errno));
    const char *first = source->inputs.input[0].name;
    if (px_input_is_camera(first) || names_test(first))
        status = px_source_begin_input(source);
    return status == PXL_OK ? PXL_OK : px_fail_in(status, first);
}

pxl_status pxl_source_open_list(const char *const *names, size_t count,
                                const pxl_source_options *options, pxl_source **source) {
    PX_REQUIRE(source);
    static const pxl_source_options defaults = {0};
    *source = NULL;
    for (size_t i = 0; i < count; i++)
        PX_REQUIRE(names && names[i]);
    pxl_source *made = calloc(1, sizeof *made);
    if (!made)
        return px_out_of_memory();
    made->wake = -1;
    pthread_mutex_init(&made->lock, NULL);
    const pxl_status status = set_up(made, names, count, options ? options : &defaults);
    if (status == PXL_OK)
        *source = made;
    else
        pxl_source_close(made);
    return status;
}

pxl_status pxl_source_open(const char *name, const pxl_source_options *options,
                           pxl_source **source) {
    return pxl_source_open_list(&name, 1, options, source);
}

void pxl_source_close(pxl_source *source) {
    if (!source)
        return;
    px_source_end_input(source);
    pxl_decoder_destroy(source->decoder);
    for (uint32_t i = 0; source->loans && i < source->options.max_held; i++) {
        free(source->loans[i].buffer.data);
        free(source->loans[i].metadata.buffer.data);
    }
    free(source->loans);
    free(source->controls);
    px_inputs_free(&source->inputs);
    if (source->wake >= 0)
        close(source->wake);
    pthread_mutex_destroy(&source->lock);
    free(source);
}
