#include "ops/demosaic/defects.h"
#include "vec/integers.h"

static void defects_row(const PxRows *rows) {
    const PxDefectRows around = px_defect_rows(rows);
    const v8 threshold = v16_splat((uint32_t)rows->node->value[PX_DEFECT_THRESHOLD]);
    const uint8_t *own = around.own;
    const uint8_t *neighbours[] = {around.above - 4, around.above,    around.above + 4,
                                   own - 4,          own + 4,         around.below - 4,
                                   around.below,     around.below + 4};
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + 2 * rows->count; out != end;) {
        v8 least = v8_next(&neighbours[0]), most = least;
        PX_UNROLL
        for (size_t i = 1; i < PX_COUNT(neighbours); i++) {
            const v8 neighbour = v8_next(&neighbours[i]);
            least = v16_min_unsigned(least, neighbour);
            most = v16_max_unsigned(most, neighbour);
        }
        const v8 sample = v8_next(&own);
        const v8 beyond = v8_or(v16_sub_saturate_unsigned(sample, most),
                                v16_sub_saturate_unsigned(least, sample));
        const v8 nearest = v16_min_unsigned(v16_max_unsigned(sample, least), most);
        v8_put(&out, v8_select(v16_above_unsigned(beyond, threshold), nearest, sample));
    }
    /* These two columns met themselves in the mirror. An index before the call wraps around. */
    const size_t second = 1 - rows->x, last_but_one = rows->node->width - 2 - rows->x;
    if (second < rows->count)
        px_repair_sample(rows, second);
    if (last_but_one < rows->count)
        px_repair_sample(rows, last_but_one);
}
PX_VEC_VARIANT(defects, defects_row, VEC_BYTES / 2);
