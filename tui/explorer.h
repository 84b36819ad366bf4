#pragma once

#include "cli/options.h"

/* Loads the profile and explores it until the user quits. Returns an exit status. */
int explore_command(const struct options *options);
