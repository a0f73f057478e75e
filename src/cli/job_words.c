#include "cli/job_words.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static uint8_t *put_utf8(uint8_t *to, uint32_t code) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    uint32_t more = (uint32_t)(code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);
    *to++ = (uint8_t)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *to++ = (uint8_t)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}

/* Gives UTF-8 in which every line ends with '\n' alone, and returns its end. A board seldom has
 * iconv's modules. `to` has room for twice the bytes. */
static uint8_t *decode(const uint8_t *data, size_t bytes, uint8_t *to) {
    const bool big = bytes >= 2 && data[0] == 0xFE && data[1] == 0xFF;
    const bool wide = big || (bytes >= 2 && data[0] == 0xFF && data[1] == 0xFE);
    size_t at = wide ? 2 : 0;
    if (bytes >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0)
        at = 3;
    for (uint32_t code = 0, last = 0; at + wide < bytes; at += 1U + wide, last = code) {
        code = wide ? (uint32_t)data[at + !big] << 8 | data[at + big] : data[at];
        if (code == '\r' || (code == '\n' && last != '\r'))
            *to++ = '\n';
        else if (code >> 10 == 0xDC00 >> 10 && last >> 10 == 0xD800 >> 10)
            to = put_utf8(to - 3, 0x10000 + ((last & 0x3FF) << 10) + (code & 0x3FF));
        else if (code != '\n' && wide)
            to = put_utf8(to, code);
        else if (code != '\n')
            *to++ = (uint8_t)code;
    }
    return to;
}

/* What a word processor or a web page puts in place of quotes, dashes and spaces. In quotes, these
 * are text like any other. */
static const char *typography_at(const uint8_t *at, bool begins_word) {
    const uint8_t mark = at[0] == 0xE2 && at[1] == 0x80 ? at[2] : 0; /* U+2000 to U+203F */
    if ((mark >= 0x98 && mark <= 0x9F) || (begins_word && *at >= 0x91 && *at <= 0x94))
        return "a curly quote; type a straight one, ' or \", or put straight ones around it";
    if (begins_word && ((mark >= 0x90 && mark <= 0x95) || *at == 0x96 || *at == 0x97))
        return "a long dash; type - or --";
    if ((mark >= 0x80 && mark <= 0x8F) || mark == 0xAF || (at[0] == 0xC2 && at[1] == 0xA0) ||
        strncmp((const char *)at, "\xEF\xBB\xBF", 3) == 0)
        return "a no-break or invisible space; type a plain one, or put quotes around it";
    return NULL;
}

typedef struct Splitter {
    JobWords *job;
    const char *from;
    char *to; /* never ahead of `from` */
} Splitter;

static char take(Splitter *splitter) {
    splitter->job->line += *splitter->from == '\n';
    return *splitter->from++;
}

/* A shell wants the line's end right after the backslash, but blanks there cannot be seen. */
static bool is_idle_backslash(const char *at) {
    return *at == '\\' && strchr("\n", at[1 + strspn(at + 1, " \t")]);
}

static bool ends_word(const char *at) {
    return strchr(" \t\n\f", *at) || (is_idle_backslash(at) && at[1] != '\n');
}

static const char *read_word(Splitter *splitter) {
    const char *start = splitter->from;
    uint32_t quote_line = 0;
    char quote = '\0';
    while (quote || !ends_word(splitter->from)) {
        if (*splitter->from == '\0') {
            splitter->job->line = quote_line;
            return "a quote that is never closed";
        }
        const char *problem =
            quote ? NULL : typography_at((const uint8_t *)splitter->from, splitter->from == start);
        if (problem)
            return problem;
        char letter = take(splitter);
        const char next = *splitter->from;
        if (quote ? letter == quote : letter == '"' || letter == '\'') {
            quote = (char)(quote ? '\0' : letter);
            quote_line = splitter->job->line;
            continue;
        }
        if (letter == '\\' && next && (!quote || (quote == '"' && strchr("\"\\$`\n", next)))) {
            letter = take(splitter);
            if (letter == '\n')
                continue;
        }
        *splitter->to++ = letter;
    }
    return NULL;
}

static const char *split(JobWords *job) {
    /* The text begins one byte in, which leaves room to end the last word. */
    Splitter splitter = {job, job->text + 1, job->text};
    for (size_t count = 0; *splitter.from != '\0';) {
        const char *at = splitter.from;
        if (*at == '#') {
            splitter.from += strcspn(at, "\n");
        } else if (ends_word(at) || is_idle_backslash(at) ||
                   (*at == '\\' && at[1] == ' ' && at[1 + strspn(at + 1, " ")] == '#')) {
            (void)take(&splitter);
        } else {
            job->lines[count] = job->line;
            job->words[count++] = splitter.to;
            const char *problem = read_word(&splitter);
            if (problem)
                return problem;
            *splitter.to++ = '\0';
        }
    }
    return NULL;
}

const char *job_words_split(const uint8_t *data, size_t bytes, JobWords *job) {
    const size_t most_words = bytes / 2 + 2;
    *job = (JobWords){(char **)calloc(most_words, sizeof *job->words),
                      calloc(most_words, sizeof *job->lines), calloc(2, bytes + 1), 1};
    if (!job->words || !job->lines || !job->text)
        return "out of memory";
    uint8_t *text = (uint8_t *)job->text + 1, *end = decode(data, bytes, text);
    if (end > text && end[-1] == 0x1A) /* how DOS ends a file */
        *--end = '\0';
    for (const uint8_t *at = text; at < end; at++) {
        job->line += *at == '\n';
        if (*at < ' ' && *at != '\t' && *at != '\n' && *at != '\f')
            return "this is not plain text; save it as UTF-8";
    }
    job->line = 1;
    return split(job);
}

void job_words_free(JobWords *job) {
    free((void *)job->words);
    free(job->lines);
    free(job->text);
}
