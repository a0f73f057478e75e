#include "cli/message.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

typedef enum Manner { PLAIN, PROGRESS } Manner;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool progress_shown;
static _Atomic bool errors_only;
static _Thread_local const char *place_file;
static _Thread_local uint32_t place_line;

void message_set_quiet(bool quiet) {
    errors_only = quiet;
}

void message_set_place(const char *file, uint32_t line) {
    place_file = file;
    place_line = line;
}

static bool is_control(char letter) {
    return (unsigned char)letter < ' ' || letter == '\x7f';
}

void print_text(FILE *file, const char *text, char stand_in) {
    for (; *text != '\0'; text++)
        (void)fputc(is_control(*text) ? stand_in : *text, file);
}

static void PRINTF_LIKE(2, 0) say(Manner manner, const char *format, va_list arguments) {
    char text[MESSAGE_BYTES];
    const size_t place = place_line ? (size_t)snprintf(text, sizeof text,
                                                       "%.999s, line %u: ", place_file, place_line)
                                    : 0;
    if (vsnprintf(text + place, sizeof text - place, format, arguments) < 0)
        text[place] = '\0';
    for (char *letter = text; *letter != '\0'; letter++)
        if (is_control(*letter))
            *letter = '?';
    pthread_mutex_lock(&lock);
    (void)fprintf(stderr, "%spixlane: %s%s", progress_shown ? "\r\x1b[K" : "", text,
                  manner == PROGRESS ? "" : "\n");
    progress_shown = manner == PROGRESS;
    pthread_mutex_unlock(&lock);
}

#define SAY_IF(condition, manner, format)   \
    do {                                    \
        va_list arguments;                  \
        va_start(arguments, format);        \
        if (condition)                      \
            say(manner, format, arguments); \
        va_end(arguments);                  \
    } while (0)

void say_error(const char *format, ...) {
    SAY_IF(true, PLAIN, format);
}

void say_note(const char *format, ...) {
    SAY_IF(!errors_only, PLAIN, format);
}

void say_progress(const char *format, ...) {
    SAY_IF(!errors_only && isatty(STDERR_FILENO), PROGRESS, format);
}

void wipe_progress(void) {
    pthread_mutex_lock(&lock);
    if (progress_shown)
        (void)fputs("\r\x1b[K", stderr);
    progress_shown = false;
    pthread_mutex_unlock(&lock);
}

int exit_status_of(pxl_status status) {
    switch (status) {
    case PXL_OK:
        return EXIT_DONE;
    case PXL_ERROR_USAGE:
        return EXIT_USAGE;
    case PXL_ERROR_UNAVAILABLE:
        return EXIT_UNAVAILABLE;
    default:
        return EXIT_FAILED;
    }
}

int check(pxl_status status, const char *where) {
    if (status != PXL_OK)
        say_error("%s%s%s", where ? where : "", where ? ": " : "", pxl_reason());
    return exit_status_of(status);
}

int fail_unknown(const char *kind, const char *typed, const char *const *names, size_t count,
                 const char *otherwise) {
    const char *nearest = pxl_nearest_name(typed, names, count);
    if (nearest)
        return fail(EXIT_USAGE, "unknown %s '%s'; did you mean '%s'?", kind, typed, nearest);
    return fail(EXIT_USAGE, "unknown %s '%s'; %s", kind, typed, otherwise);
}
