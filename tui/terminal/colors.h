/* The 256 colours of xterm. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The nearest of colours 16 to 255, which unlike the first 16 look the same everywhere. */
uint8_t color_nearest(uint32_t rgb);

/* The same hue among the 8 basic colours, or among 16 with `has_bright`. */
uint8_t color_reduce(uint8_t index, bool has_bright, bool is_background);
