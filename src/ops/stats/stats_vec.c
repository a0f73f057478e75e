#include <string.h>

#include "ops/stats/histogram.h"
#include "vec/vec.h"

/* Neighbours are often equal, and an increment would wait for the one before. So they go to
 * separate tables, which vectors then add up: no instruction set here can scatter. */
enum { TABLES = 4 };

/* Not inlined, so that each table has a register and ARM needs no extra addition. */
static __attribute__((noinline)) void count_row(uint16_t *const tables[TABLES], const uint8_t *in,
                                                size_t columns) {
    uint16_t *const first = tables[0], *const second = tables[1];
    uint16_t *const third = tables[2], *const fourth = tables[3];
    for (const uint8_t *end = in + columns / 32 * 32; in != end; in += 32) {
        vec_prefetch(in + 64);
        PX_UNROLL
        for (size_t i = 0; i < 32; i += TABLES) {
            first[in[i]]++, second[in[i + 1]]++, third[in[i + 2]]++, fourth[in[i + 3]]++;
        }
    }
    for (size_t x = 0; x < columns % 32; x++)
        first[in[x]]++;
}

static void histogram_tiles(const PxRows *rows) {
    _Alignas(64) uint16_t tables[TABLES][PX_BINS];
    uint16_t *const starts[TABLES] = {tables[0], tables[1], tables[2], tables[3]};
    for (size_t tile = 0; tile < rows->count; tile++) {
        memset(tables, 0, sizeof tables);
        const size_t columns = px_tile_columns(rows, tile);
        for (size_t y = 0, height = px_tile_rows(rows); y < height; y++)
            count_row(starts, rows->in[y] + tile * PX_TILE_WIDTH, columns);
        for (size_t bin = 0; bin < PX_BINS; bin += VEC_BYTES) {
            vw sum = vw_load_flat(tables[0] + bin);
            PX_UNROLL
            for (size_t i = 1; i < TABLES; i++)
                sum = vw_add(sum, vw_load_flat(tables[i] + bin));
            vw_store_flat(rows->out[0] + tile * PX_BINS_BYTES + 2 * bin, sum);
        }
    }
}
PX_VEC_VARIANT(histogram, histogram_tiles, 1);
