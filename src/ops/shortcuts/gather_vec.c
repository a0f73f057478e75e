#include "graph/node.h"
#include "ops/shortcuts/steps.h"
#include "vec/shuffles.h"

#if defined(__arm__)

void px_gather_armv7(uint8_t *out, const uint8_t *in, size_t width, const PxGatherStep *steps,
                     const uint8_t *patterns, int32_t windows, int32_t fill, int32_t ahead);

static void gather_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    const PxGatherStep *steps = node->table[PX_STEPS].data;
    for (size_t y = 0; y < node->group; y++)
        px_gather_armv7(rows->out[y], rows->in[y], rows->count, steps,
                        node->table[PX_PATTERNS].data, node->shape[PX_GATHER_WINDOWS],
                        node->value[PX_GATHER_FILL], steps->at[1] < steps->at[0] ? -192 : 192);
}

#else

/* The registers of one step. */
#define REGISTERS (PX_STEP_BYTES / VEC_BYTES)

typedef struct Row {
    const uint8_t *in, *patterns;
    const PxGatherStep *steps;
    uint8_t *out;
    v8 fill;
} Row;

/* How one register is made. */
typedef struct Pick {
    ptrdiff_t at, apart;
    v8 masks[PX_GATHER_MOST_WINDOWS];
} Pick;

PX_INLINE Pick find_pick(const Row *row, size_t step, size_t index, size_t windows) {
    const PxGatherStep *entry = &row->steps[step];
    const v8 indices = v8_load(row->patterns + entry->pattern + index * VEC_BYTES);
    Pick pick = {entry->at[index], (ptrdiff_t)entry->at[1] - entry->at[0], {indices}};
    PX_UNROLL
    for (size_t i = 0; windows > 1 && i < windows; i++)
        pick.masks[i] = v8_mask_from(indices, (int32_t)i * PX_WINDOW_BYTES);
    return pick;
}

PX_INLINE v8 run_pick(const Pick *pick, const uint8_t *in, v8 bytes, size_t windows) {
    PX_UNROLL
    for (size_t i = 0; i < windows; i++)
        bytes =
            v8_or(bytes, v8_shuffle(v8_load_parts(in + pick->at + i * PX_WINDOW_BYTES, pick->apart),
                                    pick->masks[i]));
    return bytes;
}

PX_INLINE void run_step(const Row *row, size_t step, size_t x, size_t windows) {
    PX_UNROLL
    for (size_t i = 0; i < REGISTERS; i++) {
        const Pick pick = find_pick(row, step, i, windows);
        v8_store(row->out + x + i * VEC_BYTES, run_pick(&pick, row->in, row->fill, windows));
    }
}

#if defined(PX_VEC_AVX2)

/* A mirror follows its source, so that a half turn moves steadily through both frames. */
PX_INLINE void run_mirrored(const Pick *pick, const uint8_t *in, uint8_t *out, ptrdiff_t bytes) {
    const ptrdiff_t last = bytes - PX_STEP_BYTES;
    in += pick->at + pick->apart - last;
    for (ptrdiff_t x = 0; x <= last; x += PX_STEP_BYTES)
        v8_store(out + last - x, v8_shuffle(x86_swap_lanes(v8_load(in + x)), pick->masks[0]));
}

/* With 1, 2 or 4 windows that follow each other. With several, a register holds two of one half. */
PX_INLINE void run_forwards(const Pick *pick, const uint8_t *in, uint8_t *out, ptrdiff_t bytes,
                            size_t windows) {
    v8 masks[PX_GATHER_MOST_WINDOWS] = {pick->masks[0]};
    PX_UNROLL
    for (size_t i = 0; i < windows / 2; i++) {
        const v8 *pair = &pick->masks[2 * i];
        masks[i] = _mm256_permute2x128_si256(pair[0], pair[1], 0x20);
        masks[windows / 2 + i] = _mm256_permute2x128_si256(pair[0], pair[1], 0x31);
    }
    in += pick->at;
    for (const uint8_t *end = out + bytes; out != end;) {
        v8 halves[2] = {x86_zero(), x86_zero()};
        PX_UNROLL
        for (size_t i = 0; i < windows; i++)
            halves[2 * i / windows] =
                v8_or(halves[2 * i / windows], v8_shuffle(v8_next(&in), masks[i]));
        v8_put(&out, windows == 1 ? halves[0]
                                  : v8_or(x86_following_lanes(halves[0], halves[1]),
                                          _mm256_blend_epi32(halves[0], halves[1], 0xf0)));
    }
}

/* Where the windows leave no gaps, whole registers are loaded. False if they do leave some. */
PX_INLINE bool run_without_gaps(const Pick *pick, const uint8_t *in, uint8_t *out, ptrdiff_t bytes,
                                size_t windows, ptrdiff_t advance) {
    if (advance != 2 * pick->apart)
        return false;
    if (windows == 1 && advance == -PX_STEP_BYTES)
        run_mirrored(pick, in, out, bytes);
    else if (windows != 3 && advance == (ptrdiff_t)windows * PX_STEP_BYTES)
        run_forwards(pick, in, out, bytes, windows);
    else
        return false;
    return true;
}

#endif

/* With the masks in registers, and no table to read. */
PX_INLINE void run_regular(const Row *row, const int32_t *value, size_t windows, size_t period) {
    const size_t first = (size_t)value[PX_GATHER_REGULAR];
    const ptrdiff_t advance = value[PX_GATHER_ADVANCE];
    Pick picks[3 * REGISTERS];
    PX_UNROLL
    for (size_t i = 0; i < period * REGISTERS; i++)
        picks[i] = find_pick(row, first + i / REGISTERS, i % REGISTERS, windows);
    uint8_t *out = row->out + first * PX_STEP_BYTES;
    const uint8_t *end = row->out + (size_t)value[PX_GATHER_REGULAR_END] * PX_STEP_BYTES;
#if defined(PX_VEC_AVX2)
    if (period == 1 && value[PX_GATHER_FILL] == 0 &&
        run_without_gaps(picks, row->in, out, end - out, windows, advance))
        return;
#endif
    for (const uint8_t *in = row->in; out != end; in += advance) {
        PX_UNROLL
        for (size_t i = 0; i < period * REGISTERS; i++)
            v8_put(&out, run_pick(&picks[i], in, row->fill, windows));
    }
}

PX_INLINE void gather_as(const PxRows *rows, size_t windows) {
    const PxNode *node = rows->node;
    const int32_t *value = node->value;
#if defined(PX_VEC_NEON)
    const v8 fill = vreinterpretq_u8_s32(vdupq_n_s32(value[PX_GATHER_FILL]));
#else
    const v8 fill = X86(set1_epi32)(value[PX_GATHER_FILL]);
#endif
    Row row = {NULL, node->table[PX_PATTERNS].data, node->table[PX_STEPS].data, NULL, fill};
    const size_t width = rows->count, count = px_step_count((uint32_t)width);
    for (size_t y = 0; y < node->group; y++) {
        row.in = rows->in[y];
        row.out = rows->out[y];
        if (value[PX_GATHER_REGULAR] > 0)
            run_step(&row, 0, 0, windows);
        if (node->shape[PX_GATHER_PERIOD] == 1)
            run_regular(&row, value, windows, 1);
        else if (node->shape[PX_GATHER_PERIOD] == 3)
            run_regular(&row, value, windows, 3);
        for (size_t step = (size_t)value[PX_GATHER_REGULAR_END]; step < count; step++)
            run_step(&row, step, PX_MIN(step * PX_STEP_BYTES, width - PX_STEP_BYTES), windows);
    }
}

static void gather_row(const PxRows *rows) {
    const int32_t windows = rows->node->shape[PX_GATHER_WINDOWS];
    if (windows == 1)
        gather_as(rows, 1);
    else if (windows == 2)
        gather_as(rows, 2);
    else if (windows == 3)
        gather_as(rows, 3);
    else
        gather_as(rows, 4);
}

#endif

PX_VEC_VARIANT(gather, gather_row, 1);
