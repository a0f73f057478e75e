#pragma once

/* What to write in place of a filter of FFmpeg or GStreamer that is no stage here; or NULL. */
const char *px_equivalent_of(const char *name);
