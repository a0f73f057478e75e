/* A QEMU plugin that prints "instructions SYMBOL N" for each function of a one-thread guest.
 * Distributions ship no header for plugins, so what is used is declared here. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if !defined(PLUGIN_VERSION)
#define PLUGIN_VERSION 1
#endif

typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;

size_t qemu_plugin_tb_n_insns(const QemuBlock *block);
QemuInstruction *qemu_plugin_tb_get_insn(const QemuBlock *block, size_t index);
const char *qemu_plugin_insn_symbol(const QemuInstruction *instruction);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*hook)(uint64_t, QemuBlock *));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock *block, void (*hook)(unsigned, void *),
                                          int flags, void *context);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*hook)(uint64_t, void *), void *context);

#pragma GCC visibility push(default)
int qemu_plugin_version = PLUGIN_VERSION;
int qemu_plugin_install(uint64_t plugin, const void *info, int count, char **arguments);
#pragma GCC visibility pop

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
