/* GPU time by the phase of training or serving that launched it. */
#include "analysis/ranks.h"
#include "analysis/work_sums.h"
#include "host/dispatch_phases.h"
#include "views/common.h"

struct result {
    struct work_sums sums[PHASE_COUNT];
    int64_t communication[PHASE_COUNT]; /* a part of the total */
    uint32_t communication_category;
    bool knows_communication;
};

static const struct result *result_of(const struct table *table)
{
    return table->result;
}

static const struct dispatch_phases *phases_of(const struct table *table)
{
    return table->derived;
}

static bool add_dispatch(void *context, struct listed_dispatch dispatch)
{
    const struct table *table = context;
    struct result *result = table->result;
    const enum phase phase = phases_of(table)->of_dispatch[dispatch.row];
    const struct work_sums work = work_sums_of(table->selection, dispatch);
    work_sums_add(&result->sums[phase], &work);
    result->communication[phase] += work.category == result->communication_category ? work.total : 0;
    return true;
}

static bool has_work(const struct table *table, uint32_t phase)
{
    return result_of(table)->sums[phase].calls > 0;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    result->knows_communication =
        find_communication_category(table->selection->categories->rules, &result->communication_category);
    return each_listed_dispatch(table->selection, table->view.scope, progress, add_dispatch, table, err) &&
           table_list_items(table, PHASE_COUNT, has_work, err);
}

static struct table_row row_of(const struct table *table, uint32_t phase)
{
    const struct work_sums *sums = &result_of(table)->sums[phase];
    return (struct table_row){phase, sums->category, .sums = plain_sums(sums->calls, sums->total, sums->elapsed)};
}

static struct cell name_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return cell_text(phase_name((enum phase)row->index), row->index);
}

static struct cell communication(const struct table *table, const struct table_row *row)
{
    return cell_integer(result_of(table)->knows_communication ? result_of(table)->communication[row->index] : NO_VALUE);
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "phase", FILTER_PHASES, out);
}

static bool add_lack(const struct table *table, struct text *out)
{
    const bool lacks = phases_of(table)->counts[PHASE_UNATTRIBUTED] == profile_of(table)->dispatch_count;
    text_add(out, lacks ? "No range in this profile tells a phase. " HOW_TO_RECORD_PHASES ".\n" : "");
    return lacks;
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct dispatch_phases *phases = phases_of(table);
    const int64_t count = profile_of(table)->dispatch_count;
    const int64_t without_call = count - table->contexts->launched_count;
    const int64_t without_clue = phases->counts[PHASE_UNATTRIBUTED] - without_call;
    if (add_lack(table, out))
        return;
    if (without_call > 0)
        text_printf(out, "%s of %s dispatches have no launch call in the profile, and so no phase.\n",
                    number_count(without_call).text, number_count(count).text);
    if (without_clue > 0)
        text_printf(out, "%s of %s dispatches were launched in no range that tells a phase.\n",
                    number_count(without_clue).text, number_count(count).text);
    if (phases->nodes_in_optimizer > 0)
        text_add(out, "The optimizer runs the model as a closure here, so its time includes forward and backward "
                      "work.\n");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_FILE && !table->view.is_compared)
        add_lack(table, out);
}

/* Only the first run is asked to explain, and the rows of a run without phases would look removed. */
static void warn(const struct table *table, struct text *out)
{
    if (table->view.is_compared)
        add_lack(table, out);
}

static const struct column columns[] = {
    {"phase", "Phase", QUANTITY_TEXT, 0, name_cell, COLUMN_NAME | COLUMN_KEY},
    {"calls", "Calls", QUANTITY_COUNT, 4, calls_cell, COLUMN_SUM},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell, 0},
    {"total", "Total", QUANTITY_DURATION, 3, total_cell, COLUMN_SUM},
    {"comm", "Comm", QUANTITY_DURATION, 2, communication, COLUMN_SUM},
};

const struct view_type phases_view = {
    .name = "phases",
    .title = "Phases",
    .row_title = "Phase",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_PHASES,
    .binding = {'Z', .help = "Phases of a step"},
    .traits = VIEW_TAKES_SCOPE | VIEW_ENTER_CHOOSES,
    .needs = &dispatch_phases_derivation,
    COLUMNS(columns),
    .bar = elapsed_share_cell,
    .result_size = sizeof(struct result),
    .compute = compute,
    .row = row_of,
    .summarise = summarise,
    .warn = warn,
    .explain = explain,
    .lacks = summary_lacks,
    .choose = choose,
    .looks = {.bar_drop_order = 4, .name_width = NAME_NO_WIDER_THAN_ITS_TEXT},
    .comparing = {.sorts_by = COLUMN_CHANGE, .summarises_each_run = true},
};
