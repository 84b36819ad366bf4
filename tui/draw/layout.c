#include "draw/layout.h"

#include "base/array.h"

enum {
    SPACIOUS_WIDTH = 110, /* from here on, every pane is in sight */
    SPACIOUS_HEIGHT = 28,
    TWO_PANE_WIDTH = 64,
    BAND_FROM_HEIGHT = 17,
    SHORTEST_BAND = 8,
};

static int clamp(int value, int low, int high)
{
    return MIN(MAX(value, low), high);
}

/* Each cuts a piece off `area` and returns it. */
static struct rect take_top(struct rect *area, int height)
{
    const struct rect piece = {area->x, area->y, area->width, height};
    area->y += height;
    area->height -= height;
    return piece;
}

static struct rect take_bottom(struct rect *area, int height)
{
    area->height -= height;
    return (struct rect){area->x, area->y + area->height, area->width, height};
}

static struct rect take_left(struct rect *area, int width)
{
    const struct rect piece = {area->x, area->y, width, area->height};
    area->x += width;
    area->width -= width;
    return piece;
}

static int gpu_pane_height(uint32_t gpu_count, int most)
{
    const int frame_rows = 3; /* two borders and the headings */
    return MIN(frame_rows + (int)MIN(MAX(gpu_count, 2), 64), most);
}

static void lay_out_spacious(struct layout *layout, struct rect area, uint32_t gpu_count)
{
    const int left_width = clamp(area.width * 42 / 100, 50, 84);
    struct rect band = take_bottom(&area, clamp(area.height / 4, SHORTEST_BAND, 14));
    struct rect left = take_left(&area, left_width);
    layout->panes[VIEW_GPUS] = take_bottom(&left, gpu_pane_height(gpu_count, left.height * 2 / 5));
    layout->panes[VIEW_CATEGORIES] = left;
    layout->panes[VIEW_DISPATCHES] = take_bottom(&area, area.height / 2);
    layout->panes[VIEW_KERNELS] = area;
    layout->kernel = take_left(&band, left_width);
    layout->durations = band;
}

/* Two tables of the drill-down, the focused one wider. Below them the GPUs at the top level, and further in the kernel.
 */
static void lay_out_compact(struct layout *layout, struct rect area, enum view_kind focus, uint32_t gpu_count)
{
    const bool is_drilled = focus == VIEW_KERNELS || focus == VIEW_DISPATCHES;
    struct rect band =
        take_bottom(&area, area.height >= BAND_FROM_HEIGHT ? clamp(area.height / 3, SHORTEST_BAND, 12) : 0);
    if (is_drilled) {
        layout->kernel = take_left(&band, band.width >= TWO_PANE_WIDTH ? band.width * 3 / 5 : band.width);
        layout->durations = band;
    } else if (band.height > 0) {
        area.height += take_top(&band, band.height - gpu_pane_height(gpu_count, band.height - 1)).height;
        layout->panes[VIEW_GPUS] = band;
    } else if (focus == VIEW_GPUS) {
        layout->panes[VIEW_GPUS] = area;
        return;
    }
    const enum view_kind left = focus == VIEW_DISPATCHES ? VIEW_KERNELS : VIEW_CATEGORIES;
    if (area.width < TWO_PANE_WIDTH) {
        layout->panes[is_drilled ? focus : left] = area;
        return;
    }
    layout->panes[left] =
        take_left(&area, is_drilled ? MAX(area.width * 30 / 100, 26) : MIN(area.width * 60 / 100, 76));
    layout->panes[left + 1] = area;
}

struct layout layout_screen(int width, int height, enum view_kind focus, bool is_zoomed, uint32_t gpu_count)
{
    struct layout layout = {0};
    struct rect area = {0, 0, width, height};
    layout.footer = take_bottom(&area, height >= 2);
    layout.header = take_top(&area, clamp(area.height - 6, MIN(area.height, 1), 3));
    layout.body = area;
    if (is_zoomed)
        layout.panes[focus] = area;
    else if (area.width >= SPACIOUS_WIDTH && area.height >= SPACIOUS_HEIGHT)
        lay_out_spacious(&layout, area, gpu_count);
    else
        lay_out_compact(&layout, area, focus, gpu_count);
    return layout;
}
