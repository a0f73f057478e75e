/* A profile's text as a series of sections: finding an entry, and replacing one. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tune/profile_entry.h"

enum { LONGEST_LINE = 1024 };

static bool is_space(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\x1a'; /* DOS ends a file with 0x1a */
}

static const char *after_line(const char *next, const char *end) {
    while (next < end && *next != '\n' && *next != '\r')
        next++;
    if (end - next >= 2 && next[0] == '\r' && next[1] == '\n')
        next++;
    return next < end ? next + 1 : end;
}

/* Copies a line without the spaces around it, and gives "" for a comment. A byte order mark may
 * start any line, as files may have been joined. False if the line is not plain text. */
static bool trim_line(const char *start, const char *end, char line[LONGEST_LINE]) {
    if (end - start >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (start < end && is_space(*start))
        start++;
    while (start < end && (is_space(end[-1]) || end[-1] == '\n' || end[-1] == '\r'))
        end--;
    line[0] = '\0';
    if (start == end || *start == '#' || *start == ';')
        return true;
    if (end - start >= LONGEST_LINE)
        return false;
    for (const char *letter = start; letter < end; letter++)
        if (((unsigned char)*letter < ' ' && *letter != '\t') || *letter == '\x7f')
            return false;
    *(char *)mempcpy(line, start, (size_t)(end - start)) = '\0';
    return true;
}

static bool is_heading(const char *line) {
    return strncasecmp(line, PX_HEADING, strlen(PX_HEADING)) == 0;
}

static PxSectionKind kind_of_heading(const char *line) {
    char *rest = NULL;
    const long format = strtol(line + strlen(PX_HEADING), &rest, 10);
    if (format < 1 || strcmp(rest + strspn(rest, " "), "]") != 0)
        return PX_SECTION_DAMAGED;
    return format == 1 ? PX_SECTION_ENTRY : PX_SECTION_OTHER_FORMAT;
}

/* An entry ends with its check, so that what follows it cannot spoil it. */
bool px_next_section(const PxText *text, PxSection *section) {
    const char *start = section->end ? section->end : text->data;
    if (text->bytes == 0 || start == text->data + text->bytes)
        return false;
    const uint32_t before = section->last_line;
    *section = (PxSection){start, start, before + 1, before};
    PxEntryReader reader = {.entry = &section->entry};
    for (const char *end = text->data + text->bytes; section->end < end;) {
        char line[LONGEST_LINE];
        const char *next = after_line(section->end, end);
        const bool plain = trim_line(section->end, next, line);
        const bool blank = next - section->end <= 2 && plain && line[0] == '\0';
        if (section->end > start && (is_heading(line) || (reader.has_check && !blank)))
            break;
        if (is_heading(line)) {
            section->has_heading = true;
            section->kind = kind_of_heading(line);
        } else if (section->kind == PX_SECTION_ENTRY && line[0] != '\0') {
            px_entry_read_line(&reader, line);
        } else if (section->kind != PX_SECTION_OTHER_FORMAT && (!plain || line[0] != '\0')) {
            section->kind = PX_SECTION_DAMAGED;
        }
        section->end = next;
        section->last_line++;
    }
    if (section->kind == PX_SECTION_ENTRY && !px_entry_is_sound(&reader))
        section->kind = PX_SECTION_DAMAGED;
    return true;
}

bool px_is_profile(const PxText *text) {
    bool only_comments = true;
    for (PxSection section = {0}; px_next_section(text, &section);) {
        if (section.has_heading)
            return true;
        only_comments &= section.kind == PX_SECTION_COMMENTS;
    }
    return only_comments;
}

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static bool has_key(const PxSection *section, const PxProfileKey *key) {
    const PxProfileKey *own = &section->entry.key;
    return section->kind == PX_SECTION_ENTRY && same(own->job, key->job) &&
           same(own->kernels, key->kernels) && same(own->cpu, key->cpu) &&
           same(own->version, key->version);
}

/* Another release may plan the same job with other kernels, so the hashes of two releases are not
 * compared. */
static bool explain_misfit(const PxSection *section, const PxProfileKey *key, PxLine why) {
    const PxProfileKey *own = &section->entry.key;
    if (section->kind != PX_SECTION_ENTRY || !same(own->job, key->job))
        return false;
    if (!same(own->version, key->version))
        px_line_set(why, "line %u: ignoring a stale entry, made by pixlane %.40s",
                    section->first_line, own->version);
    else if (same(own->kernels, key->kernels))
        px_line_set(why, "line %u: ignoring an entry for another processor (%.120s)",
                    section->first_line, own->cpu);
    else
        return false;
    return true;
}

bool px_profile_search(const PxText *text, const PxProfileKey *key, PxEntry *entry, PxLine why) {
    bool found = false, explained = false;
    why[0] = '\0';
    for (PxSection section = {0}; px_next_section(text, &section);) {
        if (has_key(&section, key)) {
            *entry = section.entry;
            found = true;
        } else if (explain_misfit(&section, key, why)) {
            explained = true;
        } else if (!explained && section.kind == PX_SECTION_DAMAGED) {
            px_line_set(why, "line %u: ignoring a damaged entry", section.first_line);
        } else if (why[0] == '\0' && section.kind == PX_SECTION_OTHER_FORMAT) {
            px_line_set(why, "line %u: ignoring an entry in a newer format", section.first_line);
        }
    }
    if (found)
        why[0] = '\0';
    return found;
}

bool px_profile_search_releases(const PxText *text, const PxProfileKey *key, PxEntry *entry) {
    bool found = false, same_kernels = false;
    for (PxSection section = {0}; px_next_section(text, &section);) {
        const PxProfileKey *own = &section.entry.key;
        if (section.kind != PX_SECTION_ENTRY || !same(own->job, key->job) ||
            !same(own->cpu, key->cpu) || same(own->version, key->version) ||
            (same_kernels && !same(own->kernels, key->kernels)))
            continue;
        *entry = section.entry;
        found = true;
        same_kernels = same(own->kernels, key->kernels);
    }
    return found;
}

/* Sections are moved only towards the start, and so never over one that is still to be read. */
uint32_t px_profile_trim(PxText *text, size_t bytes) {
    uint32_t dropped = 0;
    size_t left = text->bytes;
    char *next = text->data;
    for (PxSection section = {0}; px_next_section(text, &section);) {
        const size_t length = (size_t)(section.end - section.start);
        if (left > bytes && section.kind == PX_SECTION_ENTRY &&
            section.end < text->data + text->bytes) {
            left -= length;
            dropped++;
        } else {
            next = (char *)memmove(next, section.start, length) + length;
        }
    }
    *next = '\0';
    text->bytes = left;
    return dropped;
}

static char *comment_out(char *to, const PxSection *section) {
    for (const char *line = section->start, *next; line < section->end; line = next) {
        next = after_line(line, section->end);
        if (!strchr("#\r\n", *line) || *line == '\0')
            to = stpcpy(to, "# ");
        to = mempcpy(to, line, (size_t)(next - line));
    }
    return to;
}

pxl_status px_profile_merge(const PxText *old, const PxEntry *entry, PxText *merged) {
    static const char preface[] = "# How jobs run fastest here, as found by 'pixlane tune'.\n\n";
    char *data = malloc(3 * old->bytes + sizeof preface + PX_ENTRY_BYTES);
    if (!data)
        return px_out_of_memory();
    char *next = stpcpy(data, old->bytes == 0 ? preface : "");
    for (PxSection section = {0}; px_next_section(old, &section);) {
        if (section.kind == PX_SECTION_DAMAGED)
            next = comment_out(next, &section);
        else if (!has_key(&section, &entry->key))
            next = mempcpy(next, section.start, (size_t)(section.end - section.start));
    }
    if (next > data && next[-1] != '\n')
        *next++ = '\n';
    px_entry_format(entry, next);
    *merged = (PxText){data, (size_t)(next - data) + strlen(next)};
    return PXL_OK;
}
