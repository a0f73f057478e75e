/* The parts of a file name. */
#pragma once

#include "pixlane.h"

/* What follows the last slash. */
const char *px_base_name(const char *path);
/* The length of the base name without its extension. */
size_t px_stem_length(const char *path);
/* `words` and `extensions` are short, separated by spaces, and match in any letter case. */
bool px_is_one_of(const char *name, const char *words);
bool px_has_extension(const char *path, const char *extensions);
/* An input's name for messages. */
const char *px_input_title(const char *name);
bool px_starts_with(const char *text, const char *prefix);
/* Whether a name starts with a scheme, as http:// does. */
bool px_is_url(const char *name);
/* Whether that scheme is http. */
bool px_names_live_view(const char *name);
/* Whether a name is one that only a build with V4L2 could open. */
bool px_looks_like_device(const char *path);

#define PX_JPEG_STILL_EXTENSIONS "jpg jpeg jpe jfif"
#define PX_JPEG_STREAM_EXTENSIONS "mjpg mjpeg"
