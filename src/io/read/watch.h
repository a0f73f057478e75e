/* What a source tells its job from inside pxl_source_next, which may not return for hours. */
#pragma once

#include "pixlane.h"

typedef enum PxSourceNews {
    PX_SOURCE_FRAME,   /* one has arrived, even if it is then skipped */
    PX_SOURCE_LOST,    /* a camera is unplugged or silent; the thread's reason says which */
    PX_SOURCE_WAITING, /* another attempt to reach it has failed */
    PX_SOURCE_BACK
} PxSourceNews;

/* Called on the reading thread. It must leave the thread's reason as it is. */
typedef void PxSourceWatcher(void *context, PxSourceNews news, const char *input);

void px_source_watch(pxl_source *source, PxSourceWatcher *watcher, void *context);
/* For automatic exposure, when the job's stages change. Not while a frame is being read. */
void px_source_set_black_level(pxl_source *source, uint32_t level);
