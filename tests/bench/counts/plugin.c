/* A QEMU plugin that prints "instructions SYMBOL N" for each function of a one-thread guest. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

int qemu_plugin_version = PLUGIN_VERSION;

typedef struct Tally {
    struct Tally *next;
    const char *symbol;
    uint64_t length, runs;
} Tally;

static Tally *tallies;

static void count_run(unsigned cpu, void *tally) {
    (void)cpu;
    ((Tally *)tally)->runs++;
}

static void watch_block(uint64_t plugin, QemuBlock *block) {
    (void)plugin;
    Tally *tally = malloc(sizeof *tally);
    if (!tally)
        abort();
    const char *symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    *tally = (Tally){tallies, symbol ? symbol : "?", qemu_plugin_tb_n_insns(block), 0};
    tallies = tally;
    qemu_plugin_register_vcpu_tb_exec_cb(block, count_run, 0, tally);
}

static void report(uint64_t plugin, void *context) {
    (void)plugin, (void)context;
    for (const Tally *tally = tallies; tally;) {
        const char *symbol = tally->symbol;
        uint64_t total = 0;
        for (; tally && strcmp(tally->symbol, symbol) == 0; tally = tally->next)
            total += tally->length * tally->runs;
        (void)fprintf(stderr, "instructions %s %" PRIu64 "\n", symbol, total);
    }
}

int qemu_plugin_install(uint64_t plugin, const void *info, int count, char **arguments) {
    (void)info, (void)count, (void)arguments;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, watch_block);
    qemu_plugin_register_atexit_cb(plugin, report, NULL);
    return 0;
}
