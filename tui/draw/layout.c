#include "draw/layout.h"

#include "base/array.h"

enum {
    SPACIOUS_WIDTH = 110, /* from here on, every pane is in sight */
    SPACIOUS_HEIGHT = 32,
    TWO_BANDS_HEIGHT = 24,
    TWO_PANE_WIDTH = 64,
    BAND_FROM_HEIGHT = 15,
    SHORTEST_BAND = 8,
    SHORTEST_BODY = 6,
    TABS_FROM_HEIGHT = 12, /* of the screen, as is the next */
    FINDING_FROM_HEIGHT = 16,
    /* Compared runs take more columns, so fewer panes fit. */
    COMPARED_CATEGORIES_WIDTH = 56, /* for two runs */
    COMPARED_KERNELS_WIDTH = 80,
    WIDTH_OF_A_RUN = 29,
    CHANGES_WIDTH = 42, /* of a pane with names and their change alone */
    NARROWEST_PANE = 26,
};

static int clamp(int value, int low, int high)
{
    return MIN(MAX(value, low), high);
}

static enum view_kind child_of(enum view_kind kind)
{
    return view_kind_of(view_types[kind]->child);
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

/* The last pane goes first when they do not all fit. The roofline is that one, and gets the most room when they do. */
static void lay_out_blocks(struct layout *layout, struct rect band, unsigned empty)
{
    const int filled = BLOCK_PANE_COUNT - __builtin_popcount(empty);
    const int count = clamp(band.width / 19, 1, filled);
    const bool has_plot = count == filled && !(empty >> (BLOCK_PANE_COUNT - 1));
    const int width = has_plot ? MAX(band.width * 88 / 100 / count, 18) : band.width / count;
    layout->empty_blocks = take_bottom(&band, empty != 0);
    for (int i = 0, placed = 0; i < BLOCK_PANE_COUNT && placed < count; i++) {
        if (!(empty >> i & 1))
            layout->blocks[i] = take_left(&band, ++placed < count ? width : band.width);
    }
}

static void lay_out_spacious(struct layout *layout, struct rect area, const struct layout_request *request)
{
    const int left_width = clamp(area.width * 45 / 100, 50, 96);
    const int height = area.height;
    lay_out_blocks(layout, take_bottom(&area, clamp(height / 4, SHORTEST_BAND, 16)), request->empty_blocks);
    struct rect band = take_bottom(&area, clamp(height / 6, 7, 11));
    struct rect left = take_left(&area, left_width);
    layout->panes[VIEW_GPUS] = take_bottom(&left, gpu_pane_height(request->gpu_count, left.height * 2 / 5));
    layout->panes[VIEW_CATEGORIES] = left;
    layout->panes[VIEW_DISPATCHES] = take_bottom(&area, area.height / 2);
    layout->panes[VIEW_KERNELS] = area;
    layout->kernel = take_left(&band, left_width);
    layout->durations = band;
}

/* Cuts the bands off `area`: one for the metric blocks, and one for the GPUs or, after drilling down, the kernel. */
static void lay_out_bands(struct layout *layout, struct rect *area, const struct layout_request *request)
{
    const bool has_both = area->height >= TWO_BANDS_HEIGHT;
    const int height = has_both ? SHORTEST_BAND : clamp(area->height / 3, SHORTEST_BAND, 12);
    if (has_both || (request->prefers_blocks && request->focus != VIEW_GPUS)) {
        lay_out_blocks(layout, take_bottom(area, height), request->empty_blocks);
        if (!has_both)
            return;
    }
    if (request->focus == VIEW_CATEGORIES || request->focus == VIEW_GPUS) {
        layout->panes[VIEW_GPUS] = take_bottom(area, gpu_pane_height(request->gpu_count, height - 1));
        return;
    }
    struct rect band = take_bottom(area, height);
    layout->kernel = take_left(&band, band.width >= TWO_PANE_WIDTH ? band.width * 3 / 5 : band.width);
    layout->durations = band;
}

/* The focused table keeps the width that its figures need. Its neighbour gets the rest, if that is of use. */
static void lay_out_compared(struct layout *layout, struct rect area, enum view_kind left, bool is_drilled,
                             int run_count)
{
    const int needed =
        (is_drilled ? COMPARED_KERNELS_WIDTH : COMPARED_CATEGORIES_WIDTH) + WIDTH_OF_A_RUN * (run_count - 2);
    const int rest = area.width - needed;
    if (rest < (is_drilled && left == VIEW_CATEGORIES ? NARROWEST_PANE : CHANGES_WIDTH)) {
        layout->panes[is_drilled ? child_of(left) : left] = area;
        return;
    }
    layout->panes[left] = take_left(&area, is_drilled ? MIN(rest, COMPARED_CATEGORIES_WIDTH) : needed);
    layout->panes[child_of(left)] = area;
}

/* Two tables of the drill-down, the focused one wider. */
static void lay_out_compact(struct layout *layout, struct rect area, const struct layout_request *request)
{
    const enum view_kind focus = request->focus;
    const bool is_drilled = focus == VIEW_KERNELS || focus == VIEW_DISPATCHES;
    if (area.height >= BAND_FROM_HEIGHT) {
        lay_out_bands(layout, &area, request);
    } else if (focus == VIEW_GPUS) {
        layout->panes[VIEW_GPUS] = area;
        return;
    }
    const enum view_kind left = focus == VIEW_DISPATCHES ? VIEW_KERNELS : VIEW_CATEGORIES;
    if (request->run_count > 1) {
        lay_out_compared(layout, area, left, is_drilled, request->run_count);
        return;
    }
    if (area.width < TWO_PANE_WIDTH) {
        layout->panes[is_drilled ? focus : left] = area;
        return;
    }
    layout->panes[left] =
        take_left(&area, is_drilled ? MAX(area.width * 30 / 100, NARROWEST_PANE) : MIN(area.width * 60 / 100, 76));
    layout->panes[child_of(left)] = area;
}

static void lay_out_launches(struct layout *layout, struct rect area, const struct layout_request *request)
{
    const int frame_rows = 3;
    if (area.height >= BAND_FROM_HEIGHT && request->prefers_blocks) {
        lay_out_blocks(layout, take_bottom(&area, clamp(area.height / 3, SHORTEST_BAND, 16)), request->empty_blocks);
    } else if (area.height >= BAND_FROM_HEIGHT) {
        lay_out_bands(layout, &area, &(struct layout_request){.focus = request->focus});
    }
    if (area.height >= BAND_FROM_HEIGHT && request->kernel_rows > 0) {
        layout->panes[VIEW_KERNELS] =
            take_top(&area, frame_rows + (int)MIN(request->kernel_rows, (uint32_t)(area.height / 2 - frame_rows)));
        layout->panes[VIEW_DISPATCHES] = area;
    } else {
        layout->panes[request->focus] = area;
    }
}

struct layout layout_screen(const struct layout_request *request)
{
    struct layout layout = {0};
    struct rect area = {0, 0, request->width, request->height};
    layout.footer = take_bottom(&area, request->height >= 2);
    layout.header =
        take_top(&area, clamp(area.height - SHORTEST_BODY, MIN(area.height, 1),
                              request->run_count > 1 ? 2 + MIN(request->run_count, MAX(area.height / 6, 2)) : 3));
    layout.tabs = take_top(&area, request->height >= TABS_FROM_HEIGHT);
    layout.finding =
        take_top(&area, request->height >= FINDING_FROM_HEIGHT && view_types[request->focus]->group == GROUP_MAIN);
    layout.note =
        take_bottom(&area, MIN(request->note_rows, MAX(area.height - SHORTEST_BODY / 2, MIN(area.height, 1))));
    layout.body = area;
    if (request->is_zoomed || view_types[request->focus]->group != GROUP_MAIN)
        layout.panes[request->focus] = area;
    else if (request->is_of_counters && (request->focus == VIEW_KERNELS || request->focus == VIEW_DISPATCHES))
        lay_out_launches(&layout, area, request);
    else if (area.width >= SPACIOUS_WIDTH + WIDTH_OF_A_RUN * MAX(request->run_count - 1, 0) &&
             area.height >= SPACIOUS_HEIGHT)
        lay_out_spacious(&layout, area, request);
    else
        lay_out_compact(&layout, area, request);
    return layout;
}
