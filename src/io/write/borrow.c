#include "io/write/borrow.h"

#include <stdio.h>
#include <string.h>

#include "io/read/source.h"

static PxReader *camera_of(const pxl_sink *sink) {
    const pxl_source *source = px_sink_options(sink)->source;
    return source && source->info.live && source->reader->share ? source->reader : NULL;
}

void px_reserve_imports(pxl_sink *sink, const PxWriter *writer) {
    PxReader *camera = camera_of(sink);
    if (!camera || !writer || !writer->try_import)
        return;
    camera->reserve(camera, writer->most_borrowed);
    px_sink_imports(sink)->reserved = true;
}

bool px_sink_borrow(pxl_sink *sink, PxBorrowed *borrowed) {
    PxBorrowed *offered = &px_sink_imports(sink)->offered;
    *borrowed = *offered;
    *offered = (PxBorrowed){0};
    return borrowed->buffer != NULL;
}

void px_give_back(PxBorrowed *borrowed) {
    if (borrowed->buffer)
        borrowed->camera->release(borrowed->camera, &(pxl_packet){.frame.owner = borrowed->buffer});
    *borrowed = (PxBorrowed){0};
}

void px_sink_refuse_import(pxl_sink *sink) {
    PxImports *imports = px_sink_imports(sink);
    (void)snprintf(imports->refusal, sizeof imports->refusal, "%s", pxl_reason());
    if (!px_sink_options(sink)->dry_run)
        px_sink_note(sink, "frames are copied: %s", imports->refusal);
}

/* Whether frames are laid out otherwise than the one that was last tried. */
static bool is_new_layout(PxImports *imports, const pxl_frame *frame) {
    pxl_frame *tried = &imports->tried;
    const bool same = memcmp(&tried->desc, &frame->desc, sizeof tried->desc) == 0 &&
                      memcmp(tried->stride, frame->stride, sizeof tried->stride) == 0;
    *tried = *frame;
    return !same;
}

/* Puts the frame's buffer on offer, unless it is not the camera's or is refused. */
static void offer(pxl_sink *sink, PxWriter *writer, pxl_packet *packet) {
    PxImports *imports = px_sink_imports(sink);
    PxBorrowed *offered = &imports->offered;
    if (!imports->reserved || packet->jpeg)
        return;
    const bool fresh = is_new_layout(imports, &packet->frame);
    if (!fresh && imports->refusal[0])
        return;
    offered->camera = camera_of(sink);
    pxl_status status = offered->camera->share(offered->camera, &packet->frame, &offered->buffer);
    offered->dmabuf = packet->frame.dmabuf;
    if (status == PXL_OK && fresh)
        status = writer->try_import(writer, packet);
    if (status != PXL_OK) {
        px_sink_refuse_import(sink);
        px_give_back(offered);
    } else if (fresh) {
        imports->refusal[0] = '\0';
        if (!px_sink_options(sink)->dry_run)
            px_sink_note(sink, "it reads the camera's buffers, uncopied");
    }
}

const char *px_try_import(pxl_sink *sink, PxWriter *writer, const pxl_packet *packet) {
    PxImports *imports = px_sink_imports(sink);
    pxl_packet shared = *packet;
    offer(sink, writer, &shared);
    px_give_back(&imports->offered);
    return imports->refusal[0] ? imports->refusal : NULL;
}

pxl_status px_write_or_lend(pxl_sink *sink, PxWriter *writer, const pxl_packet *packet) {
    pxl_packet shared = *packet;
    offer(sink, writer, &shared);
    const pxl_status status = writer->write(writer, &shared);
    px_give_back(&px_sink_imports(sink)->offered);
    return status;
}
