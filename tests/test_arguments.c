/* The one scanner of every command's arguments. */
#include <string.h>

#include "cli/commands.h"
#include "support/testing.h"

static struct result run_command(const struct command_spec *command, const char *word)
{
    return *command->name ? gpuscope(command->name, word) : gpuscope(word);
}

static void no_two_options_of_a_command_share_a_spelling(void **state)
{
    (void)state;
    for (const struct command_spec *const *command = commands; *command; command++) {
        const struct option_spec *const first = (*command)->options;
        for (const struct option_spec *one = first; one < first + (*command)->option_count; one++) {
            expect(one->name, "%s has a gap in its table", (*command)->name);
            expect(!!one->help + !!one->refusal + !!one->synonym <= 1, "--%s is two things at once", one->name);
            for (const struct option_spec *other = first; other < one; other++) {
                const bool clash = strcmp(one->name, other->name) == 0 || (one->letter && one->letter == other->letter);
                expect(!clash || !command_accepts(*command, one) || !command_accepts(*command, other),
                       "--%s clashes with --%s", one->name, other->name);
            }
        }
    }
}

static void every_command_has_help_that_fits_80_columns(void **state)
{
    (void)state;
    for (const struct command_spec *const *command = commands; *command; command++) {
        const struct result help = run_command(*command, "--help");
        assert_int_equal(help.status, 0);
        assert_string_equal(run_command(*command, "-h").out, help.out);
        for (const struct option_spec *option = NULL; (option = command_next_option(*command, option));)
            assert_contains(help.out, formatted(" --%s", option->name));
        for (const char *line = help.out; *line; line = strchr(line, '\n') + 1)
            expect(strcspn(line, "\n") <= 80, "too long: %.90s", line);
        assert_contains(gpuscope("--help").out, (*command)->summary);
    }
}

static void every_command_refuses_alike(void **state)
{
    (void)state;
    for (const struct command_spec *const *command = commands; *command; command++) {
        assert_refused(run_command(*command, "--hel"), 2, "unknown option --hel; did you mean --help?");
        assert_refused(run_command(*command, "--colour=red"), 2, "unknown option --colour ");
        assert_refused(run_command(*command, "-Z"), 2, "unknown option -Z ");
        assert_refused(run_command(*command, "--help=me"), 2, "--help takes no value");
    }
    assert_refused(gpuscope("analyze", "--view"), 2, "--view needs a value (see gpuscope --help)");
    assert_refused(gpuscope("pgle", "--reduce"), 2, "--reduce needs a value (see gpuscope pgle --help)");
}

static void an_option_for_a_server_is_named_as_it_was_typed(void **state)
{
    (void)state;
    assert_refused(gpuscope("database", "--list", "--host", "x"), 2, "gpuscope: --host: there is no server");
    assert_refused(gpuscope("database", "--list", "-H", "x"), 2, "gpuscope: -H: there is no server");
    assert_refused(gpuscope("database", "--list", "-p"), 2, "gpuscope: -p: there is no server");
    assert_lacks(gpuscope("database", "--help").out, "--host");
}

static void only_the_stand_ins_refuse_a_value_that_looks_like_a_flag(void **state)
{
    (void)state;
    assert_refused(gpuscope("report", "--title", "-q"), 2, "--title needs a value");
    assert_refused(gpuscope("report", "--title=-q"), 2, "name the runs");
    assert_refused(gpuscope("report", "--title", "a", "b"), 2, "\"b\" belongs to no option");
    assert_string_equal(analyze_csv("--demo", "--exclude", "-q"), analyze_csv("--demo"));
}

static void a_word_may_hold_more_options_than_there_are_words(void **state)
{
    (void)state;
    assert_string_equal(gpuscope("-qVqVqVqVqVqVqVqVqVqVqVqVqVqVv").out, "gpuscope " GPUSCOPE_VERSION "\n");
    assert_refused(gpuscope("analyze", "--", "--demo"), 1, "--demo: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(no_two_options_of_a_command_share_a_spelling),
        SANDBOXED(every_command_has_help_that_fits_80_columns),
        SANDBOXED(every_command_refuses_alike),
        SANDBOXED(an_option_for_a_server_is_named_as_it_was_typed),
        SANDBOXED(only_the_stand_ins_refuse_a_value_that_looks_like_a_flag),
        SANDBOXED(a_word_may_hold_more_options_than_there_are_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
