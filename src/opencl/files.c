#include "opencl/files.h"

#include <pthread.h>
#include <string.h>

#include "base/maths.h"
#include "kernels.inc"

/* abbreviate.cmake describes the form. */
static void expand_sources(void) {
    enum { FIRST_CODE = 128, WORDS = 128, END = '@' };
    const char *starts[WORDS + 1] = {words};
    for (size_t i = 0; i < WORDS; i++)
        starts[i + 1] = strchr(starts[i], END) + 1;
    char *to = sources;
    for (const uint8_t *from = (const uint8_t *)abbreviated; *from; from++) {
        if (*from >= FIRST_CODE) {
            const char *const *word = &starts[*from - FIRST_CODE];
            to = mempcpy(to, word[0], (size_t)(word[1] - word[0] - 1));
        } else {
            *to++ = (char)(*from == END ? 0 : *from);
        }
    }
}

const PxClFile *px_cl_file(const char *name) {
    static pthread_once_t expanded = PTHREAD_ONCE_INIT;
    pthread_once(&expanded, expand_sources);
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
