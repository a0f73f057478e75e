#include "vec/vec.h"

#include "ops/format/rgb565.h"
#include "ops/picture.h"

static void unpack_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    uint8_t *red = rows->out[PX_R], *green = rows->out[PX_G], *blue = rows->out[PX_B];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        v8 bytes[4];
        vec_prefetch(in + 2 * x);
        v8_load_split(in + 2 * x, 2, bytes);
        const v8 top_green = V8_INSERT_RIGHT(V8_SHL(bytes[1], 5), bytes[0], 3);
        const v8 top_blue = V8_SHL(bytes[0], 3);
        v8_store(red + x, V8_INSERT_RIGHT(bytes[1], bytes[1], 5));
        v8_store(green + x, V8_INSERT_RIGHT(top_green, top_green, 6));
        v8_store(blue + x, V8_INSERT_RIGHT(top_blue, top_blue, 5));
    }
}
PX_VEC_VARIANT(unpack_rgb565, unpack_row, VEC_BYTES);

static void pack_row(const PxRows *rows) {
    const uint8_t *red = rows->in[PX_R], *green = rows->in[PX_G], *blue = rows->in[PX_B];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES)
        v8_store_rgb565(out + 2 * x, v8_load(red + x), v8_load(green + x), v8_load(blue + x));
}
PX_VEC_VARIANT(pack_rgb565, pack_row, VEC_BYTES);
