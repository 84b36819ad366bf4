/* Names that differ only in their numbers, such as "layer 1" to "layer 48", are one family: "layer N". */
#pragma once

#include "host/launch_context.h"

/* Sets the family of the nodes from `first` on, going by the names of them all. False when memory runs out. */
bool find_families(struct interner *texts, struct range_node *nodes, size_t first, size_t count);
