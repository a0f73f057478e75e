#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/scratch.h"
#include "support/support.h"

static Path scratch;

const char *scratch_create(void) {
    const char *base = getenv("TMPDIR");
    snprintf(scratch.text, sizeof scratch.text, "%s/pixlane-XXXXXX", base ? base : "/tmp");
    return mkdtemp(scratch.text);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void scratch_remove(void) {
    nftw(scratch.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

Path path_in(const Path *folder, const char *name) {
    Path path;
    const int length = snprintf(path.text, sizeof path.text, "%s/%s", folder->text, name);
    REQUIRE(length < TEST_PATH_BYTES, "the path of %s is too long", name);
    return path;
}

Path temp_folder(void) {
    Path path = path_in(&scratch, "XXXXXX");
    REQUIRE(mkdtemp(path.text), "cannot make %s", path.text);
    return path;
}

bool sample_path(const char *name, Path *path) {
    const char *chosen = getenv("PIXLANE_SAMPLES");
    Path samples;
    snprintf(samples.text, sizeof samples.text, "%s",
             chosen ? chosen : PIXLANE_SOURCE_DIR "/../shared/samples");
    *path = path_in(&samples, name);
    return access(path->text, R_OK) == 0;
}

void write_file(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file, "cannot create %s", path);
    const bool written = bytes == 0 || fwrite(data, 1, bytes, file) == bytes;
    REQUIRE(fclose(file) == 0 && written, "cannot write %s", path);
}

uint8_t *read_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    REQUIRE(file && fstat(fileno(file), &status) == 0, "cannot open %s", path);
    const size_t size = (size_t)status.st_size;
    uint8_t *data = calloc(size + 1, 1);
    REQUIRE(data && fread(data, 1, size, file) == size, "cannot read %s", path);
    fclose(file);
    if (bytes)
        *bytes = size;
    return data;
}
