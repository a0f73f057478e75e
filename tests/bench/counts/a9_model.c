/* A QEMU plugin that plays a one-thread guest through a model of the Cortex-A9, and prints
 * "cost SYMBOL INSTRUCTIONS CYCLES BYTES_READ BYTES_WRITTEN" for each block of code.
 *
 * The core issues one instruction a cycle, and queues NEON's. NEON runs them in order, each once
 * its operands are ready. A line that is in neither cache counts as traffic, and costs no cycles.
 * Its one argument is timings=FILE, which a9_timings.py writes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

int qemu_plugin_version = PLUGIN_VERSION;

typedef enum Unit { CORE, NEON, NEON_TO_CORE } Unit;
/* When an operand is needed: at issue, in the second stage, or only where sums are forwarded. */
enum { EARLY, LATE, ACCUMULATED, NEEDS };
static const int64_t STAGE[NEEDS] = {0, 1, 5};
enum { QUEUE_CYCLES = 8, TRANSFER_CYCLES = 2, LINE_BYTES = 32 };

/* Registers are masks of d0 to d31. */
typedef struct Timing {
    uint32_t address, unit, issue, latency, reads[NEEDS], writes;
} Timing;

typedef struct Block {
    struct Block *next;
    const char *symbol;
    uint64_t runs, cycles, traffic[2];
    size_t length;
    const Timing *code[];
} Block;

/* Each set lists its lines from the most recently used. */
typedef struct Cache {
    size_t sets, ways;
    uint32_t *lines;
} Cache;

static Timing *timings;
static size_t timing_count;
static Block *blocks;
static int64_t core_free, neon_free, ready[32];
static uint32_t first_lines[32768 / LINE_BYTES], second_lines[524288 / LINE_BYTES];
static const Cache FIRST_LEVEL = {256, 4, first_lines}, SECOND_LEVEL = {2048, 8, second_lines};

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void issue_to_neon(const Timing *timing) {
    int64_t start = later(core_free, neon_free);
    for (size_t need = 0; need < NEEDS; need++)
        for (uint32_t left = timing->reads[need]; left != 0; left &= left - 1)
            start = later(start, ready[__builtin_ctz(left)] - STAGE[need]);
    for (uint32_t left = timing->writes; left != 0; left &= left - 1)
        ready[__builtin_ctz(left)] = start + timing->latency;
    neon_free = start + timing->issue;
    core_free = timing->unit == NEON_TO_CORE ? neon_free + TRANSFER_CYCLES
                                             : later(core_free + 1, neon_free - QUEUE_CYCLES);
}

static void play_block(unsigned cpu, void *context) {
    (void)cpu;
    Block *block = context;
    const int64_t before = later(core_free, neon_free);
    for (size_t i = 0; i < block->length; i++) {
        if (block->code[i]->unit == CORE)
            core_free += block->code[i]->issue;
        else
            issue_to_neon(block->code[i]);
    }
    block->runs++;
    block->cycles += (uint64_t)(later(core_free, neon_free) - before);
}

static bool hits(const Cache *cache, uint32_t line) {
    uint32_t *set = cache->lines + line % cache->sets * cache->ways;
    uint32_t moved = line;
    for (size_t way = 0; way < cache->ways; way++) {
        const uint32_t held = set[way];
        set[way] = moved;
        if (held == line)
            return true;
        moved = held;
    }
    return false;
}

static void access_memory(unsigned cpu, uint32_t access, uint64_t address, void *context) {
    (void)cpu;
    const uint32_t line = (uint32_t)(address / LINE_BYTES);
    if (!hits(&FIRST_LEVEL, line) && !hits(&SECOND_LEVEL, line))
        ((Block *)context)->traffic[qemu_plugin_mem_is_store(access)] += LINE_BYTES;
}

static int by_address(const void *address, const void *timing) {
    const uint64_t wanted = *(const uint64_t *)address, found = ((const Timing *)timing)->address;
    return (wanted > found) - (wanted < found);
}

static void translate_block(uint64_t plugin, QemuBlock *code) {
    static const Timing plain = {.unit = CORE, .issue = 1};
    (void)plugin;
    const size_t length = qemu_plugin_tb_n_insns(code);
    Block *block = calloc(1, sizeof *block + length * sizeof(const Timing *));
    if (!block)
        abort();
    block->symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(code, 0));
    block->length = length;
    block->next = blocks;
    blocks = block;
    for (size_t i = 0; i < length; i++) {
        QemuInstruction *instruction = qemu_plugin_tb_get_insn(code, i);
        const uint64_t address = qemu_plugin_insn_vaddr(instruction);
        const Timing *listed = bsearch(&address, timings, timing_count, sizeof plain, by_address);
        block->code[i] = listed ? listed : &plain;
        qemu_plugin_register_vcpu_mem_cb(instruction, access_memory, 0, QEMU_READS_AND_WRITES,
                                         block);
    }
    qemu_plugin_register_vcpu_tb_exec_cb(code, play_block, 0, block);
}

static void print_costs(uint64_t plugin, void *context) {
    (void)plugin, (void)context;
    for (const Block *block = blocks; block; block = block->next)
        (void)fprintf(stderr, "cost %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                      block->symbol ? block->symbol : "?", block->runs * block->length,
                      block->cycles, block->traffic[0], block->traffic[1]);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int count, char **arguments) {
    enum { MOST_TIMINGS = 1 << 20 };
    (void)info;
    const char *equals = count == 1 ? strchr(arguments[0], '=') : NULL;
    FILE *file = equals ? fopen(equals + 1, "rb") : NULL;
    if (!file)
        return 1;
    timings = calloc(MOST_TIMINGS, sizeof *timings);
    timing_count = timings ? fread(timings, sizeof *timings, MOST_TIMINGS, file) : 0;
    (void)fclose(file);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translate_block);
    qemu_plugin_register_atexit_cb(plugin, print_costs, NULL);
    return timing_count == 0 || timing_count == MOST_TIMINGS;
}
