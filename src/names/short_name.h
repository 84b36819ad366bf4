/* Short kernel names for the screen: `elementwise<AddFunctor,bf16>` for 300 bytes of C++. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "names/kernel.h"

/* Sets each short_name from name and id. Kernels that would look alike get the words that tell them apart.
 * False when memory runs out. */
bool short_names_assign(struct kernel *kernels, uint32_t count);
