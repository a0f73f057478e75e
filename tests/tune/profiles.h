/* Making, saving and finding profile entries in tests. */
#pragma once

#include "support/support.h"
#include "tune/profile.h"

static inline PxText text_of_file(const char *path) {
    PxText text = {0};
    text.data = (char *)read_file(path, &text.bytes);
    return text;
}

static inline PxRequest request_for(const char *stages) {
    return (PxRequest){stages, desc_of(PXL_FORMAT_YUYV, 640, 360)};
}

static inline PxEntry entry_for(const char *stages, uint32_t threads) {
    const PxRequest request = request_for(stages);
    PxEntry entry = {.choice.cpu = {PXL_BACKEND_SCALAR, threads, 1}, .evidence = "a test"};
    REQUIRE_OK(px_profile_key(&request, &entry.key));
    return entry;
}

static inline void save(const Path *path, PxEntry entry) {
    PxNote note;
    REQUIRE_OK(px_profile_save(path->text, &entry, note));
    ck_assert_str_eq(note, "");
}

static inline PxLookup look_up(const Path *path, const char *stages) {
    const PxRequest request = request_for(stages);
    PxLookup found;
    REQUIRE_OK(px_profile_look_up(path->text, "", &request, NULL, &found));
    return found;
}

static inline Path new_path(void) {
    const Path folder = temp_folder();
    return path_in(&folder, "profile");
}
