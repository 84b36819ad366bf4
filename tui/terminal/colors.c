#include "terminal/colors.h"

#include "base/array.h"

enum { FIRST_OF_CUBE = 16, FIRST_GRAY = 232, BLACK = 0, WHITE = 7, BRIGHT = 8 };

struct rgb {
    int red, green, blue;
};

static int cube_level(int step)
{
    return step == 0 ? 0 : 55 + 40 * step;
}

static struct rgb rgb_of(int index)
{
    if (index >= FIRST_GRAY) {
        const int gray = 8 + 10 * (index - FIRST_GRAY);
        return (struct rgb){gray, gray, gray};
    }
    index -= FIRST_OF_CUBE;
    return (struct rgb){cube_level(index / 36), cube_level(index / 6 % 6), cube_level(index % 6)};
}

uint8_t color_nearest(uint32_t rgb)
{
    int best = FIRST_OF_CUBE;
    int best_distance = INT32_MAX;
    for (int index = FIRST_OF_CUBE; index <= UINT8_MAX; index++) {
        const struct rgb color = rgb_of(index);
        const int red = color.red - (int)(rgb >> 16 & 0xff);
        const int green = color.green - (int)(rgb >> 8 & 0xff);
        const int blue = color.blue - (int)(rgb & 0xff);
        const int distance = red * red + green * green + blue * blue;
        if (distance < best_distance) {
            best = index;
            best_distance = distance;
        }
    }
    return (uint8_t)best;
}

uint8_t color_reduce(uint8_t index, bool has_bright, bool is_background)
{
    if (index < FIRST_OF_CUBE)
        return has_bright ? index : index % BRIGHT;
    const struct rgb color = rgb_of(index);
    const int highest = MAX(color.red, MAX(color.green, color.blue));
    const int lowest = MIN(color.red, MIN(color.green, color.blue));
    /* Dark grey text, as of a border, must stay visible on black. */
    if (highest == lowest)
        return highest < (is_background ? 128 : 80) ? BLACK : WHITE;
    const int threshold = is_background ? highest : (highest + lowest + 1) / 2;
    return (uint8_t)((color.red >= threshold) | (color.green >= threshold) << 1 | (color.blue >= threshold) << 2);
}
