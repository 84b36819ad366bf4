#pragma once

#include "runs/front_end.h"

extern const struct front_end explorer_front_end;
