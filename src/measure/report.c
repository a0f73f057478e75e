#include "measure/report.h"

#include <string.h>

void *px_report_array(PxReport *report, uint64_t count, size_t size) {
    void *array = px_arena_array(&report->arena, count, size);
    report->out_of_memory |= !array;
    return array;
}

const char *px_report_text(PxReport *report, const char *text) {
    const char *copy = px_arena_string(&report->arena, text);
    report->out_of_memory |= !copy;
    return copy;
}

const char *px_report_failure(PxReport *report, const char *text) {
    return text[0] != '\0' ? px_report_text(report, text) : NULL;
}

/* The arena lies in one of its own pieces, a cache line before the struct. */
void *px_report_finish(PxReport *report, const void *head, size_t bytes) {
    uint8_t *piece = px_report_array(report, 1, PX_CACHE_LINE + bytes);
    if (report->out_of_memory) {
        px_arena_free(&report->arena);
        return NULL;
    }
    memcpy(piece, &report->arena, sizeof report->arena);
    return memcpy(piece + PX_CACHE_LINE, head, bytes);
}

void px_report_free(void *head) {
    if (!head)
        return;
    PxArena arena;
    memcpy(&arena, (uint8_t *)head - PX_CACHE_LINE, sizeof arena);
    px_arena_free(&arena);
}
