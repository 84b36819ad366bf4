/* Rows on their way through the builder, the cache and a library, against a sorted copy; and a cache that fails after
 * it has been opened. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "profile/builder.h"
#include "runs/profile_cache.h"
#include "store/workloads.h"
#include "support/testing.h"

enum { MOST_ROWS = 90000, SEEDS = 6 };

static struct error err;

/* What the loader gives, since it has no context. */
static struct {
    struct dispatch rows[MOST_ROWS];
    size_t count;
    uint32_t launches;
    unsigned block_bits;
    int loads;
} source;

/* The last seed has more launch configs than 16 bits can number. */
static void invent_rows(uint64_t seed)
{
    struct random random = {seed};
    const int64_t span = (int64_t[]){1, 3000, INT64_C(1) << 45}[seed % 3];
    source.count = seed == SEEDS ? MOST_ROWS : (size_t)random_between(&random, 5000, 20000);
    source.launches = seed == SEEDS ? 70000 : seed < 3 ? 4 : 40;
    source.block_bits = seed == SEEDS ? BLOCK_MAX_BITS : (unsigned)random_between(&random, 5, 10);
    source.loads = 0;
    for (size_t i = 0; i < source.count; i++)
        source.rows[i] = (struct dispatch){random_between(&random, 1, span) + (int64_t)(seed % 2 * i),
                                           random_between(&random, 0, i % 4000 == 7 ? INT64_C(1) << 34 : 9),
                                           (uint32_t)(i % source.launches), 0};
}

static bool load(const struct cache_source *from, struct profile **out, struct error *failure)
{
    struct builder *builder = NULL;
    bool ok = builder_new(&builder, failure);
    source.loads++;
    builder_set_block_bits(builder, source.block_bits);
    builder_skip_checks(builder);
    for (uint32_t stream = 0; ok && stream < source.launches; stream++)
        ok = builder_add_group(builder, &(struct group_description){.kernel = "k", .stream = stream}, failure);
    for (size_t i = 0; ok && i < source.count; i++)
        ok = builder_add_dispatch(builder, source.rows[i], failure);
    ok = ok && builder_finish(builder, from->paths[0], NULL, out, failure);
    builder_free(builder);
    return ok;
}

static int compare_rows(const void *first, const void *second)
{
    const struct dispatch *a = first;
    const struct dispatch *b = second;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->duration != b->duration ? COMPARE(b->duration, a->duration) : COMPARE(a->group, b->group);
}

static void check_rows(const struct profile *profile)
{
    static struct dispatch sorted[MOST_ROWS];
    qsort(memcpy(sorted, source.rows, source.count * sizeof *sorted), source.count, sizeof *sorted, compare_rows);
    assert_int_equal(profile->dispatch_count, source.count);
    for (uint32_t row = 0; row < source.count; row++)
        expect(dispatch_start(profile, row) == sorted[row].start &&
                   dispatch_duration(profile, row) == sorted[row].duration &&
                   profile_group_of(profile, row)->stream == sorted[row].group,
               "row %u of %zu differs", row, source.count);
}

static struct profile *open_run(struct cached_profile *cached)
{
    static const char *const paths[] = {"run"};
    struct profile *profile = NULL;
    setenv("GPUSCOPE_CACHE_AFTER_MS", "0", 1);
    assert_ok(profile_cache_load(&(struct cache_source){paths, .count = 1}, load, cached, &profile, &err));
    profile_cache_save(cached);
    return profile;
}

static void close_run(struct cached_profile *cached, struct profile *profile)
{
    profile_cache_close(cached, true);
    profile_free(profile);
}

/* Leaves it open, from the cache. */
static struct profile *open_twice(uint64_t seed, struct cached_profile *cached)
{
    invent_rows(seed);
    write_file("run", formatted("%*s", (int)seed, ""));
    struct profile *profile = open_run(cached);
    check_rows(profile);
    close_run(cached, profile);
    profile = open_run(cached);
    assert_int_equal(source.loads, 1);
    assert_true(profile->blocks[profile->block_count - 1].lacks_rows);
    return profile;
}

static const char *file_of(const struct cached_profile *cached)
{
    return formatted("%s.profile.index", cached->key.stem);
}

static void rows_come_back_from_the_cache_and_a_library(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct cached_profile cached = {0};
        struct profile *profile = open_twice(seed, &cached);
        struct profile *stored = NULL;
        const struct import import = {.path = formatted("%d.db", (int)seed), .team = "", .name = "n", .source = ""};
        assert_int_equal(remove(file_of(&cached)), 0); /* as when it is evicted */
        check_rows(profile);
        assert_int_equal(source.loads, 1);
        assert_ok(workloads_import(&import, profile, NULL, &err) &&
                  workloads_load(import.path, NULL, NULL, &stored, &err));
        check_rows(stored);
        profile_free(stored);
        close_run(&cached, profile);
    }
}

static void a_cache_that_fails_later_costs_one_load(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        struct cached_profile cached = {0};
        struct profile *profile = open_twice(seed, &cached);
        const int fd = open(file_of(&cached), O_WRONLY);
        const off_t middle = lseek(fd, 0, SEEK_END) / 3;
        assert_true(seed == 1 ? ftruncate(fd, middle) == 0 : pwrite(fd, "damage", 6, middle) == 6);
        close(fd);
        check_rows(profile);
        assert_int_equal(source.loads, 2);
        assert_int_not_equal(access(file_of(&cached), F_OK), 0);
        close_run(&cached, profile);
    }
}

static void a_budget_that_runs_out_leaves_no_file(void **state)
{
    (void)state;
    invent_rows(1);
    write_file("run", "");
    for (size_t budget = 1000; budget < source.count * 12; budget *= 3) {
        struct cached_profile cached = {0};
        setenv("GPUSCOPE_CACHE_SIZE", formatted("%zu", budget), 1);
        close_run(&cached, open_run(&cached));
        assert_int_equal(count_entries(".cache/gpuscope/profiles"), 0);
    }
    unsetenv("GPUSCOPE_CACHE_SIZE");
}

static void rows_of_a_changed_source_are_not_mixed_in(void **state)
{
    (void)state;
    struct cached_profile cached = {0};
    struct profile *profile = open_twice(1, &cached);
    assert_int_equal(truncate(file_of(&cached), 0), 0);
    invent_rows(2);
    int status = 0;
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("said", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        _exit(dispatch_duration(profile, 0) < 0);
    }
    assert_true(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_contains(read_whole_file("said"), "run: it has changed since it was opened");
    close_run(&cached, profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(rows_come_back_from_the_cache_and_a_library),
        SANDBOXED(a_cache_that_fails_later_costs_one_load),
        SANDBOXED(a_budget_that_runs_out_leaves_no_file),
        SANDBOXED(rows_of_a_changed_source_are_not_mixed_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
