/* A file in the program cache: whatever it holds, a hit is exactly what follows its header. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "opencl/cache.h"

enum { KEY = 1, HEADER_BYTES = 32 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char root[] = "/tmp/pixlane-fuzz-XXXXXX", path[96];

static void remove_folders(void) {
    for (char *slash = path + strlen(path); slash >= path + strlen(root);
         slash = strrchr(path, '/')) {
        *slash = '\0';
        (void)remove(path);
    }
}

static void require_miss_or(const uint8_t *expected, size_t size, bool must_hit) {
    size_t bytes = 0;
    uint8_t *binary = px_cl_cache_load(KEY, &bytes);
    if (binary ? bytes != size || memcmp(binary, expected, size) != 0 : must_hit)
        abort();
    free(binary);
}

static void overwrite(const char *mode, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, mode);
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (path[0] == '\0') {
        if (!mkdtemp(root) || setenv("XDG_CACHE_HOME", root, 1) != 0 || !px_cl_cache_is_writable())
            abort();
        (void)snprintf(path, sizeof path, "%s/pixlane/programs/%016x", root, (unsigned)KEY);
        (void)atexit(remove_folders);
    }
    /* As a binary; then as damage to the start of that file; then as a whole file. */
    px_cl_cache_store(KEY, data, size);
    require_miss_or(data, size, size > 0);
    overwrite("r+b", data, size % HEADER_BYTES);
    require_miss_or(data, size, false);
    overwrite("wb", data, size);
    const size_t skipped = size < HEADER_BYTES ? size : HEADER_BYTES;
    require_miss_or(data + skipped, size - skipped, false);
    return 0;
}
