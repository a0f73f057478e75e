#include "image/npy.h"

#include <stdio.h>
#include <string.h>

#include "base/status.h"

enum { MOST_TEXT_BYTES = 65535 };

/* The header's text is a Python dictionary. */
typedef struct Text {
    const char *at, *end;
} Text;

static size_t text_start(const uint8_t *file) {
    return file[6] == 1 ? 10 : 12;
}

pxl_status px_npy_header_bytes(const void *file, size_t file_bytes, size_t *header_bytes) {
    const uint8_t *lead = file;
    if (file_bytes >= 2 && memcmp(lead, "PK", 2) == 0)
        return px_fail(PXL_ERROR_DATA, "it is an .npz archive; save one array with numpy.save");
    if (file_bytes < PX_NPY_LEAD_BYTES || memcmp(lead, PX_NPY_MAGIC, 6) != 0)
        return px_fail(PXL_ERROR_DATA, "it is not a NumPy .npy file");
    if (lead[6] < 1 || lead[6] > 3)
        return px_fail(PXL_ERROR_DATA, "version %u of the .npy format is not known", lead[6]);
    uint32_t length = 0;
    for (size_t i = text_start(lead); i-- > 8;)
        length = length << 8 | lead[i];
    if (length < 2 || length > MOST_TEXT_BYTES)
        return px_fail(PXL_ERROR_DATA, "its .npy header is damaged");
    *header_bytes = text_start(lead) + length;
    return PXL_OK;
}

/* Skips spaces, and then `word` if that is next. */
static bool take(Text *text, const char *word) {
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\n'))
        text->at++;
    const size_t length = strlen(word);
    const bool found = (size_t)(text->end - text->at) >= length && !memcmp(text->at, word, length);
    text->at += found ? length : 0;
    return found;
}

static bool take_string(Text *text, char *string, size_t bytes) {
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    if (!close || (size_t)(close - text->at) >= bytes)
        return false;
    (void)snprintf(string, bytes, "%.*s", (int)(close - text->at), text->at);
    text->at = close + 1;
    return true;
}

static bool take_shape(Text *text, PxNpyHeader *header) {
    if (!take(text, "("))
        return false;
    for (header->axes = 0; !take(text, ")"); take(text, ",")) {
        const char *start = text->at;
        uint64_t size = 0;
        while (text->at < text->end && *text->at >= '0' && *text->at <= '9' && size <= UINT32_MAX)
            size = size * 10 + (uint64_t)(*text->at++ - '0');
        if (text->at == start || size > UINT32_MAX || header->axes == PX_NPY_MOST_AXES)
            return false;
        header->shape[header->axes++] = (uint32_t)size;
        take(text, "L"); /* from Python 2 */
    }
    return true;
}

pxl_status px_npy_parse(const void *file, size_t file_bytes, PxNpyHeader *header) {
    *header = (PxNpyHeader){0};
    PX_TRY(px_npy_header_bytes(file, file_bytes, &header->bytes));
    if (header->bytes > file_bytes)
        return px_fail(PXL_ERROR_DATA, "it ends inside its .npy header");
    Text text = {(const char *)file + text_start(file), (const char *)file + header->bytes};
    bool good = take(&text, "{"), has_shape = false;
    for (; good && !take(&text, "}"); take(&text, ",")) {
        char key[16] = "";
        good = take_string(&text, key, sizeof key) && take(&text, ":");
        if (strcmp(key, "descr") == 0)
            good = good && take_string(&text, header->type, sizeof header->type);
        else if (strcmp(key, "shape") == 0)
            good = has_shape = good && take_shape(&text, header);
        else
            good = good && strcmp(key, "fortran_order") == 0 &&
                   ((header->fortran_order = take(&text, "True")) || take(&text, "False"));
    }
    if (!good || !has_shape || header->type[0] == '\0')
        return px_fail(PXL_ERROR_DATA, "its .npy header does not describe an array of numbers");
    return PXL_OK;
}

void px_npy_describe_shape(const PxNpyHeader *header, char *text, size_t bytes) {
    size_t used = (size_t)snprintf(text, bytes, "(");
    for (uint32_t i = 0; i < header->axes && used < bytes; i++)
        used +=
            (size_t)snprintf(text + used, bytes - used, "%s%u", i ? ", " : "", header->shape[i]);
    if (used < bytes)
        (void)snprintf(text + used, bytes - used, header->axes == 1 ? ",)" : ")");
}
