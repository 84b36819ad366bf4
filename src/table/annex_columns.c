#include "table/annex_columns.h"

#include "base/paths.h"
#include "table/table.h"

static const struct hot_spot *spot_of(const struct table *table, const struct table_row *row)
{
    return &table->hot_spots.list[row->item];
}

static struct cell source(const struct table *table, const struct table_row *row)
{
    struct cell cell = cell_of_words(annex_text(&table->selection->profile->annex, spot_of(table, row)->sum.source));
    cell.brief = cell.text ? path_base_name(cell.text) : NULL;
    return cell;
}

static struct cell instruction(const struct table *table, const struct table_row *row)
{
    const struct hot_spot *spot = spot_of(table, row);
    return spot->is_instruction ? cell_of_words(annex_text(&table->selection->profile->annex, spot->sum.instruction))
                                : ABSENT_CELL;
}

static struct cell offset(const struct table *table, const struct table_row *row)
{
    return cell_integer(spot_of(table, row)->is_instruction ? spot_of(table, row)->sum.offset : NO_VALUE);
}

static struct cell count(const struct table *table, const struct table_row *row)
{
    return cell_integer(spot_of(table, row)->sum.count);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(spot_of(table, row)->sum.count, table->hot_spots.total);
}

static struct cell issued(const struct table *table, const struct table_row *row)
{
    return cell_integer(spot_of(table, row)->sum.issued);
}

static struct cell stalled(const struct table *table, const struct table_row *row)
{
    const struct pc_sample *sum = &spot_of(table, row)->sum;
    return cell_integer(sum->issued == NO_VALUE ? NO_VALUE : sum->count - sum->issued);
}

static struct cell reasons(const struct table *table, const struct table_row *row)
{
    return cell_of_words(spot_of(table, row)->reasons);
}

static struct cell kernel(const struct table *table, const struct table_row *row)
{
    const struct profile *profile = table->selection->profile;
    const struct hot_spot *spot = spot_of(table, row);
    struct cell cell =
        spot->has_one_kernel ? cell_of_words(annex_text(&profile->annex, spot->sum.kernel)) : ABSENT_CELL;
    const uint32_t known = cell.text ? profile_find_kernel(profile, cell.text) : profile->kernel_count;
    cell.brief = known < profile->kernel_count ? profile->kernels[known].short_name : cell.brief;
    return cell;
}

static const struct fact *fact_of(const struct table *table, const struct table_row *row)
{
    return &table->selection->profile->annex.system.facts[row->item];
}

static struct cell field(const struct table *table, const struct table_row *row)
{
    return cell_of_words(fact_of(table, row)->name);
}

static struct cell value(const struct table *table, const struct table_row *row)
{
    return cell_of_words(fact_of(table, row)->value);
}

static struct cell origin(const struct table *table, const struct table_row *row)
{
    static const char *const names[] = {
        [FACT_RECORDED] = "recorded", [FACT_ASSUMED] = "assumed", [FACT_CORRECTED] = "corrected"};
    return cell_of_words(names[fact_of(table, row)->origin]);
}

static const struct column sample_columns[] = {
    {"source_line", "Source", QUANTITY_TEXT, 0, source},
    {"instruction", "Instruction", QUANTITY_TEXT, 2, instruction},
    {"offset", "Offset", QUANTITY_ID, 5, offset},
    {"count", "Samples", QUANTITY_COUNT, 0, count},
    {"count_pct", "%", QUANTITY_PERCENT, 1, share},
    {"count_issued", "Issued", QUANTITY_COUNT, 6, issued},
    {"count_stalled", "Stalled", QUANTITY_COUNT, 3, stalled},
    {"stall_reason", "Stalled by", QUANTITY_TEXT, 4, reasons},
    {"kernel", "Kernel", QUANTITY_TEXT, 7, kernel},
};

const struct view_layout samples_layout = {
    .name = "samples",
    .title = "PC samples",
    .row_title = "PC samples",
    COLUMNS(sample_columns),
    .name_column = 0,  /* source_line */
    .default_sort = 3, /* count */
    .bar = share,
    .keys = " source_line instruction ",
    .figure = "count",
};

static const struct column system_columns[] = {
    {"field", "Field", QUANTITY_TEXT, 0, field},
    {"value", "Value", QUANTITY_TEXT, 0, value},
    {"origin", "Origin", QUANTITY_TEXT, 1, origin},
};

const struct view_layout system_layout = {
    .name = "system",
    .title = "System",
    .row_title = "Fact",
    COLUMNS(system_columns),
    .name_column = 1, /* value */
    .default_sort = OWN_ORDER,
    .keys = " field ",
    .figure = "value",
};
