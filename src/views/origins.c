#include "views/origins.h"

static const struct python_stacks *known_stacks(const struct table *table)
{
    return profile_derived(profile_of(table), &python_stacks_derivation);
}

bool prepare_origins(const struct table *table, struct error *err)
{
    const struct view *view = &table->view;
    if (!view_wants(view, COLUMN_COSTLY) || !view_wants(view, COLUMN_NEEDS_HOST))
        return true;
    const struct derivation *needed =
        view_wants(view, COLUMN_NEEDS_STACKS) ? &python_stacks_derivation : &dispatch_phases_derivation;
    return profile_derive(profile_of(table), needed, NULL, err) != NULL;
}

/* In a run without phases, "unattributed" on every dispatch would say nothing. */
struct cell dispatch_phase_cell(const struct table *table, const struct table_row *row)
{
    const struct dispatch_phases *phases = profile_derived(profile_of(table), &dispatch_phases_derivation);
    if (!phases || phases->counts[PHASE_UNATTRIBUTED] == profile_of(table)->dispatch_count)
        return ABSENT_CELL;
    return cell_text(phase_name(phases->of_dispatch[row->index]), phases->of_dispatch[row->index]);
}

struct cell dispatch_module_cell(const struct table *table, const struct table_row *row)
{
    const struct python_stacks *stacks = known_stacks(table);
    const uint32_t node = stacks ? stacks_module_of(stacks, row->index) : UNATTRIBUTED;
    return node < FIRST_REAL_MODULE ? ABSENT_CELL
                                    : cell_of_words(stacks_text(stacks, stacks_module(stacks, node)->class_name));
}

void describe_origin(const struct table *table, uint32_t dispatch, struct details *out)
{
    const struct python_stacks *stacks = known_stacks(table);
    if (!stacks)
        return;
    if (stacks_module_of(stacks, dispatch) >= FIRST_REAL_MODULE) {
        struct text path = {0};
        stacks_add_module_path(stacks, stacks_module_of(stacks, dispatch), NAME_LAYERS, &path);
        details_add(out, "Layer", "%s", text_string(&path));
        text_free(&path);
    }
    const char *line = stacks_own_line(stacks, stacks->of_dispatch[dispatch].stack);
    const char *forward_line = stacks_own_line(stacks, stacks->of_dispatch[dispatch].forward_stack);
    if (line)
        details_add(out, "Source", "%s", line);
    if (forward_line)
        details_add(out, "Gradient of", "%s", forward_line);
}

static void describe_stack(const struct python_stacks *stacks, uint32_t stack, const char *label, struct details *out)
{
    for (; stack != NO_STACK; stack = stacks_node(stacks, stack)->parent, label = " ")
        details_add(out, label, "%s", stacks_text(stacks, stacks_node(stacks, stack)->name));
}

void describe_stacks(const struct table *table, uint32_t dispatch, struct details *out)
{
    const struct python_stacks *stacks = known_stacks(table);
    if (!stacks)
        return;
    describe_stack(stacks, stacks->of_dispatch[dispatch].stack, "Python", out);
    describe_stack(stacks, stacks->of_dispatch[dispatch].forward_stack, "Forward", out);
    if (stacks->pruning.length > 0 && !stacks->has_frames)
        details_add(out, "Python", "%s", text_string(&stacks->pruning));
}
