#include "base/thread_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/status.h"
#include "base/thread.h"

/* Waking a sleeper takes about this long, which is a tenth of a fast frame: spin first. */
enum { SPIN_NS = 50000, STACK_BYTES = 256 * 1024 };

struct PxThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t work_ready, work_done;
    PxWork *work;
    void *context;
    /* Changed under the lock; read without it only to end a spin. */
    atomic_uint unclaimed, unfinished;
    bool stopping;
    uint32_t worker_count;
    pthread_t workers[];
};

static void spin_while(const atomic_uint *counter, bool nonzero) {
    const int64_t deadline = px_now_ns() + SPIN_NS;
    while ((atomic_load_explicit(counter, memory_order_relaxed) != 0) == nonzero &&
           px_now_ns() < deadline) {
    }
}

/* Called with the lock held. */
static void take_items(PxThreadPool *pool) {
    while (pool->unclaimed > 0) {
        const uint32_t item = --pool->unclaimed;
        pthread_mutex_unlock(&pool->lock);
        pool->work(pool->context, item);
        pthread_mutex_lock(&pool->lock);
        if (--pool->unfinished == 0)
            pthread_cond_signal(&pool->work_done);
    }
}

static void *serve(void *argument) {
    PxThreadPool *pool = argument;
    for (bool stopping = false; !stopping;) {
        spin_while(&pool->unclaimed, false);
        pthread_mutex_lock(&pool->lock);
        while (pool->unclaimed == 0 && !pool->stopping)
            pthread_cond_wait(&pool->work_ready, &pool->lock);
        take_items(pool);
        stopping = pool->stopping;
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

void px_pool_run(PxThreadPool *pool, PxWork *work, void *context, uint32_t items) {
    if (items == 1 || pool->worker_count == 0) {
        for (uint32_t item = 0; item < items; item++)
            work(context, item);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->context = context;
    pool->unfinished = items;
    pool->unclaimed = items;
    pthread_cond_broadcast(&pool->work_ready);
    take_items(pool);
    pthread_mutex_unlock(&pool->lock);

    spin_while(&pool->unfinished, true);
    pthread_mutex_lock(&pool->lock);
    while (pool->unfinished > 0)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

pxl_status px_pool_create(uint32_t threads, PxThreadPool **created) {
    const uint32_t workers = threads - 1;
    PxThreadPool *pool = calloc(1, sizeof *pool + workers * sizeof(pthread_t));
    if (!pool)
        return px_out_of_memory();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_ready, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    while (pool->worker_count < workers &&
           px_thread_start(&pool->workers[pool->worker_count], STACK_BYTES, serve, pool))
        pool->worker_count++;
    if (pool->worker_count < workers) {
        px_pool_destroy(pool);
        return px_fail(PXL_ERROR_MEMORY, "cannot start %u threads; ask for fewer", threads);
    }
    *created = pool;
    return PXL_OK;
}

void px_pool_destroy(PxThreadPool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_ready);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_ready);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
