/* The user's request, and the results so far. Change the request, then call model_update. Quick results are computed at
 * once and slow ones in jobs, while the previous results stay visible. For the main thread only. */
#pragma once

#include "analysis/distribution.h"
#include "runs/runs.h"
#include "state/job.h"
#include "state/pane.h"
#include "state/time_window.h"
#include "table/comparison.h"
#include "table/kept_order.h"
#include "views/readings.h"

#define NO_KERNEL UINT32_MAX

/* A tab of the counters' screen is a block, or else a view that shows no blocks. */
#define TAB_OF_VIEW(kind) (BLOCK_COUNT + (int)(kind))
enum { TAB_COUNT = TAB_OF_VIEW(VIEW_KIND_COUNT) };

enum change {
    CHANGE_NAMES = 1 << 0,
    CHANGE_NORMAL_UNIT = 1 << 1,
    CHANGE_PANELS = 1 << 2,
    CHANGE_RULES = 1 << 3,
    CHANGE_UNPINS_BASELINE = 1 << 4, /* follows from other names */
};

struct model {
    struct runs *runs; /* borrowed */
    void (*notify)(void);
    bool is_of_counters; /* kept, since it takes a pass over the launch configs and every frame asks often */

    /* The request. After changing either of the first two, call model_query. */
    struct filter filter;
    enum overlap overlap;
    struct pane panes[VIEW_KIND_COUNT];
    enum view_kind focus;  /* any view that is not of the main group takes the full screen */
    enum view_kind anchor; /* for a full-screen view: the pane that it was opened from */

    enum view_kind timeline_opener; /* where Esc leads from the timeline */
    uint32_t timeline_run_index;    /* the run that it shows */
    struct time_window window;
    bool hides_dispatches; /* the screen has no place for that pane at present */
    bool shows_details;    /* the details page is open, which needs the operators */

    /* The results. */
    struct selection *selection;   /* never NULL */
    struct selected_runs selected; /* `selection`, and those of the runs that it is compared with */
    struct filter selection_filter;
    uint32_t distribution_kernel, distribution_run_index; /* the first is NO_KERNEL while there is none */
    struct distribution distribution;
    bool has_failed; /* set with `failure`; the reader clears it */
    struct error failure;

    struct query_job {
        struct job job;
        const struct runs *runs;
        struct filter filter;
        enum overlap overlap;
        struct selected_runs result;
        bool awaits_host;
    } query;
    struct index_job {
        struct job job;
        const struct runs *runs;
        enum overlap overlap;
        bool is_done;
    } index;
    struct host_job {
        struct job job;
        const struct runs *runs;
        const struct derivation *derivation; /* or NULL, for the launch contexts alone */
        bool has_failed;                     /* at that, so it is not tried again unasked */
        bool has_ever_failed;
    } host;
    struct table_job {
        struct job job;
        const struct selected_runs *selected; /* NULL once they have changed */
        struct view view;
        struct table *result;
        bool has_failed; /* for this view, which is then not tried again */
    } tables[VIEW_KIND_COUNT];
    struct distribution_job {
        struct job job;
        const struct selection *selection;
        uint32_t kernel;
        struct distribution result;
    } spread;
    /* The findings of the whole of the runs, for the home screen. No filter or key waits for them, or restarts them. */
    struct top_job {
        struct job job;
        const struct runs *runs;
        struct selected_runs selected;
        struct table *result;
        unsigned contents;
        bool is_asked_for; /* so no run is too large */
        enum { TOP_UNSTARTED, TOP_WORKING, TOP_TOO_COSTLY, TOP_FAILED, TOP_DONE } state;
    } top;
    unsigned contents; /* of enum content: what some run has */
    /* While a finding's evidence is shown: the view that it is in, the filter to go back to, and the finding's. */
    struct {
        bool is_shown;
        enum view_kind view, anchor;
        struct filter filter, narrowed;
    } evidence;
    enum view_kind last_of_tab[VIEW_TAB_COUNT]; /* VIEW_CATEGORIES until the tab has been open */
    struct kept_order kept_order;               /* the dispatches' job has it while it runs */

    /* Other settings or rules. The present ones stay, with their figures, until all that follows from these is ready.
     */
    unsigned wanted_changes; /* of enum change */
    struct settings wanted_settings;
    struct change_job {
        struct job job;
        unsigned changes;
        struct settings settings;
        struct runs runs; /* a copy that owns nothing, in which the job puts the fresh parts */
        struct run fresh[MAX_RUNS];
        struct categories *categories[MAX_RUNS]; /* under reloaded rules, where the names stay */
        struct filter filter;
        enum overlap overlap;
        struct selected_runs result;
        bool has_old_filter; /* another filter or overlap has been asked for meanwhile */
    } change;
    unsigned made_changes; /* the reader clears it */
};

/* `notify` is called from another thread when model_update has something to collect. Free the model whatever this
 * returns. */
bool model_init(struct model *model, struct runs *runs, void (*notify)(void), struct error *err);
void model_free(struct model *model);

/* Starts working out the sums for the filter and overlap mode, in place of any that are under way. */
void model_query(struct model *model);
void model_update(struct model *model);
/* Starts building the index that makes later queries quick, and looking for the top findings. Call it after drawing, so
 * that it delays nothing. */
void model_look_ahead(struct model *model);
/* The second of those does not count, unless their view is open. */
bool model_is_working(const struct model *model);

/* Waits for the settings, the sums and the list of kernels, for at most `patience_ns`. */
void model_await_query(struct model *model, int64_t patience_ns);

/* The pane of the main screen whose row is being described. */
enum view_kind model_subject_pane(const struct model *model);
/* The run of the kernel under the cursor: the first run, unless only a later one has that kernel. */
uint32_t model_current_run_index(const struct model *model);
const struct run *model_current_run(const struct model *model);
/* The kernel under the cursor, or NO_KERNEL. */
uint32_t model_current_kernel(const struct model *model);

/* The roofline point of the kernel or dispatch under the cursor, at the first memory level and for the data type with
 * the most work. NULL if there is none. */
const struct roof_point *model_current_point(const struct model *model);

/* Puts the cursors of the first three panes on a dispatch. */
void model_go_to_dispatch(struct model *model, uint32_t run_index, uint32_t dispatch);
/* Whether the main screen is that of a counter profile, which starts at the list of all its launches. */
bool model_is_of_counters(const struct model *model);
void model_show_launches(struct model *model);
/* Judges every view by that kernel or dispatch, or with SCOPE_ALL by none. */
void model_set_baseline(struct model *model, struct scope baseline);
/* Makes the timeline show the whole of one run. */
void model_show_run(struct model *model, uint32_t run_index);
/* The open tab. Valid only while a counter view has the focus. */
int model_inspected_tab(const struct model *model);

/* A tab cannot be opened where the profile lacks what it shows. */
bool model_has_tab(const struct model *model, int tab);
enum view_kind view_of_tab(int tab);

/* Whether a finding led to what is shown, so that going back leads to that. */
bool model_goes_back_to_findings(const struct model *model);
/* Whether the profile has anything for that view, or for that tab of the counters' screen. */
bool model_can_fill(const struct model *model, enum view_kind kind);
bool model_can_fill_tab(const struct model *model, int tab);

/* The settings that were last asked for, which may not apply yet. */
struct settings model_wanted_settings(const struct model *model);
/* Starts a change to those settings, or of the rules. On failure the present ones stay. No export may start before it
 * has been made. */
void model_change(struct model *model, enum change change, struct settings settings);

/* Between the model's own files. */
void model_fail(struct model *model, const struct error *err);
void model_cancel_jobs(struct model *model);
/* Takes over the selected runs and their filter. */
void model_adopt(struct model *model, struct selected_runs *selected, struct filter *filter);
void model_start_top(struct model *model);
void model_collect_top(struct model *model);
void model_cancel_top(struct model *model);
unsigned selected_contents(const struct selected_runs *selected);
void model_collect_change(struct model *model);
void model_cancel_change(struct model *model);
