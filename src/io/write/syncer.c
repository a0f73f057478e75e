#include "io/write/syncer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"

struct PxSyncer {
    pthread_t thread;
    uint32_t folders;
    char path[PX_PATH_BYTES];
    PxOutFile file; /* a copy, with a descriptor of its own */
};

static void *sync_file(void *context) {
    PxSyncer *syncer = context;
    const pxl_sink *sink = syncer->file.sink;
    const pxl_status status = px_out_file_sync(&syncer->file);
    (void)close(syncer->file.fd);
    if (status != PXL_OK) {
        px_sink_note(sink, "%s may be incomplete: %s", syncer->path, pxl_reason());
        return NULL;
    }
    px_out_file_sync_name(&syncer->file, syncer->folders);
    const PxSinkOwner *owner = px_sink_owner(sink);
    if (owner->tell_closed)
        owner->tell_closed(px_sink_options(sink)->note_context, owner->output, syncer->path);
    return NULL;
}

PxSyncer *px_syncer_start(const PxOutFile *output, const char *path, uint32_t folders) {
    PxSyncer *syncer = malloc(sizeof *syncer);
    if (!syncer)
        return NULL;
    syncer->folders = folders;
    memcpy(syncer->path, path, strlen(path) + 1);
    syncer->file = *output;
    const int fd = syncer->file.fd = fcntl(output->fd, F_DUPFD_CLOEXEC, 3);
    if (fd >= 0 && px_thread_start(&syncer->thread, PX_LARGE_STACK, sync_file, syncer))
        return syncer;
    if (fd >= 0)
        (void)close(fd);
    free(syncer);
    return NULL;
}

void px_syncer_end(PxSyncer *syncer) {
    if (syncer)
        pthread_join(syncer->thread, NULL);
    free(syncer);
}
