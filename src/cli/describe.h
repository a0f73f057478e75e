/* Frames and plans in reports. */
#pragma once

#include "cli/json.h"
#include "pixlane.h"

/* As in "1280x720 yuyv, 601 limited", with no line end. */
void print_desc(FILE *file, const pxl_desc *desc);
/* The same as keys of the open object. */
void json_desc(Json *json, const pxl_desc *desc);
void json_mapping(Json *json, const char *key, pxl_mapping mapping);

/* Of an output that is planned or forwarded. */
void print_route(FILE *file, const pxl_route *route);
