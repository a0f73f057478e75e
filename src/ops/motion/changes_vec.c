#include "ops/motion/changes.h"
#include "vec/bytes.h"

enum { VECTORS = PX_RUN / VEC_BYTES };

static void changes_row(const PxRows *rows) {
    const uint8_t *threshold =
        (const uint8_t *)rows->node->table[PX_CHANGES_THRESHOLDS].data + rows->x * PX_RUN;
    const uint8_t *now = rows->in[0], *before = rows->in[1];
    uint8_t *kept = rows->out[PX_RUN_STATE], *flags = rows->out[PX_RUN_FLAGS];
    for (uint8_t *count = rows->out[PX_RUN_COUNT], *end = count + rows->count; count < end;
         count++, flags += PX_RUN / 8) {
        v8 changed[VECTORS];
        PX_UNROLL
        for (size_t i = 0; i < VECTORS; i++) {
            if (i * VEC_BYTES % 32 == 0) {
                vec_prefetch(now);
                vec_prefetch(before);
            }
            const v8 samples = v8_next(&now);
            const v8 distance = v8_distance(samples, v8_next(&before));
            changed[i] = v8_above(distance, v8_next(&threshold));
            v8_put(&kept, samples);
        }
        v8_store_flags(flags, count, changed);
    }
}
PX_VEC_VARIANT(changes, changes_row, 1);

static void background_row(const PxRows *rows) {
    const v8 threshold = v8_splat(rows->node->value[PX_BACKGROUND_THRESHOLD]);
    const vw pull = vw_splat(rows->node->value[PX_BACKGROUND_PULL]);
    const uint8_t *now = rows->in[0], *before = rows->in[1], *watched = rows->in[2];
    uint8_t *kept = rows->out[PX_RUN_STATE], *flags = rows->out[PX_RUN_FLAGS];
    uint8_t *sum = rows->out[PX_RUN_SUM];
    for (uint8_t *count = rows->out[PX_RUN_COUNT], *end = count + rows->count; count < end;
         count++, flags += PX_RUN / 8, sum += 2) {
        v8 changed[VECTORS];
        vtotal total = vtotal_zero();
        PX_UNROLL
        for (size_t i = 0; i < VECTORS; i++, before += 2 * VEC_BYTES, kept += 2 * VEC_BYTES) {
            if (i * VEC_BYTES % 32 == 0) {
                vec_prefetch(now);
                vec_prefetch(watched);
            }
            vec_prefetch(before);
            const v8 samples = v8_next(&now), mask = v8_next(&watched);
            const vw average = vw_load(before);
            const v8 distance = v8_distance(samples, V8_NARROW_ROUND(average, PX_AVERAGE_BITS));
            changed[i] = v8_and(v8_above(distance, threshold), mask);
            total = vtotal_add(total, v8_and(samples, mask));
            const vw lead = vw_sub(average, VW_WIDEN_SHL(samples, PX_AVERAGE_BITS));
            vw_store(kept, vw_add(average, vw_mul_q15(lead, pull)));
        }
        v8_store_flags(flags, count, changed);
        vtotal_store(sum, total);
    }
}
PX_VEC_VARIANT(background, background_row, 1);
