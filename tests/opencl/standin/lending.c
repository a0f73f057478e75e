/* Counts the uses of CL_MEM_USE_HOST_PTR that OpenCL leaves undefined. */
#include <pthread.h>

#include "inside.h"

enum { MOST_LENT = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    cl_mem buffer;
    uintptr_t start, end;
    cl_command_queue user; /* until it is finished */
} lent[MOST_LENT];

void note_lent(cl_mem buffer, const void *host, size_t bytes) {
    const uintptr_t start = (uintptr_t)host, end = start + bytes;
    size_t room = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_LENT; i++) {
        COUNT(clashes, lent[i].buffer && lent[i].start < end && start < lent[i].end);
        room = lent[i].buffer ? room : i;
    }
    lent[room] = (__typeof__(*lent)){buffer, start, end, NULL};
    pthread_mutex_unlock(&lock);
}

void note_released(cl_mem buffer) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_LENT; i++)
        if (lent[i].buffer == buffer)
            lent[i].buffer = NULL;
    pthread_mutex_unlock(&lock);
}

void note_use(cl_mem buffer, cl_command_queue queue) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_LENT; i++) {
        if (lent[i].buffer != buffer)
            continue;
        COUNT(clashes, lent[i].user && lent[i].user != queue);
        lent[i].user = queue;
    }
    pthread_mutex_unlock(&lock);
}

cl_int clFinish(cl_command_queue queue) {
    const cl_int code = REAL(clFinish)(queue);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_LENT; i++)
        if (lent[i].user == queue)
            lent[i].user = NULL;
    pthread_mutex_unlock(&lock);
    return code;
}
