/* GPU time by nn.Module: a tree of classes, or in the flat form a row for each. On request it goes by layer. */
#include <stdlib.h>
#include <string.h>

#include "analysis/modules.h"
#include "host/dispatch_phases.h"
#include "views/launches.h"

static const struct python_stacks *stacks_of(const struct table *table)
{
    return table->derived;
}

static const struct module_rows *rows_of(const struct table *table)
{
    return table->result;
}

static const struct module_row *module_at(const struct table *table, uint32_t item)
{
    return &rows_of(table)->list[item];
}

static const char *name_at(const struct table *table, uint32_t item)
{
    return stacks_text(stacks_of(table), module_at(table, item)->name);
}

static int compare_names(const void *first, const void *second, void *table)
{
    return strverscmp(name_at(table, *(const uint32_t *)first), name_at(table, *(const uint32_t *)second));
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    const struct view *view = &table->view;
    /* Plain text cannot fold the layers away again, so it lists them only when a tree is asked for by name. */
    const struct module_grouping grouping = {view->is_by_layer ? NAME_LAYERS : NAME_CLASSES, view->form != FORM_FLAT,
                                             view->form == FORM_TREE};
    if (!modules_compute(table->selection, view->scope, grouping, progress, table->result, err) ||
        !table_list_items(table, (uint32_t)rows_of(table)->count, NULL, err))
        return false;
    /* So that names break ties. */
    qsort_r(table->order, table->row_count, sizeof *table->order, compare_names, table);
    return true;
}

static void release(void *result)
{
    module_rows_free(result);
}

/* The row over a class's layers has the class's path, and a layer may have it too. */
static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct module_row *module = module_at(table, item);
    const uint32_t key[] = {module->path ? index_of_key(module->path, strlen(module->path)) : module->name,
                            module->kind};
    return (struct table_row){module->path ? index_of_key(key, sizeof key) : module->name, module->sums.category,
                              .sums = plain_sums(module->sums.calls, module->sums.total, module->sums.elapsed)};
}

/* A class starts open if it has others inside, and a good part of the time of its outermost module. */
static struct tree_node node_of(const struct table *table, uint32_t item)
{
    const struct module_row *module = module_at(table, item);
    const struct module_row *outermost = module;
    while (outermost->parent != NO_PARENT)
        outermost = module_at(table, outermost->parent);
    const bool starts_open = module->kind == ROW_OF_MODULE && module->self < module->sums.total &&
                             module->sums.elapsed > outermost->sums.elapsed / 10 &&
                             outermost->sums.elapsed > table->whole / 20;
    return (struct tree_node){module->parent, module->depth, module->has_children, starts_open};
}

static struct cell name_cell(const struct table *table, const struct table_row *row)
{
    const struct module_row *module = module_at(table, row->item);
    struct cell cell = cell_of_words(module->kind == ROW_OVER_LAYERS ? module->indented + 2 * (size_t)module->depth
                                                                     : name_at(table, row->item));
    cell.brief = module->indented ? module->indented : cell.brief;
    return cell;
}

static struct cell figure(const struct table *table, const struct table_row *row, struct cell cell)
{
    return module_at(table, row->item)->kind == ROW_OVER_LAYERS ? ABSENT_CELL : cell;
}

static struct cell instances(const struct table *table, const struct table_row *row)
{
    const struct module_row *module = module_at(table, row->item);
    const bool is_known = module->kind != ROW_OF_NO_MODULE && !stacks_of(table)->names_files;
    return figure(table, row, cell_integer(is_known ? module->instances : NO_VALUE));
}

static struct cell layers(const struct table *table, const struct table_row *row)
{
    const struct module_row *module = module_at(table, row->item);
    return cell_integer(module->kind == ROW_OF_MODULE && !stacks_of(table)->names_files ? module->layers : NO_VALUE);
}

static struct cell calls(const struct table *table, const struct table_row *row)
{
    return figure(table, row, calls_cell(table, row));
}

static struct cell elapsed(const struct table *table, const struct table_row *row)
{
    return figure(table, row, elapsed_cell(table, row));
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return figure(table, row, elapsed_share_cell(table, row));
}

static struct cell total(const struct table *table, const struct table_row *row)
{
    return figure(table, row, total_cell(table, row));
}

/* The layers under a class repeat its time, and leave this empty so that the column adds up. */
static struct cell self(const struct table *table, const struct table_row *row)
{
    const struct module_row *module = module_at(table, row->item);
    return figure(table, row, cell_integer(module->kind == ROW_OF_LAYER ? NO_VALUE : module->self));
}

static bool has_backward(const struct table *table)
{
    const struct dispatch_phases *phases = profile_derived(profile_of(table), &dispatch_phases_derivation);
    return phases->counts[PHASE_BACKWARD] > 0;
}

/* Without its launch call, nothing says whether work is backward. */
static struct cell backward(const struct table *table, const struct table_row *row)
{
    const struct module_row *module = module_at(table, row->item);
    const bool is_known = has_backward(table) && module->name != stacks_module(stacks_of(table), UNATTRIBUTED)->layer;
    return figure(table, row, cell_integer(is_known ? module->backward : NO_VALUE));
}

static struct cell depth(const struct table *table, const struct table_row *row)
{
    return cell_integer(module_at(table, row->item)->path ? module_at(table, row->item)->depth : NO_VALUE);
}

static struct cell path(const struct table *table, const struct table_row *row)
{
    return cell_of_words(module_at(table, row->item)->path);
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    if (medium == MEDIUM_FILE)
        return false;
    if (columns_share_stem(column->id, "layers"))
        return table->view.is_by_layer || table->comparison;
    return columns_share_stem(column->id, "backward") && (table->comparison || !has_backward(table));
}

/* Whether the row's name is also that of a module elsewhere in the tree. */
static bool has_namesake(const struct python_stacks *stacks, const struct module_row *module, bool is_by_layer)
{
    struct text place = {0};
    bool found = false;
    for (uint32_t id = FIRST_REAL_MODULE; !found && id < stacks->module_nodes.count; id++) {
        const struct module_node *node = stacks_module(stacks, id);
        if (node->class_name != module->name && node->layer != module->name)
            continue;
        text_truncate(&place, 0);
        stacks_add_module_path(stacks, node->parent, is_by_layer ? NAME_LAYERS : NAME_CLASSES, &place);
        text_printf(&place, "%s%s", node->parent == NO_PARENT ? "" : MODULE_PATH_SEPARATOR,
                    stacks_text(stacks, module->name));
        found = strcmp(text_string(&place), module->path) != 0;
    }
    text_free(&place);
    return found;
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    const struct table *own = table_of_run(table, row->run_index);
    const struct module_row *module = module_at(own, row->item);
    const bool needs_path = module->path && (module->kind == ROW_OVER_LAYERS ||
                                             has_namesake(stacks_of(own), module, own->view.is_by_layer));
    struct row_choice choice = {0};
    choose_by_cell(table, row, needs_path ? "path" : "module", FILTER_MODULE, &choice);
    /* A path of one name would match that name anywhere in the tree. */
    const bool needs_root = needs_path && !strstr(module->path, MODULE_PATH_SEPARATOR);
    out->kind = FILTER_MODULE;
    if (choice.value.length > 0)
        text_printf(&out->value, "^%s%s", needs_root ? MODULE_PATH_ROOT : "", choice.value.data + strlen("^"));
    text_free(&choice.value);
}

static bool add_lack(const struct table *table, struct text *out)
{
    const bool lacks = stacks_explain_lack(stacks_of(table), out);
    /* A full stop after a command would be copied with it. */
    text_add(out, !lacks ? "" : stacks_of(table)->pruning.length > 0 ? "\n" : ".\n");
    return lacks;
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const int64_t count = profile_of(table)->calls;
    const int64_t stray = rows_of(table)->stray_backward;
    if (add_lack(table, out))
        return;
    if (stacks_of(table)->pruning.length > 0)
        text_printf(out, "%s\n", text_string(&stacks_of(table)->pruning));
    if (stacks_of(table)->names_files)
        text_add(out, "This trace names no classes or layers, so each module goes by the file of its forward.\n");
    if (stray > 0)
        text_printf(out,
                    "%s%s of backward work is in " NO_MODULE_NAME
                    ": only the gradients of a module's recorded operators lead back to it.\n",
                    format_time(cell_ratio(stray, MAX(table->step_count, 1)), format).text,
                    table->step_count > 1 ? " a step" : "");
    int64_t outside = 0;
    for (uint32_t item = 0; item < rows_of(table)->count; item++)
        outside += strcmp(name_at(table, item), NO_MODULE_NAME) == 0 ? module_at(table, item)->sums.total : 0;
    if (table->contexts->replays.kernel_count > 0)
        note_replays(table, "modules", stacks_of(table)->replayed_count, out);
    else if (outside - stray > table->selection->all.tally.total / 3 * 2)
        text_add(out, "Most work is in no module. A compiled model calls none; record in eager mode to see them.\n");
    if (table->contexts->launched_count < count)
        text_printf(out, "%s of %s dispatches have no launch call in the profile, and so no module.\n",
                    number_count(count - table->contexts->launched_count).text, number_count(count).text);
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_FILE && !table->view.is_compared)
        add_lack(table, out);
    if (medium == MEDIUM_FILE && stacks_of(table)->replayed_count > 0)
        note_replays(table, "modules", stacks_of(table)->replayed_count, out);
}

/* Only the first run is asked to explain, and the rows of a run without modules would look removed. */
static void warn(const struct table *table, struct text *out)
{
    if (table->view.is_compared)
        add_lack(table, out);
}

static void spell(const struct view *view, struct text *out)
{
    text_add(out, view->is_by_layer ? " --layers" : "");
}

static const struct column columns[] = {
    {"module", "Module", QUANTITY_TEXT, 0, name_cell, COLUMN_NAME | COLUMN_KEY},
    {"layers", "Layers", QUANTITY_COUNT, 6, layers, COLUMN_LAST},
    {"instances", "Instances", QUANTITY_COUNT, 7, instances, COLUMN_SUM},
    {"calls", "Calls", QUANTITY_COUNT, 5, calls, COLUMN_SUM},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, share, 0},
    {"total", "Total", QUANTITY_DURATION, 4, total, COLUMN_SUM},
    {"self", "Self", QUANTITY_DURATION, 2, self, COLUMN_SUM},
    {"backward", "Backward", QUANTITY_DURATION, 3, backward, COLUMN_SUM},
    {"depth", "Depth", QUANTITY_ID, IN_FILES, depth, 0},
    {"path", "Path", QUANTITY_TEXT, IN_FILES, path, COLUMN_LABEL},
};

const struct view_type modules_view = {
    .name = "modules",
    .title = "Modules",
    .row_title = "Module",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_MODULES,
    .binding = {'M', .help = "nn.Modules, as a tree"},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_FORMS | VIEW_ENTER_CHOOSES | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES,
    .needs = &python_stacks_derivation,
    COLUMNS(columns),
    .bar = share,
    .result_size = sizeof(struct module_rows),
    .compute = compute,
    .release = release,
    .row = row_of,
    .node = node_of,
    .summarise = summarise,
    .warn = warn,
    .explain = explain,
    .lacks = summary_lacks,
    .spell = spell,
    .hides = hides,
    .choose = choose,
    .looks = {.bar_drop_order = 3, .name_width = NAME_WIDE},
    .comparing = {.sorts_by = COLUMN_CHANGE, .summarises_each_run = true},
};
