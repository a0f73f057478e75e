#include "io/write/borrow.h"

#include <stdio.h>
#include <string.h>

#include "image/desc.h"
#include "io/read/source.h"

static PxReader *camera_of(const pxl_sink *sink) {
    const pxl_source *source = px_sink_options(sink)->source;
    return source && source->info.live && source->reader->share ? source->reader : NULL;
}

bool px_sink_can_import(pxl_sink *sink) {
    return camera_of(sink) && px_sink_writer(sink) && px_sink_writer(sink)->try_import;
}

void px_sink_reserve_imports(pxl_sink *sink) {
    if (!px_sink_can_import(sink))
        return;
    camera_of(sink)->reserve(camera_of(sink), px_sink_writer(sink)->most_borrowed);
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

static bool same_layout(const pxl_frame *a, const pxl_frame *b) {
    return px_desc_equal(&a->desc, &b->desc) &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0 &&
           a->data[0] - a->dmabuf.memory == b->data[0] - b->dmabuf.memory;
}

/* Puts the frame's buffer on offer and fills in its `dmabuf`, or returns why not. */
static const char *offer(pxl_sink *sink, pxl_packet *packet) {
    PxImports *imports = px_sink_imports(sink);
    PxBorrowed *offered = &imports->offered;
    pxl_packet shared = *packet;
    offered->camera = camera_of(sink);
    pxl_status status = offered->camera->share(offered->camera, &shared.frame, &offered->buffer);
    /* A frame that is not the camera's own says nothing about the next. */
    if (status != PXL_OK && status != PXL_ERROR_UNAVAILABLE)
        return "the frame is not in the camera's buffer";
    if (status != PXL_OK)
        shared.frame.dmabuf.memory = shared.frame.data[0];
    if (!same_layout(&imports->tried, &shared.frame)) {
        imports->tried = shared.frame;
        imports->refusal[0] = '\0';
        if (status == PXL_OK)
            status = px_sink_writer(sink)->try_import(px_sink_writer(sink), &shared);
        if (status == PXL_OK && !px_sink_options(sink)->dry_run)
            px_sink_note(sink, "it reads the camera's buffers, uncopied");
    }
    if (status != PXL_OK && !imports->refusal[0])
        px_sink_refuse_import(sink);
    if (imports->refusal[0]) {
        px_give_back(offered);
        return imports->refusal;
    }
    offered->dmabuf = packet->frame.dmabuf = shared.frame.dmabuf;
    return NULL;
}

const char *px_sink_try_import(pxl_sink *sink, const pxl_packet *packet) {
    pxl_packet shared = *packet;
    const char *refusal = offer(sink, &shared);
    px_give_back(&px_sink_imports(sink)->offered);
    return refusal;
}

pxl_status px_write_or_lend(pxl_sink *sink, const pxl_packet *packet) {
    PxImports *imports = px_sink_imports(sink);
    PxWriter *writer = px_sink_writer(sink);
    PX_TRY(pxl_frame_begin_access(&packet->frame, false));
    pxl_packet given = *packet;
    given.frame.dmabuf = (pxl_dmabuf){0};
    if (imports->reserved && !packet->jpeg)
        (void)offer(sink, &given);
    const pxl_status status = writer->write(writer, &given);
    px_give_back(&imports->offered);
    pxl_frame_end_access(&packet->frame, false);
    return status;
}
