/* Seeded property tests: every fast path against an oracle that looks at each tick of time in turn. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/distribution.h"
#include "analysis/medians.h"
#include "base/random.h"
#include "metrics/sample.h"
#include "profile/builder.h"
#include "read/demo.h"
#include "support/testing.h"
#include "views/views.h"

enum {
    SEEDS = 500,
    FILTERS_PER_SEED = 9,
    MOST_ROWS = 160,
    NAMES = 8,
    CATEGORIES = 4,
    GPUS = 3,
    STREAMS = 3,
    HORIZON = 900
};

/* In name order, so that an index is also a rank. The letter is the category. */
static const char *const names[NAMES] = {"a0", "a1", "a2", "b0", "b1", "c0", "z0", "z1"};
static const char *const category_names[CATEGORIES] = {"a", "b", "c", "misc"};
static const int category_of[NAMES] = {0, 0, 0, 1, 1, 2, 3, 3};

struct row {
    int64_t start, duration;
    int name, gpu, stream;
    bool selected;
    int64_t elapsed;
};

struct trial {
    uint64_t seed;
    struct random random;
    int64_t origin, tick;       /* a row's times count ticks from the origin */
    struct row rows[MOST_ROWS]; /* as cut to the time window */
    struct row whole_rows[MOST_ROWS];
    size_t count;
    int kernel_ids[NAMES];
    struct profile *profile;
    struct categories *categories;

    struct filter filter;
    enum overlap overlap;
    int64_t exposed[CATEGORIES], busy[GPUS];
};

#define assert_same(trial, actual, wanted)                                            \
    expect((int64_t)(actual) == (int64_t)(wanted), "seed %llu: %s is %lld, not %lld", \
           (unsigned long long)(trial)->seed, #actual, (long long)(actual), (long long)(wanted))

static int pick(struct trial *trial, int count)
{
    return (int)random_between(&trial->random, 0, count - 1);
}

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first;
    const struct row *b = second;
    const int64_t differences[] = {a->start - b->start, b->duration - a->duration, a->name - b->name, a->gpu - b->gpu,
                                   a->stream - b->stream};
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

/* Coarse times give ties, short rows little overlap, and the odd long one spans many blocks. */
static void invent_rows(struct trial *trial)
{
    static const int64_t contexts[] = {0, -300, INT64_C(1700000000000000000)};
    const int step = 1 + pick(trial, 3) * 7;
    const int longest = (int[]){3, 12, 60}[pick(trial, 3)];
    const int gpus = 1 + pick(trial, GPUS);
    trial->origin = contexts[pick(trial, COUNT_OF(contexts))];

    trial->tick = (int64_t[]){1, 1, 500000, INT64_C(10000000000)}[pick(trial, 4)];
    trial->count = 1 + (size_t)pick(trial, MOST_ROWS);
    for (struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
        row->start = pick(trial, 500 / step) * step;
        row->duration = pick(trial, 25) == 0 ? pick(trial, 390) : pick(trial, longest / step + 2) * step;
        row->name = pick(trial, NAMES);
        row->gpu = pick(trial, gpus);
        row->stream = pick(trial, STREAMS);
    }
    if (pick(trial, 2))
        qsort(trial->rows, trial->count / 2, sizeof *trial->rows, compare_rows);
}

static void build_profile(struct trial *trial)
{
    struct error err;
    struct builder *builder = NULL;
    struct rules *rules = NULL;
    assert_ok(builder_new(&builder, &err));
    builder_set_block_bits(builder, (unsigned[]){0, 1, 3, 5, BLOCK_MAX_BITS}[pick(trial, 5)]);
    struct dispatch batch[MOST_ROWS];
    size_t pending = 0;
    for (size_t i = 0; i < trial->count; i++) {
        const struct row *row = &trial->rows[i];
        const struct group_description group = {
            .kernel = names[row->name], .gpu_number = row->gpu, .stream = row->stream};
        builder_set_rank(builder, row->gpu / 2);
        assert_ok(builder_add_group(builder, &group, &err));
        batch[pending++] = (struct dispatch){.start = trial->origin + row->start * trial->tick,
                                             .duration = row->duration * trial->tick,
                                             .group = (uint32_t)i};
        if (pick(trial, 20) == 0 || i + 1 == trial->count) {
            assert_ok(builder_add_batch(builder, (uint64_t)pick(trial, 4), batch, pending, &err));
            pending = 0;
        }
    }
    assert_ok(builder_finish(builder, "trial", NULL, &trial->profile, &err));
    builder_free(builder);
    assert_ok(rules_load("./rules.ini", &rules, &err));
    assert_ok(categories_new(trial->profile, rules, NULL, &trial->categories, &err));
    qsort(trial->rows, trial->count, sizeof *trial->rows, compare_rows);
    memcpy(trial->whole_rows, trial->rows, sizeof trial->rows);
}

static void rank_kernels(struct trial *trial)
{
    int64_t totals[NAMES] = {0};
    bool present[NAMES] = {false};
    for (const struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
        totals[row->name] += row->duration;
        present[row->name] = true;
    }
    for (int name = 0; name < NAMES; name++) {
        for (int other = 0; other < NAMES; other++)
            trial->kernel_ids[name] +=
                present[other] && (totals[other] > totals[name] || (totals[other] == totals[name] && other < name));
    }
}

/* Picks values of one kind, spells them as a user would, and unselects the rows that they leave out. */
static void invent_filter(struct trial *trial, enum filter_kind kind)
{
    const int counts[FILTER_KIND_COUNT] = {NAMES, NAMES, CATEGORIES, NAMES, GPUS, GPUS, STREAMS, MOST_ROWS};
    bool chosen[MOST_ROWS] = {false};
    struct error err;
    for (int values = 1 + pick(trial, 4); values > 0; values--) {
        const int first = pick(trial, counts[kind]);
        const bool is_range = kind >= FILTER_KERNELS;
        const int last = is_range ? first + pick(trial, counts[kind] - first) : first;
        for (int value = first; value <= last; value++)
            chosen[value] = true;
        char range[32];
        snprintf(range, sizeof range, last + 1 == counts[kind] ? "%d-" : "%d-%d", first, last);
        assert_ok(filter_add(&trial->filter, kind,
                             is_range                    ? range
                             : kind == FILTER_CATEGORIES ? category_names[first]
                                                         : names[first],
                             &err));
    }
    for (size_t i = 0; i < trial->count; i++) {
        struct row *row = &trial->rows[i];
        const int values[FILTER_KIND_COUNT] = {
            row->name,   row->name, category_of[row->name], trial->kernel_ids[row->name], row->gpu, row->gpu / 2,
            row->stream, (int)i};
        row->selected &= chosen[values[kind]] != (kind == FILTER_EXCLUDE);
    }
}

static void invent_window(struct trial *trial)
{
    const int64_t first = trial->rows[0].start;
    const int64_t bounds[] = {pick(trial, 400), pick(trial, 600)};
    const bool is_set[] = {pick(trial, 3) > 0, pick(trial, 3) > 0};
    struct error err;
    for (int i = 0; i < 2; i++)
        assert_ok(!is_set[i] || filter_set(&trial->filter, i ? FILTER_TO : FILTER_FROM,
                                           formatted("%lldns", (long long)(bounds[i] * trial->tick)), &err));
    const int64_t from = is_set[0] ? first + bounds[0] : 0;
    const int64_t to = is_set[1] ? first + bounds[1] : HORIZON + 1;
    for (struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
        const int64_t start = MAX(row->start, from);
        const int64_t end = MIN(row->start + row->duration, to);
        row->selected &= row->duration > 0 ? start < end : row->start >= from && row->start < to;
        row->start = start;
        row->duration = MAX(end - start, 0);
    }
}

static bool runs_at(const struct row *row, int64_t time)
{
    return row->selected && row->start <= time && time < row->start + row->duration;
}

/* A tick belongs to the first row in order that runs in it, and is exposed if all those share a category. */
static void judge_tick(struct trial *trial, int64_t time, int clock)
{
    struct row *owner = NULL;
    bool alone = true;
    bool gpu_busy = false;
    for (struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
        gpu_busy |= runs_at(row, time) && row->gpu == clock;
        if (runs_at(row, time) && (trial->overlap == OVERLAP_MERGED ? 0 : row->gpu) == clock) {
            owner = owner ? owner : row;
            alone &= category_of[row->name] == category_of[owner->name];
        }
    }
    trial->busy[clock] += gpu_busy * trial->tick;
    if (owner) {
        owner->elapsed += trial->tick;
        trial->exposed[category_of[owner->name]] += alone * trial->tick;
    }
}

static void invent_query(struct trial *trial)
{
    filter_free(&trial->filter);
    memset(trial->exposed, 0, sizeof trial->exposed);
    memset(trial->busy, 0, sizeof trial->busy);
    memcpy(trial->rows, trial->whole_rows, sizeof trial->rows);
    for (struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
        row->selected = true;
        row->elapsed = 0;
    }
    for (enum filter_kind kind = 0; kind <= FILTER_DISPATCHES; kind++) {
        if (pick(trial, kind == FILTER_DISPATCHES ? 3 : 6) == 0)
            invent_filter(trial, kind);
    }
    if (pick(trial, 3) == 0)
        invent_window(trial);
    trial->overlap = pick(trial, 2) ? OVERLAP_MERGED : OVERLAP_GPU;
    for (int64_t time = 0; time < HORIZON; time++) {
        for (int clock = 0; clock < GPUS; clock++)
            judge_tick(trial, time, clock);
    }
}

enum { ANY = -1 };

static struct sums oracle_sums(const struct trial *trial, int name, int category, int gpu)
{
    struct sums sums = {TALLY_EMPTY, 0};
    for (const struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
        if (!row->selected || (name != ANY && row->name != name) ||
            (category != ANY && category_of[row->name] != category) || (gpu != ANY && row->gpu != gpu))
            continue;
        sums.tally.calls++;
        sums.tally.total += row->duration * trial->tick;
        sums.tally.shortest = MIN(sums.tally.shortest, row->duration * trial->tick);
        sums.tally.longest = MAX(sums.tally.longest, row->duration * trial->tick);
        sums.tally.first_start = MIN(sums.tally.first_start, trial->origin + row->start * trial->tick);
        sums.tally.last_end = MAX(sums.tally.last_end, trial->origin + (row->start + row->duration) * trial->tick);
        sums.elapsed += row->elapsed;
    }
    return sums;
}

static void check_sums(const struct trial *trial, struct sums actual, struct sums wanted)
{
    assert_same(trial, actual.elapsed, wanted.elapsed);
    assert_same(trial, memcmp(&actual.tally, &wanted.tally, sizeof actual.tally), 0);
}

static int name_of(const struct trial *trial, uint32_t kernel)
{
    int name = 0;
    while (name + 1 < NAMES && strcmp(names[name], trial->profile->kernels[kernel].name) != 0)
        name++;
    return name;
}

static void check_selection(const struct trial *trial, const struct selection *selection)
{
    const struct profile *profile = trial->profile;
    check_sums(trial, selection->all, oracle_sums(trial, ANY, ANY, ANY));
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
        check_sums(trial, selection->kernels[kernel], oracle_sums(trial, name_of(trial, kernel), ANY, ANY));
        assert_same(trial, profile->kernels[kernel].id, trial->kernel_ids[name_of(trial, kernel)]);
    }
    for (int category = 0; category < CATEGORIES; category++) {
        check_sums(trial, selection->category_sums[category].sums, oracle_sums(trial, ANY, category, ANY));
        assert_same(trial, selection->category_sums[category].exposed, trial->exposed[category]);
    }
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++) {
        struct sums wanted = oracle_sums(trial, ANY, ANY, (int)profile->gpus[gpu].number);
        wanted.elapsed = trial->busy[profile->gpus[gpu].number];
        check_sums(trial, selection->gpus[gpu], wanted);
    }
}

/* Lists a category's dispatches, in order or by duration, and reads them from the last to the first. */
static void check_dispatches(struct trial *trial, const struct selection *selection)
{
    const int category = pick(trial, CATEGORIES);
    struct view view = {.type = &dispatches_view, .scope = {.kind = SCOPE_CATEGORY, .index = (uint32_t)category}};
    const bool by_duration =
        pick(trial, 2) && layout_find_column(&dispatches_view.layout, "duration", &view.sort_column);
    size_t listed[MOST_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < trial->count; i++) {
        if (!trial->rows[i].selected || category_of[trial->rows[i].name] != category)
            continue;
        size_t place = count++;
        for (; by_duration && place > 0 && trial->rows[listed[place - 1]].duration < trial->rows[i].duration; place--)
            listed[place] = listed[place - 1];
        listed[place] = i;
    }
    struct error err;
    struct table *table = NULL;
    assert_ok(table_new(selection, &view, NULL, &table, &err));
    assert_same(trial, table->row_count, count);
    while (count-- > 0) {
        const struct table_row row = table_row(table, count);
        const struct row *wanted = &trial->rows[listed[count]];
        assert_same(trial, row.index, listed[count]);
        assert_same(trial, row.sums.tally.first_start, trial->origin + wanted->start * trial->tick);
        assert_same(trial, name_of(trial, row.kernel), wanted->name);
        assert_same(trial, row.sums.elapsed, wanted->elapsed);
        assert_same(trial, table_find(table, row.index), count);
    }
    table_free(table);
}

static void check_distribution(struct trial *trial, const struct selection *selection)
{
    const uint32_t kernel = (uint32_t)pick(trial, (int)trial->profile->kernel_count);
    int64_t sorted[MOST_ROWS];
    size_t count = 0;
    for (int64_t duration = 0; duration < HORIZON; duration++) {
        for (const struct row *row = trial->rows; row < trial->rows + trial->count; row++) {
            if (row->duration == duration && row->selected && row->name == name_of(trial, kernel))
                sorted[count++] = duration * trial->tick;
        }
    }
    struct error err;
    struct distribution distribution;
    assert_ok(distribution_compute(selection, kernel, NULL, &distribution, &err));
    assert_same(trial, distribution.count, count);
    if (count == 0)
        return;
    size_t p99 = 0;
    while ((p99 + 1) * 100 < count * 99)
        p99++;
    assert_same(trial, distribution.middle[0], sorted[(count - 1) / 2]);
    assert_same(trial, distribution.middle[1], sorted[count / 2]);
    assert_same(trial, distribution.p99, sorted[p99]);
    for (size_t i = 0; i < count; i++)
        distribution.bins[distribution_bin(&distribution, sorted[i])]--;
    for (size_t bin = 0; bin < DISTRIBUTION_BINS; bin++)
        assert_same(trial, distribution.bins[bin], 0);
}

static void check_sample(struct trial *trial, const struct selection *selection)
{
    const uint32_t kernel = (uint32_t)pick(trial, (int)trial->profile->kernel_count);
    int64_t total = 0;
    for (size_t i = 0; i < trial->count; i++)
        total += trial->rows[i].selected && trial->rows[i].name == name_of(trial, kernel)
                     ? trial->whole_rows[i].duration * trial->tick
                     : 0;
    struct error err;
    struct sample sample = {0};
    assert_ok(sample_gather(selection, (struct scope){.kind = SCOPE_KERNEL, .index = kernel}, NULL, &sample, &err));
    assert_same(trial, sample.calls, selection->kernels[kernel].tally.calls);
    assert_same(trial, sample.total, total);
    sample_free(&sample);
}

static void random_filters_agree_with_the_oracle(void **state)
{
    (void)state;
    write_file("rules.ini", "[a]\nmatch=^a\n[b]\nmatch=^b\n[c]\nmatch=^c\n");
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = {.seed = seed, .random = {seed}};
        invent_rows(&trial);
        build_profile(&trial);
        rank_kernels(&trial);
        for (int round = 0; round < FILTERS_PER_SEED; round++) {
            struct error err;
            struct selection *selection = NULL;
            invent_query(&trial);
            /* The first rounds walk the dispatches, and the later ones have the trees of one mode, then of both. */
            if (round == 2 || round == 4)
                assert_ok(overlaps_build(trial.profile, round == 2 ? OVERLAP_GPU : OVERLAP_MERGED, NULL, &err));
            assert_ok(selection_compute(trial.profile, trial.categories, &trial.filter, trial.overlap, NULL, &selection,
                                        &err));
            check_selection(&trial, selection);
            check_dispatches(&trial, selection);
            check_distribution(&trial, selection);
            check_sample(&trial, selection);
            selection_free(selection);
        }
        filter_free(&trial.filter);
        categories_free(trial.categories);
        profile_free(trial.profile);
    }
}

/* The trials above are too small to fill a block or the list's window. This one has real sizes, and a plain walk. */
static void full_blocks_agree_with_a_plain_walk(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = NULL;
    struct rules *rules = NULL;
    struct categories *categories = NULL;
    struct selection *selection = NULL;
    struct table *table = NULL;
    struct filter filter = {0};
    assert_ok(demo_load(false, &profile, &err) && rules_load(DEFAULT_RULES, &rules, &err) &&
              categories_new(profile, rules, NULL, &categories, &err));
    assert_ok(filter_set(&filter, FILTER_GPUS, "1-", &err) &&
              filter_set(&filter, FILTER_DISPATCHES, "1000-200000", &err));
    assert_ok(overlaps_build(profile, OVERLAP_MERGED, NULL, &err));
    assert_non_null(overlaps_tree(profile, OVERLAP_GPU, 0));
    assert_ok(selection_compute(profile, categories, &filter, OVERLAP_MERGED, NULL, &selection, &err));
    assert_ok(table_new(selection, &(struct view){.type = &dispatches_view}, NULL, &table, &err));
    int64_t mark = 0;
    int64_t busy = 0;
    size_t position = 0;
    for (uint32_t row = 1000; row <= 200000; row++) {
        if (profile_group_of(profile, row)->gpu == 0)
            continue;
        const int64_t end = dispatch_start(profile, row) + dispatch_duration(profile, row);
        const int64_t earned = MAX(end - MAX(mark, dispatch_start(profile, row)), 0);
        mark = MAX(mark, end);
        busy += earned;
        assert_int_equal(table_row(table, position++).sums.elapsed, earned);
    }
    assert_int_equal(table->row_count, position);
    assert_int_equal(selection->all.elapsed, busy);
    table_free(table);
    selection_free(selection);

    /* The demo's most frequent kernel has its median counted, and the others have theirs selected. */
    int64_t *doubled = NULL;
    assert_ok(selection_compute(profile, categories, &(struct filter){0}, OVERLAP_GPU, NULL, &selection, &err) &&
              medians_compute(selection, NULL, &doubled, &err));
    int64_t(*sides)[2] = array_new(profile->kernel_count, sizeof *sides);
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        const uint32_t kernel = profile_group_of(profile, row)->kernel;
        sides[kernel][0] += 2 * dispatch_duration(profile, row) < doubled[kernel];
        sides[kernel][1] += 2 * dispatch_duration(profile, row) > doubled[kernel];
    }
    int64_t most = 0;
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
        assert_true(2 * MAX(sides[kernel][0], sides[kernel][1]) <= selection->kernels[kernel].tally.calls);
        most = MAX(most, selection->kernels[kernel].tally.calls);
    }
    assert_true(most >= 16384);
    free(sides);
    free(doubled);
    selection_free(selection);

    const struct progress cancelled = {.cancelled = true};
    assert_false(selection_compute(profile, categories, &filter, OVERLAP_GPU, &cancelled, &selection, &err));
    assert_string_equal(err.message, "cancelled");
    filter_free(&filter);
    categories_free(categories);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(random_filters_agree_with_the_oracle),
        SANDBOXED(full_blocks_agree_with_a_plain_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
