#include "views/limits.h"

#include <string.h>

#include "views/readings.h"

static double mean_of_baseline(const struct profile *profile, struct scope baseline)
{
    if (baseline.kind != SCOPE_KERNEL)
        return baseline.kind == SCOPE_DISPATCH ? (double)dispatch_duration(profile, baseline.index) : 0;
    int64_t calls = 0;
    int64_t total = 0;
    for (const struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count;
         launch++) {
        calls += profile->groups[launch->group].kernel == baseline.index ? launch->calls : 0;
        total += profile->groups[launch->group].kernel == baseline.index ? launch->total : 0;
    }
    return calls > 0 ? (double)total / (double)calls : 0;
}

static bool read_kernels(struct table *table, const struct progress *progress, struct error *err)
{
    struct limits *limits = table->result;
    struct reading_request request = reading_request_of(table, progress);
    struct sample all = {0};
    limits->of_kernels = array_new(profile_of(table)->kernel_count, sizeof *limits->of_kernels);
    bool ok = (limits->of_kernels || error_no_memory(err)) &&
              sample_gather(table->selection, table->view.scope, progress, &all, err);
    for (size_t first = 0, end = 0; ok && first < all.count; first = end) {
        request.scope = (struct scope){.kind = SCOPE_KERNEL, .index = all.items[first].kernel};
        while (end < all.count && all.items[end].kernel == request.scope.index)
            end++;
        const struct sample own = {.items = all.items + first, .count = end - first};
        ok = overview_read(&request, table->view.counters.metrics, &limits->sources, &own,
                           &limits->of_kernels[request.scope.index], err);
    }
    sample_free(&all);
    return ok;
}

bool limits_compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct limits *limits = table->result;
    limits->baseline_ns = mean_of_baseline(profile_of(table), table->view.baseline);
    if (!table->view.counters.metrics || !profile_is_of_counters(profile_of(table)))
        return true;
    return overview_find_sources(table->view.counters.metrics, &limits->sources, err) &&
           (table->view.type->row_scope != SCOPE_KERNEL || read_kernels(table, progress, err));
}

void limits_free(struct limits *limits)
{
    free(limits->sources.list);
    free(limits->of_kernels);
}

bool shows_limits(const struct table *table)
{
    return !table->comparison && ((const struct limits *)table->result)->sources.list;
}

bool limits_hide(const struct table *table, const struct column *column, enum medium medium)
{
    if (columns_share_stem(column->id, "speedup"))
        return table->view.baseline.kind == SCOPE_ALL;
    /* Files keep the columns that scripts know. */
    return column->traits & COLUMN_LAST && (medium == MEDIUM_FILE || !shows_limits(table) ||
                                            (medium == MEDIUM_TEXT && table->view.type->row_scope == SCOPE_KERNEL &&
                                             table->view.baseline.kind == SCOPE_ALL));
}

/* False if the row has none. */
static bool overview_of(const struct table *table, const struct table_row *row, struct overview *out)
{
    const struct limits *limits = table->result;
    if (limits->sources.count == 0 || row->index == IDLE_ROW)
        return false;
    if (limits->of_kernels) {
        *out = limits->of_kernels[row->kernel];
        return true;
    }
    struct reading_request request = reading_request_of(table, NULL);
    struct sample sample = {0};
    struct error ignored; /* memory that ran out leaves its mark */
    request.scope = (struct scope){.kind = SCOPE_DISPATCH, .index = row->index};
    const bool ok = sample_gather(table->selection, request.scope, NULL, &sample, &ignored) &&
                    overview_read(&request, table->view.counters.metrics, &limits->sources, &sample, out, &ignored);
    sample_free(&sample);
    return ok;
}

struct cell limit_verdict_cell(const struct table *table, const struct table_row *row)
{
    static const char *const briefs[][2] = {{"compute-bound", "compute"}, {"memory-bound", "memory"},
                                            {"latency-bound", "latency"}, {"too small a grid", "grid size"},
                                            {"balanced", "both"},         {"faulty counters", "faulty"}};
    struct overview overview;
    struct cell cell = cell_of_words(overview_of(table, row, &overview) ? overview.verdict : NULL);
    for (size_t i = 0; cell.text && i < COUNT_OF(briefs); i++)
        cell.brief = string_ends_with(cell.text, briefs[i][0]) ? briefs[i][1] : cell.brief;
    return cell;
}

static struct cell share(const struct table *table, const struct table_row *row, enum overview_column column)
{
    struct overview overview;
    return overview_of(table, row, &overview) ? cell_real(overview.values[column]) : ABSENT_CELL;
}

struct cell limit_compute_cell(const struct table *table, const struct table_row *row)
{
    return share(table, row, OVERVIEW_COMPUTE);
}

struct cell limit_memory_cell(const struct table *table, const struct table_row *row)
{
    return share(table, row, OVERVIEW_MEMORY);
}

struct cell limit_achieved_cell(const struct table *table, const struct table_row *row)
{
    return share(table, row, OVERVIEW_ACHIEVED);
}

struct cell limit_stall_cell(const struct table *table, const struct table_row *row)
{
    struct overview overview;
    return cell_of_words(overview_of(table, row, &overview) ? overview.stall : NULL);
}

struct cell speedup_cell(const struct table *table, const struct table_row *row)
{
    const double baseline = ((const struct limits *)table->result)->baseline_ns;
    const struct scope pinned = table->view.baseline;
    if (!(baseline > 0) || row->index == IDLE_ROW)
        return ABSENT_CELL;
    struct cell cell = cell_real(baseline / ((double)row->sums.tally.total / (double)row->sums.tally.calls));
    cell.brief =
        pinned.kind == table->view.type->row_scope && pinned.index == row->index && cell.real == 1 ? "base" : NULL;
    return cell;
}
