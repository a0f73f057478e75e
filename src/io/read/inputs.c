/* The C library's glob would pull user look-ups into a static program. */
#include "io/read/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/maths.h"
#include "base/status.h"
#include "io/path.h"
#include "io/write/pattern.h"

#define WILDCARDS "*?["

pxl_status px_inputs_add(PxInputs *inputs, const char *name) {
    if (inputs->count == inputs->capacity) {
        const size_t capacity = inputs->capacity * 2 + 1;
        size_t bytes = 0;
        PxInput *grown =
            px_checked_size(capacity, sizeof *grown, &bytes) ? realloc(inputs->input, bytes) : NULL;
        if (!grown)
            return px_out_of_memory();
        inputs->input = grown;
        inputs->capacity = capacity;
    }
    PxInput *input = memset(&inputs->input[inputs->count], 0, sizeof *input);
    input->name = strdup(name);
    if (!input->name)
        return px_out_of_memory();
    inputs->count++;
    struct stat file;
    input->is_stream = strcmp(name, "-") == 0;
    if ((input->is_stream ? fstat(STDIN_FILENO, &file) : stat(name, &file)) == 0) {
        input->device = file.st_dev;
        input->inode = file.st_ino;
        input->modified = file.st_mtim;
        input->is_stream |= S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode);
    }
    return PXL_OK;
}

/* The first `settled` bytes of `path` are literal; the rest is a pattern. */
static pxl_status add_matches(PxInputs *inputs, const char *path, size_t settled) {
    const char *wildcard = strpbrk(path + settled, WILDCARDS);
    struct stat file;
    if (!wildcard)
        return stat(path, &file) == 0 && !S_ISDIR(file.st_mode) ? px_inputs_add(inputs, path)
                                                                : PXL_OK;
    const char *part = wildcard;
    while (part > path && part[-1] != '/')
        part--;
    const size_t folder_length = (size_t)(part - path);
    const size_t part_length = strcspn(part, "/");
    const size_t room = strlen(path) + sizeof((struct dirent *)NULL)->d_name + 2;
    char *match = malloc(room + part_length + 1);
    if (!match)
        return px_out_of_memory();
    char *pattern = memcpy(match + room, part, part_length);
    pattern[part_length] = '\0';
    memcpy(match, path, folder_length);
    memcpy(match + folder_length, ".", 2);

    DIR *folder = opendir(match);
    pxl_status status = !folder && errno == ENOMEM ? px_out_of_memory() : PXL_OK;
    for (const struct dirent *entry; folder && status == PXL_OK && (entry = readdir(folder));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0 && strcmp(pattern, entry->d_name) != 0)
            continue;
        (void)snprintf(match + folder_length, room - folder_length, "%s%s", entry->d_name,
                       part + part_length);
        status = add_matches(inputs, match, folder_length + strlen(entry->d_name));
    }
    if (folder)
        closedir(folder);
    free(match);
    return status;
}

static int by_natural_order(const void *a, const void *b) {
    return strverscmp(((const PxInput *)a)->name, ((const PxInput *)b)->name);
}

static pxl_status add_sequence(PxInputs *inputs, const PxPattern *pattern) {
    char *glob = malloc(strlen(pattern->text) + 1);
    if (!glob)
        return px_out_of_memory();
    px_pattern_as_glob(pattern, glob);
    size_t kept = inputs->count;
    const pxl_status status = add_matches(inputs, glob, 0);
    free(glob);
    for (size_t i = kept; i < inputs->count; i++) {
        if (px_pattern_matches(pattern, inputs->input[i].name))
            inputs->input[kept++] = inputs->input[i];
        else
            free(inputs->input[i].name);
    }
    inputs->count = kept;
    return status;
}

pxl_status px_inputs_add_files(PxInputs *inputs, const char *name) {
    if (strcmp(name, "-") == 0 || access(name, F_OK) == 0)
        return px_inputs_add(inputs, name);
    const PxPattern pattern = px_pattern_parse(name, false);
    if (!strpbrk(name, WILDCARDS) && !pattern.counts)
        return px_fail(PXL_ERROR_IO, "%s: %s", name, strerror(errno));
    const size_t first = inputs->count;
    PX_TRY(add_matches(inputs, name, 0));
    if (inputs->count == first && pattern.counts)
        PX_TRY(add_sequence(inputs, &pattern));
    if (inputs->count == first)
        return px_fail(PXL_ERROR_IO, "%s: no file matches this pattern", name);
    qsort(inputs->input + first, inputs->count - first, sizeof(PxInput), by_natural_order);
    return PXL_OK;
}

void px_inputs_free(PxInputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->input[i].name);
    free(inputs->input);
    free((void *)inputs->by_inode);
}

static int by_inode(const void *first, const void *second) {
    const PxInput *a = *(PxInput *const *)first, *b = *(PxInput *const *)second;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return (a > b) - (a < b);
}

pxl_status px_inputs_index(PxInputs *inputs) {
    inputs->by_inode = (PxInput **)calloc(inputs->count, sizeof(PxInput *));
    if (!inputs->by_inode)
        return px_out_of_memory();
    for (size_t i = 0; i < inputs->count; i++)
        inputs->by_inode[i] = &inputs->input[i];
    qsort((void *)inputs->by_inode, inputs->count, sizeof(PxInput *), by_inode);
    return PXL_OK;
}

PxInput *px_inputs_find(const PxInputs *inputs, const struct stat *file) {
    size_t low = 0;
    for (size_t high = inputs->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (inputs->by_inode[middle]->inode < file->st_ino)
            low = middle + 1;
        else
            high = middle;
    }
    for (; S_ISREG(file->st_mode) && low < inputs->count &&
           inputs->by_inode[low]->inode == file->st_ino;
         low++) {
        PxInput *input = inputs->by_inode[low];
        if (input->device == file->st_dev && input->modified.tv_sec == file->st_mtim.tv_sec &&
            input->modified.tv_nsec == file->st_mtim.tv_nsec)
            return input;
    }
    return NULL;
}

static int by_stem(const void *first, const void *second) {
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    const size_t a_length = px_stem_length(a), b_length = px_stem_length(b);
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return memcmp(px_base_name(a), px_base_name(b), a_length);
}

pxl_status px_inputs_check_stems(const PxInputs *inputs) {
    const char **names = (const char **)calloc(inputs->count, sizeof *names);
    if (!names)
        return px_out_of_memory();
    for (size_t i = 0; i < inputs->count; i++)
        names[i] = inputs->input[i].name;
    qsort((void *)names, inputs->count, sizeof *names, by_stem);
    pxl_status status = PXL_OK;
    for (size_t i = 1; i < inputs->count && status == PXL_OK; i++)
        if (by_stem((const void *)&names[i - 1], (const void *)&names[i]) == 0 &&
            strcmp(names[i - 1], names[i]) != 0)
            status = px_fail(PXL_ERROR_USAGE, "%s and %s have the same {name}; add {n} to it",
                             names[i - 1], names[i]);
    free((void *)names);
    return status;
}
