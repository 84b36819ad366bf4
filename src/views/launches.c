#include "views/launches.h"

#include "host/range_overlaps.h"
#include "query/ranges.h"

#define HOW_TO_RECORD                                                                                           \
    "nsys records them with -t cuda,nvtx, rocprofv3 with --hip-trace --marker-trace, and PyTorch with its CPU " \
    "activity"

struct cell origin_text_cell(const struct table *table, uint32_t text)
{
    return text == NO_TEXT ? ABSENT_CELL : cell_of_words(origins_text(table->origins, text));
}

static struct cell name_of_frame(const struct table *table, uint32_t frame)
{
    return frame == NO_PARENT || frame < FIRST_REAL_RANGE
               ? ABSENT_CELL
               : origin_text_cell(table, table->origins->nodes[table->origins->frames[frame].node].name);
}

struct cell dispatch_operator_cell(const struct table *table, const struct table_row *row)
{
    return table->origins ? name_of_frame(table, origins_operator(table->origins, row->index)) : ABSENT_CELL;
}

struct cell dispatch_shapes_cell(const struct table *table, const struct table_row *row)
{
    const uint32_t frame = table->origins ? origins_operator(table->origins, row->index) : NO_PARENT;
    return frame == NO_PARENT ? ABSENT_CELL : origin_text_cell(table, table->origins->frames[frame].shapes);
}

struct cell dispatch_range_cell(const struct table *table, const struct table_row *row)
{
    return table->origins ? name_of_frame(table, table->origins->of_dispatch[row->index].frame) : ABSENT_CELL;
}

struct cell dispatch_step_cell(const struct table *table, const struct table_row *row)
{
    const uint32_t step = table->origins ? table->origins->of_dispatch[row->index].step : NO_STEP;
    return step == NO_STEP ? ABSENT_CELL : cell_integer(table->origins->steps[step].number);
}

void summarise_launches(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct origins *origins = table->origins;
    const int64_t count = table->selection->profile->calls;
    if (origins->launched_count == 0)
        text_add(out, "This profile has no launch calls, so no ranges or steps; " HOW_TO_RECORD ".\n");
    else if (origins->node_count == FIRST_REAL_RANGE && origins->step_count == 0)
        text_add(out, "No launch in this profile lies in a range; " HOW_TO_RECORD ".\n");
    else if (table->view.type->traits & VIEW_IS_BY_STEP && origins->step_count == 0)
        text_add(
            out,
            "No range here is named like a step: ProfilerStep#3, \"step 3\", \"iteration_3\" or \"train_step\".\n");
    else if (origins->launched_count < count)
        text_printf(out, "%s of %s dispatches have no launch call in the profile, and so no range or step.\n",
                    number_count(count - origins->launched_count).text, number_count(count).text);
}

void describe_launch(const struct table *table, uint32_t dispatch, const char *label, const struct format *format,
                     struct details *out)
{
    const struct origins *origins = profile_known_origins(profile_of(table));
    if (!origins || origins->launched_count == 0)
        return;
    const struct origin *origin = &origins->of_dispatch[dispatch];
    if (origin->launched != NO_VALUE)
        details_add(out, label, "%s before it started",
                    format_time(cell_integer(profile_of(table)->starts[dispatch] - origin->launched), format).text);
    else if (origin->frame == UNATTRIBUTED)
        details_add(out, label, "by a call that is not in the profile");
    uint32_t frames[DEEPEST_RANGE];
    const size_t count = origins_list_ranges(origins, dispatch, frames, DEEPEST_RANGE);
    for (size_t i = 0; i < count; i++)
        details_add(out, i == 0 ? "Inside" : " ", "%s", frame_label(origins, frames[i]));
}
