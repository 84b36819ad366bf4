/* The quick ways to compare, sort and classify long lists, held to plain ones on random traces. */
#include <string.h>

#include "base/random.h"
#include "names/name_level.h"
#include "runs/runs.h"
#include "support/testing.h"
#include "table/kept_order.h"
#include "views/views.h"

enum { ROUNDS = 6, MOST_DISPATCHES = 150 };

static const char *write_trace(const char *path, struct random *random)
{
    struct text csv = {0};
    text_add(&csv, "Start (ns),Duration (ns),Device,Strm,Name\n");
    const int64_t first_kernel = random_between(random, 0, 2);
    for (int64_t left = random_between(random, 1, MOST_DISPATCHES), start = 0; left > 0; left--) {
        start += random_between(random, 0, 9);
        text_printf(&csv, "%lld,%d,GPU (%d),%d,k%d\n", (long long)start, (int)random_between(random, 1, 20),
                    (int)random_between(random, 0, 1), (int)random_between(random, 7, 9),
                    (int)(first_kernel + random_between(random, 0, 4)));
    }
    return write_file(path, kept(text_take(&csv)));
}

static struct run_request request_for(const char **paths, size_t count)
{
    return (struct run_request){.paths = paths,
                                .path_count = count,
                                .settings = {.name_level = FULL_NAME_LEVEL},
                                .rules = DEFAULT_RULES,
                                .view = {.type = &dispatches_view, .wall_ns = NO_VALUE}};
}

static const char *name_at(const struct table *table, size_t position)
{
    const struct table_row row = table_row(table, position);
    return table_text_named(table, &row, "kernel");
}

static size_t occurrence_at(const struct table *table, size_t position)
{
    size_t count = 0;
    for (size_t earlier = 0; earlier < position; earlier++)
        count += strcmp(name_at(table, earlier), name_at(table, position)) == 0;
    return count;
}

/* The position of the row of that name that has `before` such rows above it; the number of rows if there is none. */
static size_t find_occurrence(const struct table *table, const char *name, size_t before)
{
    size_t position = 0;
    while (position < table->row_count && (strcmp(name_at(table, position), name) != 0 || before-- > 0))
        position++;
    return position;
}

static void assert_matched(const struct table *table)
{
    size_t seen[MAX_RUNS] = {0};
    for (size_t position = 0; position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        const struct table *own = table_of_run(table, row.run_index);
        const size_t place = table_find(own, row.index);
        const size_t occurrence = occurrence_at(own, place);
        assert_true(position < table_of_run(table, 0)->row_count ? place == position : row.run_index > 0);
        for (uint32_t run_index = 0; run_index < table_run_count(table); run_index++) {
            const struct table *part = table_of_run(table, run_index);
            const size_t wanted = find_occurrence(part, name_at(own, place), occurrence);
            struct table_row theirs;
            assert_int_equal(table_row_of_run(table, &row, run_index, &theirs), wanted < part->row_count);
            if (wanted == part->row_count)
                continue;
            seen[run_index]++;
            assert_int_equal(theirs.index, table_row(part, wanted).index);
            assert_int_equal(table_find_of_run(table, run_index, theirs.index), position);
        }
    }
    for (size_t run_index = 0; run_index < table_run_count(table); run_index++)
        assert_int_equal(seen[run_index], table_of_run(table, run_index)->row_count);
}

static void the_nth_dispatch_of_a_kernel_meets_the_nth(void **state)
{
    (void)state;
    struct random random = {19};
    for (int round = 0; round < ROUNDS; round++) {
        const char *paths[] = {write_trace("a.csv", &random), write_trace("b.csv", &random),
                               write_trace("c.csv", &random)};
        const struct run_request request = request_for(paths, COUNT_OF(paths));
        struct error err;
        struct runs runs;
        struct selected_runs selected = {0};
        struct table *table = NULL;
        assert_ok(runs_open(&request, NULL, &runs, &err));
        runs.view.sort_column = view_default_sort(&dispatches_view, runs.list[0].profile);
        assert_ok(runs_select(&runs, &(struct filter){0}, OVERLAP_GPU, NULL, &selected, &err) &&
                  table_compare(selected.list, selected.count, &runs.view, NULL, &table, &err));
        assert_matched(table);
        table_free(table);
        selected_runs_free(&selected);
        runs_free(&runs);
    }
}

static void assert_sorts_as_without(const struct selection *selection, struct view view, struct kept_order *kept_order)
{
    struct error err;
    struct table *plain = NULL;
    struct table *quick = NULL;
    assert_ok(table_new(selection, &view, NULL, &plain, &err));
    view.kept_order = kept_order;
    assert_ok(table_new(selection, &view, NULL, &quick, &err));
    assert_int_equal(quick->row_count, plain->row_count);
    for (size_t position = 0; position < plain->row_count; position++) {
        assert_int_equal(table_row(quick, position).index, table_row(plain, position).index);
        assert_int_equal(table_row(quick, position).sums.elapsed, table_row(plain, position).sums.elapsed);
    }
    table_free(plain);
    table_free(quick);
}

static void a_kept_order_is_that_of_a_new_sort(void **state)
{
    (void)state;
    static const struct {
        enum filter_kind kind;
        const char *value;
    } filters[] = {{FILTER_REGEX, NULL}, {FILTER_REGEX, "[23]"},      {FILTER_EXCLUDE, "3"}, {FILTER_STREAMS, "7"},
                   {FILTER_GPUS, "1"},   {FILTER_DISPATCHES, "3-40"}, {FILTER_FROM, "50ns"}, {FILTER_TO, "90ns"}};
    struct random random = {20};
    for (int round = 0; round < ROUNDS; round++) {
        const char *path = write_trace("a.csv", &random);
        const struct run_request request = request_for(&path, 1);
        struct error err;
        struct runs runs;
        struct kept_order kept_order = {0};
        assert_ok(runs_open(&request, NULL, &runs, &err));
        for (int step = 0; step < 200; step++) {
            const int64_t choice = random_between(&random, 0, COUNT_OF(filters) - 1);
            struct filter filter = {0};
            struct selected_runs selected = {0};
            if (step % 10 == 0)
                runs.view.sort_column = (size_t)random_between(&random, 0, 7);
            runs.view.reversed ^= step % 25 == 0;
            assert_ok(filter_set(&filter, filters[choice].kind, filters[choice].value, &err) &&
                      runs_select(&runs, &filter, OVERLAP_GPU, NULL, &selected, &err));
            assert_sorts_as_without(selected.selections[0], runs.view, &kept_order);
            selected_runs_free(&selected);
            filter_free(&filter);
        }
        kept_order_free(&kept_order);
        runs_free(&runs);
    }
}

static void many_kernels_are_classified_as_one_by_one(void **state)
{
    (void)state;
    static const char *const stems[] = {"gemm", "flash_fwd", "ncclAllReduce", "rms_norm", "unheard_of"};
    struct random random = {21};
    struct text csv = {0};
    text_add(&csv, "Start (ns),Duration (ns),Device,Strm,Name\n");
    for (int kernel = 0; kernel < 4500; kernel++)
        text_printf(&csv, "%d,1,GPU (0),7,%s_%d\n", kernel, stems[random_between(&random, 0, COUNT_OF(stems) - 1)],
                    kernel);
    const char *path = write_file("a.csv", kept(text_take(&csv)));
    const struct run_request request = request_for(&path, 1);
    struct error err;
    struct runs runs;
    assert_ok(runs_open(&request, NULL, &runs, &err));
    const struct run *run = &runs.list[0];
    for (uint32_t kernel = 0; kernel < run->profile->kernel_count; kernel++) {
        struct verdict plain;
        assert_ok(rules_classify(run->categories->rules, run->profile->kernels[kernel].name, &plain, &err));
        assert_int_equal(run->categories->verdicts[kernel].category, plain.category);
        assert_ptr_equal(run->categories->verdicts[kernel].rule, plain.rule);
    }
    runs_free(&runs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_nth_dispatch_of_a_kernel_meets_the_nth),
        SANDBOXED(a_kept_order_is_that_of_a_new_sort),
        SANDBOXED(many_kernels_are_classified_as_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
