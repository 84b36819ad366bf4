/* Input past a stated limit, and input that is built to cost much: each is refused, with its cause. */
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "names/demangle.h"
#include "profile/profile.h"
#include "support/fixtures.h"
#include "support/testing.h"
#include "support/torch_fixtures.h"

#define HEADING "Start (ns),Duration (ns),Device,Strm,Name\n"

static const char *repeated(const char *part, size_t count)
{
    struct text text = {0};
    for (size_t i = 0; i < count; i++)
        text_add(&text, part);
    return kept(text_take(&text));
}

static const char *trace_of_one(const char *name)
{
    return write_file("one.csv", formatted(HEADING "1,2,GPU (0),7,%s\n", name));
}

static void a_name_may_have_a_megabyte(void **state)
{
    (void)state;
    const char *name = repeated("x", LONGEST_NAME_BYTES);
    assert_true(strcmp(column_of(analyze_csv(trace_of_one(name), "--view", "kernels"), "kernel"), name) == 0);
    assert_refused(gpuscope("analyze", trace_of_one(formatted("%sx", name))), 1, "xxx...\" is longer than 1 MB");
}

/* Each parameter is a pair of the one before it. */
static const char *doubling_name(int doublings)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct text name = {0};
    text_add(&name, "_Z1f1PIiiE");
    for (int i = 0; i < doublings; i++)
        text_printf(&name, "S_IS%c_S%c_E", digits[i], digits[i]);
    return kept(text_take(&name));
}

static void a_name_that_would_demangle_to_gigabytes_stays_mangled(void **state)
{
    (void)state;
    assert_string_equal(kept(demangle(doubling_name(1))), "f(P<int, int>, P<P<int, int>, P<int, int> >)");
    assert_string_equal(kept(demangle(doubling_name(35))), doubling_name(35));
}

static struct pattern_match search(const char *expression, const char *subject)
{
    struct error err;
    struct pattern *pattern = NULL;
    struct pattern_match match;
    assert_ok(pattern_compile(expression, PATTERN_EXACT_CASE, &pattern, &err) &&
              pattern_search(pattern, subject, &match, &err));
    pattern_free(pattern);
    return match;
}

/* These need more steps at one place than a quick search of so long a name may take. */
static void costly_searches_still_find_the_first_match(void **state)
{
    (void)state;
    const char *name = formatted("--a%s-ab%s", repeated("x", 1000), repeated("-", 200000));
    const struct pattern_match match = search("a(x+x+c|b)", formatted("%sc", name));
    assert_true(match.found && match.start == 1004 && match.length == 2);
    assert_false(search("^--a(x+x+[cd]|b)", name).found);
    assert_false(search(".*x[cd]", name).found);
    assert_int_equal(search(".*x+x+-ab", name).length, 1006);
}

static void runaway_patterns_are_refused(void **state)
{
    (void)state;
    /* The first is over the limit at one place. The second is under it at each of many. */
    assert_refused(gpuscope("analyze", trace_of_one(formatted("%s!", repeated("a", 60))), "--kernel-regex", "(a+)+$"),
                   1, "match limit exceeded; simplify the pattern");
    assert_refused(
        gpuscope("analyze", trace_of_one(repeated("aaaaaaaaaaaaaaaaaaaa!", 40000)), "--kernel-regex", "(a+)+[bc]"), 1,
        "match limit exceeded; simplify the pattern");
}

static void sums_past_64_bits_are_refused(void **state)
{
    (void)state;
    write_file("long.csv", HEADING "1,5000000000000000000,GPU (0),7,a\n1,5000000000000000000,GPU (0),8,b\n");
    assert_refused(gpuscope("analyze", "long.csv"), 1, "long.csv: its times add up to more than 292 years");
    write_file("wide.csv", HEADING "1,1,GPU (0),7,a\n5000000000000000000,1,GPU (1),7,b\n");
    assert_refused(gpuscope("analyze", "wide.csv"), 1, "292 years");
    write_file("ranks/rank0.csv", HEADING "1,4000000000000000000,GPU (0),7,a\n2,4000000000000000000,GPU (0),8,a\n");
    write_file("ranks/rank1.csv", HEADING "1,4000000000000000000,GPU (0),7,a\n");
    assert_refused(gpuscope("analyze", "ranks"), 1, "292 years");
}

static void a_launch_centuries_away_is_counted_as_broken(void **state)
{
    (void)state;
    write_trace("far.json",
                KERNEL("a", 7, 10, 1, 1) CALL("cudaDeviceSynchronize", 1, -9200000000000000, 1, 3)
                    LAUNCH(1, -9100000000000000, 2) KERNEL("b", 7, 2000000000000000, 1, 2),
                "");
    const struct result result = gpuscope("analyze", "far.json", "--view", "gaps", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "cause"), "unknown");
    assert_contains(result.err, "left out 2 rows of calls or ranges");
}

static void a_view_that_never_ends_is_refused(void **state)
{
    (void)state;
    write_database("endless.db",
                   "CREATE VIEW kernels AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT 'g' "
                   "guid, 3 dispatch_id, 5 start, 9 \"end\", 'k' name, 1 agent_type_index FROM n WHERE i < 0");
    assert_refused(gpuscope("analyze", "endless.db"), 1, "endless.db: its views take far more work");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_name_may_have_a_megabyte),
        SANDBOXED(a_name_that_would_demangle_to_gigabytes_stays_mangled),
        SANDBOXED(costly_searches_still_find_the_first_match),
        SANDBOXED(runaway_patterns_are_refused),
        SANDBOXED(sums_past_64_bits_are_refused),
        SANDBOXED(a_launch_centuries_away_is_counted_as_broken),
        SANDBOXED(a_view_that_never_ends_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
