#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/amd_blocks.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/option_table.h"
#include "cli/suggestion.h"
#include "read/cache_folder.h"

const struct command_spec *const commands[] = {&explorer_spec, &analyze_spec,  &profile_spec, &report_spec,
                                               &pgle_spec,     &database_spec, &rules_spec,   NULL};

static int run(const struct options *options, const struct front_end *explorer)
{
    if (options->wants_version) {
        puts("gpuscope " GPUSCOPE_VERSION);
        return STATUS_DONE;
    }
    console_set_quiet(options->is_quiet);
    if (cache_bad_budget())
        console_say(BUDGET_VARIABLE " takes a size such as 500M or 10G, and not \"%s\"; the default applies",
                    cache_bad_budget());
    if (options->lists_libraries)
        return list_libraries_command();
    if (options->lists_blocks)
        return list_blocks_command(options->architecture, options->request.settings.config_dir);
    if (options->lists_nodes)
        return list_nodes_command(options);
    if (options->request.view.type == &system_view && options->request.path_count == 0 && !options->request.demo_count)
        return describe_host_command();
    if (options->lists_metrics)
        return list_metrics_command(options);
    if (options->command == COMMAND_RULES)
        return rules_command(options);
    if (options->command == COMMAND_DATABASE)
        return database_command(options);
    const bool explores = options->wants_explorer || (options->command == COMMAND_EXPLORE && !options->wants_output);
    return explores && isatty(STDOUT_FILENO) ? explore_command(options, explorer) : analyze_command(options);
}

static int run_with_options(const struct arguments *arguments, bool has_unicode, const struct front_end *explorer)
{
    struct options options;
    struct error err;
    const bool ok = options_read(arguments, &options, &err);
    options.request.format.ascii |= !has_unicode;
    const int status = ok ? run(&options, explorer) : arguments_refuse(arguments, &err);
    options_free(&options);
    return status;
}

static const struct command_spec *command_named(const char *word)
{
    for (const struct command_spec *const *command = commands + 1; *command; command++) {
        if (strcmp(word, (*command)->name) == 0)
            return *command;
    }
    return &explorer_spec;
}

/* A first word that is no file may have been meant as a command. The exit status stays that of a missing file. */
static void hint_at_command(const char *word)
{
    struct stat status;
    if (strpbrk(word, "/.-") || lstat(word, &status) == 0)
        return;
    const struct command_spec *like = suggest_command(commands + 1, word);
    if (like)
        console_say("did you mean `gpuscope %s`?", like->name);
    else if (strcmp(word, "help") == 0 || strcmp(word, "compare") == 0)
        console_say("there is no command %s; `gpuscope --help` lists them, and two runs are compared by naming both",
                    word);
}

static int run_command(int argc, char **argv, const struct front_end *explorer)
{
    const bool has_unicode = utf8_use_locale();
    const struct command_spec *command = command_named(argc > 1 ? argv[1] : "");
    const int skipped = command != &explorer_spec;
    struct arguments arguments;
    struct error err;
    int status = STATUS_DONE;
    if (!arguments_scan(command, argc - skipped, argv + skipped, &arguments, &err))
        status = arguments_refuse(&arguments, &err);
    else if (arguments.wants_help)
        command_print_help(command, stdout);
    else
        status = command->run ? command->run(&arguments) : run_with_options(&arguments, has_unicode, explorer);
    if (status == STATUS_FAILED && command == &explorer_spec && argc > 1)
        hint_at_command(argv[1]);
    free(arguments.values);
    return status;
}

int cli_main(int argc, char **argv, const struct front_end *explorer)
{
    console_open();
    return console_close(run_command(argc, argv, explorer));
}
