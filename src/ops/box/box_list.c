#include "ops/box/box_list.h"

#include <string.h>

#include "base/names.h"
#include "base/status.h"

static void skip_spaces(const char **text) {
    *text += strspn(*text, " \t\r\n");
}

static bool take(const char **text, char letter) {
    skip_spaces(text);
    const bool found = **text == letter;
    *text += found;
    return found;
}

static bool read_length(const char **text, int32_t *length) {
    skip_spaces(text);
    const char *start = *text;
    for (*length = 0; **text >= '0' && **text <= '9' && *length <= PXL_MAX_SIDE; ++*text)
        *length = *length * 10 + (**text - '0');
    return *text > start && *length <= PXL_MAX_SIDE;
}

/* +N, -N, or +-N as printf("+%d") writes it. */
static bool read_offset(const char **text, int32_t *offset) {
    const bool plus = take(text, '+'), minus = take(text, '-');
    if (!(plus || minus) || !read_length(text, offset))
        return false;
    *offset = minus ? -*offset : *offset;
    return true;
}

static bool read_box(const char **text, PxBox *box) {
    int32_t width = 0, height = 0;
    if (!read_length(text, &width) || !(take(text, 'x') || take(text, 'X')) ||
        !read_length(text, &height) || !read_offset(text, &box->left) ||
        !read_offset(text, &box->top))
        return false;
    box->right = box->left + width;
    box->bottom = box->top + height;
    skip_spaces(text);
    return **text == '\0' || take(text, '/');
}

pxl_status px_read_box_list(const char *text, PxBox *boxes, uint32_t *count) {
    *count = 0;
    if (px_same_name(text, "none"))
        return PXL_OK;
    for (skip_spaces(&text); *text != '\0'; skip_spaces(&text)) {
        const char *start = text;
        PxBox box;
        if (!read_box(&text, &box))
            return px_fail(PXL_ERROR_USAGE,
                           "'%.*s' is no box; write WxH+X+Y in whole pixels up to %d, with / "
                           "between boxes",
                           (int)strcspn(start, "/"), start, PXL_MAX_SIDE);
        if (*count == PX_MAX_BOXES)
            return px_fail(PXL_ERROR_USAGE, "the list is past the limit of %d boxes", PX_MAX_BOXES);
        if (boxes)
            boxes[*count] = box;
        ++*count;
    }
    return PXL_OK;
}
