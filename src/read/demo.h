#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* An invented workload, the same on every call: a mixture-of-experts model served on four GPUs. */
bool demo_load(struct profile **out, struct error *err);
