#include "table/comparison.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "table/kernel_pairs.h"

#define NOT_THERE UINT32_MAX

struct comparison {
    struct compared_layout layout;
    size_t count;
    struct table *parts[MAX_RUNS];
    /* By run: the row that was last asked for, since the cells of one row are read together. */
    struct recent_row {
        uint32_t position;
        struct table_row row;
    } * recent;
    uint32_t *positions; /* for each matched row, one for each run */
    size_t position_capacity;
    struct selection *unfiltered; /* the baseline's, if the first part is one */
};

/* NULL if that run lacks it. It holds until another row of that run is asked for. */
static const struct table_row *row_of_run(const struct comparison *comparison, uint32_t match, size_t run_index)
{
    const uint32_t position = comparison->positions[match * comparison->count + run_index];
    struct recent_row *recent = &comparison->recent[run_index];
    if (position == NOT_THERE)
        return NULL;
    if (recent->position != position)
        *recent = (struct recent_row){position, table_row(comparison->parts[run_index], position)};
    return &recent->row;
}

static struct cell cell_of_run(const struct comparison *comparison, uint32_t match, size_t run_index, size_t column)
{
    const struct table_row *row = row_of_run(comparison, match, run_index);
    return row ? table_cell(comparison->parts[run_index], row, column) : ABSENT_CELL;
}

static bool is_there(const struct comparison *comparison, uint32_t match, size_t run_index)
{
    return comparison->positions[match * comparison->count + run_index] != NOT_THERE;
}

struct table_row comparison_row(const struct comparison *comparison, uint32_t match)
{
    uint32_t run_index = 0;
    while (!is_there(comparison, match, run_index))
        run_index++;
    struct table_row row = *row_of_run(comparison, match, run_index);
    row.run_index = run_index;
    row.match = match;
    return row;
}

/* Work that one run lacks took no time in it. A measurement that it lacks is unknown. */
static struct cell change(const struct comparison *comparison, uint32_t match, const struct compared_column *source)
{
    const bool is_time = comparison->layout.columns[source->column].quantity == QUANTITY_DURATION;
    const struct cell first = is_time && !is_there(comparison, match, 0)
                                  ? cell_integer(0)
                                  : cell_of_run(comparison, match, 0, source->column);
    const struct cell later = is_time && !is_there(comparison, match, source->run_index)
                                  ? cell_integer(0)
                                  : cell_of_run(comparison, match, source->run_index, source->column);
    if (!is_there(comparison, match, 0) && !is_there(comparison, match, source->run_index))
        return ABSENT_CELL;
    if (first.kind == CELL_INTEGER && later.kind == CELL_INTEGER)
        return source->role == COMPARED_DELTA
                   ? cell_integer(later.integer - first.integer)
                   : cell_ratio(later.integer - first.integer,
                                first.integer == 0 && later.integer == 0 ? 1 : first.integer);
    const double delta = cell_number(later) - cell_number(first);
    return cell_real(source->role == COMPARED_DELTA || delta == 0 ? delta : 100 * delta / fabs(cell_number(first)));
}

/* That of the first run which has the row. A remark may come from a later one, if the first makes none. */
static struct cell label(const struct comparison *comparison, uint32_t match, size_t column)
{
    const bool is_remark = comparison->layout.columns[column].traits & COLUMN_REMARK;
    size_t run_index = comparison_row(comparison, match).run_index;
    struct cell cell = cell_of_run(comparison, match, run_index, column);
    while (is_remark && cell.kind == CELL_ABSENT && ++run_index < comparison->count)
        cell = cell_of_run(comparison, match, run_index, column);
    return cell;
}

struct cell comparison_cell(const struct comparison *comparison, uint32_t match, size_t column)
{
    const struct compared_column *source = &comparison->layout.sources[column];
    if (source->role == COMPARED_LABEL)
        return label(comparison, match, source->column);
    if (source->role == COMPARED_FIGURE)
        return cell_of_run(comparison, match, source->run_index, source->column);
    if (source->role != COMPARED_STATUS)
        return change(comparison, match, source);
    const bool was_there = is_there(comparison, match, 0);
    return was_there == is_there(comparison, match, source->run_index)
               ? ABSENT_CELL
               : cell_text(was_there ? "removed" : "new", was_there);
}

enum compared_role comparison_role(const struct comparison *comparison, size_t column)
{
    return comparison->layout.sources[column].role;
}

static bool has_words(const struct comparison *comparison, uint32_t match, size_t column)
{
    bool has_any = false;
    for (size_t run_index = 0; run_index < comparison->count; run_index++) {
        const struct cell cell = cell_of_run(comparison, match, run_index, column);
        has_any |= cell.kind != CELL_TEXT && cell.brief;
    }
    return has_any;
}

/* The larger of the two rows' scales, or 1 where changes can be compared as they are. */
static double scale_of_change(const struct comparison *comparison, uint32_t match, const struct compared_column *source)
{
    double (*const scale)(const struct table *, const struct table_row *) =
        comparison->parts[0]->view.type->comparing.scale;
    if (!scale || source->role != COMPARED_DELTA || !is_there(comparison, match, 0) ||
        !is_there(comparison, match, source->run_index))
        return 1;
    const double larger =
        fmax(scale(comparison->parts[0], row_of_run(comparison, match, 0)),
             scale(comparison->parts[source->run_index], row_of_run(comparison, match, source->run_index)));
    return larger > 0 ? larger : 1;
}

struct cell comparison_sort_cell(const struct comparison *comparison, uint32_t match, size_t column)
{
    const struct cell cell = comparison_cell(comparison, match, column);
    const struct compared_column *source = &comparison->layout.sources[column];
    /* Verdicts and limiters have no change to measure, and say the most. */
    if (source->role == COMPARED_DELTA || source->role == COMPARED_DELTA_PCT)
        return cell_real(has_words(comparison, match, source->column)
                             ? DBL_MAX
                             : fabs(cell_number(cell)) / scale_of_change(comparison, match, source));
    /* Each run ranks its kernels and counters among its own, and a label may come from any run. */
    const bool is_name = comparison->layout.columns[column].traits & COLUMN_BY_SPELLING;
    return source->role == COMPARED_LABEL && is_name ? cell_of_words(cell.text) : cell;
}

bool table_row_of_run(const struct table *table, const struct table_row *row, size_t run_index, struct table_row *out)
{
    const struct table_row *own = table->comparison ? row_of_run(table->comparison, row->match, run_index) : row;
    if (own)
        *out = *own;
    return own != NULL;
}

size_t table_run_count(const struct table *table)
{
    return table->comparison ? table->comparison->count : 1;
}

const struct table *table_of_run(const struct table *table, size_t run_index)
{
    return table->comparison ? table->comparison->parts[run_index] : table;
}

bool table_has_baseline(const struct table *table)
{
    return table->comparison && table->comparison->unfiltered;
}

const struct table *table_of_scope(const struct table *table)
{
    return table_of_run(table, table_has_baseline(table) ? 1 : table->view.scope.run_index);
}

size_t comparison_find(const struct table *table, uint32_t run_index, uint32_t index)
{
    const struct comparison *comparison = table->comparison;
    const size_t position = table_find(comparison->parts[run_index], index);
    size_t match = run_index == 0 ? position : 0;
    if (position == comparison->parts[run_index]->row_count)
        return NOT_THERE;
    while (comparison->positions[match * comparison->count + run_index] != position)
        match++;
    return match;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t run_index = 0; run_index < comparison->count; run_index++)
        table_free(comparison->parts[run_index]);
    free(comparison->recent);
    selection_free(comparison->unfiltered);
    free(comparison->positions);
    free(comparison);
}

/* The matches of one key form a chain, along which each run's rows of that key go in turn. */
struct matcher {
    struct interner keys;
    struct chain {
        uint32_t first;
        uint32_t taken; /* the last match that the run in hand has a row in; NOT_THERE before its first */
    } * chains;         /* by key */
    uint32_t *next;     /* by match; NOT_THERE at the end of a chain */
    size_t chain_capacity, next_capacity;
    uint32_t match_count;
    struct text key;
    bool pairs_ranks;
    struct kernel_pairs kernels;
};

/* Two single ranks are compared with each other, whichever they are. */
static bool should_pair_ranks(const struct selected_run *selected, size_t count)
{
    bool has_several = false;
    for (size_t run_index = 0; run_index < count; run_index++) {
        const struct profile *profile = selected[run_index].selection->profile;
        if (profile->gpu_count == 0 || profile->gpus[0].rank == NO_VALUE)
            return false;
        has_several |= profile->gpus[0].rank != profile->gpus[profile->gpu_count - 1].rank;
    }
    return has_several;
}

static bool is_kernel_key(const struct column *column)
{
    return column->traits & COLUMN_KEY && strcmp(column->id, "kernel") == 0;
}

static bool pair_kernels(const struct selected_run *selected, size_t count, const struct view *view,
                         struct kernel_pairs *pairs)
{
    bool is_needed = view->scope.kind == SCOPE_KERNEL || view->scope.kind == SCOPE_DISPATCH;
    for (size_t column = 0; column < view->type->layout.column_count; column++)
        is_needed |= is_kernel_key(&view->type->layout.columns[column]);
    pairs->run_count = count;
    for (size_t run_index = 0; run_index < count; run_index++)
        pairs->profiles[run_index] = selected[run_index].selection->profile;
    return !is_needed || kernel_pairs_find(pairs);
}

static void write_key(const struct table *part, size_t run_index, const struct table_row *row, struct matcher *matcher)
{
    text_truncate(&matcher->key, 0);
    if (matcher->pairs_ranks)
        text_printf(&matcher->key, "%lld", (long long)part->selection->profile->gpus[row->gpu].rank);
    for (size_t column = 0; column < part->layout->column_count; column++) {
        const char *text =
            part->layout->columns[column].traits & COLUMN_KEY ? table_cell(part, row, column).text : NULL;
        if (text && is_kernel_key(&part->layout->columns[column]))
            text = kernel_pairs_name(&matcher->kernels, run_index, text);
        text_add_terminated(&matcher->key, text ? text : "");
    }
    const char *unseen = part->view.type->comparing.key ? part->view.type->comparing.key(part, row) : NULL;
    text_add(&matcher->key, unseen ? unseen : "");
}

/* False when memory runs out. */
static bool find_key(const struct table *part, size_t run_index, uint32_t position, struct matcher *matcher,
                     uint32_t *key)
{
    const struct table_row row = table_row(part, position);
    const uint32_t known = matcher->keys.count;
    write_key(part, run_index, &row, matcher);
    if (matcher->key.failed ||
        !array_reserve(&matcher->chains, &matcher->chain_capacity, (size_t)known + 1, sizeof *matcher->chains) ||
        !interner_add(&matcher->keys, matcher->key.data, matcher->key.length, key))
        return false;
    if (*key == known)
        matcher->chains[known] = (struct chain){NOT_THERE, NOT_THERE};
    return true;
}

static bool reserve_matches(struct comparison *comparison, struct matcher *matcher, size_t count)
{
    return count < NOT_THERE && array_reserve(&matcher->next, &matcher->next_capacity, count, sizeof *matcher->next) &&
           array_reserve(&comparison->positions, &comparison->position_capacity, count * comparison->count,
                         sizeof *comparison->positions);
}

/* A match is a key and how often this run had it before. False when memory runs out. */
static bool match_row(struct comparison *comparison, struct matcher *matcher, size_t run_index, uint32_t position,
                      uint32_t key)
{
    struct chain *chain = &matcher->chains[key];
    uint32_t match = chain->taken == NOT_THERE ? chain->first : matcher->next[chain->taken];
    if (match == NOT_THERE) {
        match = matcher->match_count++;
        if (run_index > 0 && !reserve_matches(comparison, matcher, matcher->match_count))
            return false;
        *(chain->taken == NOT_THERE ? &chain->first : &matcher->next[chain->taken]) = match;
        matcher->next[match] = NOT_THERE;
        for (size_t other = 0; other < comparison->count; other++)
            comparison->positions[match * comparison->count + other] = NOT_THERE;
    }
    chain->taken = match;
    comparison->positions[match * comparison->count + run_index] = position;
    return true;
}

static bool match_run(struct comparison *comparison, struct matcher *matcher, size_t run_index,
                      const struct progress *progress, struct error *err)
{
    const struct table *part = comparison->parts[run_index];
    uint32_t (*const kernel_of)(const struct table *, uint32_t) = part->view.type->comparing.kernel_of;
    /* By kernel: its key plus one, once it has been met. */
    uint32_t *keys = array_new(kernel_of ? part->selection->profile->kernel_count : 0, sizeof *keys);
    bool ok = keys && reserve_matches(comparison, matcher, MAX(part->row_count, 1));
    for (uint32_t key = 0; key < matcher->keys.count; key++)
        matcher->chains[key].taken = NOT_THERE;
    for (uint32_t position = 0; ok && position < part->row_count && !progress_cancelled(progress); position++) {
        uint32_t unkept = 0;
        uint32_t *known = kernel_of ? &keys[kernel_of(part, part->order ? part->order[position] : position)] : &unkept;
        if (*known == 0) {
            ok = find_key(part, run_index, position, matcher, known);
            ++*known;
        }
        ok = ok && match_row(comparison, matcher, run_index, position, *known - 1);
    }
    free(keys);
    return (ok || error_no_memory(err)) && (!progress_cancelled(progress) || error_cancelled(err));
}

/* Categories are the same in every run, and kernels go by their pairs. */
static struct scope scope_in(const struct kernel_pairs *pairs, struct scope scope, size_t run_index)
{
    const struct profile *profile = pairs->profiles[run_index];
    const struct profile *owner = pairs->profiles[scope.run_index];
    if (run_index == scope.run_index || (scope.kind != SCOPE_KERNEL && scope.kind != SCOPE_DISPATCH))
        return (struct scope){scope.kind, scope.index, 0};
    const uint32_t own = scope.kind == SCOPE_KERNEL ? scope.index : profile_group_of(owner, scope.index)->kernel;
    const uint32_t kernel = kernel_pairs_partner(pairs, scope.run_index, own, run_index);
    return kernel < profile->kernel_count ? (struct scope){SCOPE_KERNEL, kernel, 0}
                                          : (struct scope){SCOPE_NOTHING, 0, 0};
}

/* `kernels` is NULL beside a baseline. */
static bool add_run(struct comparison *comparison, const struct kernel_pairs *kernels,
                    const struct selected_run *selected, size_t run_index, struct view view,
                    const struct progress *progress, struct error *err)
{
    if (kernels)
        view.scope = scope_in(kernels, view.scope, run_index);
    else if (run_index == 0)
        view.scope = view.baseline;
    view.counters.metrics = selected[run_index].metrics;
    view.input = selected[run_index].input;
    if (view.sort_column != OWN_ORDER)
        view.extras |= comparison->layout.columns[view.sort_column].traits & COLUMN_EXTRAS;
    view.sort_column = view_default_sort(view.type, selected[run_index].selection->profile);
    view.reversed = false;
    view.form = FORM_FLAT;
    view.is_compared = true;
    view.kept_order = NULL;
    comparison->recent[run_index].position = NOT_THERE;
    return table_new(selected[run_index].selection, &view, progress, &comparison->parts[run_index], err);
}

static bool has_changed(const struct table *table, uint32_t match)
{
    const struct comparison *comparison = table->comparison;
    const double least = table->view.type->comparing.least_change(comparison->parts[0]);
    bool has = false;
    for (size_t column = 0; column < table->layout->column_count; column++)
        has |= comparison_role(comparison, column) == COMPARED_DELTA &&
               fabs(cell_number(comparison_cell(comparison, match, column))) >= least;
    return has;
}

/* The first run's rows come first, in their order, and those that it lacks would sort last. */
static bool is_in_order(const struct table *table)
{
    const struct view *view = &table->view;
    return view->type->is_in_order && view->sort_column < view->type->layout.column_count &&
           comparison_role(table->comparison, view->sort_column) == COMPARED_FIGURE &&
           view->type->is_in_order(view, table->comparison->parts[0]->selection->profile);
}

/* Takes over `unfiltered`, which is NULL unless it is the first selection and a baseline's. */
static bool compare(const struct selected_run *selected, size_t count, struct selection *unfiltered,
                    const struct view *view, const struct progress *progress, struct table **out, struct error *err)
{
    struct table *table = calloc(1, sizeof *table);
    struct comparison *comparison = calloc(1, sizeof *comparison);
    if (!table || !comparison) {
        free(table);
        free(comparison);
        selection_free(unfiltered);
        return error_no_memory(err);
    }
    comparison->count = count;
    comparison->unfiltered = unfiltered;
    compared_layout_init(&comparison->layout, view->type, count);
    if (unfiltered)
        compared_layout_title_baseline(&comparison->layout, view->type);
    if (filter_splits_steps(&selected[0].selection->filter))
        compared_layout_judge_second_figure(&comparison->layout, view->type);
    *table = (struct table){.selection = selected[unfiltered ? 1 : 0].selection,
                            .view = *view,
                            .layout = &comparison->layout.layout,
                            .idle = NO_VALUE,
                            .comparison = comparison};
    struct matcher matcher = {.pairs_ranks = view->type->comparing.pairs_ranks && should_pair_ranks(selected, count)};
    comparison->recent = array_new(count, sizeof *comparison->recent);
    bool ok = (comparison->recent && (unfiltered || pair_kernels(selected, count, view, &matcher.kernels))) ||
              error_no_memory(err);
    for (size_t run_index = 0; ok && run_index < count; run_index++)
        ok = add_run(comparison, unfiltered ? NULL : &matcher.kernels, selected, run_index, *view, progress, err);
    ok = ok && (!view->type->comparing.meet || view->type->comparing.meet(comparison->parts, count, err));
    for (size_t run_index = 0; ok && run_index < count; run_index++)
        ok = match_run(comparison, &matcher, run_index, progress, err);
    /* A view may name its rows by another column. Those of the first run keep their places. */
    if (ok)
        table->name_column = comparison->parts[0]->name_column;
    table->row_count = matcher.match_count;
    interner_free(&matcher.keys);
    kernel_pairs_free(&matcher.kernels);
    free(matcher.chains);
    free(matcher.next);
    text_free(&matcher.key);
    ok = ok && (!view->type->comparing.least_change || table_list_items(table, matcher.match_count, has_changed, err));
    ok = ok && (is_in_order(table) || table_sort(table, progress, err));
    if (ok)
        *out = table;
    else
        table_free(table);
    return ok;
}

bool table_compare(const struct selected_run *selected, size_t count, const struct view *view,
                   const struct progress *progress, struct table **out, struct error *err)
{
    if (count > 1)
        return compare(selected, count, NULL, view, progress, out, err);
    struct view own = *view;
    own.input = selected->input;
    if (view_side_count(view, count) == 1)
        return table_new(selected->selection, &own, progress, out, err);
    struct selection *unfiltered = NULL;
    if (!selection_without_filters(selected->selection, progress, &unfiltered, err) || !unfiltered)
        return false;
    const struct selected_run sides[] = {{unfiltered, selected->metrics, selected->input}, *selected};
    return compare(sides, COUNT_OF(sides), unfiltered, view, progress, out, err);
}
