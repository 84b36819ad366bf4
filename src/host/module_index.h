/* The calls of nn.Modules that Python's frames show, for the timeline. */
#pragma once

#include "host/host_index.h"

/* Gives a struct host_index whose ranges are those calls, each named for its layer. It has threads and levels, and
 * nothing of calls or launches. */
extern const struct derivation module_index_derivation;
