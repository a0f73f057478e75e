#include "ops/text/overlay.h"
#include "vec/bytes.h"

static void overlay_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0], *band = rows->in[1];
    uint8_t *out = rows->out[0];
    const size_t count = rows->count;
    if (!px_overlay_touches(rows)) {
        for (size_t x = 0; x < count; x += 2 * VEC_BYTES) {
            vec_prefetch(in + x);
            vw_store_flat(out + x, vw_load_flat(in + x));
        }
        return;
    }
    for (size_t x = 0; x < count; x += VEC_BYTES) {
        vec_prefetch(in + x);
        const v8 ink = v8_load(band + x);
        v8_store(out + x, v8_select(v8_equal(ink, v8_splat(PX_CLEAR)), v8_load(in + x), ink));
    }
}
PX_VEC_VARIANT(overlay, overlay_row, 2 * VEC_BYTES);
