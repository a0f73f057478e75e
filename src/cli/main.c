#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/probe.h"

const Command commands[] = {
    {"run", "JOB", "process frames",
     "-i photo.jpg -p resize=640x0,rotate=90 -o small.jpg\n"
     "-i /dev/video0 --skip 25 --frames 1 -o full.jpg -p resize=320x0 -o thumb.jpg\n"
     "-i 'shots/*.jpg' -p resize=800x800:fit=inside -o '{name}-small.jpg'\n"
     "-i dump.raw --in-format nv12 --in-size 1920x1080 -p format=gray,sobel -o edges.y4m",
     TAKES_JOB, command_run},
    {"plan", "JOB", "say how the job would run, and why", "-i test:bars -p resize=640x0 -o out.jpg",
     TAKES_JOB, command_plan},
    {"tune", "JOB", "measure the ways to run it here, and save the fastest",
     "-i /dev/video0 -p resize=640x0 -o view.jpg", TAKES_JOB, command_tune},
    {"bench", "JOB", "time it on frames held in memory",
     "-i test:scene --in-size 1920x1080 -p format=bgra --threads 1", TAKES_JOB, command_bench},
    {"probe", "[JOB]", "the CPU, each OpenCL device, and whether local size matters",
     "-i test:scene -p format=gray,blur=5,sobel\n"
     "--kernel halve.cl --global 100x200",
     TAKES_JOB_OR_NOTHING, command_probe},
    {"info", "-i INPUT", "a file's format and frames; a camera's modes and controls",
     "-i /dev/video0", TAKES_INPUT, command_info},
    {"compare", "A B [-o DIFF]", "how two pictures or streams differ; -p applies to both",
     "board.png desktop.png --tolerance 1 -o diff.png\n"
     "board.raw desktop.y4m --in-format i420 --in-size 640x480",
     TAKES_TWO_INPUTS, command_compare},
    {"list", "stages|formats|cameras|encoders", "what there is to choose from", "stages",
     TAKES_WORD, command_list},
    {"selftest", "", "every code path here against the scalar one", "--backend cpu", TAKES_NOTHING,
     command_selftest},
};
const size_t command_count = COUNT(commands);

static int find_command(const char *name, const Command **command) {
    const char *names[COUNT(commands)];
    for (size_t i = 0; i < COUNT(commands); i++) {
        *command = &commands[i];
        names[i] = commands[i].name;
        if (strcmp(name, names[i]) == 0)
            return EXIT_DONE;
    }
    return fail_unknown("command", name, names, COUNT(names), "'pixlane --help' names them");
}

/* The arguments of another program's command would only give misleading errors. */
static int check_first_word(const char *word) {
    const Command *command = NULL;
    if (word[0] == '-' || strcmp(word, "help") == 0 || strcmp(word, "version") == 0)
        return EXIT_DONE;
    return find_command(word, &command);
}

static int dispatch(const Arguments *args) {
    const bool help = args->command && strcmp(args->command, "help") == 0;
    const char *name = help ? args->operand : args->command;
    const Command *command = NULL;
    if (args->version || (name && strcmp(name, "version") == 0)) {
        print_version(args);
        return EXIT_DONE;
    }
    if (name)
        TRY(find_command(name, &command));
    if (help || args->help) {
        print_help(stdout, command);
        return EXIT_DONE;
    }
    if (!command)
        return fail(EXIT_USAGE, "no command; try 'pixlane run -i INPUT -p STAGES -o OUTPUT', or "
                                "'pixlane --help'");
    TRY(check_kernel_options(args));
    if (command->takes == TAKES_TWO_INPUTS)
        return command->run(args);
    if (args->tolerance > 0)
        return fail(EXIT_USAGE, "--tolerance belongs to 'pixlane compare', not to %s", name);
    if (args->operand && command->takes == TAKES_INPUT && args->inputs.count == 0) {
        const char *input = args->operand;
        Arguments with_input = *args;
        with_input.inputs = (Texts){&input, 1};
        return command->run(&with_input);
    }
    if (args->operand && command->takes != TAKES_WORD)
        return arguments_refuse_word(args, args->operand);
    if (command->takes == TAKES_INPUT || command->takes == TAKES_JOB ||
        (command->takes == TAKES_JOB_OR_NOTHING &&
         (args->inputs.count || args->first || args->outputs[0].stages || args->outputs[0].path)))
        TRY(arguments_check(args));
    return command->run(args);
}

/* Otherwise a file could get the number of a closed stream, and with it the messages. Each is
 * opened the wrong way round, so that using it still fails. */
static void occupy_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)!open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int main(int argc, char **argv) {
    occupy_closed_streams();
    /* A closed pipe or a file size limit is then an error of the write, and outputs are closed. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    Arguments args = {0};
    int status = argc > 1 ? check_first_word(argv[1]) : EXIT_DONE;
    if (status == EXIT_DONE)
        status = arguments_parse(argc, argv, &args);
    message_set_quiet(args.quiet);
    if (status == EXIT_DONE)
        status = dispatch(&args);
    arguments_free(&args);
    wipe_progress();
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && status == EXIT_DONE)
        return fail(EXIT_FAILED, "standard output: %s", strerror(errno));
    return status;
}
