#include "opencl/files.h"

#include <string.h>

#include "base/maths.h"

static const PxClFile files[] = {
#include "kernels.inc"
};

const PxClFile *px_cl_file(const char *name) {
    for (size_t i = 0; i < PX_COUNT(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return &files[i];
    return NULL;
}

PxClFile px_cl_node_file(const PxNode *node) {
    const PxGenerated *generated = node->kernel->generated;
    if (!generated) {
        const PxClFile *file = px_cl_file(node->kernel->name);
        return file ? *file : (PxClFile){0};
    }
    const uint32_t four = generated->quad_instructions;
    const uint32_t operations = generated->floats ? four : (four + 3) / 4;
    return (PxClFile){.name = node->kernel->name,
                      .source = generated->statements,
                      .values = (uint8_t)generated->values,
                      .tables = (uint8_t)generated->tables,
                      .has_quads = four > 0,
                      .floats = generated->floats,
                      .operations = (uint16_t)PX_MIN(operations, UINT16_MAX)};
}
