/* The recorder through the library: triggers, lead-ins, splitting, and a disk that misbehaves. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "disk.h"
#include "io/write/keeper.h"
#include "io/write/own_names.h"
#include "io/write/spool.h"
#include "support/support.h"

#define MS INT64_C(1000000)
enum { SIDE = 8, FRAME_BYTES = SIDE * SIDE, FRAMES = 100 };

/* A job on gray frames at 25 a second, each filled with its number. */
typedef struct Scene {
    Path folder, name;
    bool piped;
    const char *signals; /* before which frames the job is triggered, as in " 10 50 " */
    uint32_t slow_until; /* the disk's slow call lasts until this frame is done */
    pxl_job_output output;

    pxl_job *job;
    uint32_t done, queued, closed;
    pxl_job_info info;
} Scene;

static void hear_event(void *context, const pxl_event *event) {
    Scene *scene = context;
    if (event->kind != PXL_EVENT_FILE_CLOSED)
        return;
    REQUIRE(access(event->path, F_OK) == 0, "%s", event->path);
    scene->closed++;
    disk_note('!');
}

static pxl_status hear_frame(void *context, const pxl_packet *input, const pxl_result *results) {
    (void)input;
    Scene *scene = context;
    scene->queued += results->fate == PXL_FATE_QUEUED;
    if (++scene->done == scene->slow_until) {
        sem_wait(&disk.entered);
        sem_post(&disk.gate);
    }
    if (scene->signals && strstr(scene->signals, FORMATTED(" %u ", scene->done)))
        pxl_job_trigger(scene->job);
    return PXL_OK;
}

static Scene scene_for(const char *name, pxl_job_output output) {
    disk_reset();
    Scene scene = {temp_folder(), .output = output};
    scene.name = path_in(&scene.folder, name);
    return scene;
}

static pxl_status run_scene(void *context) {
    Scene *scene = context;
    static uint8_t frames[FRAMES][FRAME_BYTES];
    for (size_t i = 0; i < FRAMES; i++)
        memset(frames[i], (int)i, FRAME_BYTES);
    int ends[2] = {-1, -1};
    if (scene->piped)
        REQUIRE(pipe(ends) == 0, "no pipe");
    else
        ends[0] = dup(ends[1] = open("/tmp", O_TMPFILE | O_RDWR, 0600));
    REQUIRE(write(ends[1], frames, sizeof frames) == sizeof frames, "the input is not written");
    const char *input = scene->piped ? "-" : FORMATTED("/proc/self/fd/%d", ends[0]);
    REQUIRE(close(ends[1]) == 0 && dup2(ends[0], STDIN_FILENO) == 0, "no standard input");

    scene->output.name = scene->name.text;
    scene->done = scene->queued = scene->closed = 0;
    const pxl_job_options options = {&input,
                                     1,
                                     {PXL_FORMAT_GRAY, .width = SIDE, .height = SIDE},
                                     .outputs = &scene->output,
                                     .output_count = 1,
                                     .pipeline = {PXL_BACKEND_CPU, .threads = 1},
                                     .context = scene,
                                     .event = hear_event,
                                     .frame_done = hear_frame};
    pxl_status status = pxl_job_create(&options, &scene->job);
    if (status == PXL_OK)
        status = pxl_job_run(scene->job);
    pxl_job_get_info(scene->job, &scene->info);
    pxl_job_destroy(scene->job);
    (void)close(ends[0]);
    return status;
}

/* The frames of the raw files 1.raw, 2.raw and so on, as in "3-5,9-9 - 20-30"; "-" is no file. */
static const char *runs_in(const Path *folder, uint32_t files) {
    static char text[1024];
    char *to = text;
    for (uint32_t number = 1; number <= files; number++) {
        const Path path = path_in(folder, FORMATTED("%u.raw", number));
        size_t bytes = 0;
        uint8_t *data = access(path.text, F_OK) == 0 ? read_file(path.text, &bytes) : NULL;
        REQUIRE(bytes % FRAME_BYTES == 0, "%s ends in mid-frame", path.text);
        for (size_t at = 0, first = 0; data && at < bytes; at += FRAME_BYTES) {
            if (at + FRAME_BYTES < bytes && data[at + FRAME_BYTES] == data[at] + 1)
                continue;
            to += sprintf(to, "%s%u-%u", first ? "," : "", data[first], data[at]);
            first = at + FRAME_BYTES;
        }
        to += sprintf(to, "%s%s", data ? "" : "-", number < files ? " " : "");
        free(data);
    }
    return text;
}

static const pxl_job_output clips = {
    .when = PXL_WHEN_SIGNAL, .hold_ns = 200 * MS, .before_ns = 400 * MS, .split_events = true};

START_TEST(each_trigger_gets_a_clip_with_its_lead_in_and_no_frame_twice) {
    for (int piped = 0; piped <= 1; piped++) {
        Scene scene = scene_for("%d.raw", clips);
        scene.piped = piped;
        scene.signals = " 3 30 33 42 98 ";
        REQUIRE_OK(run_scene(&scene));
        ck_assert_str_eq(runs_in(&scene.folder, 5), "0-8 20-38 39-47 88-99 -");
        ck_assert_uint_eq(scene.closed, 4);
        ck_assert_uint_eq(scene.info.outputs[0].frames, 9 + 19 + 9 + 12);
        ck_assert_uint_eq(scene.info.frames_out, scene.info.outputs[0].frames);
    }
}
END_TEST

START_TEST(a_long_event_is_split_from_its_own_start) {
    Scene scene = scene_for("%d.raw", clips);
    scene.output.sink.split_ns = 480 * MS;
    scene.signals = " 20 25 50 ";
    REQUIRE_OK(run_scene(&scene));
    ck_assert_str_eq(runs_in(&scene.folder, 5), "10-21 22-30 40-51 52-55 -");
}
END_TEST

START_TEST(a_signal_waits_for_a_frame_that_the_output_takes) {
    Scene scene = scene_for("1.raw", (pxl_job_output){.when = PXL_WHEN_SIGNAL, .max_rate = {1, 1}});
    scene.signals = " 3 4 60 ";
    REQUIRE_OK(run_scene(&scene));
    ck_assert_str_eq(runs_in(&scene.folder, 1), "25-25,75-75");
}
END_TEST

START_TEST(a_clip_and_its_folders_are_synced_before_it_is_announced) {
    Scene scene = scene_for("%d/clip.raw", (pxl_job_output){.sink.split_ns = 2000 * MS});
    REQUIRE_OK(run_scene(&scene));
    ck_assert_str_eq(disk.diary, "fdd!fdd!");
    /* What cannot be had again is synced while it grows, too. */
    scene = scene_for("clip.avi", (pxl_job_output){0});
    scene.piped = true;
    REQUIRE_OK(run_scene(&scene));
    REQUIRE(strncmp(disk.diary, "fdf", 3) == 0 && strstr(disk.diary, "fd!"), "%s", disk.diary);
}
END_TEST

/* If the job waited for the disk, it would never reach the frame that lets the disk go on. */
START_TEST(a_busy_disk_holds_up_no_frame) {
    Scene scene;
    for (unsigned passes = 0; passes < 4; passes++) {
        scene = scene_for("%d.raw", (pxl_job_output){.sink.split_ns = 1000 * MS});
        scene.piped = true;
        scene.slow_until = FRAMES;
        disk.slow = DISK_SYNC;
        disk.passes = passes;
        REQUIRE_OK(run_scene(&scene));
        ck_assert_str_eq(runs_in(&scene.folder, 5), "0-24 25-49 50-74 75-99 -");
        ck_assert_uint_ge(scene.queued, 75);
        ck_assert_uint_eq(scene.info.outputs[0].frames, FRAMES);
    }
    scene.output.sink.keep_bytes = (uint64_t)FRAMES * FRAME_BYTES;
    disk_reset();
    disk.slow = DISK_DELETE;
    REQUIRE_OK(run_scene(&scene));
    ck_assert_str_eq(runs_in(&scene.folder, 8), "- - - - 0-24 25-49 50-74 75-99");

    scene = scene_for("%d.raw", clips);
    scene.piped = true;
    scene.signals = " 30 60 ";
    scene.slow_until = FRAMES;
    disk.slow = DISK_WRITE;
    REQUIRE_OK(run_scene(&scene));
    ck_assert_str_eq(runs_in(&scene.folder, 3), "20-35 50-65 -");
}
END_TEST

START_TEST(a_failure_of_the_thread_fails_the_job_and_keeps_the_frames) {
    Scene scene = scene_for("%d.raw", (pxl_job_output){.sink.split_ns = 1000 * MS});
    scene.piped = true;
    disk.sync_fails = true;
    REQUIRE_FAILURE(run_scene(&scene), PXL_ERROR_IO, "1.raw: cannot write");
    ck_assert_str_eq(runs_in(&scene.folder, 2),
                     FORMATTED("0-%u -", (uint32_t)scene.info.outputs[0].frames - 1));
    ck_assert_uint_eq(scene.closed, 0);
}
END_TEST

START_TEST(a_full_disk_costs_the_oldest_files_and_never_the_open_one) {
    Scene scene = scene_for(
        "%d.raw", (pxl_job_output){.sink = {.split_ns = 1000 * MS, .keep_bytes = 1 << 30}});
    disk.folder = scene.folder.text;
    disk.capacity = 60 * FRAME_BYTES + 7;
    REQUIRE_OK(run_scene(&scene));
    ck_assert_str_eq(runs_in(&scene.folder, 4), "- - 50-74 75-99");

    scene.output.sink.split_ns = 10000 * MS;
    REQUIRE_FAILURE(run_scene(&scene), PXL_ERROR_IO, "No space");
    ck_assert_str_eq(runs_in(&scene.folder, 5), "- - - - 0-59");
}
END_TEST

START_TEST(running_out_of_memory_leaks_nothing) {
    Scene scene = scene_for("%d.raw", clips);
    scene.output.before_ns = 40 * MS;
    scene.output.max_rate = (pxl_ratio){2, 1};
    scene.output.sink.keep_bytes = 1;
    scene.signals = " 20 70 ";
    ck_assert_uint_gt(fail_each_allocation(run_scene, &scene), 10);
}
END_TEST

/* ---- Sinks ---- */

/* Feeds a sink frames 40 ms apart. In `script` a capital is a key frame; E and e belong to an
 * event, and N and n to none. */
static const char *record_script(const char *script, int64_t before_ns, int64_t split_ns) {
    const Path folder = temp_folder();
    PxLateCounts late = {0};
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open("test:bars", NULL, &source));
    const PxSinkOwner owner = {.before_ns = before_ns, .split_events = true, .late = &late};
    pxl_sink *sink = NULL;
    REQUIRE_OK(px_sink_open(path_in(&folder, "%d.raw").text,
                            &(pxl_sink_options){.source = source, .split_ns = split_ns}, owner,
                            &sink));
    pxl_packet packet = {frame_new(desc_of(PXL_FORMAT_GRAY, SIDE, SIDE))};
    for (uint8_t i = 0; script[i] != '\0'; i++) {
        frame_fill(&packet.frame, i);
        packet.frame.timestamp_ns = 40 * MS * i;
        packet.dependent = script[i] >= 'a';
        REQUIRE_OK(px_sink_cue(sink, (script[i] | 0x20) == 'e' ? PX_FIRST_EVENT : PX_NO_EVENT));
        REQUIRE_OK(pxl_sink_write_packet(sink, &packet));
    }
    REQUIRE_OK(pxl_sink_close(sink));
    pxl_source_close(source);
    frame_free(&packet.frame);
    return runs_in(&folder, 3);
}

START_TEST(files_and_lead_ins_begin_with_a_key_frame) {
    ck_assert_str_eq(record_script("NnnnNnnnNnee", 80 * MS, 0), "8-11 - -");
    ck_assert_str_eq(record_script("NnnnNnnnNnee", 120 * MS, 0), "4-11 - -");
    ck_assert_str_eq(record_script("eeEennNnee", 400 * MS, 0), "2-3 6-9 -");
    ck_assert_str_eq(record_script("EenneeEe", 400 * MS, 0), "0-1 6-7 -");
    ck_assert_str_eq(record_script("EeeEeeEeeEe", 0, 160 * MS), "0-5 6-8 9-10");
}
END_TEST

static void count_note(void *count, const char *text) {
    *(uint32_t *)count += strstr(text, "64 MiB") != NULL;
}

START_TEST(a_lead_in_stays_within_its_memory) {
    enum { BYTES = 4096 * 1024, HELD = PX_LEAD_IN_BYTES / BYTES - 1 };
    PxLateCounts late = {0};
    uint32_t notes = 0;
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open("test:bars", NULL, &source));
    pxl_sink *sink = NULL;
    REQUIRE_OK(px_sink_open(
        "/dev/null",
        &(pxl_sink_options){.source = source, .note = count_note, .note_context = &notes},
        (PxSinkOwner){.before_ns = INT64_MAX, .late = &late}, &sink));
    pxl_frame frame = frame_new(desc_of(PXL_FORMAT_GRAY, 4096, 1024));
    for (uint32_t i = 0; i <= HELD + 3; i++) {
        REQUIRE_OK(px_sink_cue(sink, i < HELD + 3 ? PX_NO_EVENT : PX_FIRST_EVENT));
        REQUIRE_OK(pxl_sink_write(sink, &frame));
    }
    REQUIRE_OK(pxl_sink_close(sink));
    pxl_source_close(source);
    frame_free(&frame);
    ck_assert_uint_eq(late.written, HELD);
    ck_assert_uint_eq(notes, 1);
}
END_TEST

/* Writes an AVI of frames at these times, up to a negative one. */
static Path write_avi(pxl_ratio rate, int64_t wall_clock_ns, const int32_t *times_ms) {
    const Path folder = temp_folder(), path = path_in(&folder, "a.avi");
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open(path.text, NULL, &sink));
    pxl_packet packet = {frame_random(desc_of(PXL_FORMAT_GRAY, SIDE, SIDE), 1), .rate = rate};
    packet.frame.wall_clock_ns = wall_clock_ns;
    for (; *times_ms >= 0; times_ms++) {
        packet.frame.timestamp_ns = *times_ms * MS;
        REQUIRE_OK(pxl_sink_write_packet(sink, &packet));
    }
    REQUIRE_OK(pxl_sink_close(sink));
    frame_free(&packet.frame);
    return path;
}

static const char *times_in(Path path) {
    static char text[512];
    text[0] = '\0';
    pxl_source *source = NULL;
    pxl_packet packet;
    if (pxl_source_open(path.text, NULL, &source) != PXL_OK)
        return text;
    for (char *to = text; pxl_source_next(source, &packet) == PXL_OK;) {
        to += sprintf(to, "%d ", (int)((packet.frame.timestamp_ns + MS / 2) / MS));
        pxl_source_release(source, &packet);
    }
    pxl_source_close(source);
    return text;
}

#define PLAYED(fps, wall_clock_ns, ...) \
    times_in(write_avi((pxl_ratio){fps, 1}, wall_clock_ns, (const int32_t[]){__VA_ARGS__, -1}))

START_TEST(an_avi_keeps_time) {
    ck_assert_str_eq(PLAYED(25, 0, 500, 540, 660, 700), "0 40 160 200 ");
    /* Jitter leaves no gap. */
    ck_assert_str_eq(PLAYED(25, 0, 0, 65, 72, 145, 160), "0 40 80 120 160 ");
    /* Frames with no times, a clock that goes back, and one that leaps. */
    ck_assert_str_eq(PLAYED(0, 0, 0, 0, 0), "0 40 80 ");
    ck_assert_str_eq(PLAYED(25, 0, 900, 940, 100, 180, 2000000000), "0 40 80 160 200 ");
    /* A camera that does not tell its rate, and one that is faster than it says. */
    ck_assert_str_eq(PLAYED(0, 1, 0, 100, 200, 350), "0 100 200 350 ");
    ck_assert_str_eq(PLAYED(10, 1, 0, 50, 100, 150, 200, 250), "0 50 100 150 200 250 ");
}
END_TEST

START_TEST(an_avi_that_is_cut_anywhere_gives_its_whole_frames) {
    const Path path = write_avi((pxl_ratio){25, 1}, 0, (const int32_t[]){0, 40, 160, -1});
    size_t bytes = 0;
    uint8_t *data = read_file(path.text, &bytes);
    const char *all = "0 40 160 ";
    const size_t lengths[] = {0, 2, 5, 9};
    const uint8_t *movi = memmem(data, bytes, "movi", 4);
    for (size_t cut = bytes; cut >= (size_t)(movi - data); cut -= TEST_EMULATED ? 7 : 1) {
        size_t whole = 0;
        for (const uint8_t *at = movi; at + 2 <= data + cut; at++)
            whole += at[0] == 0xFF && at[1] == 0xD9;
        REQUIRE(truncate(path.text, (off_t)cut) == 0, "it is not cut");
        const char *got = times_in(path);
        /* A frame that lacks only its end marker counts too. */
        REQUIRE(strlen(got) >= lengths[whole] && strncmp(got, all, strlen(got)) == 0,
                "cut at %zu: %s", cut, got);
    }
    free(data);
}
END_TEST

/* ---- Names and sizes ---- */

/* Two files of an earlier run, then two of this one, between which the clock is set. */
START_TEST(files_go_in_the_order_of_writing_when_the_clock_jumps) {
    static const time_t seconds[][4] = {{1700000000, 1700000100, 20, 1700000200},
                                        {7000, 8000, 1700000000, 20},
                                        {1600000000, 1600000100, 1700003600, 1700000000}};
    for (size_t i = 0; i < PX_COUNT(seconds); i++) {
        const Path folder = temp_folder(), name = path_in(&folder, "%-d.raw");
        const PxPattern pattern = px_pattern_parse(name.text, true);
        pxl_sink *sink = NULL;
        PxKeeper *keeper = NULL;
        REQUIRE_OK(pxl_sink_open("null:", &(pxl_sink_options){.keep_bytes = 1 << 20}, &sink));
        REQUIRE_OK(px_keeper_create(sink, &pattern, true, &keeper));
        for (uint32_t n = 0; n < 4; n++) {
            const int fd =
                open(path_in(&folder, FORMATTED("%u.raw", n + 1)).text, O_WRONLY | O_CREAT, 0600);
            const struct timespec times[] = {{seconds[i][n]}, {seconds[i][n]}};
            REQUIRE(ftruncate(fd, FRAME_BYTES) == 0 && futimens(fd, times) == 0, "no file");
            px_keeper_begin_file(n >= 2 ? keeper : NULL, fd);
            (void)close(fd);
        }
        ck_assert(px_keeper_make_room(keeper, ENOSPC, &(uint32_t){0}));
        ck_assert_str_eq(runs_in(&folder, 4), "- 0-0 0-0 0-0");
        ck_assert(px_keeper_make_room(keeper, ENOSPC, &(uint32_t){0}));
        ck_assert_str_eq(runs_in(&folder, 4), "- - 0-0 0-0");
        px_keeper_destroy(keeper);
        REQUIRE_OK(pxl_sink_close(sink));
    }
}
END_TEST

START_TEST(only_names_that_the_pattern_could_make_are_its_own) {
    static const struct {
        const char *pattern, *own, *foreign;
    } cases[] = {
        {"c%04d.avi", "c0000.avi c0012.avi c12345.avi",
         "c12.avi c01234.avi c0012.avi.bak C0012.avi c00a2.avi c.avi xc0012.avi c-012.avi"},
        {"{n}1.jpg", "01.jpg 111.jpg", "1.jpg 011.jpg 99999999999999999999991.jpg"},
        {"{n}/{n:3}.jpg", "7/007.jpg", "7/008.jpg 7/7.jpg 7 7/007.jpg/1"},
        {"%Y%m%d/%F_%R.avi", "20240229/2024-02-29_23:59.avi 20240101/2024-01-01_00:00-12.avi",
         "20240230/2024-02-30_23:59.avi 20240101/2024-01-02_00:00.avi "
         "20241301/2024-13-01_00:00.avi 20240101/2024-01-01_24:00.avi "
         "20240101/2024-01-01_00:00-1.avi 20240101/2024-01-01_00:00-02.avi"},
        {"%a-%b%-d_%I%p%%.y4m", "Sun-Dec3_12AM%.y4m Mon-May31_01PM%.y4m",
         "Sun-Dec03_12AM%.y4m Fun-Dec3_12AM%.y4m Sun-Dec3_13AM%.y4m Sun-Dec3_12AM.y4m"},
    };
    for (size_t i = 0; i < 2 * PX_COUNT(cases); i++) {
        const PxPattern pattern = px_pattern_parse(cases[i / 2].pattern, true);
        REQUIRE_OK(px_own_names_check(&pattern));
        for (const char *at = i % 2 ? cases[i / 2].own : cases[i / 2].foreign; *at != '\0';) {
            const int length = (int)strcspn(at, " ");
            const char *name = FORMATTED("%.*s", length, at);
            REQUIRE(px_is_own_name(&pattern, name, pattern.counts ? PX_OWN_FILE : PX_OWN_STREAM,
                                   &(uint64_t){0}) == i % 2,
                    "%s for %s", name, pattern.text);
            at += length + (at[length] == ' ');
        }
    }
}
END_TEST

START_TEST(sizes_are_read_as_people_type_them) {
    static const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {{"500M", 500 << 20},
                 {"1.5g", 3U << 29},
                 {"8 GiB", 8ULL << 30},
                 {"2TB", 2000000000000},
                 {".5k", 512},
                 {"4096", 4096},
                 {"10B", 10},
                 {"10"},
                 {""},
                 {"G"},
                 {"0M"},
                 {"-1G"},
                 {"1,5G"},
                 {"1.2.3G"},
                 {"7d"},
                 {"1Gx"},
                 {"80%"},
                 {"1e9"},
                 {"99999999T"}};
    for (size_t i = 0; i < PX_COUNT(sizes); i++) {
        uint64_t bytes = 0;
        const pxl_status status = pxl_bytes_parse(sizes[i].text, &bytes);
        REQUIRE(bytes == sizes[i].bytes && status == (bytes ? PXL_OK : PXL_ERROR_USAGE), "%s",
                sizes[i].text);
    }
}
END_TEST

SUITE(each_trigger_gets_a_clip_with_its_lead_in_and_no_frame_twice,
      a_long_event_is_split_from_its_own_start, a_signal_waits_for_a_frame_that_the_output_takes,
      a_clip_and_its_folders_are_synced_before_it_is_announced, a_busy_disk_holds_up_no_frame,
      a_failure_of_the_thread_fails_the_job_and_keeps_the_frames,
      a_full_disk_costs_the_oldest_files_and_never_the_open_one,
      running_out_of_memory_leaks_nothing, files_and_lead_ins_begin_with_a_key_frame,
      a_lead_in_stays_within_its_memory, an_avi_keeps_time,
      an_avi_that_is_cut_anywhere_gives_its_whole_frames,
      files_go_in_the_order_of_writing_when_the_clock_jumps,
      only_names_that_the_pattern_could_make_are_its_own, sizes_are_read_as_people_type_them)
