#include "measure/machine.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/maths.h"

/* Leaves printable ASCII with single spaces between the words. */
static void tidy(char *text) {
    char *end = text;
    for (const char *next = text; *next != '\0'; next++) {
        if (*next > ' ' && *next <= '~')
            *end++ = *next;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    }
    end -= end > text && end[-1] == ' ';
    *end = '\0';
}

static void find_cpu_field(const char *cpuinfo, const char *field, PxLine value) {
    const char *line = strstr(cpuinfo, field);
    const char *colon = line ? strchr(line, ':') : NULL;
    value[0] = '\0';
    if (colon)
        px_line_set(value, "%.*s", (int)PX_MIN(strcspn(colon + 1, "\n"), 80), colon + 1);
}

/* The first core's lines suffice, and reading all is slow where there are many. */
void px_cpu_name(PxLine name) {
    char cpuinfo[1024] = "";
    const int file = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        const ssize_t bytes = read(file, cpuinfo, sizeof cpuinfo - 1);
        cpuinfo[PX_MAX(bytes, 0)] = '\0';
        close(file);
    }
    PxLine model, maker, part;
    find_cpu_field(cpuinfo, "model name", model);
    find_cpu_field(cpuinfo, "CPU implementer", maker);
    find_cpu_field(cpuinfo, "CPU part", part);
    px_line_set(name, "%s%s%s%s", model[0] ? model : "CPU", part[0] ? " part" : "", maker, part);
    tidy(name);
}

void px_name_device(const PxClDeviceInfo *info, PxLine device, PxLine driver) {
    px_line_set(device, "%s", info->name);
    px_line_set(driver, "%s (%s)", info->driver, info->platform);
    tidy(device);
    tidy(driver);
}
