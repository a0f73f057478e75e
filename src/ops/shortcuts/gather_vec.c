#include "graph/node.h"
#include "ops/shortcuts/steps.h"
#include "vec/ahead.h"
#include "vec/shuffles.h"

#if defined(__arm__)

void px_gather_armv7(uint8_t *out, const uint8_t *in, size_t width, const PxGatherStep *steps,
                     const uint8_t *patterns, int32_t windows, int32_t fill, int32_t ahead);

static void gather_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    const PxGatherStep *steps = node->table[PX_STEPS].data;
    for (size_t y = 0; y < node->group; y++)
        px_gather_armv7(rows->out[y], rows->in[node->value[PX_GATHER_TAPS + y]], rows->count, steps,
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
    bool fills;
    size_t regular, regular_end;
    ptrdiff_t advance;
    ptrdiff_t below; /* from `in` to the next row that is read, or 0 if that needs no hint */
} Row;

/* A processor foresees no row that is read backwards or after a gap. */
PX_INLINE void fetch(const uint8_t *address, ptrdiff_t below) {
    if (PX_FETCHES_AHEAD && below != 0)
        __builtin_prefetch(address + below);
}

/* How one register is made. */
typedef struct Pick {
    ptrdiff_t at, apart;
    v8 masks[PX_GATHER_MOST_WINDOWS];
} Pick;

PX_INLINE Pick find_pick(const Row *row, size_t step, size_t index, size_t windows) {
    const PxGatherStep *entry = &row->steps[step];
    const v8 indices = v8_load(row->patterns + entry->pattern + index * VEC_BYTES);
    Pick pick = {entry->at[index], (ptrdiff_t)entry->at[1] - entry->at[0], {indices}};
    if (windows == 1)
        return pick;
    PX_UNROLL
    for (size_t i = 0; i < windows; i++)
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

PX_INLINE void run_mirrored(const Pick *pick, const uint8_t *in, ptrdiff_t below, uint8_t *out,
                            ptrdiff_t bytes) {
    const v8 mask = pick->masks[0];
    in += pick->at;
    for (const uint8_t *end = out + bytes; out != end; in -= PX_STEP_BYTES) {
        fetch(in, below);
        v8_put(&out, v8_shuffle(v8_load_parts(in, -PX_WINDOW_BYTES), mask));
    }
}

/* With 1, 2 or 4 windows that follow each other. With several, a register holds two of one half. */
PX_INLINE void run_forwards(const Pick *pick, const uint8_t *in, ptrdiff_t below, uint8_t *out,
                            ptrdiff_t bytes, size_t windows) {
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
        fetch(in, below);
        if (windows == 4)
            fetch(in + 64, below);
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
PX_INLINE bool run_without_gaps(const Pick *pick, const Row *row, uint8_t *out, ptrdiff_t bytes,
                                size_t windows, ptrdiff_t advance) {
    if (advance != 2 * pick->apart)
        return false;
    if (windows == 1 && advance == -PX_STEP_BYTES)
        run_mirrored(pick, row->in, row->below, out, bytes);
    else if (windows != 3 && advance == (ptrdiff_t)windows * PX_STEP_BYTES)
        run_forwards(pick, row->in, row->below, out, bytes, windows);
    else
        return false;
    return true;
}

#endif

/* The shortest loops feel every spilled register and test, so they get a function of their own. */
__attribute__((noinline)) static void run_one_window(const Row *row, const Pick *given,
                                                     uint8_t *out, const uint8_t *end) {
    Pick picks[REGISTERS];
    PX_UNROLL
    for (size_t i = 0; i < REGISTERS; i++)
        picks[i] = (Pick){given[i].at, given[i].apart, {given[i].masks[0]}};
    const v8 fill = row->fill;
    const ptrdiff_t advance = row->advance;
#if defined(PX_VEC_AVX2)
    if (!row->fills && advance == PX_STEP_BYTES && picks->apart == PX_WINDOW_BYTES) {
        run_forwards(picks, row->in, 0, out, end - out, 1);
        return;
    }
#endif
    for (const uint8_t *in = row->in; out != end; in += advance) {
        PX_UNROLL
        for (size_t i = 0; i < REGISTERS; i++)
            v8_put(&out, run_pick(&picks[i], in, fill, 1));
    }
}

/* With the masks in registers, and no table to read. */
PX_INLINE void run_regular(const Row *row, const Pick *picks, size_t windows, size_t period) {
    uint8_t *out = row->out + row->regular * PX_STEP_BYTES;
    const uint8_t *end = row->out + row->regular_end * PX_STEP_BYTES;
    if (windows == 1 && period == 1 && row->below == 0 && row->advance > 0) {
        run_one_window(row, picks, out, end);
        return;
    }
#if defined(PX_VEC_AVX2)
    if (period == 1 && !row->fills &&
        run_without_gaps(picks, row, out, end - out, windows, row->advance))
        return;
#endif
    for (const uint8_t *in = row->in; out != end; in += row->advance) {
        PX_UNROLL
        for (size_t i = 0; i < period * REGISTERS; i++) {
            if (i % REGISTERS == 0)
                fetch(in + picks[i].at, row->below);
            v8_put(&out, run_pick(&picks[i], in, row->fill, windows));
        }
    }
}

PX_INLINE void gather_as(const PxRows *rows, size_t windows, size_t period) {
    const PxNode *node = rows->node;
    const int32_t *value = node->value;
#if defined(PX_VEC_NEON)
    const v8 fill = vreinterpretq_u8_s32(vdupq_n_s32(value[PX_GATHER_FILL]));
#else
    const v8 fill = X86(set1_epi32)(value[PX_GATHER_FILL]);
#endif
    Row row = {.patterns = node->table[PX_PATTERNS].data,
               .steps = node->table[PX_STEPS].data,
               .fill = fill,
               .fills = value[PX_GATHER_FILL] != 0,
               .regular = (size_t)value[PX_STEP_REGULAR],
               .regular_end = (size_t)value[PX_STEP_REGULAR_END],
               .advance = value[PX_STEP_ADVANCE]};
    Pick picks[3 * REGISTERS];
    PX_UNROLL
    for (size_t i = 0; i < period * REGISTERS; i++)
        picks[i] = find_pick(&row, row.regular + i / REGISTERS, i % REGISTERS, windows);
    const size_t width = rows->count, count = px_step_count((uint32_t)width), group = node->group;
    const bool jumps =
        row.advance < 0 || node->in[0].view.row_step != 1 || node->in[0].taps > group;
    for (size_t y = 0; y < group; y++) {
        row.in = rows->in[value[PX_GATHER_TAPS + y]];
        if (jumps && y + 1 < group) /* the last row guesses the same distance again */
            row.below = rows->in[value[PX_GATHER_TAPS + y + 1]] - row.in;
        row.out = rows->out[y];
        if (row.regular > 0)
            run_step(&row, 0, 0, windows);
        if (period > 0)
            run_regular(&row, picks, windows, period);
        for (size_t step = row.regular_end; step < count; step++)
            run_step(&row, step, PX_MIN(step * PX_STEP_BYTES, width - PX_STEP_BYTES), windows);
    }
}

PX_INLINE void gather_with(const PxRows *rows, size_t windows) {
    const int32_t period = rows->node->shape[PX_STEP_PERIOD];
    if (period == 1)
        gather_as(rows, windows, 1);
    else if (period == 3)
        gather_as(rows, windows, 3);
    else
        gather_as(rows, windows, 0);
}

static void gather_row(const PxRows *rows) {
    const int32_t windows = rows->node->shape[PX_GATHER_WINDOWS];
    if (windows == 1)
        gather_with(rows, 1);
    else if (windows == 2)
        gather_with(rows, 2);
    else if (windows == 3)
        gather_with(rows, 3);
    else
        gather_with(rows, 4);
}

#endif

PX_VEC_VARIANT(gather, gather_row, 1);
