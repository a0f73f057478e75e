/* Entries that fit a job only in part, and profiles that cannot take another. */
#include <stdlib.h>
#include <string.h>

#include "profiles.h"
#include "support/support.h"
#include "tune/profile.h"

static PxLookup look_near(const Path *path, const char *stages) {
    const PxRequest request = request_for(stages);
    PxLookup found;
    REQUIRE_OK(px_profile_look_near(path->text, "", &request, NULL, &found));
    return found;
}

static PxEntry device_entry_for(const char *stages, uint32_t threads) {
    PxEntry entry = entry_for(stages, threads);
    entry.choice.opencl = true;
    entry.choice.cl = (PxClOptions){.item_pixels = 4, .local = {8, 8}, .kernel_local = {{16, 4}}};
    return entry;
}

static void require_near(const Path *path, const char *stages, uint32_t threads, bool with_sizes,
                         const char *words) {
    const PxLookup found = look_near(path, stages);
    const PxChoice *choice = &found.entry.choice;
    REQUIRE(found.path && strstr(found.note, words), "%s: '%s' lacks '%s'", stages, found.note,
            words);
    ck_assert(choice->cpu.bands == threads && choice->opencl && choice->cl.item_pixels == 4);
    ck_assert((choice->cl.local.x != 0) == with_sizes);
    ck_assert((choice->cl.kernel_local[0].x != 0) == with_sizes);
}

START_TEST(another_releases_entry_is_followed_as_far_as_it_applies) {
    const Path path = new_path();
    PxEntry entry = device_entry_for("blur=3", 3);
    px_line_set(entry.key.version, "0.0.1");
    save(&path, entry);
    entry.choice.cpu.bands = 4;
    px_line_set(entry.key.kernels, "of another planner");
    save(&path, entry);
    require_near(&path, "blur=3", 3, true, "that pixlane 0.0.1 made");
    require_near(&path, "blur=5", 4, false, "that pixlane 0.0.1 made");
    require_near(&path, "blur=3,text=door", 3, false, "without its caption");
    ck_assert_ptr_null(look_near(&path, "blur=3,flip=h").path);

    const Path foreign = new_path();
    px_line_set(entry.key.cpu, "Another");
    save(&foreign, entry);
    ck_assert_ptr_null(look_near(&foreign, "blur=3").path);
}
END_TEST

START_TEST(a_caption_does_not_lose_the_entry) {
    const Path path = new_path();
    save(&path, device_entry_for("blur=3,flip=h", 3));
    require_near(&path, "text=a,blur=3,flip=h", 3, false, "without its caption");
    require_near(&path, "blur=3,text=a,flip=h,text=%T:at=0/-1", 3, false, "without its caption");
    ck_assert_ptr_null(look_near(&path, "blur=5,flip=h,text=a").path);
    ck_assert_ptr_null(look_near(&path, "blur=5,flip=h").path);

    PxRequest request = request_for("blur=3,sobel,flip=h");
    request.span = (PxSpan){1, 0};
    PxEntry entry = device_entry_for("blur=3", 5);
    REQUIRE_OK(px_profile_key(&request, &entry.key));
    save(&path, entry);
    request.stages = "text=a,blur=3,sobel,flip=h,text=b";
    request.span = (PxSpan){2, 0};
    PxLookup found;
    REQUIRE_OK(px_profile_look_near(path.text, "", &request, NULL, &found));
    ck_assert(found.path && found.entry.choice.cpu.bands == 5);
}
END_TEST

/* Pads the profile with a comment until it has exactly the most bytes allowed. */
static void fill(const Path *path) {
    enum { LIMIT = 4 << 20 };
    const PxText text = text_of_file(path->text);
    char *full = memset(malloc(LIMIT), '#', LIMIT);
    memcpy(full, text.data, text.bytes);
    full[LIMIT - 1] = '\n';
    write_file(path->text, full, LIMIT);
    free(full);
    free(text.data);
}

START_TEST(a_full_profile_drops_its_oldest_entries_or_refuses) {
    const Path path = new_path(), comments = new_path();
    const PxEntry entry = entry_for("blur=7", 7);
    PxNote note;
    save(&path, entry_for("blur=3", 3));
    save(&path, entry_for("blur=5", 5));
    fill(&path);
    REQUIRE_OK(px_profile_save(path.text, &entry, note));
    ck_assert_ptr_nonnull(strstr(note, "1 oldest entry was dropped"));
    ck_assert(!look_up(&path, "blur=3").path && look_up(&path, "blur=5").path);
    ck_assert_ptr_nonnull(look_up(&path, "blur=7").path);

    write_file(comments.text, "#", 1);
    fill(&comments);
    REQUIRE_FAILURE(px_profile_save(comments.text, &entry, note), PXL_ERROR_IO, "limit of 4 MiB");
    ck_assert_str_eq(look_up(&comments, "blur=7").note, "");
}
END_TEST

START_TEST(a_pipeline_runs_as_tuned_where_the_profile_cannot_be_written) {
    setenv("PIXLANE_OPENCL_LIBRARY", "libabsent.so", 1);
    const pxl_pipeline_options options = {.tune = true, .profile = "/dev/null/profile"};
    pxl_pipeline *pipeline = pipeline_for("flip=h", desc_of(PXL_FORMAT_GRAY, 16, 8), &options);
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    ck_assert_int_eq(plan.chosen_by, PXL_CHOSEN_BY_TUNING);
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(pipeline, 0), "runs as tuned"));
    ck_assert_ptr_null(pxl_pipeline_note(pipeline, 1));
    pxl_pipeline_destroy(pipeline);
}
END_TEST

SUITE(another_releases_entry_is_followed_as_far_as_it_applies, a_caption_does_not_lose_the_entry,
      a_full_profile_drops_its_oldest_entries_or_refuses,
      a_pipeline_runs_as_tuned_where_the_profile_cannot_be_written)
