#include "graph/node.h"
#include "ops/motion/changes.h"
#include "vec/bytes.h"

static void changes_row(const PxRows *rows) {
    const uint8_t *threshold =
        (const uint8_t *)rows->node->table[PX_CHANGES_THRESHOLDS].data + rows->x * PX_RUN;
    const uint8_t *now = rows->in[0], *before = rows->in[1];
    uint8_t *kept = rows->out[0];
    for (uint8_t *count = rows->out[1], *end = count + rows->count; count < end; count++) {
        v8 changed = v8_splat(0);
        PX_UNROLL
        for (size_t x = 0; x < PX_RUN; x += VEC_BYTES) {
            if (x % 32 == 0) {
                vec_prefetch(now);
                vec_prefetch(before);
            }
            const v8 samples = v8_next(&now);
            const v8 distance = v8_distance(samples, v8_next(&before));
            changed = v8_sub(changed, v8_above(distance, v8_next(&threshold)));
            v8_put(&kept, samples);
        }
        v8_store_sum(count, changed);
    }
}
PX_VEC_VARIANT(changes, changes_row, 1);
