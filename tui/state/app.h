/* Everything that the explorer knows between two keys. */
#pragma once

#include "state/exporter.h"
#include "state/line_editor.h"
#include "state/model.h"
#include "terminal/canvas.h"

enum prompt_kind { PROMPT_NONE, PROMPT_FILTER, PROMPT_SEARCH, PROMPT_EXPORT, PROMPT_OVERWRITE, PROMPT_GO };

enum { MAX_DESTINATIONS = 10 };

/* What the prompt for going somewhere offers. */
struct destination {
    enum destination_kind { TO_VIEW, TO_BLOCK, TO_FILTER, TO_ACTION, TO_KERNEL } kind;
    uint32_t index, run_index;
    int rank; /* the lowest is the best match */
};

struct prompt {
    enum prompt_kind kind;
    enum filter_kind filter;
    struct line_editor editor;
    char *earlier_value; /* the filter's value before the prompt, which Esc restores */
    char *path;          /* that would be overwritten */
    bool has_problem;    /* what is typed is not valid */
    struct error problem;
    struct history filter_histories[FILTER_KIND_COUNT], search_history, export_history, go_history;
    struct destination destinations[MAX_DESTINATIONS];
    size_t destination_count, chosen;
};

enum page_kind { PAGE_NONE, PAGE_HELP, PAGE_DETAILS, PAGE_ABOUT };

enum tone { TONE_PLAIN, TONE_WARNING, TONE_ERROR };

/* A part of the screen that answers the mouse, as last drawn. */
struct hotspot {
    struct rect area;
    enum hotspot_kind {
        HOTSPOT_PANE, /* this and the next three are of a pane, which the wheel scrolls */
        HOTSPOT_ROWS,
        HOTSPOT_HEADING,
        HOTSPOT_ROW,
        HOTSPOT_TAB,
        HOTSPOT_KEY,
        HOTSPOT_VIEW,
        HOTSPOT_GROUP,
        HOTSPOT_DESTINATION,
        HOTSPOT_LANE
    } kind;
    enum view_kind pane;
    uint32_t value; /* the column, the position of the row, the tab, the group of tabs, or the key */
};

enum { MAX_HOTSPOTS = 256 };

struct app {
    struct model model;
    struct format format;
    bool shows_only_ascii;
    bool is_zoomed;
    bool prefers_blocks;   /* where the screen has room for one band below the tables */
    unsigned empty_blocks; /* see struct layout_request */

    struct prompt prompt;
    struct exporter exporter;
    enum page_kind page;
    int page_top, page_height;

    struct text message; /* shown until the next key */
    enum tone tone;

    struct hotspot hotspots[MAX_HOTSPOTS]; /* later ones lie on top */
    size_t hotspot_count;
    uint32_t followed_dispatch; /* the last from which the timeline went to a launch call */
    int drag_from;              /* the column in which the button went down on a lane; -1 if it did not */

    /* Requests to whoever owns the terminal. */
    bool wants_quit, wants_suspend, wants_repaint;
    struct text clipboard;
};

/* Free the app whatever this returns. */
bool app_init(struct app *app, struct runs *runs, void (*notify)(void), struct error *err);
void app_free(struct app *app);

/* Collects finished jobs and brings the panes up to date. */
void app_update(struct app *app);
void app_say(struct app *app, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
struct pane *app_focused_pane(struct app *app);

/* Describes an export of the focused table, once its sums are ready. False, with a message, if there is nothing to
 * export. */
bool app_current_export(struct app *app, struct export *export);

/* Shows the command that is in `clipboard`, with anything that the user must know before running it. */
void app_show_command(struct app *app);
