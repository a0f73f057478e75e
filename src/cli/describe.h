/* Frames and plans in reports. */
#pragma once

#include "cli/json.h"
#include "pixlane.h"

/* As in "1280x720 yuyv, 601 limited", with no line end. */
void print_desc(FILE *file, const pxl_desc *desc);
/* The same as keys of the open object. */
void json_desc(Json *json, const pxl_desc *desc);
/* null if the job is not affine. */
void json_mapping(Json *json, const char *key, pxl_mapping mapping);

/* As in "stages 1 to 3, for outputs 1, 2 and 4", with no line end. */
void print_part_title(FILE *file, const pxl_job_part *part);
/* The same as keys of the open object, counted from 0. */
void json_part(Json *json, const pxl_job_part *part);

/* Of an output that is planned or forwarded. */
void print_route(FILE *file, const pxl_route *route);
