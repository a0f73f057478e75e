/* The hints that end a plan. Both return an exit status. */
#pragma once

#include "cli/json.h"
#include "pixlane.h"

int print_hints(pxl_job *job);
int json_hints(Json *json, pxl_job *job);
