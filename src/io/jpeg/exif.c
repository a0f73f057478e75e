/* The orientation tag in the first directory of EXIF's TIFF structure. */
#include "io/jpeg/syntax.h"

enum { TIFF_MAGIC = 42, ENTRY_BYTES = 12, TAG_ORIENTATION = 0x112, TYPE_SHORT = 3, TYPE_LONG = 4 };

static uint32_t number_at(const uint8_t *bytes, uint32_t count, bool big_endian) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

uint32_t px_exif_orientation(const uint8_t *tiff, size_t size) {
    if (size < 8 || tiff[0] != tiff[1] || (tiff[0] != 'M' && tiff[0] != 'I'))
        return 0;
    const bool big = tiff[0] == 'M';
    size_t at = number_at(tiff + 4, 4, big);
    if (number_at(tiff + 2, 2, big) != TIFF_MAGIC || at > size - 2)
        return 0;
    uint32_t entries = number_at(tiff + at, 2, big);
    for (at += 2; entries > 0 && size - at >= ENTRY_BYTES; entries--, at += ENTRY_BYTES) {
        const uint32_t type = number_at(tiff + at + 2, 2, big);
        if (number_at(tiff + at, 2, big) == TAG_ORIENTATION &&
            (type == TYPE_SHORT || type == TYPE_LONG)) {
            const uint32_t value = number_at(tiff + at + 8, type == TYPE_SHORT ? 2 : 4, big);
            return value <= 8 ? value : 0;
        }
    }
    return 0;
}
