#include "cli/encoders.h"

#include "cli/message.h"
#include "pixlane.h"

static void json_encoder(Json *json, const pxl_encoder_info *info) {
    json_object(json, NULL);
    json_string(json, "path", info->path);
    json_string(json, "name", info->name);
    json_string(json, "driver", info->driver);
    json_string(json, "bus", info->bus);
    json_string(json, "codec", info->codec);
    json_array(json, "formats");
    for (const pxl_format *format = info->formats; *format; format++)
        json_string(json, NULL, pxl_format_get(*format)->name);
    json_close(json);
    json_pair(json, "min_size", info->min_width, info->min_height);
    json_pair(json, "max_size", info->max_width, info->max_height);
    json_integer(json, "max_bitrate", info->max_bitrate);
    json_integer(json, "max_gop", info->max_gop);
    json_close(json);
}

static void print_details(const pxl_encoder_info *info) {
    (void)fputs("  formats ", stdout);
    for (const pxl_format *format = info->formats; *format; format++)
        (void)printf(" %s", pxl_format_get(*format)->name);
    (void)putchar('\n');
    if (info->max_bitrate)
        (void)printf("  --bitrate up to %u\n", info->max_bitrate);
    if (info->max_gop)
        (void)printf("  --gop     up to %u\n", info->max_gop);
}

void print_encoders(const char *path, Json *json) {
    static pxl_encoder_info encoders[64];
    const size_t count = pxl_encoder_list(path, encoders, COUNT(encoders));
    if (count == 0 && !json)
        say_note("no encoders: one needs its driver and firmware, and the group 'video'");
    for (const pxl_encoder_info *at = encoders;
         at < encoders + count && at < encoders + COUNT(encoders); at++) {
        if (json) {
            json_encoder(json, at);
            continue;
        }
        print_text(stdout, at->path, '?');
        (void)printf(": %s encoder %s (%s, %s)", at->codec, at->name, at->driver, at->bus);
        if (at->max_width)
            (void)printf(", %ux%u to %ux%u", at->min_width, at->min_height, at->max_width,
                         at->max_height);
        (void)putchar('\n');
        if (path)
            print_details(at);
    }
}
