/* Whatever a profile holds, its entries survive being written again, and so does a new one. */
#include <stdlib.h>
#include <string.h>

#include "tune/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static void require_found(const PxText *text, const PxEntry *entry) {
    PxEntry found;
    PxLine why;
    char expected[PX_ENTRY_BYTES], got[PX_ENTRY_BYTES];
    if (!px_profile_search(text, &entry->key, &found, why))
        abort();
    px_entry_format(entry, expected);
    px_entry_format(&found, got);
    if (strcmp(expected, got) != 0)
        abort();
}

static uint32_t count_kind(const PxText *text, PxSectionKind kind) {
    uint32_t count = 0;
    for (PxSection section = {0}; px_next_section(text, &section);)
        count += section.kind == kind;
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    static const PxEntry added = {{"a job that no input names", "0", "CPU", "1"}};
    PxText text = {calloc(bytes + 1, 1), bytes}, merged = {0};
    if (!text.data)
        return 0;
    memcpy(text.data, data, bytes);
    (void)px_is_profile(&text);
    for (PxSection section = {0}; px_next_section(&text, &section);) {
        if (section.kind != PX_SECTION_ENTRY)
            continue;
        char written[PX_ENTRY_BYTES];
        px_entry_format(&section.entry, written);
        require_found(&(PxText){written, strlen(written)}, &section.entry);
    }
    if (px_profile_merge(&text, &added, &merged) == PXL_OK) {
        require_found(&merged, &added);
        if (count_kind(&merged, PX_SECTION_DAMAGED) != 0 ||
            count_kind(&merged, PX_SECTION_ENTRY) < count_kind(&text, PX_SECTION_ENTRY) ||
            count_kind(&merged, PX_SECTION_OTHER_FORMAT) !=
                count_kind(&text, PX_SECTION_OTHER_FORMAT))
            abort();
        const uint32_t entries = count_kind(&merged, PX_SECTION_ENTRY);
        const uint32_t dropped = px_profile_trim(&merged, merged.bytes / 2);
        require_found(&merged, &added);
        if (count_kind(&merged, PX_SECTION_ENTRY) != entries - dropped)
            abort();
    }
    free(merged.data);
    free(text.data);
    return 0;
}
