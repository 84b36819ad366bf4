/* From a path to a profile. */
#pragma once

#include "profile/profile.h"
#include "read/reader.h"

/* What standard input is called where a file would give its name. */
#define STANDARD_INPUT_TITLE "stdin"

/* "-" is standard input. An error is one line that names the file, the cause and what to do. */
bool profile_load(const char *path, const struct load_options *options, struct profile **out, struct error *err);
