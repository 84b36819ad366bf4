/* The time of each step, and a last row for the work in none. */
#include <stdlib.h>

#include "analysis/step_flops.h"
#include "analysis/step_sums.h"
#include "analysis/step_verdicts.h"
#include "views/launches.h"
#include "views/step_summary.h"

struct result {
    struct step_sums *list;
    enum step_verdict *verdicts;
    struct step_flops *flops; /* NULL without shapes */
};

static const struct step_sums *sums_at(const struct table *table, uint32_t item)
{
    return &((const struct result *)table->result)->list[item];
}

static bool is_listed(const struct table *table, uint32_t item)
{
    return sums_at(table, item)->calls > 0 || sums_at(table, item)->lost > 0;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    const uint32_t count = table->contexts->step_count;
    const struct estimates *estimates = table->drawn[0];
    result->verdicts = steps_judge(table->selection, table->contexts);
    return (result->verdicts || error_no_memory(err)) &&
           steps_compute(table->selection, progress, &result->list, err) &&
           (!estimates || !estimates->has_shapes ||
            step_flops_compute(estimates, table->selection, progress, &result->flops, err)) &&
           table_list_items(table, count + (count > 0), is_listed, err);
}

static void release(void *result)
{
    free(((struct result *)result)->list);
    free(((struct result *)result)->verdicts);
    free(((struct result *)result)->flops);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct step_sums *step = sums_at(table, item);
    struct table_row row = {item, .sums = plain_sums(step->calls, step->total, step->busy)};
    row.sums.tally.first_start = step->first_start;
    return row;
}

/* The last row is of the work in no step. */
static bool is_step(const struct table *table, const struct table_row *row)
{
    return row->item < table->contexts->step_count;
}

static struct cell step_number(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? cell_integer(table->contexts->steps[row->item].number) : ABSENT_CELL;
}

/* What keeps a row from being compared with a whole step, or NULL. */
static const char *step_flaw(const struct table *table, const struct table_row *row)
{
    if (!is_step(table, row))
        return "in no step";
    if (sums_at(table, row->item)->lost == 0)
        return NULL;
    return row->sums.tally.calls > 0 ? "some work not recorded" : "work not recorded";
}

static struct cell step_note(const struct table *table, const struct table_row *row)
{
    const char *flaw = step_flaw(table, row);
    return cell_of_words(!flaw && table->contexts->steps_are_inferred && !table->view.is_compared ? "inferred" : flaw);
}

static struct cell step_label(const struct table *table, const struct table_row *row)
{
    /* Compared runs share their note, and only one of them may be inferred. */
    if (is_step(table, row) && table->contexts->steps_are_inferred && table->view.is_compared)
        return cell_of_words("inferred");
    return is_step(table, row) ? context_text_cell(table, table->contexts->steps[row->item].label) : ABSENT_CELL;
}

static struct cell step_phase_name(const struct table *table, const struct table_row *row)
{
    const enum phase phase = is_step(table, row) ? step_phase(table->contexts, row->item) : PHASE_UNATTRIBUTED;
    return phase == PHASE_UNATTRIBUTED ? ABSENT_CELL : cell_of_words(phase_name(phase));
}

static struct cell step_mark(const struct table *table, const struct table_row *row)
{
    static const char *const words[] = {[STEP_USUAL] = NULL, [STEP_WARM_UP] = "warm-up", [STEP_OUTLIER] = "outlier"};
    if (!is_step(table, row))
        return ABSENT_CELL;
    const struct result *result = table->result;
    return cell_of_words(table->contexts->steps[row->item].has_open_end ? "open end"
                                                                        : words[result->verdicts[row->item]]);
}

/* NULL unless they are worth showing. */
static const struct step_flops *flops_of(const struct table *table, uint32_t item)
{
    const struct step_flops *all = ((const struct result *)table->result)->flops;
    return all && item < table->contexts->step_count && step_flops_are_telling(&all[item]) ? &all[item] : NULL;
}

static struct cell step_flops(const struct table *table, const struct table_row *row)
{
    const struct step_flops *own = flops_of(table, row->item);
    return own && own->flops < LARGEST_WHOLE ? cell_integer(llround(own->flops)) : ABSENT_CELL;
}

/* A window cuts a step's work and not its wall time. */
static struct cell step_utilisation(const struct table *table, const struct table_row *row)
{
    const struct step_flops *own = flops_of(table, row->item);
    if (!own || sums_at(table, row->item)->room <= 0 || sums_at(table, row->item)->lost > 0 ||
        table->contexts->steps[row->item].first_start < table->selection->from ||
        table->contexts->steps[row->item].last_end > table->selection->to)
        return ABSENT_CELL;
    return cell_real(100 * own->at_peak_ns / (double)sums_at(table, row->item)->room);
}

static void explain_utilisation(const struct table *table, struct text *out)
{
    const struct step_flops *all = ((const struct result *)table->result)->flops;
    int64_t total = 0;
    int64_t covered = 0;
    bool has_any = false;
    bool is_above = false;
    for (uint32_t step = 0; all && step < table->contexts->step_count; step++) {
        total += all[step].total;
        covered += all[step].covered;
        const struct cell utilisation = step_utilisation(table, &(struct table_row){.item = step});
        has_any |= utilisation.kind != CELL_ABSENT;
        is_above |= cell_number(utilisation) > 100;
    }
    if (has_any && table->contexts->replays.operator_count > 0)
        note_replays(table, "operators", table->contexts->replays.operator_count, out);
    if (is_above)
        text_add(out, "An MFU above 100% means that a formula counts too much, or a peak is too low.\n");
    else if (has_any)
        text_printf(out, "MFU is a lower bound, from the shapes of %s of the time that computes.\n",
                    number_percent(covered, total).text);
    else if (covered < total / 2)
        text_printf(out, "No MFU: shapes tell the FLOPs of only %s of the time that computes.\n",
                    number_percent(covered, total).text);
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    summarise_steps(table, sums_at(table, 0), ((const struct result *)table->result)->verdicts, format, out);
    explain_utilisation(table, out);
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    return medium != MEDIUM_FILE && columns_share_stem(column->id, "mfu_pct") &&
           !estimates_derivation.is_promising(profile_of(table));
}

static struct cell step_wall(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? cell_integer(sums_at(table, row->item)->wall) : ABSENT_CELL;
}

/* Of a step whose work was all lost, nothing is known but its range. */
static struct cell step_figure(const struct table_row *row, int64_t value)
{
    return row->sums.tally.calls > 0 ? cell_integer(value) : ABSENT_CELL;
}

static struct cell step_calls(const struct table *table, const struct table_row *row)
{
    (void)table;
    return step_figure(row, row->sums.tally.calls);
}

static struct cell step_busy(const struct table *table, const struct table_row *row)
{
    return step_figure(row, sums_at(table, row->item)->busy);
}

static struct cell step_total(const struct table *table, const struct table_row *row)
{
    return step_figure(row, sums_at(table, row->item)->total);
}

static struct cell step_span(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? step_figure(row, sums_at(table, row->item)->span) : ABSENT_CELL;
}

static struct cell step_idle(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? step_figure(row, sums_at(table, row->item)->span - row->sums.elapsed) : ABSENT_CELL;
}

static struct cell step_busy_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, is_step(table, row) ? sums_at(table, row->item)->span : 0);
}

/* Unlike the share of the span, this counts the wait before a step's first work and after its last. */
static struct cell step_wall_share(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) && row->sums.tally.calls > 0
               ? cell_ratio(row->sums.elapsed, sums_at(table, row->item)->room)
               : ABSENT_CELL;
}

/* Runs may number their steps differently, so each gets the number that it has in this row. */
static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    int64_t numbers[MAX_RUNS] = {0};
    bool differ = false;
    out->kind = FILTER_STEPS;
    if (!is_step(table_of_run(table, row->run_index), row))
        return;
    for (size_t run_index = 0; run_index < table_run_count(table); run_index++) {
        struct table_row own;
        if (!table_row_of_run(table, row, run_index, &own)) {
            text_printf(&out->problem, "Run %zu has no step in this row; $ takes steps such as 4 vs 9", run_index + 1);
            return;
        }
        numbers[run_index] = step_number(table_of_run(table, run_index), &own).integer;
        differ |= numbers[run_index] != numbers[0];
    }
    for (size_t run_index = 0; run_index < (differ ? table_run_count(table) : 1); run_index++)
        text_printf(&out->value, "%s%lld", run_index > 0 ? RUN_SEPARATOR : "", (long long)numbers[run_index]);
}

static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    if (!is_step(table, row) || row->sums.tally.calls == 0)
        return false;
    *out = (struct row_place){
        row->sums.tally.first_start, table->contexts->steps[row->item].last_end, 0.05, NO_VALUE, NO_DISPATCH, ON_GPU};
    return true;
}

static const struct column columns[] = {
    {"step", "Step", QUANTITY_ID, 0, step_number, COLUMN_SORTS},
    {"offset", "At", QUANTITY_INSTANT, 4, offset_cell, 0},
    {"wall", "Wall", QUANTITY_DURATION, 0, step_wall, COLUMN_FIGURE | COLUMN_LAST},
    {"calls", "Calls", QUANTITY_COUNT, 3, step_calls, 0},
    {"span", "Span", QUANTITY_DURATION, 5, step_span, 0},
    {"busy", "Busy", QUANTITY_DURATION, 0, step_busy, COLUMN_SECOND_FIGURE},
    {"wall_busy_pct", "Of wall%", QUANTITY_PERCENT, 2, step_wall_share, COLUMN_LAST},
    {"idle", "Idle", QUANTITY_DURATION, 5, step_idle, 0},
    {"busy_pct", "Busy%", QUANTITY_PERCENT, 5, step_busy_share, 0},
    {"total", "Total", QUANTITY_DURATION, 6, step_total, 0},
    {"mfu_pct", "MFU%", QUANTITY_REAL, 2, step_utilisation, COLUMN_LAST},
    {"note", "", QUANTITY_TEXT, 1, step_note, COLUMN_NAME | COLUMN_LABEL | COLUMN_REMARK},
    {"label", "Label", QUANTITY_TEXT, 7, step_label, COLUMN_LAST | COLUMN_REMARK},
    {"phase", "Phase", QUANTITY_TEXT, 1, step_phase_name, COLUMN_LAST | COLUMN_REMARK},
    {"mark", "Mark", QUANTITY_TEXT, 1, step_mark, COLUMN_LAST | COLUMN_REMARK},
    {"flops", "FLOPs", QUANTITY_COUNT, IN_FILES, step_flops, COLUMN_LAST},
};

const struct view_type steps_view = {
    .name = "steps",
    .title = "Steps",
    .row_title = "Step",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_STEPS,
    .binding = {'I', .help = "Steps"},
    .traits = VIEW_NEEDS_HOST | VIEW_IS_BY_STEP | VIEW_ENTER_CHOOSES,
    .draws_on = {&estimates_derivation},
    COLUMNS(columns),
    .bar = step_wall_share,
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .hides = hides,
    .choose = choose,
    .locate = locate,
    .looks = {.bar_drop_order = 4,
              .bar_is_absolute = true,
              .is_colorless = true,
              .name_width = NAME_NO_WIDER_THAN_ITS_TEXT},
    .comparing = {.key = step_flaw},
};
