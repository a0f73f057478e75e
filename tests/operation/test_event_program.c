/* The runner of --on-event, with short time limits, and an unattended job from C. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "job/event_program.h"
#include "support/support.h"

static char notes[4096];

static void keep_note(void *context, const char *text) {
    (void)context;
    if (!strstr(notes, text))
        (void)snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n", text);
}

static void write_script(const char *body) {
    const Path folder = temp_folder();
    ck_assert_int_eq(chdir(folder.text), 0);
    const char *script = FORMATTED("#!/bin/sh\n%s\n", body);
    write_file("hook", script, strlen(script));
    ck_assert_int_eq(chmod("hook", 0755), 0);
}

static PxEventProgram *start(const char *body, int64_t second_ns) {
    write_script(body);
    PxEventProgram *program = NULL;
    REQUIRE_OK(px_event_program_start("./hook", second_ns, keep_note, NULL, &program));
    return program;
}

static void finish(PxEventProgram *program) {
    static const _Atomic bool hurry = true;
    px_event_program_finish(program, &hurry);
    ck_assert(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

static void require_file(const char *path, const char *expected) {
    char *text = (char *)read_file(path, NULL);
    ck_assert_str_eq(text, expected);
    free(text);
}

START_TEST(it_inherits_no_descriptor_and_no_signal_setting) {
    ck_assert_int_eq(dup2(STDIN_FILENO, 77), 77);
    (void)signal(SIGPIPE, SIG_IGN);
    /* glibc ignores two signals of its own, above 31, in whatever it spawns. */
    PxEventProgram *program =
        start("test -e /proc/self/fd/77 || exec grep -Ec '^Sig(Blk|Ign):.*[08]0{7}$' "
              "/proc/self/status >seen",
              100 * PX_NS_PER_SECOND);
    px_event_program_post(program, strdup("line\n"));
    finish(program);
    require_file("seen", "2\n");
}
END_TEST

/* The program never ends, and its child holds a pipe open for as long as it lives. */
START_TEST(hanging_ones_make_way_and_are_killed_with_their_children) {
    PxEventProgram *program =
        start("read line; exec >held; : >$line; sleep 1000 & wait", PX_NS_PER_SECOND / 5000);
    ck_assert_int_eq(mkfifo("held", 0600), 0);
    const int held = open("held", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    for (uint32_t i = 0; i <= PX_MOST_PROGRAMS; i++) {
        const char *name = FORMATTED("%u", i);
        px_event_program_post(program, strdup(name));
        while (access(name, F_OK) != 0)
            usleep(1000);
    }
    finish(program);
    ck_assert(strstr(notes, "killed") && !strstr(notes, "missed"));
    ck_assert_int_eq(poll(&(struct pollfd){held}, 1, -1), 1);
    close(held);
}
END_TEST

START_TEST(the_last_line_gets_through_a_full_queue) {
    PxEventProgram *program = start("rm hook; : >begun; sleep 1000", PX_NS_PER_SECOND / 20);
    px_event_program_post(program, strdup("first"));
    while (access("begun", F_OK) != 0)
        usleep(1000);
    /* No pipe holds this line, which gives it a note of its own. */
    char *last = calloc(1, 1 << 21);
    memset(last, 'x', (1 << 21) - 1);
    for (uint32_t i = 0; i < 20 * PX_MOST_WAITING_EVENTS; i++)
        px_event_program_post(program, strdup("line"));
    px_event_program_post(program, last);
    finish(program);
    ck_assert(strstr(notes, "missed events") && strstr(notes, strerror(EMSGSIZE)));
}
END_TEST

typedef struct Heard {
    pxl_event_kind kinds[8];
    uint32_t count;
} Heard;

static void hear(void *context, const pxl_event *event) {
    Heard *heard = context;
    if (event->kind >= PXL_EVENT_STARTED && heard->count < PX_COUNT(heard->kinds))
        heard->kinds[heard->count++] = event->kind;
}

START_TEST(a_job_has_events_and_reloads_without_the_command_line) {
    write_script("cat >>heard");
    const char *input = "test:bars";
    pxl_job_output output = {"a.raw"};
    Heard heard = {0};
    const pxl_job_options options = {&input,
                                     1,
                                     {PXL_FORMAT_GRAY, .width = 8, .height = 8},
                                     .outputs = &output,
                                     .output_count = 1,
                                     .frames = 1,
                                     .context = &heard,
                                     .event = hear,
                                     .events_file = "events",
                                     .on_event = "./hook"};
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&options, &job));
    ck_assert_int_ne(access("events", F_OK), 0);
    output.stages = "nothing";
    REQUIRE_FAILURE(pxl_job_reload(job, &options, true), PXL_ERROR_USAGE, "nothing");
    output.stages = "crop=2x1+0+0,expr=65";
    REQUIRE_OK(pxl_job_reload(job, &options, true));
    REQUIRE_OK(pxl_job_run(job));
    pxl_job_destroy(job);
    require_file("a.raw", "AA");
    ck_assert(heard.kinds[0] == PXL_EVENT_STARTED &&
              heard.kinds[heard.count - 1] == PXL_EVENT_STOPPED);
    char *lines = (char *)read_file("events", NULL);
    ck_assert(strstr(lines, "\"started\"") && strstr(lines, "\"stopped\""));
    require_file("heard", lines);
    free(lines);
    REQUIRE_FAILURE(pxl_job_reload(NULL, NULL, false), PXL_ERROR_USAGE, "NULL");
}
END_TEST

SUITE(it_inherits_no_descriptor_and_no_signal_setting,
      hanging_ones_make_way_and_are_killed_with_their_children,
      the_last_line_gets_through_a_full_queue,
      a_job_has_events_and_reloads_without_the_command_line)
