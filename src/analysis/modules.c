#include "analysis/modules.h"

#include <stdlib.h>

#include "base/array.h"
#include "host/dispatch_phases.h"

struct node_sums {
    struct work_sums sums;
    int64_t self, backward, instances;
    uint32_t row; /* set for a node with work */
    uint32_t depth;
};

struct adder {
    const struct selection *selection;
    const struct python_stacks *stacks;
    const struct dispatch_phases *phases;
    struct module_grouping grouping;
    struct node_sums *nodes;
    uint8_t *call_is_used;
    struct interner row_keys, row_layers;
    struct module_rows *out;
};

static bool add_dispatch(void *context, struct listed_dispatch dispatch)
{
    const struct adder *adder = context;
    const struct work_sums work = work_sums_of(adder->selection, dispatch);
    struct node_sums *node = &adder->nodes[stacks_module_of(adder->stacks, dispatch.row)];
    adder->call_is_used[adder->stacks->of_dispatch[dispatch.row].module_call] = 1;
    work_sums_add(&node->sums, &work);
    node->self += work.total;
    node->backward += adder->phases->of_dispatch[dispatch.row] == PHASE_BACKWARD ? work.total : 0;
    return true;
}

/* Children come after their parents, so one pass backwards carries everything up. */
static void carry_upwards(const struct adder *adder)
{
    const struct python_stacks *stacks = adder->stacks;
    for (size_t place = stacks->module_call_count; place-- > 0;) {
        const struct module_call *call = &stacks->module_calls[place];
        adder->nodes[call->node].instances += adder->call_is_used[place];
        if (call->parent != NO_PARENT)
            adder->call_is_used[call->parent] |= adder->call_is_used[place];
    }
    for (uint32_t node = stacks->module_nodes.count; node-- > 0;) {
        const uint32_t parent = stacks_module(stacks, node)->parent;
        if (parent == NO_PARENT)
            continue;
        work_sums_add(&adder->nodes[parent].sums, &adder->nodes[node].sums);
        adder->nodes[parent].backward += adder->nodes[node].backward;
    }
}

static bool find_row(struct adder *adder, enum module_row_kind kind, uint32_t parent, uint32_t name, uint32_t *row)
{
    struct module_rows *out = adder->out;
    const uint32_t key[] = {kind, parent, name};
    if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list) ||
        !interner_add(&adder->row_keys, key, sizeof key, row))
        return false;
    if (*row == out->count)
        out->list[out->count++] =
            (struct module_row){kind, name, parent, .depth = parent == NO_PARENT ? 0 : out->list[parent].depth + 1};
    if (parent != NO_PARENT)
        out->list[parent].has_children = true;
    return true;
}

static void add_time(struct module_row *row, const struct node_sums *node)
{
    work_sums_add(&row->sums, &node->sums);
    row->backward += node->backward;
}

/* A module inside another of the same row adds no time to that row. */
static bool is_inside_its_row(const struct adder *adder, uint32_t node)
{
    for (uint32_t outer = node; (outer = stacks_module(adder->stacks, outer)->parent) != NO_PARENT;) {
        if (adder->nodes[outer].row == adder->nodes[node].row)
            return true;
    }
    return false;
}

static bool add_node(struct adder *adder, uint32_t place)
{
    const struct module_node *module = stacks_module(adder->stacks, place);
    struct node_sums *node = &adder->nodes[place];
    const bool is_nested = adder->grouping.is_tree && module->parent != NO_PARENT;
    const uint32_t parent = is_nested ? adder->nodes[module->parent].row : NO_PARENT;
    node->depth = is_nested ? adder->nodes[module->parent].depth + 1 : 0;
    if (node->depth >= DEEPEST_MODULE) {
        node->row = parent;
        adder->out->list[parent].self += node->self;
        return true;
    }
    const uint32_t known = adder->row_layers.count;
    uint32_t id = 0;
    if (!find_row(adder, place >= FIRST_REAL_MODULE ? ROW_OF_MODULE : ROW_OF_NO_MODULE, parent,
                  module_name(module, adder->grouping.naming), &node->row) ||
        !interner_add(&adder->row_layers, (const uint32_t[]){node->row, module->layer}, 2 * sizeof(uint32_t), &id))
        return false;
    struct module_row *row = &adder->out->list[node->row];
    row->layers += id == known;
    row->instances += node->instances;
    row->self += node->self;
    if (!is_inside_its_row(adder, place))
        add_time(row, node);
    return true;
}

static bool add_layer(struct adder *adder, uint32_t place)
{
    const struct node_sums *node = &adder->nodes[place];
    const struct module_row of_class = adder->out->list[node->row];
    uint32_t heading = 0;
    uint32_t row = 0;
    if (of_class.layers < 2 || node->depth >= DEEPEST_MODULE)
        return true;
    if (!find_row(adder, ROW_OVER_LAYERS, node->row, of_class.name, &heading) ||
        !find_row(adder, ROW_OF_LAYER, heading, stacks_module(adder->stacks, place)->layer, &row))
        return false;
    adder->out->list[heading].sums.category = of_class.sums.category;
    adder->out->list[row].instances += node->instances;
    add_time(&adder->out->list[row], node);
    return true;
}

/* A layer's path is its class's with the layer's own name at the end, as --module matches it. */
static bool spell_tree(const struct python_stacks *stacks, struct module_rows *rows)
{
    for (struct module_row *row = rows->list; row < rows->list + rows->count; row++) {
        const char *name = stacks_text(stacks, row->name);
        const int indent = 2 * (int)row->depth;
        const uint32_t outer =
            row->kind == ROW_OF_LAYER ? rows->list[rows->list[row->parent].parent].parent : row->parent;
        if (row->kind == ROW_OVER_LAYERS) {
            row->path = string_copy(rows->list[outer].path);
            row->indented = string_printf("%*s[%s by layer]", indent, "", name);
        } else {
            row->path = outer == NO_PARENT
                            ? string_copy(name)
                            : string_printf("%s" MODULE_PATH_SEPARATOR "%s", rows->list[outer].path, name);
            row->indented = string_printf("%*s%s", indent, "", name);
        }
        if (!row->path || !row->indented)
            return false;
    }
    return true;
}

static bool gather_rows(struct adder *adder)
{
    const uint32_t count = adder->stacks->module_nodes.count;
    bool ok = true;
    carry_upwards(adder);
    adder->out->stray_backward = adder->nodes[IN_NO_MODULE].backward;
    for (uint32_t node = 0; ok && node < count; node++)
        ok = adder->nodes[node].sums.calls == 0 || add_node(adder, node);
    for (uint32_t node = 0; ok && adder->grouping.lists_layers && node < count; node++)
        ok = adder->nodes[node].sums.calls == 0 || add_layer(adder, node);
    return ok && (!adder->grouping.is_tree || spell_tree(adder->stacks, adder->out));
}

bool modules_compute(const struct selection *selection, struct scope scope, struct module_grouping grouping,
                     const struct progress *progress, struct module_rows *out, struct error *err)
{
    struct adder adder = {selection, profile_derive(selection->profile, &python_stacks_derivation, NULL, err),
                          .grouping = grouping, .out = out};
    if (!adder.stacks)
        return false;
    adder.phases = profile_derived(selection->profile, &dispatch_phases_derivation);
    adder.nodes = array_new(adder.stacks->module_nodes.count, sizeof *adder.nodes);
    adder.call_is_used = array_new(adder.stacks->module_call_count, 1);
    const bool ok = ((adder.nodes && adder.call_is_used) || error_no_memory(err)) &&
                    each_listed_dispatch(selection, scope, progress, add_dispatch, &adder, err) &&
                    (gather_rows(&adder) || error_no_memory(err));
    free(adder.nodes);
    free(adder.call_is_used);
    interner_free(&adder.row_keys);
    interner_free(&adder.row_layers);
    return ok;
}

void module_rows_free(struct module_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        free(rows->list[i].path);
        free(rows->list[i].indented);
    }
    free(rows->list);
    *rows = (struct module_rows){0};
}
