/* Which file an output's name leads to. */
#pragma once

#include "pixlane.h"

enum { PX_PATH_BYTES = 4096 };

/* The descriptor that "-", /dev/stdout, /dev/fd/N and the like stand for; otherwise -1. */
int px_inherited_descriptor(const char *path);
bool px_names_standard_output(const char *path);

/* These two set errno when they return false. */
/* Puts `name` in place of the last part of `path`, or of all of it if `name` is absolute. */
bool px_replace_base(char path[PX_PATH_BYTES], const char *name);
/* The last link may dangle. */
bool px_follow_links(const char *path, char target[PX_PATH_BYTES]);

/* Whether writing to both names would reach one file, however they are spelled, and also if it is
 * yet to be made. */
bool px_same_target(const char *a, const char *b);
