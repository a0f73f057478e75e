/* Steps over a sequential Huffman scan, counting blocks and keeping no coefficient. */
#include "base/maths.h"
#include "io/jpeg/libjpeg.h"

enum { QUICK_BITS = 10, LONGEST_CODE = 16, FILL = 0xFF, RST0 = 0xD0 };

/* A step is the bits of a code and its value, plus 256 times the coefficients that it passes. */
typedef struct Table {
    uint16_t quick[1 << QUICK_BITS]; /* 0 for a longer code */
    const JHUFF_TBL *codes;
    bool dc;
} Table;

typedef struct Bits {
    const uint8_t *next, *end;
    uint64_t window; /* the next bit is the highest */
    int32_t count;   /* in the window; negative once more were taken than there are */
} Bits;

static uint32_t step_of(uint32_t length, uint32_t symbol, bool dc) {
    const uint32_t zeros = symbol >> 4, size = symbol & 15;
    const bool ends_block = !dc && size == 0 && zeros != 15;
    return length + size + 256 * (ends_block ? DCTSIZE2 : zeros + 1);
}

/* libjpeg has checked that the codes fit their lengths. */
static void make_table(Table *table, const JHUFF_TBL *codes, bool dc) {
    *table = (Table){.codes = codes, .dc = dc};
    const uint8_t *symbol = codes->huffval;
    for (uint32_t length = 1, at = 0; length <= QUICK_BITS; length++)
        for (uint32_t i = 0; i < codes->bits[length]; i++, symbol++)
            for (const uint32_t end = at + (1U << (QUICK_BITS - length)); at < end; at++)
                table->quick[at] = (uint16_t)step_of(length, *symbol, dc);
}

/* 0 if no code starts these 16 bits. */
static uint32_t long_step(const Table *table, uint32_t bits) {
    for (uint32_t length = 1, first = 0, passed = 0; length <= LONGEST_CODE; length++) {
        const uint32_t index = (bits >> (LONGEST_CODE - length)) - first;
        const uint32_t count = table->codes->bits[length];
        if (index < count)
            return step_of(length, table->codes->huffval[passed + index], table->dc);
        first = (first + count) << 1;
        passed += count;
    }
    return 0;
}

/* To 32 bits or more, unless a marker comes first. False if too many were taken. */
PX_INLINE bool refill(Bits *bits) {
    if (bits->count < 0)
        return false;
    const uint8_t *next = bits->next;
    if (bits->end - next >= 4) {
        const uint32_t word =
            (uint32_t)next[0] << 24 | (uint32_t)next[1] << 16 | (uint32_t)next[2] << 8 | next[3];
        if (((~word - 0x01010101U) & word & 0x80808080U) == 0) { /* no byte is 0xFF */
            bits->window |= (uint64_t)word << (32 - bits->count);
            bits->count += 32;
            bits->next += 4;
            return true;
        }
    }
    for (; bits->count < 32 && next < bits->end &&
           (next[0] != FILL || (bits->end - next >= 2 && next[1] == 0));
         bits->count += 8) {
        bits->window |= (uint64_t)next[0] << (56 - bits->count);
        next += next[0] == FILL ? 2 : 1;
    }
    bits->next = next;
    return true;
}

PX_INLINE bool skip_block(Bits *bits, const Table *dc, const Table *ac) {
    const Table *table = dc;
    for (uint32_t passed = 0; passed < DCTSIZE2; table = ac) {
        if (bits->count < 32 && !refill(bits))
            return false;
        uint32_t step = table->quick[bits->window >> (64 - QUICK_BITS)];
        if (step == 0 && (step = long_step(table, (uint32_t)(bits->window >> 48))) == 0)
            return false;
        bits->window <<= step & 31;
        bits->count -= (int32_t)(step & 31);
        passed += step >> 8;
    }
    return true;
}

static const uint8_t *after_restart(const uint8_t *next, const uint8_t *end, uint32_t index) {
    while (end - next >= 2 && (next[0] != FILL || next[1] == 0 || next[1] == FILL))
        next++;
    return end - next >= 2 && next[1] == RST0 + index % 8 ? next + 2 : NULL;
}

bool px_jpeg_scan_is_whole(j_decompress_ptr jpeg) {
    Table *tables = jpeg->mem->alloc_small((j_common_ptr)jpeg, JPOOL_IMAGE,
                                           2 * (size_t)jpeg->comps_in_scan * sizeof *tables);
    for (ptrdiff_t i = 0; i < jpeg->comps_in_scan; i++) {
        const jpeg_component_info *component = jpeg->cur_comp_info[i];
        make_table(&tables[2 * i], jpeg->dc_huff_tbl_ptrs[component->dc_tbl_no], true);
        make_table(&tables[2 * i + 1], jpeg->ac_huff_tbl_ptrs[component->ac_tbl_no], false);
    }
    const uint8_t *next = jpeg->src->next_input_byte, *end = next + jpeg->src->bytes_in_buffer;
    uint32_t left = jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan;
    for (uint32_t restarts = 0; next; restarts++) {
        Bits bits = {next, end};
        uint32_t units = jpeg->restart_interval ? PX_MIN(jpeg->restart_interval, left) : left;
        for (left -= units; units > 0; units--) {
            for (int block = 0; block < jpeg->blocks_in_MCU; block++) {
                const Table *dc = &tables[2 * (ptrdiff_t)jpeg->MCU_membership[block]];
                if (!skip_block(&bits, dc, dc + 1))
                    return false;
            }
        }
        if (bits.count < 0 || left == 0)
            return bits.count >= 0;
        next = after_restart(bits.next, end, restarts);
    }
    return false;
}
