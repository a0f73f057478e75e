#include "job/event_line.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/json_string.h"
#include "base/maths.h"

static const char *const kind_names[] = {
    [PXL_EVENT_OUTPUT_FAILED] = "output-failed",
    [PXL_EVENT_OUTPUT_BACK] = "output-back",
    [PXL_EVENT_STARTED] = "started",
    [PXL_EVENT_MOTION_START] = "motion-start",
    [PXL_EVENT_MOTION_END] = "motion-end",
    [PXL_EVENT_FILE_CLOSED] = "file-closed",
    [PXL_EVENT_CAMERA_LOST] = "camera-lost",
    [PXL_EVENT_CAMERA_BACK] = "camera-back",
    [PXL_EVENT_DEVICE_FAILED] = "device-failed",
    [PXL_EVENT_STOPPED] = "stopped",
};

static void print_member(FILE *line, const char *key, const char *text) {
    if (!text || *text == '\0')
        return;
    (void)fprintf(line, ", \"%s\": ", key);
    px_print_json_string(line, text);
}

char *px_event_line(const pxl_event *event, const char *const *names) {
    const pxl_event_kind kind = event->kind;
    char *text = NULL;
    size_t bytes = 0;
    FILE *line =
        kind < PX_COUNT(kind_names) && kind_names[kind] ? open_memstream(&text, &bytes) : NULL;
    if (!line)
        return NULL;
    const int64_t now = px_wall_clock_ns();
    (void)fprintf(line, "{\"event\": \"%s\", \"wall_clock\": %" PRId64 ".%09" PRId64,
                  kind_names[kind], now / PX_NS_PER_SECOND, now % PX_NS_PER_SECOND);
    const bool is_good_news = kind == PXL_EVENT_OUTPUT_BACK || kind == PXL_EVENT_FILE_CLOSED;
    if (is_good_news || kind == PXL_EVENT_OUTPUT_FAILED)
        print_member(line, "output", names[event->output]);
    print_member(line, kind == PXL_EVENT_FILE_CLOSED ? "path" : "input", event->path);
    if (kind == PXL_EVENT_STOPPED)
        (void)fprintf(line, ", \"failed\": %s", event->status == PXL_OK ? "false" : "true");
    if (!is_good_news)
        print_member(line, "reason", event->text);
    const bool is_whole = fputs("}\n", line) >= 0 && !ferror(line);
    if (fclose(line) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}
