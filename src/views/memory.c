/* What is live when each GPU's memory is fullest, by the module and the operator that allocated it. */
#include <string.h>

#include "analysis/memory_peaks.h"
#include "host/range_labels.h"
#include "views/common.h"

#define OLDER_NAME "[before the recording]"

static const struct block_owners *owners_of(const struct table *table)
{
    return table->derived;
}

static const struct live_memory *live_of(const struct table *table)
{
    return table->result;
}

static const struct live_row *row_at(const struct table *table, uint32_t item)
{
    return &((const struct live_row *)live_of(table)->rows.items)[item];
}

static const struct memory_point *peak_of(const struct table *table, uint32_t gpu)
{
    const uint32_t point = live_of(table)->peaks[gpu].point;
    return point == NO_PEAK ? NULL : &owners_of(table)->use->points[point];
}

static struct live_split split_of(const struct table *table)
{
    const enum view_grouping grouping = view_grouping(&table->view, false);
    return (struct live_split){grouping != GROUPING_OPERATOR, grouping != GROUPING_MODULE};
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    (void)progress;
    const bool ok = live_memory_compute(owners_of(table), table->selection, split_of(table), table->result);
    if (!split_of(table).by_range)
        layout_find_column(table->layout, "module", &table->name_column);
    table->row_count = live_of(table)->rows.keys.count;
    return ok || error_no_memory(err);
}

static void release(void *result)
{
    live_memory_free(result);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct live_row *row = row_at(table, item);
    const uint32_t key[] = {row->gpu, row->is_older, row->module ? index_of_key(row->module, strlen(row->module)) : 0,
                            split_of(table).by_range ? row->owner.range : 0};
    return (struct table_row){index_of_key(key, sizeof key), .gpu = row->gpu};
}

/* The last two classes tell most modules apart. */
static struct cell module(const struct table *table, const struct table_row *row)
{
    const struct live_row *own = row_at(table, row->item);
    if (!own->module)
        return split_of(table).by_range ? ABSENT_CELL : cell_of_words(own->is_older ? OLDER_NAME : NO_MODULE_NAME);
    struct cell cell = cell_of_words(own->module);
    const char *last = own->module;
    for (const char *at = NULL; (at = strstr(last, MODULE_PATH_SEPARATOR)); last = at + strlen(MODULE_PATH_SEPARATOR))
        cell.brief = last;
    return cell;
}

static struct cell operator_name(const struct table *table, const struct table_row *row)
{
    const struct live_row *own = row_at(table, row->item);
    if (!split_of(table).by_range)
        return ABSENT_CELL;
    if (own->owner.range == NO_TEXT)
        return cell_of_words(own->is_older ? OLDER_NAME : "[no operator]");
    struct cell cell = cell_of_words(stacks_text(&owners_of(table)->stacks, own->owner.range));
    cell.brief = cell.text ? label_brief(cell.text) : NULL;
    return cell;
}

static struct cell blocks(const struct table *table, const struct table_row *row)
{
    return row_at(table, row->item)->is_older ? ABSENT_CELL : cell_integer(row_at(table, row->item)->blocks);
}

static struct cell bytes(const struct table *table, const struct table_row *row)
{
    return cell_integer(row_at(table, row->item)->bytes);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row_at(table, row->item)->bytes, MAX(peak_of(table, row->gpu)->allocated, 0));
}

static void describe_peak(const struct table *table, uint32_t gpu, const struct format *format, struct text *out)
{
    const struct profile *profile = profile_of(table);
    const struct memory_point *peak = peak_of(table, gpu);
    text_printf(out, "%s %s peaks at %s bytes", profile->gpu_count > 1 ? "The fullest, GPU" : "GPU",
                profile->gpus[gpu].label ? profile->gpus[gpu].label : "?", number_count(peak->allocated).text);
    if (peak->time == INT64_MIN)
        text_add(out, ", from the start");
    else
        text_printf(out, ", at %s", format_time(cell_integer(peak->time - profile_first_start(profile)), format).text);
    if (peak->reserved >= peak->allocated)
        text_printf(out, "; %s more is reserved as a cache",
                    format_measure((double)(peak->reserved - peak->allocated), "byte", format).text);
    text_add(out, ".\n");
    if (memory_goes_by_launches(table->selection))
        text_add(out, "That is the most while the selected work is launched. The blocks of all work are listed.\n");
}

static void note_lacks(const struct table *table, struct text *out)
{
    const struct memory_use *use = owners_of(table)->use;
    bool lacks_addresses = false;
    for (uint32_t gpu = 0; gpu < profile_of(table)->gpu_count; gpu++)
        lacks_addresses |= peak_of(table, gpu) && use->curves[gpu].lacks_addresses;
    if (use->point_count == 0)
        text_add(out, "This profile has no allocations; PyTorch records them with profile_memory=True, and nsys with "
                      "--cuda-memory-usage=true.\n");
    if (lacks_addresses)
        text_add(out, "This trace has no addresses, so it does not tell which blocks are live.\n");
    if (use->stray_count > 0)
        text_printf(out, "%s allocations and frees on GPUs without work are left out.\n",
                    number_count((int64_t)use->stray_count).text);
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    uint32_t fullest = 0;
    for (uint32_t gpu = 1; gpu < profile_of(table)->gpu_count; gpu++) {
        if (peak_of(table, gpu) &&
            (!peak_of(table, fullest) || peak_of(table, gpu)->allocated > peak_of(table, fullest)->allocated))
            fullest = gpu;
    }
    if (peak_of(table, fullest))
        describe_peak(table, fullest, format, out);
    note_lacks(table, out);
    if (table->row_count > 0 && split_of(table).by_module &&
        owners_of(table)->stacks.module_nodes.count == FIRST_REAL_MODULE)
        text_add(out, "No allocation lies in a module; PyTorch records those with with_stack=True.\n");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_FILE)
        note_lacks(table, out);
}

static void warn(const struct table *table, struct text *out)
{
    warn_of_relative_memory(table, owners_of(table)->use, out);
    if (table->view.is_compared && owners_of(table)->use->point_count == 0)
        text_printf(out, "%s has no allocations, so its memory is missing here\n", profile_of(table)->title);
}

/* Runs may have used other devices, so their GPUs are paired by position. */
static const char *gpu_position(const struct table *table, const struct table_row *row)
{
    return row_at(table, row->item)->gpu_position;
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    return medium != MEDIUM_FILE && ((!split_of(table).by_module && strcmp(column->id, "module") == 0) ||
                                     (!split_of(table).by_range && strcmp(column->id, "operator") == 0) ||
                                     (profile_of(table)->gpu_count == 1 && strcmp(column->id, "gpu") == 0));
}

static int text_width(const struct table *table, const struct column *column)
{
    return table->comparison ? 0 : column->get == module ? 30 : 22;
}

/* Every row leads to its GPU's peak. */
static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const struct profile *profile = profile_of(table);
    const int64_t time = MAX(peak_of(table, row->gpu)->time, profile_first_start(profile));
    const int64_t reach = (profile_last_end(profile) - profile_first_start(profile)) / 20;
    *out = (struct row_place){time - reach, time + reach, 0, time, NO_DISPATCH, ON_GPU};
    return true;
}

static const struct column columns[] = {
    {"gpu", "GPU", QUANTITY_TEXT, 1, gpu_cell, 0},
    {"operator", "Operator", QUANTITY_TEXT, 0, operator_name, COLUMN_NAME | COLUMN_KEY},
    {"module", "Module", QUANTITY_TEXT, 0, module, COLUMN_KEY | COLUMN_REMARK},
    {"blocks", "Blocks", QUANTITY_COUNT, 3, blocks, 0},
    {"bytes", "Bytes", QUANTITY_COUNT, 0, bytes, COLUMN_SORTS | COLUMN_FIGURE},
    {"peak_pct", "%", QUANTITY_PERCENT, 2, share, 0},
};

const struct view_type memory_view = {
    .name = "memory",
    .title = "Memory at its peak",
    .row_title = "Allocations",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_ALLOCATIONS,
    .binding = {'Q', .help = "Memory: what is live at its peak"},
    .traits = VIEW_NEEDS_STARTS | VIEW_HAS_MANY_ROWS | VIEW_HAS_GROUPINGS | VIEW_ENTER_LOCATES,
    .needs = &block_owners_derivation,
    .groupings = 1U << GROUPING_AS_FITS | 1U << GROUPING_OPERATOR | 1U << GROUPING_MODULE,
    COLUMNS(columns),
    .bar = share,
    .result_size = sizeof(struct live_memory),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .warn = warn,
    .explain = explain,
    .spell = spell_grouping,
    .hides = hides,
    .locate = locate,
    .looks = {.bar_drop_order = 2, .is_colorless = true, .text_width = text_width, .hints = {{'F', NULL, "group", 1}}},
    .comparing = {.sorts_by = COLUMN_CHANGE, .summarises_each_run = true, .keeps_keys = true, .key = gpu_position},
};
