/* The library's side of capture, against the stand-in drivers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "pixlane.h"
#include "support/support.h"

enum { HELD = 4 };

static pxl_source *open_camera(const char *words, bool reconnect) {
    setenv("FAKE_video0", words, 1);
    const pxl_source_options options = {
        .max_held = HELD, .timeout_ns = INT64_C(300000000000), .camera.reconnect = reconnect};
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open("/dev/video0", &options, &source));
    return source;
}

/* How many mappings of a driver's memory the process has, and whether `address` is in one. */
static uint32_t driver_mappings(const void *address, bool *inside) {
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps, "no maps");
    uint32_t count = 0;
    *inside = false;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        if (!strstr(line, "fake-video"))
            continue;
        char *rest = NULL;
        const uint64_t start = strtoull(line, &rest, 16);
        *inside |= start <= (uintptr_t)address && (uintptr_t)address < strtoull(rest + 1, NULL, 16);
        count++;
    }
    (void)fclose(maps);
    return count;
}

static int64_t control_value(pxl_camera *camera, const char *name) {
    pxl_camera_control control;
    for (uint32_t i = 0; pxl_camera_control_get(camera, i, &control); i++) {
        if (strcmp(control.name, name) == 0)
            return control.value;
    }
    ck_abort_msg("no control %s", name);
    return 0;
}

START_TEST(frames_are_lent_in_place_and_given_back_in_any_order) {
    pxl_source *source = open_camera("driver=uvc", false);
    pxl_packet packets[HELD];
    for (uint32_t i = 0; i < HELD; i++)
        REQUIRE_OK(pxl_source_next(source, &packets[i]));
    bool inside = false;
    (void)driver_mappings(packets[0].frame.data[0], &inside);
    ck_assert(inside);

    Random random = {1};
    allocations_watch(0);
    for (uint32_t number = HELD; number < 500; number++) {
        pxl_packet *packet = &RANDOM_ITEM(&random, packets);
        REQUIRE(packet->frame.data[0][100] == (uint8_t)packet->frame.sequence, "overwritten");
        pxl_source_release(source, packet);
        REQUIRE_OK(pxl_source_next(source, packet));
        REQUIRE(packet->frame.sequence == number, "frame %u is missing", number);
    }
    ck_assert_uint_eq(allocations_stop().calls, 0);
    pxl_source_close(source);
    ck_assert_uint_eq(driver_mappings(NULL, &inside), 0);
}
END_TEST

START_TEST(held_frames_outlive_a_disconnection_and_let_go_of_the_device) {
    pxl_source *source = open_camera("sequence=7 script=ggu replug=YUYV:32x24@30", true);
    pxl_packet packets[3];
    for (uint32_t i = 0; i < PX_COUNT(packets); i++)
        REQUIRE_OK(pxl_source_next(source, &packets[i]));
    ck_assert_uint_eq(packets[2].frame.desc.width, 32);
    for (uint32_t i = 0; i < 2; i++) {
        bool inside = true;
        (void)driver_mappings(packets[i].frame.data[0], &inside);
        ck_assert(!inside);
        ck_assert_uint_eq(frame_row(&packets[i].frame, 0, 47)[127], 7 + i);
    }
    pxl_source_release(source, &packets[0]); /* the other goes with the source */
    pxl_source_close(source);
}
END_TEST

START_TEST(controls_change_between_frames_and_survive_a_reconnection) {
    pxl_source *source = open_camera("script=ggu replug=YUYV:64x48@30", true);
    pxl_camera *camera = pxl_source_camera(source);
    pxl_frame frame;
    REQUIRE_OK(pxl_source_read(source, &frame));
    REQUIRE_OK(pxl_camera_set(camera, "exposure_auto=manual_mode"));
    REQUIRE_OK(pxl_camera_set(camera, "exposure_absolute=100"));
    REQUIRE_OK(pxl_source_read(source, &frame));
    REQUIRE_OK(pxl_camera_set(camera, "exposure_absolute=200"));
    REQUIRE_OK(pxl_camera_set(camera, "exposure_auto=manual_mode"));
    REQUIRE_FAILURE(pxl_camera_set(camera, "exposure_absolute=-1"), PXL_ERROR_USAGE, "/dev/video0");
    REQUIRE_OK(pxl_source_read(source, &frame));
    ck_assert_int_eq(control_value(camera, "exposure_absolute"), 200);
    pxl_source_close(source);

    REQUIRE_OK(pxl_source_open("test:bars", NULL, &source));
    REQUIRE_OK(pxl_source_read(source, &frame));
    ck_assert_ptr_null(pxl_source_camera(source));
    pxl_source_close(source);
}
END_TEST

/* A file with a JPEG whose markers are whole and whose scan is not. */
static Path undecodable_jpeg(void) {
    pxl_frame gray = frame_new(desc_of(PXL_FORMAT_GRAY, 64, 48));
    for (uint32_t i = 0; i < 64 * 48; i++)
        frame_row(&gray, 0, i / 64)[i % 64] = (uint8_t)(i * i);
    pxl_encoder *encoder = NULL;
    pxl_packet packet = {0};
    REQUIRE_OK(pxl_encoder_create(0, &encoder));
    REQUIRE_OK(pxl_encoder_run(encoder, &gray, &packet));
    const Path folder = temp_folder(), path = path_in(&folder, "frame");
    FILE *file = fopen(path.text, "wb");
    REQUIRE(file && fwrite(packet.jpeg, packet.jpeg_bytes - 200, 1, file) == 1 &&
                fwrite("\0\xff\xd9", 3, 1, file) == 1 && fclose(file) == 0,
            "cannot write");
    pxl_encoder_destroy(encoder);
    frame_free(&gray);
    return path;
}

typedef struct Listener {
    pxl_source *source;
    uint32_t outages, returns;
} Listener;

static void count_outages(void *context, const char *text) {
    Listener *listener = context;
    listener->returns += strstr(text, "is back") != NULL;
    listener->outages += strstr(text, "waiting for the camera: only damaged") != NULL;
}

static void open_undecodable(Listener *listener, bool reconnect) {
    char words[sizeof(Path) + 64];
    (void)snprintf(words, sizeof words, "modes=MJPG:64x48@30 frame=%s", undecodable_jpeg().text);
    setenv("FAKE_video0", words, 1);
    const pxl_source_options options = {.timeout_ns = 1000000000,
                                        .max_held = 5,
                                        .camera.reconnect = reconnect,
                                        .note = count_outages,
                                        .note_context = listener};
    REQUIRE_OK(pxl_source_open("/dev/video0", &options, &listener->source));
}

START_TEST(reading_times_out_if_no_frame_decodes) {
    Listener listener = {0};
    pxl_frame frame;
    open_undecodable(&listener, false);
    REQUIRE_FAILURE(pxl_source_read(listener.source, &frame), PXL_ERROR_TIMEOUT, "only damaged");
    pxl_source_close(listener.source);
}
END_TEST

START_TEST(holding_a_good_frame_after_damaged_ones_is_no_time_out) {
    Listener listener = {0};
    pxl_packet packets[5], kept, next;
    open_undecodable(&listener, false);
    for (size_t i = 0; i < PX_COUNT(packets); i++)
        REQUIRE_OK(pxl_source_next(listener.source, &packets[i]));
    for (size_t i = 0; i < PX_COUNT(packets); i++) {
        REQUIRE_OK(pxl_source_reject(listener.source, &packets[i]));
        pxl_source_release(listener.source, &packets[i]);
    }
    REQUIRE_OK(pxl_source_next(listener.source, &kept));
    nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 100000000}, NULL);
    REQUIRE_OK(pxl_source_next(listener.source, &next));
    pxl_source_close(listener.source);
}
END_TEST

START_TEST(a_camera_whose_frames_are_all_rejected_is_reconnected_and_back_once_one_is_kept) {
    Listener listener = {0};
    pxl_packet packet;
    open_undecodable(&listener, true);
    while (listener.outages == 0) {
        REQUIRE_OK(pxl_source_next(listener.source, &packet));
        REQUIRE_OK(pxl_source_reject(listener.source, &packet));
        pxl_source_release(listener.source, &packet);
    }
    for (uint32_t kept = 0; kept < 2; kept++) {
        REQUIRE_OK(pxl_source_next(listener.source, &packet));
        ck_assert_uint_eq(listener.returns, kept);
        pxl_source_release(listener.source, &packet);
    }
    pxl_source_close(listener.source);
}
END_TEST

START_TEST(modes_come_in_any_order_and_lists_respect_their_capacity) {
    setenv("FAKE_video0", "modes=YUYV:64x48@30,YUYV:32x24@30,MJPG:16x8@5", 1);
    setenv("FAKE_video3", "driver=metadata", 1);
    pxl_camera_info first;
    ck_assert_uint_eq(pxl_camera_list(NULL, 0), 2);
    ck_assert_uint_eq(pxl_camera_list(&first, 1), 2);
    pxl_camera *camera = NULL;
    REQUIRE_FAILURE(pxl_camera_open("/dev/null", &camera), PXL_ERROR_USAGE, "not a camera");
    REQUIRE_OK(pxl_camera_open(first.path, &camera));
    static const uint32_t order[] = {2, 2, 0, 3, 1, 1, 9, 0};
    for (size_t i = 0; i < PX_COUNT(order); i++) {
        pxl_camera_mode mode;
        ck_assert(pxl_camera_mode_get(camera, order[i], &mode) == (order[i] < 3));
        ck_assert(order[i] >= 3 || (mode.width == 64U >> order[i] && mode.jpeg == (order[i] == 2)));
    }
    pxl_camera_close(camera);
}
END_TEST

static pxl_status camera_to_display(void *context) {
    (void)context;
    pxl_source *source = NULL;
    pxl_sink *sink = NULL;
    pxl_frame frame;
    pxl_status status = pxl_source_open("/dev/video0", NULL, &source);
    if (status == PXL_OK)
        status = pxl_sink_open("/dev/video1", NULL, &sink);
    if (status == PXL_OK)
        status = pxl_source_read(source, &frame);
    if (status == PXL_OK)
        status = pxl_sink_write(sink, &frame);
    pxl_sink_abandon(sink);
    pxl_source_close(source);
    bool inside = false;
    REQUIRE(driver_mappings(NULL, &inside) == 0, "a buffer is still mapped");
    return status;
}

START_TEST(every_allocation_may_fail) {
    setenv("FAKE_video0", "driver=uvc", 1);
    setenv("FAKE_video1", "driver=output", 1);
    ck_assert_uint_gt(fail_each_allocation(camera_to_display, NULL), 10);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("capture");
    TCase *cases = tcase_create("capture");
    tcase_add_test(cases, frames_are_lent_in_place_and_given_back_in_any_order);
    tcase_add_test(cases, held_frames_outlive_a_disconnection_and_let_go_of_the_device);
    tcase_add_test(cases, controls_change_between_frames_and_survive_a_reconnection);
    tcase_add_test(cases, reading_times_out_if_no_frame_decodes);
    tcase_add_test(cases, holding_a_good_frame_after_damaged_ones_is_no_time_out);
    tcase_add_test(cases,
                   a_camera_whose_frames_are_all_rejected_is_reconnected_and_back_once_one_is_kept);
    tcase_add_test(cases, modes_come_in_any_order_and_lists_respect_their_capacity);
    tcase_add_test(cases, every_allocation_may_fail);
    suite_add_tcase(suite, cases);
    return suite;
}
