/* The store of the files that stages name, without any stage. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/files.h"
#include "support/support.h"

static PxFileStore *store_of(pxl_pipeline_options options) {
    REQUIRE_OK(px_use_store(&options));
    return options.file_store;
}

START_TEST(a_file_is_read_once_while_it_is_held) {
    const Path folder = temp_folder(), path = path_in(&folder, "a.txt");
    PxFileStore *store = store_of((pxl_pipeline_options){0});
    PxArena first = {0}, second = {0};
    PxTable contents;
    write_file(path.text, "old", 3);
    REQUIRE_OK(px_store_bytes(store, &first, path.text, 3, &contents));
    write_file(path.text, "new", 3);
    REQUIRE_OK(px_store_bytes(store, &second, path.text, 3, &contents));
    px_arena_free(&first);
    ck_assert_str_eq(contents.data, "old");
    ck_assert_uint_eq(contents.bytes, 3);
    REQUIRE_FAILURE(px_store_bytes(store, &second, path.text, 2, &contents), PXL_ERROR_LIMIT,
                    "limit of 2 bytes");
    px_arena_reset(&second);
    REQUIRE_OK(px_store_bytes(store, &second, path.text, 3, &contents));
    px_store_release(store);
    ck_assert_str_eq(contents.data, "new");
    px_arena_free(&second);
}
END_TEST

START_TEST(what_is_too_large_or_would_block_is_refused) {
    const Path folder = temp_folder(), huge = path_in(&folder, "huge");
    const Path fifo = path_in(&folder, "fifo"), missing = path_in(&folder, "*");
    write_file(huge.text, "", 0);
    ck_assert_int_eq(truncate(huge.text, 1 << 30), 0);
    ck_assert_int_eq(mkfifo(fifo.text, 0600), 0);
    PxFileStore *store = store_of((pxl_pipeline_options){0});
    PxArena holder = {0};
    PxTable contents;
    const pxl_frame *still = NULL;
    REQUIRE_FAILURE(px_store_bytes(store, &holder, huge.text, 1000, &contents), PXL_ERROR_LIMIT,
                    "limit of 1000 bytes");
    const char *const irregular[] = {folder.text, fifo.text, "/dev/zero"};
    for (size_t i = 0; i < PX_COUNT(irregular); i++) {
        REQUIRE_FAILURE(px_store_bytes(store, &holder, irregular[i], 9, &contents), PXL_ERROR_LIMIT,
                        "only regular files");
        REQUIRE_FAILURE(px_store_still(store, &holder, irregular[i], PXL_FORMAT_NONE, &still),
                        PXL_ERROR_LIMIT, "only regular files");
    }
    const char *const no_files[] = {missing.text, "-", "test:bars"};
    for (size_t i = 0; i < PX_COUNT(no_files); i++)
        REQUIRE_FAILURE(px_store_still(store, &holder, no_files[i], PXL_FORMAT_NONE, &still),
                        PXL_ERROR_IO, "No such file");
    px_arena_free(&holder);
    px_store_release(store);
}
END_TEST

START_TEST(what_is_supplied_is_copied_and_turned_upright) {
    const Path folder = temp_folder(), path = path_in(&folder, "a.txt");
    write_file(path.text, "real", 4);
    uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
    char text[] = "abc";
    const pxl_frame picture = {{PXL_FORMAT_GRAY, 3, 2, .orientation = 6}, {pixels}, {3}};
    const pxl_supplied_file supplied[] = {{"picture", &picture}, {"text", NULL, text, 2}};
    PxFileStore *store = store_of(
        (pxl_pipeline_options){.supplied = supplied, .supplied_count = 2, .no_files = true});
    memset(pixels, 0, sizeof pixels);
    text[0] = 'x';

    PxArena holder = {0};
    PxTable contents;
    const pxl_frame *still = NULL;
    REQUIRE_OK(px_store_bytes(store, &holder, "text", 9, &contents));
    ck_assert_str_eq(contents.data, "ab");
    REQUIRE_OK(px_store_still(store, &holder, "picture", PXL_FORMAT_NONE, &still));
    ck_assert_uint_eq(still->desc.width, 2);
    ck_assert_mem_eq(still->data[0], "\4\1\5\2\6\3", 6);
    REQUIRE_FAILURE(px_store_bytes(store, &holder, "picture", 9, &contents), PXL_ERROR_USAGE,
                    "as data");
    REQUIRE_FAILURE(px_store_bytes(store, &holder, path.text, 9, &contents), PXL_ERROR_USAGE,
                    "may not read files");
    px_arena_free(&holder);
    px_store_release(store);
}
END_TEST

static pxl_status read_converted_still(void *path) {
    pxl_pipeline_options options = {0};
    PxArena holder = {0};
    const pxl_frame *still = NULL;
    pxl_status status = px_use_store_for(&options, NULL, &holder);
    if (status == PXL_OK)
        status = px_store_still(options.file_store, &holder, path, PXL_FORMAT_RGBA, &still);
    REQUIRE(status != PXL_OK || memcmp(still->data[0], "aaa\377bbb\377", 8) == 0, "wrong pixels");
    px_arena_free(&holder);
    return status;
}

START_TEST(any_allocation_for_a_still_may_fail) {
    const Path folder = temp_folder();
    Path path = path_in(&folder, "a.pgm");
    write_file(path.text, "P5 2 1 255 ab", 13);
    REQUIRE_OK(read_converted_still(path.text));
    ck_assert_uint_ge(fail_each_allocation(read_converted_still, path.text), 10);
}
END_TEST

SUITE(a_file_is_read_once_while_it_is_held, what_is_too_large_or_would_block_is_refused,
      what_is_supplied_is_copied_and_turned_upright, any_allocation_for_a_still_may_fail)
