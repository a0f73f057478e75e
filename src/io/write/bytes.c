/* Sizes as people type them. */
#include <string.h>
#include <strings.h>

#include "base/status.h"

/* Bytes in the unit, or 0 if `text` is none. */
static uint64_t unit_of(const char *text) {
    static const char letters[] = "kmgt";
    if (*text == '\0' || strcasecmp(text, "b") == 0)
        return 1;
    const char *letter = strchr(letters, *text | 0x20);
    const bool decimal = strcasecmp(text + 1, "b") == 0;
    if (!letter || !(decimal || text[1] == '\0' || strcasecmp(text + 1, "ib") == 0))
        return 0;
    uint64_t unit = 1;
    for (const char *each = letters; each <= letter; each++)
        unit *= decimal ? 1000 : 1024;
    return unit;
}

pxl_status pxl_bytes_parse(const char *text, uint64_t *bytes) {
    PX_REQUIRE(text && bytes);
    /* Not strtod, whose decimal point depends on the locale. */
    double digits = 0, divisor = 0;
    const char *rest = text;
    for (; (*rest >= '0' && *rest <= '9') || (*rest == '.' && divisor == 0); rest++) {
        digits = *rest == '.' ? digits : digits * 10 + (*rest - '0');
        divisor = *rest == '.' ? 1 : divisor * 10;
    }
    rest += *rest == ' ';
    const double size = digits * (double)unit_of(rest) / (divisor != 0 ? divisor : 1);
    /* Someone who gives a small, bare number means files or days, and would lose them all. */
    if (!(size >= (*rest ? 1 : 1024) && size < 0x1p63))
        return px_fail(PXL_ERROR_USAGE, "'%s' is no size; give one such as 500M or 8G", text);
    *bytes = (uint64_t)size;
    return PXL_OK;
}
