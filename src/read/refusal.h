/* Why no reader knows a file, and what to do about it. */
#pragma once

#include "read/reader.h"

/* Always false. */
bool input_refuse(const struct input *input, struct error *err);
