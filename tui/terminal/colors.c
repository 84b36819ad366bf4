#include "terminal/colors.h"

#include "base/array.h"

enum {
    FIRST_OF_CUBE = 16,
    FIRST_GRAY = 232,
    BLACK = 0,
    RED = 1,
    YELLOW = 3,
    BLUE = 4,
    CYAN = 6,
    WHITE = 7,
    BRIGHT = 8
};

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

static uint16_t indexed(int index)
{
    return (uint16_t)(COLOR_FIRST_INDEXED + index);
}

static uint16_t reduce(uint16_t wanted, bool has_bright, bool is_background)
{
    const int index = wanted - COLOR_FIRST_INDEXED;
    if (index < FIRST_OF_CUBE)
        return has_bright || index < 0 ? wanted : indexed(index % BRIGHT);
    const struct rgb color = rgb_of(index);
    const int highest = MAX(color.red, MAX(color.green, color.blue));
    const int lowest = MIN(color.red, MIN(color.green, color.blue));
    if (highest == lowest && is_background)
        return indexed(highest < 128 ? BLACK : WHITE + BRIGHT * (has_bright && highest == UINT8_MAX));
    /* Dark grey text, as of a border, must stay visible on black. */
    if (highest == lowest && highest < 80)
        return indexed(BLACK);
    if (highest == lowest)
        return indexed(has_bright && highest < 128 ? BLACK + BRIGHT : WHITE);
    const int threshold = is_background ? highest : (highest + lowest + 1) / 2;
    return indexed((color.red >= threshold) | (color.green >= threshold) << 1 | (color.blue >= threshold) << 2);
}

static bool is_white(uint16_t color)
{
    return color == indexed(WHITE) || color == indexed(WHITE + BRIGHT);
}

/* Text of a reduced colour that would be hard to read gets another. */
static uint16_t legible(uint16_t foreground, uint16_t background)
{
    if (background < COLOR_FIRST_INDEXED) {
        if (foreground == indexed(WHITE)) /* it was a grey, which shows on a light terminal too */
            return COLOR_TERMINAL;
        return foreground == indexed(BLUE) ? indexed(CYAN) : foreground;
    }
    if (is_white(background)) {
        if (foreground == indexed(WHITE))
            return indexed(BLACK);
        return foreground == indexed(YELLOW) ? indexed(RED) : foreground;
    }
    return foreground == background ? indexed(WHITE) : foreground;
}

struct style colors_reduce(struct style style, bool has_bright)
{
    const bool was_basic = style.foreground < indexed(FIRST_OF_CUBE);
    style.foreground = reduce(style.foreground, has_bright, false);
    style.background = reduce(style.background, has_bright, true);
    style.foreground = was_basic ? style.foreground : legible(style.foreground, style.background);
    /* Bold brightens these colours, which makes black grey and washes out any on white. */
    if (style.foreground == indexed(BLACK) || is_white(style.background))
        style.attributes &= (uint8_t)~ATTRIBUTE_BOLD;
    return style;
}
