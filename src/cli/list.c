/* pixlane list stages|formats|cameras|encoders */
#include <string.h>

#include "cli/commands.h"
#include "cli/encoders.h"
#include "cli/message.h"
#include "pixlane.h"

/* Each lister prints for people if `json` is NULL. */

static void list_parameter(Json *json, const pxl_parameter_info *parameter) {
    const char *fallback = parameter->fallback;
    const bool has_default = fallback && *fallback != '\0';
    if (!json) {
        (void)printf("    %-9s %s%s%s%s\n", parameter->name, parameter->values,
                     has_default ? "; default " : "", has_default ? fallback : "",
                     fallback ? "" : "; required");
        (void)printf("    %-9s %s\n", "", parameter->summary);
        return;
    }
    json_object(json, NULL);
    json_string(json, "name", parameter->name);
    json_string(json, "summary", parameter->summary);
    json_string(json, "values", parameter->values);
    json_string(json, "default", has_default ? fallback : NULL);
    json_bool(json, "required", !fallback);
    json_close(json);
}

static void list_stages(Json *json) {
    pxl_stage_info stage;
    pxl_parameter_info parameter;
    if (!json)
        (void)puts("Write name=value:key=value, with commas between stages. The first value needs "
                   "no key.");
    for (uint32_t i = 0; pxl_stage_get(i, &stage); i++) {
        if (json) {
            json_object(json, NULL);
            json_string(json, "name", stage.name);
            json_string(json, "summary", stage.summary);
            json_array(json, "parameters");
        } else {
            (void)printf("\n%-13s %s\n", stage.name, stage.summary);
        }
        for (uint32_t j = 0; pxl_stage_parameter_get(i, j, &parameter); j++)
            list_parameter(json, &parameter);
        if (json) {
            json_close(json);
            json_close(json);
        }
    }
}

static void json_words(Json *json, const char *key, const char *words) {
    json_array(json, key);
    while (*words != '\0') {
        char word[32];
        const size_t length = strcspn(words, " ");
        (void)snprintf(word, sizeof word, "%.*s", (int)length, words);
        json_string(json, NULL, word);
        words += length + strspn(words + length, " ");
    }
    json_close(json);
}

static void list_formats(Json *json) {
    static const char *const families[] = {"", "gray", "yuv", "rgb", "bayer", "tensor"};
    if (!json)
        (void)puts("name      kind   bits planes  aliases");
    const pxl_format_info *info = NULL;
    for (pxl_format format = PXL_FORMAT_GRAY; (info = pxl_format_get(format)) != NULL; format++) {
        const char *aliases = info->aliases ? info->aliases : "";
        if (!json) {
            (void)printf("%-9s %-6s %4u %6u%s%s\n", info->name, families[info->family], info->depth,
                         info->planes, *aliases ? "  " : "", aliases);
            continue;
        }
        json_object(json, NULL);
        json_string(json, "name", info->name);
        json_string(json, "kind", families[info->family]);
        json_integer(json, "bits", info->depth);
        json_integer(json, "planes", info->planes);
        json_words(json, "aliases", aliases);
        json_close(json);
    }
}

static void list_cameras(Json *json) {
    static pxl_camera_info cameras[256]; /* as many as V4L2 has numbers for */
    const size_t count = pxl_camera_list(cameras, COUNT(cameras));
    pxl_camera *camera = NULL;
    if (count == 0 && !json && pxl_camera_open("/dev/video0", &camera) != PXL_OK)
        say_note("no cameras: %s", pxl_reason());
    pxl_camera_close(camera);
    for (const pxl_camera_info *at = cameras; at < cameras + count && at < cameras + COUNT(cameras);
         at++) {
        const bool usable = at->problem[0] == '\0';
        if (!json) {
            (void)printf("%-13s", at->path);
            if (at->driver[0] != '\0')
                (void)printf(" %s (%s, %s)", at->name, at->driver, at->bus);
            if (at->node[0] != '\0' && strcmp(at->node, at->name) != 0)
                (void)printf(" \"%s\"", at->node);
            (void)printf("%s%s\n", usable ? "" : " cannot capture: ", at->problem);
            continue;
        }
        json_object(json, NULL);
        json_string(json, "path", at->path);
        json_string(json, "name", at->name);
        json_string(json, "node", at->node);
        json_string(json, "driver", at->driver);
        json_string(json, "bus", at->bus);
        json_string(json, "problem", usable ? NULL : at->problem);
        json_close(json);
    }
}

static void list_encoders(Json *json) {
    print_encoders(NULL, json);
}

int command_list(const Arguments *args) {
    static const char *const topics[] = {"stages", "formats", "cameras", "encoders"};
    static void (*const listers[])(Json *) = {list_stages, list_formats, list_cameras,
                                              list_encoders};
    if (!args->operand)
        return fail(EXIT_USAGE, "list needs a topic: stages, formats, cameras or encoders");
    for (size_t i = 0; i < COUNT(topics); i++) {
        if (strcmp(args->operand, topics[i]) != 0)
            continue;
        if (!args->json) {
            listers[i](NULL);
            return EXIT_DONE;
        }
        Json json = {stdout};
        json_object(&json, NULL);
        json_array(&json, topics[i]);
        listers[i](&json);
        json_close(&json);
        json_close(&json);
        return EXIT_DONE;
    }
    return fail_unknown("topic", args->operand, topics, COUNT(topics),
                        "list stages, formats, cameras or encoders");
}
