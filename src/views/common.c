#include "views/common.h"

#include <string.h>

#include "query/filter_type.h"

#define IDLE_CELL cell_text(IDLE_NAME, -1)

struct cell unless_idle(const struct table_row *row, int64_t value)
{
    return row->index == IDLE_ROW ? ABSENT_CELL : cell_integer(value);
}

struct cell elapsed_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return cell_integer(row->sums.elapsed);
}

struct cell elapsed_share_cell(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, table->whole);
}

struct cell total_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return unless_idle(row, row->sums.tally.total);
}

struct cell calls_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return unless_idle(row, row->sums.tally.calls);
}

struct cell mean_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return cell_ratio(row->sums.tally.total, row->sums.tally.calls);
}

struct cell start_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_of(table)->has_starts ? row->sums.tally.first_start : NO_VALUE);
}

/* From the run's first dispatch, as --from and --to count. */
struct cell offset_cell(const struct table *table, const struct table_row *row)
{
    const struct profile *profile = profile_of(table);
    return cell_integer(profile->has_starts ? row->sums.tally.first_start - profile_first_start(profile) : NO_VALUE);
}

struct cell category_cell(const struct table *table, const struct table_row *row)
{
    if (row->index == IDLE_ROW)
        return IDLE_CELL;
    return cell_text(table->selection->categories->rules->categories[row->category], row->category);
}

struct cell kernel_cell(const struct table *table, const struct table_row *row)
{
    if (row->index == IDLE_ROW)
        return IDLE_CELL;
    const struct kernel *kernel = &profile_of(table)->kernels[row->kernel];
    struct cell cell = cell_text(kernel->name, row->kernel);
    cell.brief = kernel->short_name;
    return cell;
}

struct cell dispatch_id_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_dispatch_id(profile_of(table), row->index));
}

struct cell gpu_cell(const struct table *table, const struct table_row *row)
{
    return cell_text(profile_of(table)->gpus[row->gpu].label, row->gpu);
}

struct cell gpu_model_cell(const struct table *table, const struct table_row *row)
{
    const struct profile *profile = profile_of(table);
    const char *model = profile->gpus[row->gpu].model;
    int64_t rank = 0;
    for (uint32_t gpu = 0; model && gpu < profile->gpu_count; gpu++)
        rank += profile->gpus[gpu].model && strcmp(profile->gpus[gpu].model, model) < 0;
    struct cell cell = cell_text(model, rank);
    cell.brief = model ? gpu_short_model(model) : NULL;
    return cell;
}

struct cell rank_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_of(table)->gpus[row->gpu].rank);
}

struct cell span_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(selection_gpu_span(table->selection, row->gpu));
}

struct cell idle_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(
        profile_of(table)->has_starts ? selection_gpu_span(table->selection, row->gpu) - row->sums.elapsed : NO_VALUE);
}

struct table_row idle_row(const struct table *table)
{
    return (struct table_row){.index = IDLE_ROW, .sums = {TALLY_EMPTY, table->idle}};
}

void list_idle_row(struct table *table)
{
    if (!table->view.shows_idle || table->view.scope.kind != SCOPE_ALL)
        return;
    memmove(table->order + 1, table->order, table->row_count++ * sizeof *table->order);
    table->order[0] = IDLE_ROW;
}

struct sums plain_sums(int64_t calls, int64_t total, int64_t elapsed)
{
    struct sums sums = {TALLY_EMPTY, elapsed};
    sums.tally.calls = calls;
    sums.tally.total = total;
    return sums;
}

struct table_row row_of_dispatch(const struct table *table, uint32_t dispatch, struct tally tally)
{
    const struct group *group = profile_group_of(table->selection->profile, dispatch);
    return (struct table_row){dispatch, table->selection->categories->verdicts[group->kernel].category, group->kernel,
                              group->gpu, .sums = {tally, tally.total}};
}

uint32_t index_of_key(const void *key, size_t length)
{
    return (uint32_t)(hash_bytes(key, length) >> 33);
}

const char *summary_lacks(const struct profile *profile)
{
    if (!profile->is_summary)
        return NULL;
    return profile_is_of_amd(profile)
               ? "a summary lists no dispatches or GPUs; open the kernel trace for those"
               : "a summary lists no dispatches or GPUs; open the report or a cuda_gpu_trace CSV for those";
}

static bool gpu_has_work(const struct table *table, uint32_t gpu)
{
    return table->selection->gpus[gpu].tally.calls > 0;
}

bool list_gpus(struct table *table, struct error *err)
{
    return table_list_items(table, profile_of(table)->is_summary ? 0 : profile_of(table)->gpu_count, gpu_has_work, err);
}

struct table_row gpu_row(const struct table *table, uint32_t gpu)
{
    return (struct table_row){.index = gpu, .gpu = gpu, .sums = table->selection->gpus[gpu]};
}

static void add_exact_pattern(const char *text, struct text *out)
{
    text_add_char(out, '^');
    for (const char *c = text; *c; c++)
        text_printf(out, strchr("\\^$.|?*+()[]{}", *c) ? "\\%c" : "%c", *c);
    text_add_char(out, '$');
}

void choose_by_cell(const struct table *table, const struct table_row *row, const char *id, enum filter_kind kind,
                    struct row_choice *out)
{
    const struct cell cell = table_cell_named(table_of_run(table, row->run_index), row, id);
    out->kind = kind;
    if (row->index == IDLE_ROW || cell.kind == CELL_ABSENT)
        return;
    if (!(filter_types[kind]->traits & FILTER_IS_PATTERN)) {
        text_add(&out->value, cell.kind == CELL_TEXT ? cell.text : number_scaled(cell.integer, 0, 0).text);
        return;
    }
    add_exact_pattern(cell.text, &out->value);
    /* Paired kernels may be spelled differently in each run. */
    const char *last = cell.text;
    for (size_t run_index = row->run_index + 1; run_index < table_run_count(table); run_index++) {
        struct table_row own;
        const char *text = table_row_of_run(table, row, run_index, &own)
                               ? table_text_named(table_of_run(table, run_index), &own, id)
                               : "";
        if (!*text || strcmp(text, cell.text) == 0 || strcmp(text, last) == 0)
            continue;
        text_add_char(&out->value, '|');
        add_exact_pattern(text, &out->value);
        last = text;
    }
}

void choose_gpu(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "gpu", FILTER_GPUS, out);
}

void spell_grouping(const struct view *view, struct text *out)
{
    if (view->grouping != GROUPING_AS_FITS && view->type->groupings >> view->grouping & 1)
        text_add_shell_option(out, "--group-by", grouping_name(view->grouping));
}

void warn_of_relative_memory(const struct table *table, const struct memory_use *use, struct text *out)
{
    bool is_relative = false;
    for (uint32_t gpu = 0; use && gpu < profile_of(table)->gpu_count; gpu++)
        is_relative |= use->curves[gpu].is_relative && table->selection->gpus[gpu].tally.calls > 0;
    if (is_relative)
        text_add(
            out,
            "the profile has no totals of memory, so its peak leaves out what was allocated before the recording\n");
}
