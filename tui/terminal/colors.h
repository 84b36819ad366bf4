/* The 256 colours of xterm. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "terminal/canvas.h"

/* The nearest of colours 16 to 255, which unlike the first 16 look the same everywhere. */
uint8_t color_nearest(uint32_t rgb);

/* The style in the first 8 or 16 colours, with its text still legible. */
struct style colors_reduce(struct style style, bool has_bright);
