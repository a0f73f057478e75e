/* Linked into the program beside a static libevent. These stand in for its random numbers, which
 * only DNS uses, and which would make the program need glibc 2.36. They are weak, so that a release
 * which arranges its modules differently still links. */
int evutil_secure_rng_global_setup_locks_(int enable_locks);
void evutil_free_secure_rng_globals_(void);

__attribute__((weak)) int evutil_secure_rng_global_setup_locks_(int enable_locks) {
    (void)enable_locks;
    return 0;
}

__attribute__((weak)) void evutil_free_secure_rng_globals_(void) {}
