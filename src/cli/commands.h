/* Each command prints its own messages and returns an exit status. */
#pragma once

#include "cli/arguments.h"
#include "cli/options.h"
#include "runs/front_end.h"

/* Shows progress, and prints warnings and errors. Free the runs whatever it returns. */
int open_runs(const struct options *options, const struct run_request *request, struct runs *runs);
/* For a profile that was loaded without open_runs: these warn if --workload had no effect, and print its notes. */
void warn_of_workload(const struct run_request *request, const struct profile *profile);
void warn_of_notes(const char *name, const struct profile *profile, bool is_verbose);

int explore_command(const struct options *options, const struct front_end *explorer);
int analyze_command(const struct options *options);
int rules_command(const struct options *options);
int database_command(const struct options *options);
int list_metrics_command(const struct options *options);
int list_nodes_command(const struct options *options);
int list_libraries_command(void);
int describe_host_command(void);

extern const struct command_spec profile_spec, report_spec, pgle_spec;
/* Every command, up to a NULL. The first is the explorer, which has no name. */
extern const struct command_spec *const commands[];

/* Parses the arguments and runs what they ask for. The explorer is passed in because src/ knows nothing of curses. */
int cli_main(int argc, char **argv, const struct front_end *explorer);
