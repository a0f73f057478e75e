#include "ops/text/overlay.h"
#include "vec/bytes.h"

static void overlay_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0], *band = rows->in[1];
    uint8_t *out = rows->out[0];
    const uint8_t *end = out + rows->count;
    if (!px_overlay_touches(rows)) {
        v8_copy_pairs(out, in, rows->count);
        return;
    }
    while (out != end) {
        vec_prefetch(in);
        const v8 ink = v8_next(&band);
        v8_put(&out, v8_select(v8_equal(ink, v8_splat(PX_CLEAR)), v8_next(&in), ink));
    }
}
PX_VEC_VARIANT(overlay, overlay_row, 2 * VEC_BYTES);
