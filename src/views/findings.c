/* What to fix, the largest stake first. Of compared runs, what explains the change. */
#include "views/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ranks.h"
#include "findings/changes.h"
#include "names/copy_names.h"
#include "query/filter_type.h"
#include "table/comparison.h"
#include "views/common.h"

struct result {
    struct findings findings;
    char **commands; /* by item */
    size_t command_count;
};

const struct findings *table_findings(const struct table *table)
{
    return &((const struct result *)table->result)->findings;
}

static const struct finding *finding_at(const struct table *table, const struct table_row *row)
{
    return &table_findings(table)->list[row->item];
}

static char *spell_command(const struct table *table, const struct finding *finding, struct error *err)
{
    static const struct {
        enum finding_text text;
        const char *flag;
    } options[] = {{FINDING_VIEW, "--view"}, {FINDING_BLOCK, "-b"}, {FINDING_SORT, "--sort"}};
    struct text command = {0};
    struct filter filter = {0};
    const bool ok = filter_copy(&table->selection->filter, &filter, err) && finding_narrow(finding, &filter, err);
    text_printf(&command, "gpuscope analyze%s", table->view.input);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (finding->texts[options[i].text])
            text_add_shell_option(&command, options[i].flag, finding->texts[options[i].text]);
    }
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (filter.values[kind])
            text_add_shell_option(&command, filter_flag(kind).text, filter.values[kind]);
    }
    text_add(&command, table->view.per_step ? " --per-step" : "");
    filter_free(&filter);
    command.failed |= !ok;
    return text_take(&command);
}

static bool list_rows(struct table *table, struct error *err)
{
    struct result *result = table->result;
    table->row_count = result->findings.count;
    if (!table->view.input)
        return true;
    result->commands = (char **)array_new(table->row_count, sizeof *result->commands);
    bool ok = result->commands != NULL;
    for (; ok && result->command_count < table->row_count; result->command_count++)
        ok = (result->commands[result->command_count] =
                  spell_command(table, &result->findings.list[result->command_count], err));
    return ok || error_no_memory(err);
}

/* Compared runs get their rows once they have met. */
static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    const struct findings_request request = {table->selection, table->view.counters.metrics, table->view.is_compared,
                                             table->view.reading, progress};
    table->is_sorted = table->view.is_compared;
    return findings_get(&request, &result->findings, err) && (table->view.is_compared || list_rows(table, err));
}

static bool meet(struct table *const *parts, size_t count, struct error *err)
{
    struct compared_run runs[MAX_RUNS] = {0};
    for (size_t i = 0; i < count; i++)
        runs[i] = (struct compared_run){parts[i]->selection, &((struct result *)parts[i]->result)->findings,
                                        parts[i]->step_count};
    bool ok = findings_add_changes(runs, count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = list_rows(parts[i], err);
    return ok;
}

static double least_change(const struct table *first)
{
    const struct findings *findings = table_findings(first);
    return fmax(findings->least_share * (double)findings->whole / (double)MAX(first->step_count, 1), 1);
}

static void release(void *context)
{
    struct result *result = context;
    for (size_t i = 0; i < result->command_count; i++)
        free(result->commands[i]);
    free((void *)result->commands);
    findings_free(&result->findings);
}

/* A cost that recurs in one run may come once in another, and is the same finding. */
static uint32_t period_of(const struct finding *finding)
{
    return finding->when == WHEN_START || finding->when == WHEN_END ? finding->when : WHEN_RECURRING;
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct finding *finding = &table_findings(table)->list[item];
    const char *id = finding->texts[FINDING_ID];
    const uint32_t key[] = {index_of_key(id, strlen(id)), period_of(finding), finding->kernel, finding->category};
    return (struct table_row){index_of_key(key, sizeof key),
                              .kernel = finding->kernel == NO_SUBJECT ? 0 : finding->kernel};
}

static const char *unseen_key(const struct table *table, const struct table_row *row)
{
    const struct finding *finding = finding_at(table, row);
    return finding->category != NO_SUBJECT ? table->selection->categories->rules->categories[finding->category]
                                           : finding_when_name(period_of(finding));
}

#define TEXT_CELL(name, which)                                                      \
    static struct cell name(const struct table *table, const struct table_row *row) \
    {                                                                               \
        return cell_of_words(finding_at(table, row)->texts[which]);                 \
    }
TEXT_CELL(id, FINDING_ID)
TEXT_CELL(title, FINDING_TITLE)
TEXT_CELL(evidence, FINDING_EVIDENCE)
TEXT_CELL(advice, FINDING_ADVICE)
TEXT_CELL(quote, FINDING_QUOTE)

static struct cell stake(const struct table *table, const struct table_row *row)
{
    return cell_integer(finding_at(table, row)->stake);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(finding_at(table, row)->stake, table_findings(table)->whole);
}

static struct cell when(const struct table *table, const struct table_row *row)
{
    return cell_of_words(finding_when_name(finding_at(table, row)->when));
}

static struct cell kernel(const struct table *table, const struct table_row *row)
{
    return finding_at(table, row)->kernel == NO_SUBJECT ? ABSENT_CELL : kernel_cell(table, row);
}

static struct cell command(const struct table *table, const struct table_row *row)
{
    const struct result *result = table->result;
    return cell_of_words(result->commands ? result->commands[row->item] : NULL);
}

const struct finding *finding_of_row(const struct table *table, const struct table_row *row, size_t *run_index)
{
    struct table_row own = *row;
    *run_index = table_run_count(table) - 1;
    while (!table_row_of_run(table, row, *run_index, &own))
        --*run_index;
    return finding_at(table_of_run(table, *run_index), &own);
}

const char *finding_hint(const struct table *table, const struct finding *finding)
{
    const char *hint = finding->texts[FINDING_HINT];
    return !table->comparison && hint && *hint ? hint : NULL;
}

const char *command_of_row(const struct table *table, const struct table_row *row)
{
    size_t run_index = 0;
    const struct finding *finding = finding_of_row(table, row, &run_index);
    const struct table *part = table_of_run(table, run_index);
    return command(part, &(struct table_row){.item = (uint32_t)(finding - table_findings(part)->list)}).text;
}

static double stake_in_run(const struct table *table, const struct table_row *row, size_t run_index)
{
    struct table_row own;
    return table_row_of_run(table, row, run_index, &own)
               ? cell_number(table_cell_named(table_of_run(table, run_index), &own, "stake"))
               : 0;
}

static const char *const whens[] = {"", ", at the start", "", ", at the end", ", once"};

static void describe_change(double first, double last, const struct format *format, struct text *out)
{
    text_printf(out, "%s%s, from %s to %s", last >= first ? "+" : "-",
                format_time(cell_real(fabs(last - first)), format).text, format_time(cell_real(first), format).text,
                format_time(cell_real(last), format).text);
}

void describe_stake(const struct table *table, const struct table_row *row, const struct format *format,
                    struct text *out)
{
    size_t run_index = 0;
    const struct finding *finding = finding_of_row(table, row, &run_index);
    if (table->comparison)
        describe_change(stake_in_run(table, row, 0), stake_in_run(table, row, table_run_count(table) - 1), format, out);
    else if (finding->stake == NO_VALUE)
        text_add(out, "no estimate");
    else
        text_printf(out, "up to %s%s (%s)", format_time(table_cell_named(table, row, "stake"), format).text,
                    table->step_count > 0 ? " a step" : "",
                    number_percent(finding->stake, table_findings(table)->whole).text);
    text_add(out, whens[finding->when]);
}

void describe_brief_stake(const struct table *table, const struct table_row *row, const struct format *format,
                          struct text *out)
{
    size_t run_index = 0;
    const struct finding *finding = finding_of_row(table, row, &run_index);
    const double change = stake_in_run(table, row, table_run_count(table) - 1) - stake_in_run(table, row, 0);
    if (table->comparison)
        text_printf(out, "%s%s", change >= 0 ? "+" : "-", format_time(cell_real(fabs(change)), format).text);
    else
        text_add(out, finding->stake == NO_VALUE ? "no estimate"
                                                 : number_percent(finding->stake, table_findings(table)->whole).text);
    text_add(out, whens[finding->when]);
}

static void note_innocent_idle(const struct findings *findings, const struct format *format, struct text *out)
{
    const struct {
        int64_t idle;
        const char *words;
    } parts[] = {
        {findings->edge_idle, "is a hole at the edge of the recording"},
        {findings->profiler_idle, "is the profiler's own overhead"},
        {findings->unrecorded_idle, "comes before work whose launch is not recorded, or holds work that was lost"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].idle > 0 && (double)parts[i].idle >= findings->least_share * (double)findings->whole)
            text_printf(out, "Not held against the program: %s of idle time (%s) %s.\n",
                        format_time(cell_integer(parts[i].idle), format).text,
                        number_percent(parts[i].idle, findings->whole).text, parts[i].words);
    }
}

static void note_blind_spots(const struct table *table, struct text *out)
{
    const struct profile *profile = profile_of(table);
    if (!profile->has_durations)
        text_add(out, "This profile has no durations, so nothing has a stake.\n");
    else if (table_findings(table)->lacks_counters)
        text_add(out, "Too few counters were collected to judge the kernels; gpuscope profile -b collects more.\n");
    else if (profile_is_of_counters(profile))
        text_add(out, table->row_count > 1    ? "The stakes of one kernel overlap, so they do not add up.\n"
                      : table->row_count == 0 ? "Only what was counted can be judged; idle time needs a trace.\n"
                                              : "");
    else if (!profile->has_starts)
        text_add(out, "This profile has no start times, so idle time and overlap are not judged.\n");
    else if (table->row_count == 0 && !profile_is_measured(profile))
        text_add(out, "What is left is in the kernels themselves, which counters would judge: gpuscope profile -b "
                      "collects them.\n");
}

static void note_sums(const struct table *table, struct text *out)
{
    int64_t gpus = 0;
    for (uint32_t gpu = 0; gpu < profile_of(table)->gpu_count; gpu++)
        gpus += table->selection->gpus[gpu].tally.calls > 0;
    if (table->row_count > 0 && gpus > 1)
        text_printf(out, "Times are added over %s GPUs.\n", number_count(gpus).text);
    if (table->row_count > 0 && table->step_count > 1)
        text_printf(out, "The stakes are of one step, and the evidence is of all %s.\n",
                    number_count(table->step_count).text);
}

/* A trace cannot tell whether a kernel is slow, so a list of small findings could draw the eye away from a large one.
 */
static void note_largest_kernel(const struct table *table, struct text *out)
{
    const struct profile *profile = profile_of(table);
    const struct findings *findings = table_findings(table);
    const struct sums *kernels = table->selection->kernels;
    uint32_t communication = NO_SUBJECT;
    uint32_t largest = 0;
    find_communication_category(table->selection->categories->rules, &communication);
    for (uint32_t kernel = 1; kernel < profile->kernel_count; kernel++)
        largest = kernels[kernel].elapsed > kernels[largest].elapsed ? kernel : largest;
    if (findings->count == 0 || profile_is_measured(profile) || table->selection->overlap != OVERLAP_GPU ||
        kernels[largest].elapsed <= MAX(findings->list->stake, findings->whole / 10) ||
        table->selection->categories->verdicts[largest].category == communication ||
        name_is_of_copy_or_memset(profile->kernels[largest].name))
        return;
    text_printf(out, "One kernel takes more than any stake, %s of the time, and only counters could judge it: ",
                number_percent(kernels[largest].elapsed, findings->whole).text);
    add_brief_name(out, profile->kernels[largest].short_name);
    text_add(out, ".\n");
}

static void summarise_comparison(const struct table *table, const struct format *format, struct text *out)
{
    const struct table *first = table_of_run(table, 0);
    const struct table *last = table_of_run(table, table_run_count(table) - 1);
    text_printf(out, "The %s%s changes by ", findings_need_host(profile_of(first)) ? "GPUs' span" : "total",
                first->step_count > 0 ? " for each step" : "");
    describe_change((double)table_findings(first)->whole / (double)MAX(first->step_count, 1),
                    (double)table_findings(last)->whole / (double)MAX(last->step_count, 1), format, out);
    text_printf(out,
                table->row_count == 0 ? ". Nothing changed by %g%% of that or more.\n"
                                      : ". Changes under %g%% of that are left out.\n",
                100 * table_findings(first)->least_share);
    if (table->row_count > 1)
        text_add(out, "A change in a category may also show in a finding about its work, so the rows do not add up.\n");
}

const char *findings_excuse(const struct table *table)
{
    const struct findings *findings = table->comparison ? NULL : table_findings(table);
    return !findings                                       ? NULL
           : findings->edge_idle > findings->whole / 2     ? "The idle time is a hole at the recording's edge"
           : findings->profiler_idle > findings->whole / 2 ? "The idle time is the profiler's own overhead"
           : findings->unrecorded_idle > findings->whole / 2
               ? "The idle time holds work or calls that were not recorded"
               : NULL;
}

bool findings_are_blind(const struct table *table)
{
    return !table->comparison && (table_findings(table)->lacks_counters || !profile_of(table)->has_durations);
}

void summarise_findings(const struct table *table, const struct format *format, struct text *out)
{
    if (table->comparison) {
        summarise_comparison(table, format, out);
        return;
    }
    if (table->selection->all.tally.calls == 0) {
        text_add(out, "No GPU work is selected.\n");
        return;
    }
    if (table->row_count == 0 && !findings_are_blind(table))
        text_printf(
            out, "Nothing large was found: no known cause reaches its threshold, which for most is %g%% of the time.\n",
            100 * table_findings(table)->least_share);
    note_sums(table, out);
    note_innocent_idle(table_findings(table), format, out);
    note_blind_spots(table, out);
    note_largest_kernel(table, out);
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "kernel", FILTER_REGEX, out);
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    (void)format;
    if (finding_at(table, row)->kernel != NO_SUBJECT)
        details_add(out, "Kernel", "%s", profile_of(table)->kernels[row->kernel].name);
}

/* A file has no summary, and an empty one would not say that nothing was found. */
static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_FILE && table->row_count == 0 && !table->view.is_compared)
        summarise_findings(table, &(struct format){.unit = TIME_AUTO, .decimals = ALL_DECIMALS}, out);
}

/* The screen has the sentences below the table. Of compared runs, people read the later one's command. */
static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    const bool is_first_command = table->comparison && strcmp(column->id, "command") == 0;
    return (medium == MEDIUM_SCREEN && (column->traits & COLUMN_BELOW || strcmp(column->id, "id") == 0)) ||
           (medium != MEDIUM_FILE && is_first_command);
}

static const struct column columns[] = {
    {"id", "Id", QUANTITY_TEXT, 4, id, COLUMN_KEY},
    {"title", "Finding", QUANTITY_TEXT, 0, title, COLUMN_NAME | COLUMN_LABEL},
    {"stake", "At stake", QUANTITY_DURATION, 0, stake, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"stake_pct", "%", QUANTITY_PERCENT, 1, share, 0},
    {"evidence", "Evidence", QUANTITY_TEXT, 1, evidence, COLUMN_BELOW},
    {"advice", "Advice", QUANTITY_TEXT, 1, advice, COLUMN_BELOW | COLUMN_LABEL},
    {"command", "Command", QUANTITY_TEXT, 1, command, COLUMN_BELOW},
    {"when", "When", QUANTITY_TEXT, 2, when, COLUMN_LABEL | COLUMN_REMARK},
    {"kernel", "Kernel", QUANTITY_TEXT, IN_FILES, kernel, COLUMN_KEY | COLUMN_BY_SPELLING},
    {"profiler_advice", "Profiler's advice", QUANTITY_TEXT, IN_FILES, quote, COLUMN_BELOW},
};

const struct view_type findings_view = {
    .name = "findings",
    .title = "Findings",
    .row_title = "Finding",
    .group = GROUP_TRACE,
    .tab = TAB_FINDINGS,
    .binding = {'W', .help = "What to fix"},
    .traits = VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_ENTER_LEADS,
    COLUMNS(columns),
    .bar = share,
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise_findings,
    .explain = explain,
    .hides = hides,
    .choose = choose,
    .describe = describe,
    .looks = {.bar_drop_order = 3, .bar_is_absolute = true, .is_colorless = true, .name_width = NAME_WIDE},
    .comparing = {.sorts_by = COLUMN_CHANGE,
                  .change_drop_order = 2,
                  .summarise = summarise_findings,
                  .key = unseen_key,
                  .meet = meet,
                  .least_change = least_change},
};
