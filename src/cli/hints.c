#include "cli/hints.h"

#include "cli/message.h"

static void print_hint(void *context, const pxl_hint *hint) {
    (void)context;
    (void)printf("Cheaper: %s\n", hint->text);
}

int print_hints(pxl_job *job) {
    return check(pxl_job_hints(job, print_hint, NULL), NULL);
}

static void json_hint(void *json, const pxl_hint *hint) {
    json_object(json, NULL);
    json_integer(json, "output", hint->output);
    json_string(json, "option", hint->option);
    json_string(json, "stages", hint->stages);
    json_bool(json, "changes_bytes", hint->changes_bytes);
    json_string(json, "message", hint->text);
    json_close(json);
}

int json_hints(Json *json, pxl_job *job) {
    json_array(json, "hints");
    const pxl_status status = pxl_job_hints(job, json_hint, json);
    json_close(json);
    return check(status, NULL);
}
