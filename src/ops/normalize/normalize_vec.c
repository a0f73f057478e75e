#include "graph/node.h"
#include "vec/vec.h"

/* Four rows at a time, since a processor follows only a few streams through memory. */
static void extremes_row(const PxRows *rows) {
    uint8_t *lows = rows->out[0], *highs = rows->out[1];
    const size_t bytes = 2 * rows->count;
    for (size_t tap = 0; tap < rows->node->in[0].taps; tap += 4) {
        const uint8_t *const in[4] = {rows->in[tap], rows->in[tap + 1], rows->in[tap + 2],
                                      rows->in[tap + 3]};
        const uint8_t *least_so_far = tap == 0 ? in[0] : lows;
        const uint8_t *most_so_far = tap == 0 ? in[0] : highs;
        for (size_t at = 0; at < bytes; at += 2 * VEC_BYTES) {
            vw least = vw_load_flat(least_so_far + at), most = vw_load_flat(most_so_far + at);
            PX_UNROLL
            for (size_t i = 0; i < 4; i++) {
                vec_prefetch(in[i] + at);
                const vw words = vw_load_flat(in[i] + at);
                least = vw_min_unsigned(least, words);
                most = vw_max_unsigned(most, words);
            }
            vw_store_flat(lows + at, least);
            vw_store_flat(highs + at, most);
        }
    }
}
PX_VEC_VARIANT(extremes, extremes_row, VEC_BYTES);
