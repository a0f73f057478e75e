#include "io/path.h"

#include <string.h>

#include "base/names.h"

const char *px_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t px_stem_length(const char *path) {
    const char *base = px_base_name(path);
    const char *dot = strrchr(base, '.');
    /* Leading dots start no extension, so a stem is never "." or "..". */
    return dot && dot > base + strspn(base, ".") ? (size_t)(dot - base) : strlen(base);
}

bool px_is_one_of(const char *name, const char *words) {
    return px_find_word(name, words) >= 0;
}

bool px_has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(px_base_name(path), '.');
    return dot && px_is_one_of(dot + 1, extensions);
}

bool px_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool px_is_url(const char *name) {
    const size_t scheme =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-");
    return scheme > 0 && px_starts_with(name + scheme, "://");
}

bool px_names_live_view(const char *name) {
    return px_starts_with(name, "http://") || px_starts_with(name, "HTTP://");
}

bool px_looks_like_device(const char *path) {
    return px_starts_with(path, "/dev/video") || px_starts_with(path, "/dev/v4l/") ||
           px_starts_with(path, "/dev/fb") || px_starts_with(path, "/dev/dri/");
}

const char *px_input_title(const char *name) {
    return strcmp(name, "-") == 0 ? "standard input" : name;
}
