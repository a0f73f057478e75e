/* Linked into a fully static program. glibc's glob looks up users for GLOB_TILDE, which pixlane
 * never passes. These stand in for the look-ups, so that the linker leaves the name service in the
 * archive. */
#include <errno.h>
#include <stddef.h>

int __getlogin_r(char *name, size_t bytes);
int __getpwnam_r(const char *name, void *entry, void *room, size_t bytes, void **found);

__attribute__((weak)) int __getlogin_r(char *name, size_t bytes) {
    if (bytes > 0)
        name[0] = '\0';
    return ENOSYS;
}

__attribute__((weak)) int __getpwnam_r(const char *name, void *entry, void *room, size_t bytes,
                                       void **found) {
    (void)name, (void)entry, (void)room, (void)bytes;
    *found = NULL;
    return ENOSYS;
}
