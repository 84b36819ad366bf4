#include "views/kept_sums.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Once it has been read, the idle rows' texts are no longer the profile's, so these go with them. */
struct kept_idle {
    struct idle_rows rows;
    bool owns_texts;
};

static void move_ranges(struct stash *stash, const struct profile *profile, void *result)
{
    (void)profile;
    struct range_rows *rows = result;
    STASH_ARRAY(stash, rows->list, rows->count);
    rows->count = rows->list ? rows->count : 0;
    for (size_t i = 0; i < rows->count; i++) {
        stash_move_string(stash, &rows->list[i].path);
        stash_move_string(stash, &rows->list[i].indented);
    }
}

static void move_idle(struct stash *stash, const struct profile *profile, void *result)
{
    (void)profile;
    struct kept_idle *kept = result;
    struct idle_rows *rows = &kept->rows;
    kept->owns_texts = true;
    rows->edges = NULL; /* only a filter makes any */
    STASH_ARRAY(stash, rows->list, rows->count);
    rows->count = rows->list ? rows->count : 0;
    for (size_t i = 0; i < rows->count; i++) {
        stash_move_string(stash, &rows->list[i].detail);
        stash_move_string(stash, &rows->list[i].kind);
        STASH_ARRAY(stash, rows->list[i].longest.list, rows->list[i].longest.count);
    }
}

static void move_api(struct stash *stash, const struct profile *profile, void *result)
{
    (void)profile;
    struct api_rows *rows = result;
    STASH_ARRAY(stash, rows->list, rows->count);
    rows->count = rows->list ? rows->count : 0;
    for (size_t i = 0; i < rows->count; i++)
        STASH_ARRAY(stash, rows->list[i].longest.list, rows->list[i].longest.count);
}

static void release_ranges(void *rows)
{
    range_rows_free(rows);
}

/* The rows' type has them as const, since they are usually borrowed. */
static void free_text(const char *text)
{
    const union {
        const char *borrowed;
        char *own;
    } pointer = {text};
    free(pointer.own);
}

static void release_idle(void *result)
{
    struct kept_idle *kept = result;
    for (size_t i = 0; kept->owns_texts && i < kept->rows.count; i++) {
        free_text(kept->rows.list[i].detail);
        free_text(kept->rows.list[i].kind);
    }
    idle_rows_free(&kept->rows);
}

static void release_api(void *rows)
{
    api_rows_free(rows);
}

static size_t limit_of(const struct view *view)
{
    return view->form == FORM_TREE ? view->row_limit : 1;
}

static bool add_up_ranges(const struct table *table, const struct progress *progress, void *out, struct error *err)
{
    const struct view *view = &table->view;
    const enum range_grouping grouping = view->is_compared         ? RANGES_ACROSS_RUNS
                                         : view->form == FORM_FLAT ? RANGES_BY_NAME
                                                                   : RANGES_BY_PLACE;
    return ranges_compute(table->selection, view->scope, table->derived, grouping, progress, out, err);
}

static bool add_up_idle(const struct table *table, const struct progress *progress, void *out, struct error *err)
{
    return idle_compute(table->selection, table->derived, limit_of(&table->view), progress, out, err);
}

static bool add_up_api(const struct table *table, const struct progress *progress, void *out, struct error *err)
{
    return api_compute(table->selection, table->view.scope, table->derived, limit_of(&table->view), progress, out, err);
}

/* The first `size` bytes of what is kept are the sums. */
struct sums_kind {
    size_t size;
    bool (*add_up)(const struct table *table, const struct progress *progress, void *out, struct error *err);
    struct derivation flat, tree;
};

#define KEPT(name, type, move, release)                             \
    {                                                               \
        sizeof(type), NULL, release, NULL, &(const struct keepsake) \
        {                                                           \
            name, sizeof(type), move, NULL                          \
        }                                                           \
    }

static const struct sums_kind range_sums = {sizeof(struct range_rows), add_up_ranges,
                                            KEPT("ranges", struct range_rows, move_ranges, release_ranges),
                                            KEPT("range-tree", struct range_rows, move_ranges, release_ranges)};
static const struct sums_kind idle_sums = {sizeof(struct idle_rows), add_up_idle,
                                           KEPT("idle", struct kept_idle, move_idle, release_idle),
                                           KEPT("idle-tree", struct kept_idle, move_idle, release_idle)};
static const struct sums_kind api_sums = {sizeof(struct api_rows), add_up_api,
                                          KEPT("api", struct api_rows, move_api, release_api),
                                          KEPT("api-tree", struct api_rows, move_api, release_api)};

/* `kept` is NULL for a form that is not kept. */
static bool get_sums(const struct table *table, const struct sums_kind *kind, const struct derivation *kept,
                     const struct progress *progress, void *out, bool *is_borrowed, struct error *err)
{
    const struct profile *profile = table->selection->profile;
    if (!kept || !selection_is_plain(table->selection) || table->view.scope.kind != SCOPE_ALL)
        return kind->add_up(table, progress, out, err);
    const void *sums = profile_find_kept(profile, kept, progress);
    if (!sums) {
        const int64_t began = clock_now_ns();
        void *fresh = array_new(1, kept->size);
        if (!fresh)
            return error_no_memory(err);
        if (!kind->add_up(table, progress, fresh, err)) {
            kept->release(fresh);
            free(fresh);
            return false;
        }
        sums = profile_adopt_and_keep(profile, kept, fresh, began);
    }
    *is_borrowed = sums != NULL;
    if (sums)
        memcpy(out, sums, kind->size);
    return sums || error_no_memory(err);
}

static const struct derivation *kept_by_limit(const struct sums_kind *kind, const struct view *view)
{
    return limit_of(view) == 1 ? &kind->flat : limit_of(view) == SCREEN_ROW_LIMIT ? &kind->tree : NULL;
}

bool table_range_sums(const struct table *table, const struct progress *progress, struct range_rows *out,
                      bool *is_borrowed, struct error *err)
{
    const struct derivation *kept = table->view.form == FORM_FLAT ? &range_sums.flat : &range_sums.tree;
    return get_sums(table, &range_sums, table->view.is_compared ? NULL : kept, progress, out, is_borrowed, err);
}

bool table_idle_sums(const struct table *table, const struct progress *progress, struct idle_rows *out,
                     bool *is_borrowed, struct error *err)
{
    return get_sums(table, &idle_sums, kept_by_limit(&idle_sums, &table->view), progress, out, is_borrowed, err);
}

bool table_api_sums(const struct table *table, const struct progress *progress, struct api_rows *out, bool *is_borrowed,
                    struct error *err)
{
    return get_sums(table, &api_sums, kept_by_limit(&api_sums, &table->view), progress, out, is_borrowed, err);
}
