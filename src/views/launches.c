#include "views/launches.h"

#include <stdlib.h>

#include "analysis/ranges.h"
#include "host/range_overlaps.h"

#define HOW_TO_RECORD                                                                                           \
    "nsys records them with -t cuda,nvtx, rocprofv3 with --hip-trace --marker-trace, and PyTorch with its CPU " \
    "activity"

struct cell context_text_cell(const struct table *table, uint32_t text)
{
    return text == NO_TEXT ? ABSENT_CELL : cell_of_words(contexts_text(table->contexts, text));
}

static struct cell name_of_site(const struct table *table, uint32_t site)
{
    return site == NO_PARENT || site < FIRST_REAL_RANGE
               ? ABSENT_CELL
               : context_text_cell(table, contexts_site(table->contexts, site).name);
}

struct cell dispatch_operator_cell(const struct table *table, const struct table_row *row)
{
    return table->contexts ? name_of_site(table, contexts_operator(table->contexts, row->index)) : ABSENT_CELL;
}

struct cell dispatch_shapes_cell(const struct table *table, const struct table_row *row)
{
    const uint32_t site = table->contexts ? contexts_operator(table->contexts, row->index) : NO_PARENT;
    return site == NO_PARENT ? ABSENT_CELL : context_text_cell(table, contexts_site(table->contexts, site).shapes);
}

struct cell dispatch_range_cell(const struct table *table, const struct table_row *row)
{
    return table->contexts ? name_of_site(table, table->contexts->of_dispatch[row->index].frame) : ABSENT_CELL;
}

struct cell dispatch_step_cell(const struct table *table, const struct table_row *row)
{
    const uint32_t step = table->contexts ? table->contexts->of_dispatch[row->index].step : NO_STEP;
    return step == NO_STEP ? ABSENT_CELL : cell_integer(table->contexts->steps[step].number);
}

void summarise_launches(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct launch_contexts *contexts = table->contexts;
    const int64_t count = table->selection->profile->calls;
    if (contexts->launched_count == 0)
        text_add(out, "This profile has no launch calls, so no ranges or marked steps; " HOW_TO_RECORD ".\n");
    else if (contexts->node_count == FIRST_REAL_RANGE && (contexts->step_count == 0 || contexts->steps_are_inferred))
        text_add(out, "No launch in this profile lies in a range; " HOW_TO_RECORD ".\n");
    else if (table->view.type->traits & VIEW_IS_BY_STEP && contexts->step_count == 0)
        text_add(
            out,
            "No range here is named like a step: ProfilerStep#3, \"step 3\", \"iteration_3\" or \"train_step\".\n");
    else if (contexts->launched_count < count)
        text_printf(out, "%s of %s dispatches have no launch call in the profile, and so no range%s.\n",
                    number_count(count - contexts->launched_count).text, number_count(count).text,
                    contexts->steps_are_inferred ? "" : " or step");
}

void note_replays(const struct table *table, const char *what, uint32_t count, struct text *out)
{
    const struct replays *replays = &table->contexts->replays;
    const char *lender = !replays->borrows_other ? "this run's eager or captured launches"
                         : replays->borrows_own  ? "this run and the trace of --shapes-from"
                                                 : "the trace of --shapes-from";
    if (count > 0)
        text_printf(out, "%s of %s kernels replayed from graphs take their %s from %s.\n", number_count(count).text,
                    number_count(replays->kernel_count).text, what, lender);
    else if (replays->kernel_count > 0 && profile_of(table)->host_supply->lender)
        text_printf(out,
                    "%s kernels replayed from graphs have no %s; the trace of --shapes-from has no match that has.\n",
                    number_count(replays->kernel_count).text, what);
    else if (replays->kernel_count > 0)
        text_printf(out,
                    "%s kernels replayed from graphs have no %s; --shapes-from takes them from a trace of the same "
                    "work, run eagerly or being captured.\n",
                    number_count(replays->kernel_count).text, what);
    if (replays->shapeless_count > 0 && strcmp(what, "operators") == 0)
        text_printf(out, "%s of them take no shapes, since their time is too unlike their match's.\n",
                    number_count(replays->shapeless_count).text);
}

void describe_launch(const struct table *table, uint32_t dispatch, const char *label, const struct format *format,
                     struct details *out)
{
    const struct launch_contexts *contexts = profile_known_contexts(profile_of(table));
    if (contexts && contexts->steps_are_inferred && contexts->of_dispatch[dispatch].step != NO_STEP)
        details_add(out, "Its step", "is inferred from the repeats of the kernels");
    if (!contexts || contexts->launched_count == 0)
        return;
    const struct launch_context *launch_context = &contexts->of_dispatch[dispatch];
    if (launch_context->launched != NO_VALUE)
        details_add(
            out, label, "%s before it started",
            format_time(cell_integer(dispatch_start(profile_of(table), dispatch) - launch_context->launched), format)
                .text);
    else if (launch_context->frame == UNATTRIBUTED)
        details_add(out, label, "by a call that is not in the profile");
    uint32_t frames[DEEPEST_RANGE];
    const size_t count = contexts_list_ranges(contexts, dispatch, frames, DEEPEST_RANGE);
    for (size_t i = 0; i < count; i++)
        details_add(out, i == 0 ? "Inside" : " ", "%s", frame_label(contexts, frames[i]));
    if (contexts_borrowed_site(contexts, dispatch) != NO_PARENT)
        details_add(out, "Replayed", "from a graph, so its operator is that of an eager or captured launch");
}

void note_added_idle(const struct table *table, struct text *out)
{
    const struct host_index *index = table->derived;
    uint32_t most = 0;
    for (uint32_t process = 0; process < index->process_count; process++)
        most = MAX(most, index->process_gpus[process].end - index->process_gpus[process].first);
    if (most > 1 && table->selection->overlap == OVERLAP_GPU)
        text_printf(out, "GPU idle is added over the %u GPUs of a process, so it can exceed the host's time.\n", most);
}

void warn_of_pruning(const struct table *table, const struct host_index *index, struct text *out)
{
    if (table->view.is_compared && index->pruning.length > 0)
        text_printf(out, "%s: what the host did cannot be compared. %s\n", profile_of(table)->title,
                    index->pruning.data);
}

void note_pruning(const struct host_index *index, const char *consequence, struct text *out)
{
    if (index->pruning.length > 0)
        text_printf(out, "%s %s\n", consequence, index->pruning.data);
}

struct cell spread_mean(const struct spread *spread)
{
    return spread->count > 0 && spread->total != NO_VALUE ? cell_mean(spread->total, spread->count) : ABSENT_CELL;
}

struct cell spread_median(const struct spread *spread)
{
    return spread->doubled_median != NO_VALUE ? cell_mean(spread->doubled_median, 2) : ABSENT_CELL;
}

struct cell single_time(const struct table *table, int64_t time)
{
    return table->step_count > 0 ? cell_ratio(time, 1) : cell_integer(time);
}

bool tree_items_add(struct tree_items *items, struct tree_item item, const char *prefix, const char *label)
{
    if (items->count + 1 >= UINT32_MAX || !array_reserve(&items->list, &items->capacity, items->count + 1, sizeof item))
        return false;
    if (item.node.parent != NO_PARENT) {
        items->list[item.node.parent].node.has_children = true;
        item.node.depth = items->list[item.node.parent].node.depth + 1;
    }
    item.label = string_printf("%*s%s%s", 2 * (int)item.node.depth, "", prefix, label);
    items->list[items->count++] = item;
    return item.label != NULL;
}

void tree_items_free(struct tree_items *items)
{
    for (size_t i = 0; i < items->count; i++)
        free(items->list[i].label);
    free(items->list);
}
