#include <string.h>

#include "ops/stats/histogram.h"
#include "vec/vec.h"

/* Neighbours are often equal, and an increment would wait for the one before. So they go to
 * separate tables, which vectors then add up: no instruction set here can scatter. */
enum { TABLES = 4 };

PX_INLINE void count_row(uint16_t tables[TABLES][PX_BINS], const uint8_t *in, size_t columns) {
    for (; columns >= 16; columns -= 16, in += 16) {
        vec_prefetch(in + 64);
        PX_UNROLL
        for (size_t i = 0; i < 16; i += TABLES) {
            const size_t a = in[i], b = in[i + 1], c = in[i + 2], d = in[i + 3];
            tables[0][a]++, tables[1][b]++, tables[2][c]++, tables[3][d]++;
        }
    }
    for (size_t x = 0; x < columns; x++)
        tables[0][in[x]]++;
}

static void histogram_tiles(const PxRows *rows) {
    _Alignas(64) uint16_t tables[TABLES][PX_BINS];
    for (size_t tile = 0; tile < rows->count; tile++) {
        memset(tables, 0, sizeof tables);
        const size_t columns = px_tile_columns(rows, tile);
        for (size_t y = 0, height = px_tile_rows(rows); y < height; y++)
            count_row(tables, rows->in[y] + tile * PX_TILE_WIDTH, columns);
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
