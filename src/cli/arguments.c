/* From argv to a job. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/job_file.h"
#include "cli/message.h"
#include "cli/option.h"

/* One output's options, by their rows of the table: the value as typed, or NULL if not given. */
typedef struct Given {
    const char *values[MAX_OPTIONS];
} Given;

typedef struct Parser {
    Arguments *args;
    char **next;             /* ends with NULL */
    OutputArguments pending; /* output options wait here for their -o */
    Given pending_given, first_given;
    const Option *last_pending; /* NULL if none waits */
    uint32_t last_pending_line; /* in the job file, or 0 */
    uint32_t line;              /* likewise, of the option in hand */
    uint32_t times_given[MAX_OPTIONS];
} Parser;

static int fail_unknown_option(const char *word, size_t length) {
    const char *names[MAX_OPTIONS];
    char typed[64];
    const size_t dashes = strspn(word, "-");
    for (size_t i = 0; i < option_count; i++)
        names[i] = options[i].name + 2;
    (void)snprintf(typed, sizeof typed, "%.*s", (int)(length - dashes), word + dashes);
    const char *nearest = pxl_nearest_name(typed, names, option_count);
    if (nearest)
        return fail(EXIT_USAGE, "unknown option '%.*s'; did you mean '--%s'?", (int)length, word,
                    nearest);
    return fail(EXIT_USAGE, "unknown option '%.*s'; 'pixlane --help' names them", (int)length,
                word);
}

/* By the first `length` letters of `word`. */
static const Option *find_option(const char *word, size_t length) {
    for (const Option *option = options; option < options + option_count; option++)
        if ((length == 2 && word[0] == '-' && word[1] == option->letter) ||
            (strncmp(word, option->name, length) == 0 && option->name[length] == '\0'))
            return option;
    return NULL;
}

static int fail_twice(const Option *option) {
    if (option->letter == 'p')
        return fail(EXIT_USAGE, "-p is given twice for one output; join the stages with a comma, "
                                "or give each -p its own -o");
    return fail(EXIT_USAGE, "%s is given twice for one output; it belongs to the next -o",
                option->name);
}

static int take_output_option(Parser *parser, const Option *option, const char *value) {
    const char **given = &parser->pending_given.values[option - options];
    if (*given)
        return fail_twice(option);
    TRY(option_store(option, value, (char *)&parser->pending + option->offset));
    *given = value ? value : "";
    parser->last_pending = option;
    parser->last_pending_line = parser->line;
    if (option->letter != 'o')
        return EXIT_DONE;

    Arguments *args = parser->args;
    if (args->output_count == PXL_MAX_OUTPUTS)
        return fail(EXIT_USAGE, "%s: past the limit of %d outputs", value, PXL_MAX_OUTPUTS);
    if (args->output_count == 0)
        parser->first_given = parser->pending_given;
    args->outputs[args->output_count++] = parser->pending;
    parser->pending = (OutputArguments){0};
    parser->pending_given = (Given){0};
    parser->last_pending = NULL;
    return EXIT_DONE;
}

/* A sum, so that moving a line of a job file changes it only if that changes the job. */
static void add_to_digest(Parser *parser, const Option *option, const char *value) {
    const size_t row = (size_t)(option - options);
    const uint64_t place =
        option->per_output ? parser->args->output_count : parser->times_given[row]++;
    uint64_t hash = (place + 1) << 8 | row;
    do {
        hash = (hash ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15) + (uint8_t)*value;
    } while (*value++ != '\0');
    parser->args->digest += hash;
}

static int take_option(Parser *parser, const char *word) {
    const size_t length = strcspn(word, "=");
    const Option *option = find_option(word, length);
    if (!option)
        return fail_unknown_option(word, length);
    const char *value = word[length] == '=' ? word + length + 1 : NULL;
    if (!option->value && value)
        return fail(EXIT_USAGE, "%s takes no value", option->name);
    if (option->value && !value && *parser->next &&
        !find_option(*parser->next, strlen(*parser->next)))
        value = *parser->next++;
    if (option->value && (!value || (*value == '\0' && option->letter != 'p')))
        return fail(EXIT_USAGE, "%.*s needs a value: %s", (int)length, word, option->value);
    const bool is_first = !option->per_output && option->offset == offsetof(Arguments, first);
    if (option->letter != 'p' && !is_first)
        add_to_digest(parser, option, value ? value : "");
    else if (parser->line) /* the job would find the same fault, but not its line */
        TRY(check(pxl_stages_check(value), NULL));
    if (option->per_output)
        return take_output_option(parser, option, value);
    /* A later value usually replaces an earlier one, but a privacy mask must not get lost so. */
    if (is_first && parser->args->first)
        return fail(EXIT_USAGE, "--first is given twice; join the stages with a comma");
    if (option->offset == offsetof(Arguments, job_file) && parser->args->job_file)
        return fail(EXIT_USAGE, "--job is given twice; a job has one file, which names no other");
    return option_store(option, value, (char *)parser->args + option->offset);
}

/* Output options after the last -o belong to it if it is the only one. */
static int settle_trailing_options(Parser *parser) {
    Arguments *args = parser->args;
    if (args->output_count > 1 && parser->last_pending)
        return fail(EXIT_USAGE, "%s stands after the last of several outputs; put it before its -o",
                    parser->last_pending->letter ? "-p" : parser->last_pending->name);
    for (size_t i = 0; i < option_count; i++) {
        const char *value = parser->pending_given.values[i];
        if (!value)
            continue;
        if (parser->first_given.values[i])
            return fail_twice(&options[i]);
        TRY(option_store(&options[i], value, (char *)args->outputs + options[i].offset));
    }
    args->output_count += args->output_count == 0;
    return EXIT_DONE;
}

int arguments_refuse_word(const Arguments *args, const char *word) {
    if (args->second_operand)
        return fail(EXIT_USAGE, "compare takes two inputs, and '%s' is a third; quote a glob",
                    word);
    return fail(EXIT_USAGE, "'%s' belongs to no option; %s", word,
                args->inputs.count
                    ? "quote a glob or stages with spaces, and give each file its -i "
                      "or -o"
                    : "an input needs -i and an output -o");
}

/* Its words stand where --job does. */
static int take_job_file(Parser *parser) {
    JobWords *job = &parser->args->job_words;
    TRY(job_file_read(parser->args->job_file, job));
    char **after = parser->next;
    for (parser->next = job->words; *parser->next;) {
        parser->line = job->lines[parser->next - job->words];
        message_set_place(parser->args->job_file, parser->line);
        const char *word = *parser->next++;
        if (word[0] != '-' || word[1] == '\0')
            return fail(EXIT_USAGE,
                        "'%s' belongs to no option; a job file holds only options, and a value "
                        "with spaces needs quotes",
                        word);
        TRY(take_option(parser, word));
    }
    parser->next = after;
    parser->line = 0;
    message_set_place(NULL, 0);
    return EXIT_DONE;
}

static int take_words(Parser *parser) {
    Arguments *args = parser->args;
    while (*parser->next) {
        const char *word = *parser->next++;
        if (word[0] == '-' && word[1] != '\0')
            TRY(take_option(parser, word));
        else if (!args->command)
            args->command = word;
        else if (!args->operand)
            args->operand = word;
        else if (!args->second_operand && strcmp(args->command, "compare") == 0)
            args->second_operand = word;
        else
            return arguments_refuse_word(args, args->inputs.count ? args->operand : word);
        if (args->job_file && !args->job_words.words)
            TRY(take_job_file(parser));
    }
    message_set_place(args->job_file, parser->last_pending ? parser->last_pending_line : 0);
    return settle_trailing_options(parser);
}

int arguments_parse(int argc, char **argv, Arguments *args) {
    *args = (Arguments){argc, argv};
    const int status = take_words(&(Parser){.args = args, .next = argv + (argc > 0)});
    message_set_place(NULL, 0);
    return status;
}

void arguments_free(Arguments *args) {
    job_words_free(&args->job_words);
    free((void *)args->inputs.items);
    free((void *)args->controls.items);
    free((void *)args->kernel_arguments.items);
}
