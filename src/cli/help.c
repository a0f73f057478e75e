/* --help and --version. */
#include <string.h>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/option.h"

enum { HELP_COLUMN = 28 };

static const char *const group_titles[GROUP_COUNT] = {
    [GROUP_JOB] = "The job",
    [GROUP_INPUT] = "Input",
    [GROUP_CAMERA] = "Cameras",
    [GROUP_OUTPUT] = "Each output (before its -o)",
    [GROUP_SPEED] = "Speed (the output's bytes stay the same)",
    [GROUP_KERNEL] = "Your own kernel (probe)",
    [GROUP_COMPARE] = "Comparing",
    [GROUP_REPORT] = "Reports",
};

static void print_group(FILE *file, OptionGroup group) {
    (void)fprintf(file, "\n%s:\n", group_titles[group]);
    for (const Option *option = options; option < options + option_count; option++) {
        if (option->group != group)
            continue;
        int column =
            option->letter ? fprintf(file, "  -%c, ", option->letter) : fprintf(file, "  ");
        column += fprintf(file, "%s %s", option->name, option->value ? option->value : "");
        const bool fits = column < HELP_COLUMN;
        (void)fprintf(file, "%s%*s%s\n", fits ? "" : "\n", HELP_COLUMN - (fits ? column : 0), "",
                      option->help);
    }
}

static void print_examples(FILE *file, const Command *command) {
    for (const char *line = command->examples; *line != '\0';) {
        const size_t length = strcspn(line, "\n");
        (void)fprintf(file, "  pixlane %s %.*s\n", command->name, (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static bool group_applies(OptionGroup group, const Command *command) {
    if (command && group == GROUP_KERNEL)
        return command->run == command_probe;
    if (command && group == GROUP_COMPARE)
        return command->run == command_compare;
    return !command || command->takes >= TAKES_JOB_OR_NOTHING || group == GROUP_REPORT ||
           (command->takes >= TAKES_INPUT && group == GROUP_INPUT);
}

void print_help(FILE *file, const Command *command) {
    const Command *first = command ? command : commands;
    const Command *end = command ? command + 1 : commands + command_count;
    if (!command)
        (void)fputs("pixlane takes camera frames through a chain of stages.\n\n", file);
    (void)fputs("Usage:\n", file);
    for (const Command *each = first; each < end; each++)
        (void)fprintf(file, "  pixlane %s %-*s  %s\n", each->name, 26 - (int)strlen(each->name),
                      each->arguments, each->summary);
    if (group_applies(GROUP_JOB, command))
        (void)fputs(
            "\n  JOB = -i INPUT [options] [-p STAGES] -o OUTPUT [[-p STAGES] -o OUTPUT]...\n"
            "  Only run needs an -o. 'pixlane list stages' describes the stages.\n",
            file);
    (void)fputs("\nExamples:\n", file);
    for (const Command *each = first; each < end; each++)
        print_examples(file, each);
    for (OptionGroup group = GROUP_JOB; group < GROUP_COUNT; group++)
        if (group_applies(group, command))
            print_group(file, group);
    (void)fputs("\nExit status: 0 done; 1 input, output or device failure, or compare found a\n"
                "difference; 2 wrong usage; 3 the named back end is unavailable.\n",
                file);
}

void print_version(const Arguments *args) {
    Json json = {stdout};
    if (args->json) {
        json_object(&json, NULL);
        json_string(&json, "version", pxl_version());
        json_array(&json, "cpu_backends");
    } else {
        (void)printf("pixlane %s\nCPU back ends:", pxl_version());
    }
    for (pxl_backend backend = PXL_BACKEND_SCALAR; pxl_backend_name(backend); backend++) {
        if (pxl_cpu_supports(backend) && args->json)
            json_string(&json, NULL, pxl_backend_name(backend));
        else if (pxl_cpu_supports(backend))
            (void)printf(" %s", pxl_backend_name(backend));
    }
    if (args->json) {
        json_close(&json);
        json_array(&json, "built_with");
    } else {
        (void)printf("\nBuilt with:");
    }
    for (uint32_t i = 0; pxl_build_part(i); i++) {
        if (args->json)
            json_string(&json, NULL, pxl_build_part(i));
        else
            (void)printf(" %s", pxl_build_part(i));
    }
    if (args->json) {
        json_close(&json);
        json_close(&json);
    } else {
        (void)putchar('\n');
    }
}
