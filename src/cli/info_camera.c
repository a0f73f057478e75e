/* pixlane info, on a camera. */
#include <inttypes.h>

#include "cli/info.h"
#include "cli/json.h"
#include "cli/message.h"

/* What --in-format calls it; NULL if pixlane cannot read it. */
static const char *format_name(const pxl_camera_mode *mode) {
    const pxl_format_info *info = pxl_format_get(mode->format);
    if (mode->jpeg)
        return "mjpeg";
    return info ? info->name : NULL;
}

static void print_mode(const pxl_camera_mode *mode) {
    const char *name = format_name(mode);
    (void)printf("  %-8s %-5s", name ? name : "-", mode->fourcc);
    if (mode->min_width)
        (void)printf(" %ux%u to", mode->min_width, mode->min_height);
    (void)printf(" %ux%u", mode->width, mode->height);
    for (size_t i = 0; i < COUNT(mode->fps) && mode->fps[i] > 0; i++)
        (void)printf("%s%.4g", i ? ", " : " at ", mode->fps[i]);
    (void)printf("%s%s\n", mode->fps[0] > 0 ? " fps" : "", name ? "" : " (pixlane cannot read it)");
}

static void print_camera(pxl_camera *camera) {
    const pxl_camera_info *info = pxl_camera_get_info(camera);
    pxl_camera_input input;
    pxl_camera_mode mode;
    pxl_camera_control control;
    print_text(stdout, info->path, '?');
    (void)printf(": camera %s (%s, %s)\n", info->name, info->driver, info->bus);
    for (uint32_t i = 0; pxl_camera_input_get(camera, i, &input); i++)
        (void)printf("%s  %u %s%s\n", i ? "" : "Inputs (--in-input):\n", i, input.name,
                     input.selected ? " (selected)" : "");
    (void)puts("Modes (--in-format, --in-size, --fps):");
    for (uint32_t i = 0; pxl_camera_mode_get(camera, i, &mode); i++)
        print_mode(&mode);
    for (uint32_t i = 0; pxl_camera_control_get(camera, i, &control); i++) {
        (void)printf("%s  %-32s", i ? "" : "Controls (--set):\n", control.name);
        if (control.type == PXL_CONTROL_BUTTON)
            (void)fputs(" a button", stdout);
        else
            (void)printf(" %" PRId64 "; %s; default %" PRId64, control.value, control.values,
                         control.fallback);
        (void)printf("%s%s\n", control.read_only ? "; read-only" : "",
                     control.inactive ? "; inactive" : "");
    }
}

static void json_mode(Json *json, const pxl_camera_mode *mode) {
    json_object(json, NULL);
    json_string(json, "format", format_name(mode));
    json_string(json, "fourcc", mode->fourcc);
    json_integer(json, "width", mode->width);
    json_integer(json, "height", mode->height);
    if (mode->min_width) {
        json_integer(json, "min_width", mode->min_width);
        json_integer(json, "min_height", mode->min_height);
    }
    json_array(json, "fps");
    for (size_t i = 0; i < COUNT(mode->fps) && mode->fps[i] > 0; i++)
        json_number(json, NULL, mode->fps[i]);
    json_close(json);
    json_close(json);
}

static void json_control(Json *json, const pxl_camera_control *control) {
    static const char *const types[] = {"", "integer", "boolean", "menu", "button"};
    json_object(json, NULL);
    json_string(json, "name", control->name);
    json_string(json, "type", types[control->type]);
    json_integer(json, "value", control->value);
    json_integer(json, "default", control->fallback);
    json_integer(json, "min", control->min);
    json_integer(json, "max", control->max);
    json_integer(json, "step", control->step);
    json_string(json, "values", control->values);
    json_bool(json, "read_only", control->read_only);
    json_bool(json, "inactive", control->inactive);
    json_close(json);
}

static void json_camera(pxl_camera *camera, const char *path) {
    const pxl_camera_info *info = pxl_camera_get_info(camera);
    pxl_camera_input input;
    pxl_camera_mode mode;
    pxl_camera_control control;
    Json json = {stdout};
    json_object(&json, NULL);
    json_string(&json, "input", path);
    json_string(&json, "type", "camera");
    json_string(&json, "name", info->name);
    json_string(&json, "driver", info->driver);
    json_string(&json, "bus", info->bus);
    json_array(&json, "inputs");
    for (uint32_t i = 0; pxl_camera_input_get(camera, i, &input); i++) {
        json_object(&json, NULL);
        json_string(&json, "name", input.name);
        json_bool(&json, "selected", input.selected);
        json_close(&json);
    }
    json_close(&json);
    json_array(&json, "modes");
    for (uint32_t i = 0; pxl_camera_mode_get(camera, i, &mode); i++)
        json_mode(&json, &mode);
    json_close(&json);
    json_array(&json, "controls");
    for (uint32_t i = 0; pxl_camera_control_get(camera, i, &control); i++)
        json_control(&json, &control);
    json_close(&json);
    json_close(&json);
}

int describe_camera(const Arguments *args, pxl_camera *camera) {
    for (uint32_t i = 0; i < args->controls.count; i++)
        TRY(check(pxl_camera_set(camera, args->controls.items[i]), NULL));
    if (args->json)
        json_camera(camera, args->inputs.items[0]);
    else
        print_camera(camera);
    return EXIT_DONE;
}
