#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/console.h"

static int run(const struct options *options, int (*explore_command)(const struct options *options))
{
    if (options->wants_help) {
        options_print_help(options->command, stdout);
        return STATUS_DONE;
    }
    if (options->wants_version) {
        puts("gpuscope " GPUSCOPE_VERSION);
        return STATUS_DONE;
    }
    console_set_quiet(options->is_quiet);
    if (options->lists_libraries)
        return list_libraries_command();
    if (options->lists_nodes)
        return list_nodes_command(options);
    if (options->view.kind == VIEW_SYSTEM && options->run_count == 0 && !options->demo)
        return describe_host_command();
    if (options->lists_metrics)
        return list_metrics_command(options);
    if (options->command == COMMAND_RULES)
        return rules_command(options);
    if (options->command == COMMAND_DATABASE)
        return database_command(options);
    const bool explores = options->wants_explorer || (options->command == COMMAND_EXPLORE && !options->wants_output);
    return explores && isatty(STDOUT_FILENO) ? explore_command(options) : analyze_command(options);
}

static const struct tool *const tools[] = {&profile_tool, &report_tool, &pgle_tool};

static int run_tool(const struct tool *tool, int argc, char **argv)
{
    struct tool_arguments arguments;
    struct error err;
    int status = STATUS_DONE;
    if (!tool_parse(tool, argc, argv, &arguments, &err))
        status = tool_refuse(tool, &err);
    else if (arguments.wants_help)
        tool_print_help(tool, stdout);
    else
        status = tool->run(&arguments);
    free(arguments.values);
    return status;
}

static int run_command(int argc, char **argv, int (*explore_command)(const struct options *options))
{
    const bool has_unicode = utf8_use_locale();
    for (size_t i = 0; argc > 1 && i < COUNT_OF(tools); i++) {
        if (strcmp(argv[1], tools[i]->name) == 0)
            return run_tool(tools[i], argc - 1, argv + 1);
    }
    struct options options;
    struct error err;
    int status = STATUS_USAGE;
    if (options_parse(argc, argv, &options, &err)) {
        options.format.ascii |= !has_unicode;
        status = run(&options, explore_command);
    } else {
        const bool has_own_help = options.command > COMMAND_ANALYZE;
        console_say("%s (see gpuscope %s%s--help)", err.message, has_own_help ? command_name(options.command) : "",
                    has_own_help ? " " : "");
    }
    options_free(&options);
    return status;
}

/* Unlike SIG_IGN, a handler is not passed on to the programs that gpuscope starts. */
static void ignore(int signal)
{
    (void)signal;
}

int cli_main(int argc, char **argv, int (*explore_command)(const struct options *options))
{
    /* A file size limit then fails the write as a full disk does, and the program can say so. */
    signal(SIGXFSZ, ignore);

    int status = run_command(argc, argv, explore_command);
    if (memory_has_run_out()) {
        console_say("out of memory");
        status = STATUS_FAILED;
    }
    if (status == STATUS_DONE && (fflush(stdout) != 0 || ferror(stdout))) {
        console_say("standard output: cannot write it: %s", strerror(errno));
        status = STATUS_FAILED;
    }
    return status;
}
