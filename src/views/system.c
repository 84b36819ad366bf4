/* What the profile says of the machine that it was recorded on. */
#include "views/common.h"

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    (void)progress;
    (void)err;
    table->row_count = profile_of(table)->system.count;
    return true;
}

static const struct fact *fact_of(const struct table *table, const struct table_row *row)
{
    return &table->selection->profile->system.facts[row->item];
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

static const char *lacks(const struct profile *profile)
{
    return profile->system.count == 0 ? "it says nothing of the system; the gpus view has what is known" : NULL;
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    (void)table;
    if (medium == MEDIUM_SCREEN)
        text_add(out, "The profile says nothing of the system\n");
}

static const struct column columns[] = {
    {"field", "Field", QUANTITY_TEXT, 0, field, COLUMN_KEY},
    {"value", "Value", QUANTITY_TEXT, 0, value, COLUMN_NAME | COLUMN_FIGURE},
    {"origin", "Origin", QUANTITY_TEXT, 1, origin, COLUMN_LABEL},
};

const struct view_type system_view = {
    .name = "system",
    .title = "System",
    .row_title = "Fact",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .binding = {'0', .help = "The system's facts"},
    .traits = VIEW_HAS_LONG_NAMES,
    COLUMNS(columns),
    .compute = compute,
    .explain = explain,
    .lacks = lacks,
    .amd_ids = "1 1.1",
};
