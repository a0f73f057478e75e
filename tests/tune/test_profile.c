/* The profile: its frozen format, its keys, and reading and replacing the file. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiles.h"
#include "support/support.h"
#include "tune/profile.h"

/* Written by the first release. It must never be changed, and every release must read it. */
#define FROZEN PIXLANE_SOURCE_DIR "/tests/tune/fuzz_profile.seeds/format-1.profile"
#define EXAMPLE_CPU "Example Cortex-A9, neon, 4 cores"

static const PxProfileKey cpu_key = {"yuyv 1280x720 > resize > i420 640x360", "5d1c0e7a9b3f2468",
                                     EXAMPLE_CPU, "0.1.0"};
static const PxProfileKey gpu_key = {"rggb10 1920x1080 > isp,blur > rgb24 1920x1080, batch 4",
                                     "0123456789abcdef", EXAMPLE_CPU, "0.1.0"};

START_TEST(format_1_is_read_as_it_was_written) {
    const PxText text = text_of_file(FROZEN);
    PxEntry entry;
    PxLine why;
    ck_assert(px_profile_search(&text, &cpu_key, &entry, why));
    const PxCpuOptions *cpu = &entry.choice.cpu;
    ck_assert(!entry.choice.opencl && entry.optimize == PXL_OPTIMIZE_TIME);
    ck_assert(cpu->backend == PXL_BACKEND_NEON && cpu->bands == 4);
    ck_assert(cpu->strip_rows == 16 && cpu->copy_input);

    ck_assert(px_profile_search(&text, &gpu_key, &entry, why));
    const PxClOptions *cl = &entry.choice.cl;
    ck_assert(entry.choice.opencl && entry.optimize == PXL_OPTIMIZE_CPU);
    ck_assert_str_eq(entry.device, "Example Device");
    ck_assert_str_eq(entry.driver, "1.1 (Example Platform)");
    ck_assert(entry.choice.cut == PX_CUT_GPU_FIRST && cl->transfer == PXL_TRANSFER_IN_PLACE);
    ck_assert(cl->device == 1 && cl->item_pixels == 4 && cl->tiles && cl->no_fusion && !cl->quads);
    const PxClLocalSize sizes[PX_CL_SIZED_KERNELS] = {{16, 4}, {0}, {PX_CL_DRIVERS_SIZE}, {128, 1}};
    ck_assert(cl->local.x == 8 && cl->local.y == 8);
    ck_assert_mem_eq(cl->kernel_local, sizes, sizeof sizes);

    char written[PX_ENTRY_BYTES];
    px_entry_format(&entry, written);
    ck_assert_ptr_nonnull(strstr(text.data, written));
    free(text.data);
}
END_TEST

static void require_same_or_ignored(const PxText *text, const char *sound, size_t at) {
    PxEntry entry;
    PxLine why;
    char written[PX_ENTRY_BYTES];
    if (!px_profile_search(text, &gpu_key, &entry, why)) {
        REQUIRE(why[0] != '\0', "damage at %zu goes unmentioned", at);
        return;
    }
    px_entry_format(&entry, written);
    REQUIRE(strcmp(written, sound) == 0, "damage at %zu is trusted", at);
}

START_TEST(no_flipped_bit_and_no_cut_is_trusted) {
    const PxText frozen = text_of_file(FROZEN);
    char *sound = strstr(strstr(frozen.data, "check = "), "[pixlane");
    PxText text = {strdup(sound), strlen(sound)};
    for (size_t at = 0; at < text.bytes; at++) {
        for (uint32_t bit = 0; bit < 8; bit += TEST_EMULATED ? 3 : 1) {
            text.data[at] = (char)(sound[at] ^ 1 << bit);
            require_same_or_ignored(&text, sound, at);
        }
        text.data[at] = '\0';
        if (at > 0)
            require_same_or_ignored(&(PxText){text.data, at}, sound, at);
        text.data[at] = sound[at];
    }
    free(text.data);
    free(frozen.data);
}
END_TEST

START_TEST(a_key_names_the_work_and_not_its_spelling) {
    static const char *const alike[][2] = {
        {"resize=320x0,flip=h", " SCALE=320:-1 , hflip"},
        {"resize=320x0", "resize=320x180:filter=smooth"},
        {"format=rgb24,gain=1.5", "format=RGB3,gain=1.50:offset=0"},
        {"format=gray,threshold=64", "format=gray,threshold=100"},
        {NULL, "  "}};
    static const char *const unlike[][2] = {{"blur=3", "blur=5"},
                                            {"resize=200x0", "resize=200x0:filter=bilinear"},
                                            {"format=rgb24", "format=bgr24"},
                                            {"blur=3,sobel", "sobel,blur=3"}};
    for (size_t i = 0; i < PX_COUNT(alike) + PX_COUNT(unlike); i++) {
        const char *const *pair = i < PX_COUNT(alike) ? alike[i] : unlike[i - PX_COUNT(alike)];
        const PxEntry a = entry_for(pair[0], 1), b = entry_for(pair[1], 1);
        const bool same = !strcmp(a.key.job, b.key.job) && !strcmp(a.key.kernels, b.key.kernels);
        REQUIRE(same == (i < PX_COUNT(alike)), "'%s' and '%s'", pair[0], pair[1]);
    }
    const PxEntry entry = entry_for("scale=320:-1,format=rgb24", 1);
    ck_assert_str_eq(entry.key.job, "yuyv 640x360 > resize,format > rgb24 320x180");
}
END_TEST

/* Writes the text again with each newline as `newline`, in units of `unit` bytes. */
static void write_as(const Path *path, const PxText *text, const char *mark, const char *newline,
                     size_t unit) {
    char *out = calloc(16, text->bytes), *next = stpcpy(out, mark);
    const size_t high_first = mark[0] == '\xfe';
    for (const char *letter = text->data; *letter != '\0'; letter++) {
        const char alone[] = {*letter, '\0'};
        for (const char *part = *letter == '\n' ? newline : alone; *part != '\0'; next += unit)
            next[high_first] = *part++;
    }
    write_file(path->text, out, (size_t)(next - out));
    free(out);
}

/* These were stored while `motion` kept its previous frame in a host plane. */
START_TEST(stored_keys_of_motion_still_match) {
    PxProfileKey key;
    REQUIRE_OK(px_profile_key(&(PxRequest){"motion", {PXL_FORMAT_GRAY, 70, 37}}, &key));
    ck_assert_str_eq(key.kernels, "ff682069d258b40d");
    REQUIRE_OK(px_profile_key(&(PxRequest){"blur=3,motion", {PXL_FORMAT_YUYV, 1280, 720}}, &key));
    ck_assert_str_eq(key.kernels, "8abe0e3db291e983");
}
END_TEST

START_TEST(editors_may_save_it_as_they_like) {
    static const struct {
        const char *mark, *newline;
        size_t unit;
    } ways[] = {{"", "\r\n", 1},      {"", "\r", 1},         {"\xef\xbb\xbf", "\n", 1},
                {"", " \t\n\n  ", 1}, {"", "\n# \xe9\n", 1}, {"\xff\xfe", "\r\n", 2},
                {"\xfe\xff", "\n", 2}};
    const Path path = new_path();
    save(&path, entry_for("blur=3", 7));
    const PxText text = text_of_file(path.text);
    write_as(&path, &text, ways[_i].mark, ways[_i].newline, ways[_i].unit);
    ck_assert_uint_eq(look_up(&path, "blur=3").entry.choice.cpu.bands, 7);
    save(&path, entry_for("blur=5", 2));
    ck_assert_uint_eq(look_up(&path, "blur=3").entry.choice.cpu.bands, 7);
    ck_assert_uint_eq(look_up(&path, "blur=5").entry.choice.cpu.bands, 2);
    free(text.data);
}
END_TEST

static void require_ignored(const Path *path, const char *words) {
    const PxLookup found = look_up(path, "blur=3");
    REQUIRE(!found.path && strstr(found.note, words) && strstr(found.note, path->text),
            "'%s' lacks '%s'", found.note, words);
}

START_TEST(stale_foreign_and_unreadable_entries_are_ignored_with_a_note) {
    Path path = new_path();
    ck_assert_str_eq(look_up(&path, "blur=3").note, "");
    save(&path, entry_for("blur=5", 1));
    ck_assert_str_eq(look_up(&path, "blur=3").note, "");

    PxEntry entry = entry_for("blur=3", 1);
    px_line_set(entry.key.cpu, "Another");
    save(&path, entry);
    require_ignored(&path, "another processor (Another)");
    entry = entry_for("blur=3", 1);
    px_line_set(entry.key.version, "0.0.1");
    save(&path, entry);
    require_ignored(&path, "made by pixlane 0.0.1");
    save(&path, entry_for("blur=3", 3));
    ck_assert_str_eq(look_up(&path, "blur=3").note, "");

    write_file(path.text, "[pixlane-profile 2]\n", 20);
    require_ignored(&path, "line 1: ignoring an entry in a newer format");
    ck_assert_int_eq(truncate(path.text, 5 << 20), 0);
    require_ignored(&path, "limit of 4 MiB");
    path = new_path();
    ck_assert_int_eq(mkfifo(path.text, 0600), 0);
    require_ignored(&path, "not a regular file");
}
END_TEST

START_TEST(an_edited_entry_counts_only_without_its_check_and_within_the_limits) {
    static const struct {
        const char *threads, *check;
        bool sound;
    } edits[] = {{"9", "none", true},
                 {"9", "0", false},
                 {"257", "none", false},
                 {"-1", "none", false},
                 {"", "none", false},
                 {"4294967297", "none", false},
                 {"2\nthreads = 3", "none", false},
                 {"9\nlater-key = 1", "none", true}};
    const PxProfileKey key = entry_for("blur=3", 1).key;
    const Path path = new_path();
    char text[PX_ENTRY_BYTES];
    const int bytes =
        snprintf(text, sizeof text,
                 "[pixlane-profile 1]\njob=%s\nkernels=%s\nCPU = %s\nversion = %s\n"
                 "optimize = time\nevidence =\ninstructions = Scalar\nthreads = %s\n"
                 "strip-rows = 1\ncopy-input = no\nopencl = no\ncheck = %s",
                 key.job, key.kernels, key.cpu, key.version, edits[_i].threads, edits[_i].check);
    write_file(path.text, text, (size_t)bytes);
    if (edits[_i].sound)
        ck_assert_uint_eq(look_up(&path, "blur=3").entry.choice.cpu.bands, 9);
    else
        require_ignored(&path, "line 1: ignoring a damaged entry");
}
END_TEST

START_TEST(rewriting_keeps_all_that_is_not_understood) {
    static const char future[] =
        "# mine\n[pixlane-profile 7]\n{\"any\": \"thing\"}\ncheck = 1\n?\n";
    static const char broken[] = "[pixlane-profile 1]\njob = cut sh";
    const PxText frozen = text_of_file(FROZEN);
    const Path path = new_path();
    char before[2 * PX_ENTRY_BYTES];
    const int kept = snprintf(before, sizeof before, "%s%s", frozen.data, future);
    write_file(path.text, before, (size_t)(stpcpy(before + kept, broken) - before));
    save(&path, entry_for("blur=3", 5));
    const PxText once = text_of_file(path.text);
    ck_assert_mem_eq(once.data, before, (size_t)kept);
    ck_assert_ptr_nonnull(strstr(once.data, "# [pixlane-profile 1]\n# job = cut sh\n["));

    save(&path, entry_for("blur=3", 6));
    const PxText twice = text_of_file(path.text);
    ck_assert_uint_eq(twice.bytes, once.bytes);
    ck_assert_uint_eq(look_up(&path, "blur=3").entry.choice.cpu.bands, 6);
    free(frozen.data);
    free(once.data);
    free(twice.data);
}
END_TEST

START_TEST(a_file_that_is_no_profile_is_kept_under_another_name) {
    static const char picture[] = "\xff\xd8\xff\xe0\0\x10JFIF";
    const Path path = new_path();
    const PxEntry entry = entry_for("blur=3", 2);
    PxNote note;
    write_file(path.text, picture, sizeof picture);
    require_ignored(&path, "damaged");
    REQUIRE_OK(px_profile_save(path.text, &entry, note));
    const PxText kept = text_of_file(strstr(note, "kept as ") + strlen("kept as "));
    ck_assert_uint_eq(kept.bytes, sizeof picture);
    ck_assert_mem_eq(kept.data, picture, sizeof picture);
    ck_assert_ptr_nonnull(look_up(&path, "blur=3").path);
    free(kept.data);
}
END_TEST

START_TEST(links_and_modes_stay_and_folders_are_made) {
    const Path folder = temp_folder(), real = path_in(&folder, "a/b/profile");
    const Path link = path_in(&folder, "link");
    REQUIRE_OK(px_profile_check_writable(real.text));
    ck_assert_int_ne(access(real.text, F_OK), 0);
    save(&real, entry_for("blur=3", 1));
    ck_assert(chmod(real.text, 0640) == 0 && symlink(real.text, link.text) == 0);
    save(&link, entry_for("blur=5", 1));
    struct stat facts;
    ck_assert(lstat(link.text, &facts) == 0 && S_ISLNK(facts.st_mode));
    ck_assert(stat(real.text, &facts) == 0 && (facts.st_mode & 0777) == 0640);
    ck_assert_ptr_nonnull(look_up(&real, "blur=5").path);
    REQUIRE_FAILURE(px_profile_check_writable(folder.text), PXL_ERROR_IO, "cannot save");
    REQUIRE_FAILURE(px_profile_check_writable(path_in(&real, "x").text), PXL_ERROR_IO,
                    "cannot save");
}
END_TEST

/* Root may write anywhere, so a child gives that up. */
START_TEST(a_writable_profile_in_a_read_only_folder_is_refused_before_the_search) {
    const Path folder = temp_folder(), path = path_in(&folder, "profile");
    save(&path, entry_for("blur=3", 1));
    ck_assert(chmod(path.text, 0666) == 0 && chmod(folder.text, 0555) == 0);
    if (fork() == 0) {
        if (chdir(folder.text) != 0 || (geteuid() == 0 && setuid(65534) != 0))
            _exit(2);
        _exit(px_profile_check_writable("profile") != PXL_ERROR_IO);
    }
    int how = -1;
    ck_assert(wait(&how) > 0 && chmod(folder.text, 0700) == 0);
    ck_assert_int_eq(how, 0);
}
END_TEST

START_TEST(the_system_profile_is_read_after_the_users) {
    const Path user = new_path(), system = new_path();
    save(&system, entry_for("blur=3", 3));
    save(&system, entry_for("blur=5", 5));
    save(&user, entry_for("blur=5", 1));
    PxRequest request = request_for("blur=3");
    PxLookup found;
    REQUIRE_OK(px_profile_look_up(user.text, system.text, &request, NULL, &found));
    ck_assert(found.path == system.text && found.entry.choice.cpu.bands == 3);
    request = request_for("blur=5");
    REQUIRE_OK(px_profile_look_up(user.text, system.text, &request, NULL, &found));
    ck_assert(found.path == user.text && found.entry.choice.cpu.bands == 1);
}
END_TEST

static const char *object_to_one_thread(void *context, PxEntry *entry) {
    (void)context;
    return entry->choice.cpu.bands == 1 ? "it has one thread" : NULL;
}

START_TEST(a_stale_entry_does_not_hide_the_system_profiles) {
    const Path user = new_path(), system = new_path();
    save(&system, entry_for("blur=5", 5));
    save(&user, entry_for("blur=5", 1));
    const PxRequest request = request_for("blur=5");
    const PxEntryJudge judge = {object_to_one_thread};
    PxLookup found;
    REQUIRE_OK(px_profile_look_up(user.text, system.text, &request, &judge, &found));
    ck_assert(found.path == system.text && found.entry.choice.cpu.bands == 5);
    ck_assert_ptr_nonnull(strstr(found.note, "stale entry: it has one thread"));
}
END_TEST

static void require_path(const char *named, const char *expected) {
    PxPath path;
    px_profile_path(named, path);
    ck_assert_str_eq(path, expected);
}

START_TEST(the_option_comes_before_the_variable_and_the_cache) {
    clearenv();
    require_path(NULL, "");
    setenv("HOME", "/h", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    setenv("PIXLANE_PROFILE", "", 1);
    require_path(NULL, "/h/.cache/pixlane/profile");
    setenv("XDG_CACHE_HOME", "/c", 1);
    require_path(NULL, "/c/pixlane/profile");
    setenv("PIXLANE_PROFILE", "p", 1);
    require_path(NULL, "p");
    require_path("named", "named");
    require_path("", "");
}
END_TEST

START_TEST(tuners_that_save_at_once_lose_nothing) {
    enum { WRITERS = 4, EACH = 6 };
    const Path path = new_path();
    PxEntry entry = entry_for("blur=3", 1);
    for (uint32_t writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        PxNote note;
        for (uint32_t i = 0; i < EACH; i++) {
            px_line_set(entry.key.kernels, "%u.%u", writer, i);
            if (px_profile_save(path.text, &entry, note) != PXL_OK)
                _exit(1);
        }
        _exit(0);
    }
    for (int how = 0; wait(&how) > 0;)
        ck_assert_int_eq(how, 0);
    const PxText text = text_of_file(path.text);
    uint32_t entries = 0;
    for (PxSection section = {0}; px_next_section(&text, &section);)
        entries += section.kind == PX_SECTION_ENTRY;
    ck_assert_uint_eq(entries, (size_t)WRITERS * EACH);
    free(text.data);
}
END_TEST

/* The file size limit ends the writer in the middle of its draft, while it holds the lock. */
START_TEST(a_writer_that_dies_leaves_no_lock_and_no_half_file) {
    const Path path = new_path();
    save(&path, entry_for("blur=3", 3));
    const PxText before = text_of_file(path.text);
    const PxEntry entry = entry_for("blur=5", 5);
    if (fork() == 0) {
        PxNote note;
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
        (void)signal(SIGXFSZ, SIG_DFL);
        _exit(px_profile_save(path.text, &entry, note) == PXL_OK);
    }
    int how = 0;
    ck_assert(wait(&how) > 0 && WIFSIGNALED(how));
    const PxText after = text_of_file(path.text);
    ck_assert_str_eq(after.data, before.data);
    save(&path, entry);
    ck_assert(look_up(&path, "blur=3").path && look_up(&path, "blur=5").path);
    char draft[TEST_PATH_BYTES + 16];
    (void)snprintf(draft, sizeof draft, "%s.pixlane-draft", path.text);
    ck_assert_int_ne(access(draft, F_OK), 0);
    free(before.data);
    free(after.data);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("profile");
    TCase *tests = tcase_create("profile");
    tcase_add_test(tests, format_1_is_read_as_it_was_written);
    tcase_add_test(tests, no_flipped_bit_and_no_cut_is_trusted);
    tcase_add_test(tests, a_key_names_the_work_and_not_its_spelling);
    tcase_add_test(tests, stored_keys_of_motion_still_match);
    tcase_add_loop_test(tests, editors_may_save_it_as_they_like, 0, 7);
    tcase_add_test(tests, stale_foreign_and_unreadable_entries_are_ignored_with_a_note);
    tcase_add_loop_test(tests, an_edited_entry_counts_only_without_its_check_and_within_the_limits,
                        0, 8);
    tcase_add_test(tests, rewriting_keeps_all_that_is_not_understood);
    tcase_add_test(tests, a_file_that_is_no_profile_is_kept_under_another_name);
    tcase_add_test(tests, links_and_modes_stay_and_folders_are_made);
    tcase_add_test(tests, a_writable_profile_in_a_read_only_folder_is_refused_before_the_search);
    tcase_add_test(tests, the_system_profile_is_read_after_the_users);
    tcase_add_test(tests, a_stale_entry_does_not_hide_the_system_profiles);
    tcase_add_test(tests, the_option_comes_before_the_variable_and_the_cache);
    tcase_add_test(tests, tuners_that_save_at_once_lose_nothing);
    tcase_add_test(tests, a_writer_that_dies_leaves_no_lock_and_no_half_file);
    suite_add_tcase(suite, tests);
    return suite;
}
