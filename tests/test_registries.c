/* What every view and every filter must declare, so that a new one cannot be half there. */
#include <string.h>

#include "query/filter_type.h"
#include "support/torch_fixtures.h"
#include "views/views.h"

static size_t count_with(const struct view_layout *layout, enum column_trait trait)
{
    size_t count = 0;
    for (size_t column = 0; column < layout->column_count; column++)
        count += (layout->columns[column].traits & trait) != 0;
    return count;
}

static void every_view_is_whole(void **state)
{
    (void)state;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        const struct view_type *type = view_types[kind];
        const struct view_layout *layout = &type->layout;
        assert_ptr_equal(view_find(type->name), type);
        assert_int_equal(view_kind_of(type), kind);
        expect(type->title && type->row_title && type->compute, "%s lacks a title or its rows", type->name);
        expect(count_with(layout, COLUMN_NAME) == 1 && count_with(layout, COLUMN_FIGURE) == 1 &&
                   count_with(layout, COLUMN_SORTS) <= 1,
               "%s needs one name, one figure, and at most one column to sort by", type->name);
        /* A comparison adds up to four columns for each run. */
        expect(layout->column_count + 4 <= MAX_COLUMNS / MAX_RUNS, "%s has too many columns", type->name);
        expect(!(type->traits & VIEW_HAS_FORMS) || type->node, "%s is no tree", type->name);
        expect(!(type->traits & VIEW_ENTER_CHOOSES) || type->choose, "%s cannot choose a row", type->name);
        expect(!(type->traits & VIEW_ENTER_LOCATES) || type->locate, "%s cannot locate a row", type->name);
        for (size_t column = 0, found = 0; column < layout->column_count; column++)
            expect(layout_find_column(layout, layout->columns[column].id, &found) && found == column, "%s has %s twice",
                   type->name, layout->columns[column].id);
    }
}

static void every_view_reaches_every_format(void **state)
{
    (void)state;
    const char *help = gpuscope("--help").out;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        const struct view_type *type = view_types[kind];
        const char *name = type->layout.columns[layout_column_with(&type->layout, COLUMN_NAME)].id;
        assert_contains(help, type->name);
        assert_contains(gpuscope("--demo", "--view", type->name, "--max-stat-num", "3", "--output-format", "csv").out,
                        name);
        assert_contains(gpuscope(TRAINING, "train.json", "--view", type->name, "--output-format", "csv").out,
                        "delta_pct_2");
        assert_contains(gpuscope("train.json", "--view", type->name, "--output-format", "html").out,
                        formatted("<h2>%s</h2>", type->title));
    }
}

static void every_filter_is_whole(void **state)
{
    (void)state;
    const char *help = gpuscope("--help").out;
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        const struct filter_type *type = filter_types[kind];
        expect(type->label && !type->keep_groups != !type->keep_rows, "--%s needs a label and one way to filter",
               type->option);
        expect(!type->binding.key || (type->prompt && type->hint), "--%s has a key and no prompt", type->option);
        assert_contains(help, formatted("--%s %s", type->option, type->argument));
    }
}

static void options_that_do_nothing_get_a_warning(void **state)
{
    (void)state;
    static const char *const idle[][2] = {
        {"--theme", "nope"}, {"-n", "per_wave"}, {"--join-type", "grid"},   {"--average", "mean"},  {"-R", "fp32"},
        {"-m", "l2"},        {"-b", "memory"},   {"--counter-regex", "sm"}, {"--report-diff", "5"}, {"--wall", "100"}};
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        const struct result result = gpuscope("analyze", "--demo", "--view", "gpus", idle[i][0], idle[i][1]);
        assert_int_equal(result.status, 0);
        assert_contains(result.err, formatted("%s is ignored", idle[i][0]));
    }
    assert_contains(gpuscope("analyze", "--demo", "--view", "gpus", "--flat").err, "--flat is ignored");
    assert_string_equal(gpuscope("analyze", "--demo", "--flat", "--idle").err, "");
    assert_string_equal(gpuscope("analyze", "--demo", "-R", "fp32", "-m", "dram", "--average", "mean").err, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_view_is_whole),
        SANDBOXED(every_view_reaches_every_format),
        SANDBOXED(every_filter_is_whole),
        SANDBOXED(options_that_do_nothing_get_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
