/* Counts allocations and makes one fail, through the linker's --wrap. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "support/support.h"

enum { MAX_LIVE = 1 << 16 };

static atomic_bool watching;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Allocations seen;
static uint64_t failing_call;
static uintptr_t live[MAX_LIVE]; /* inverted, so that LeakSanitizer sees no pointer here */

static bool granted(size_t bytes) {
    if (!watching)
        return true;
    pthread_mutex_lock(&lock);
    const bool fails = ++seen.calls == failing_call;
    seen.failed |= fails;
    seen.bytes += fails ? 0 : bytes;
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = ENOMEM;
    return !fails;
}

static void *remember(void *memory) {
    if (watching && memory) {
        pthread_mutex_lock(&lock);
        if (seen.live < MAX_LIVE)
            live[seen.live++] = ~(uintptr_t)memory;
        pthread_mutex_unlock(&lock);
    }
    return memory;
}

static void forget(uintptr_t address) {
    if (!watching)
        return;
    pthread_mutex_lock(&lock);
    for (uint64_t i = seen.live; i-- > 0;)
        if (live[i] == ~address) {
            live[i] = live[--seen.live];
            break;
        }
    pthread_mutex_unlock(&lock);
}

#define WRAPPER(type, name, parameters) \
    type __real_##name parameters;      \
    type __wrap_##name parameters;      \
    type __wrap_##name parameters

WRAPPER(void *, malloc, (size_t bytes)) {
    return granted(bytes) ? remember(__real_malloc(bytes)) : NULL;
}

WRAPPER(void *, calloc, (size_t count, size_t size)) {
    return granted(count * size) ? remember(__real_calloc(count, size)) : NULL;
}

WRAPPER(void *, aligned_alloc, (size_t alignment, size_t bytes)) {
    return granted(bytes) ? remember(__real_aligned_alloc(alignment, bytes)) : NULL;
}

WRAPPER(char *, strdup, (const char *text)) {
    return granted(strlen(text) + 1) ? remember(__real_strdup(text)) : NULL;
}

WRAPPER(char *, strndup, (const char *text, size_t most)) {
    return granted(strnlen(text, most) + 1) ? remember(__real_strndup(text, most)) : NULL;
}

WRAPPER(void *, realloc, (void *old, size_t bytes)) {
    if (!granted(bytes))
        return NULL;
    forget((uintptr_t)old);
    return remember(__real_realloc(old, bytes));
}

WRAPPER(int, posix_memalign, (void **memory, size_t alignment, size_t bytes)) {
    const int error = granted(bytes) ? __real_posix_memalign(memory, alignment, bytes) : ENOMEM;
    if (!error)
        remember(*memory);
    return error;
}

WRAPPER(void, free, (void *memory)) {
    forget((uintptr_t)memory);
    __real_free(memory);
}

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data)) {
    return granted(0) ? __real_pthread_create(thread, attributes, run, data) : EAGAIN;
}

void allocations_watch(uint64_t failing) {
    pthread_mutex_lock(&lock);
    seen = (Allocations){0};
    failing_call = failing;
    pthread_mutex_unlock(&lock);
    watching = true;
}

Allocations allocations_stop(void) {
    watching = false;
    pthread_mutex_lock(&lock);
    const Allocations result = seen;
    pthread_mutex_unlock(&lock);
    return result;
}

uint64_t fail_each_allocation(pxl_status (*scenario)(void *context), void *context) {
    for (uint64_t failing = 1;; failing++) {
        allocations_watch(failing);
        const pxl_status status = scenario(context);
        const Allocations result = allocations_stop();
        REQUIRE(status == PXL_OK || (result.failed && status == PXL_ERROR_MEMORY),
                "allocation %" PRIu64 " failing: status %d, %s", failing, (int)status,
                pxl_reason());
        REQUIRE(result.live == 0, "allocation %" PRIu64 " failing: %" PRIu64 " leaked", failing,
                result.live);
        if (!result.failed)
            return result.calls;
    }
}
