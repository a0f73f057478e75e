/* Distributions ship no header for QEMU's plugins, so what is used is declared here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(PLUGIN_VERSION)
#define PLUGIN_VERSION 1
#endif

typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;

enum { QEMU_READS_AND_WRITES = 3 };

size_t qemu_plugin_tb_n_insns(const QemuBlock *block);
QemuInstruction *qemu_plugin_tb_get_insn(const QemuBlock *block, size_t index);
const char *qemu_plugin_insn_symbol(const QemuInstruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction *instruction);
bool qemu_plugin_mem_is_store(uint32_t access);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*hook)(uint64_t, QemuBlock *));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock *block, void (*hook)(unsigned, void *),
                                          int flags, void *context);
void qemu_plugin_register_vcpu_mem_cb(QemuInstruction *instruction,
                                      void (*hook)(unsigned, uint32_t, uint64_t, void *), int flags,
                                      int accesses, void *context);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*hook)(uint64_t, void *), void *context);

/* A plugin defines these. */
#pragma GCC visibility push(default)
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t plugin, const void *info, int count, char **arguments);
#pragma GCC visibility pop
