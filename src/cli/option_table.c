#include "cli/option_table.h"

#include "cli/amd_blocks.h"
#include "query/filter_type.h"
#include "store/library.h"
#include "views/views.h"

#define NO_SERVER                                                                                                \
    "there is no server to log in to: the database is a SQLite file, which --db FILE names; put it on a shared " \
    "file system to share it"

#define NO_MARKERS                                                                                                  \
    "a workload's markers of operators are not read; open a trace of PyTorch's profiler with --view operators, or " \
    "choose kernels with --kernel-regex"

enum option_use {
    FOR_PROFILES = 1,
    FOR_RULES = 2,
    FOR_DATABASE = 4,
    FOR_LOADING = FOR_PROFILES | FOR_DATABASE,
    FOR_ALL = FOR_LOADING | FOR_RULES,
};

struct option_spec option_specs[OPTION_COUNT] = {
    [OPTION_IMPORT] = {"import", 'i', NULL, "store the profile that -w names", .use = FOR_DATABASE},
    [OPTION_LIST] = {"list", 'l', NULL, "list the workloads", .use = FOR_DATABASE},
    [OPTION_REMOVE] = {"remove", 'r', NULL, "remove the workload that -w names", .use = FOR_DATABASE},
    [OPTION_SUBJECT] = {"workload", 'w', "PATH|NAME", "what to import or remove", .kind = VALUE_FILE,
                        .use = FOR_DATABASE},
    [OPTION_NAME] = {"name", 0, "NAME", "what to call it; default: the profile's own name", .use = FOR_DATABASE},
    [OPTION_TEAM] = {"team", 't', "TEAM", "whose it is; it is then known as TEAM/NAME", .use = FOR_DATABASE},
    [OPTION_LIBRARY] = {"db", 0, "FILE", "default: ~/.local/share/gpuscope/" DEFAULT_LIBRARY, .kind = VALUE_FILE,
                        .use = FOR_DATABASE},
    [OPTION_HOST] = {"host", 'H', "HOST", .use = FOR_DATABASE, .refusal = NO_SERVER},
    [OPTION_PORT] = {"port", 'P', "PORT", .use = FOR_DATABASE, .refusal = NO_SERVER},
    [OPTION_USER] = {"username", 'u', "USER", .use = FOR_DATABASE, .refusal = NO_SERVER},
    [OPTION_PASSWORD] = {"password", 'p', "PASSWORD", .use = FOR_DATABASE, .refusal = NO_SERVER},
    [OPTION_PATH] = {"path", 'p', "RUN", "a profile, if not given as a plain word", .heading = "Input",
                     .kind = VALUE_FILE, .use = FOR_PROFILES},
    [OPTION_DEMO] = {"demo", 0, NULL, "a built-in, synthetic LLM workload; twice compares", .use = FOR_PROFILES},
    [OPTION_NSYS] = {"nsys_cmd", 0, "PROGRAM", "exports a report that cannot be read directly", .kind = VALUE_PROGRAM,
                     .use = FOR_LOADING},
    [OPTION_NO_CACHE] = {"no-cache", 0, NULL, "neither read nor write the cache", .use = FOR_LOADING},
    [OPTION_RULES] = {"rules", 0, "NAME|FILE", "the category rules", .kind = VALUE_RULE_SET,
                      .use = FOR_PROFILES | FOR_RULES},

    [OPTION_COUNTERS] = {"counters", 0, "REPORT", "join a counter profile to a trace", .kind = VALUE_FILE,
                         .use = FOR_LOADING},
    [OPTION_SHAPES_FROM] = {"shapes-from", 0, "TRACE", "an eager or capture trace, for replayed graphs",
                            .kind = VALUE_FILE, .use = FOR_PROFILES},
    [OPTION_MERGE] = {"merge", 0, NULL, "take several runs as the ranks of one", .use = FOR_PROFILES},
    [OPTION_VIEW] = {"view", 0, "VIEW", .heading = "View", .kind = VALUE_VIEW, .use = FOR_PROFILES},
    [OPTION_WITHIN] = {"within", 0, "CATEGORY|ID", "list only what is in that category or kernel id",
                       .kind = VALUE_CATEGORY, .use = FOR_PROFILES},
    [OPTION_ROW_SEARCH] = {"search", 0, "RE", "list only the ranges, calls or details that match", .use = FOR_PROFILES},
    [OPTION_PER_STEP] = {"per-step", 0, NULL, "divide the sums by the number of steps", .use = FOR_PROFILES},
    [OPTION_TREE] = {"tree", 0, NULL, "as a tree (default on screen; ranges, modules in text)", .use = FOR_PROFILES},
    [OPTION_FLAT] = {"flat", 0, NULL, "a row for each name (default otherwise)", .use = FOR_PROFILES},
    [OPTION_LAYERS] = {"layers", 0, NULL, "modules by layer instead of by class", .use = FOR_PROFILES},
    [OPTION_GROUP_BY] = {"group-by", 0, "LEVEL",
                         "list operators by operator, shapes or kernel\n"
                         "(default: kernel; shapes when runs are compared),\n"
                         "or memory by operator or module (default: both)",
                         .kind = VALUE_CHOICE, .choices = "operator|shapes|kernel|module", .use = FOR_PROFILES},
    [OPTION_OVERLAP] = {"overlap", 0, "gpu|merged", "a clock for each GPU (default), or one for all",
                        .kind = VALUE_CHOICE, .use = FOR_PROFILES},
    [OPTION_IDLE] = {"idle", 0, NULL, "add the row CPU(non-GPU): span less busy time", .use = FOR_PROFILES},
    [OPTION_WALL] = {"wall", 0, "SECONDS", "add that row as SECONDS per clock less busy time", .use = FOR_PROFILES},
    [OPTION_SORT] = {"sort", 0, "COLUMN",
                     "sort by a column, named as in the CSV; for the\n"
                     "roofline also kernels or dispatches, as points",
                     .kind = VALUE_COLUMN, .use = FOR_PROFILES},
    [OPTION_REVERSE] = {"reverse", 0, NULL, "sort the other way", .use = FOR_PROFILES},
    [OPTION_UNIT] = {"time-unit", 't', "s|ms|us|ns", "default: a fitting unit; ns in CSV and JSON",
                     .kind = VALUE_CHOICE, .use = FOR_PROFILES},
    [OPTION_DECIMAL] = {"decimal", 0, "N", "round to N decimals", .use = FOR_PROFILES},
    [OPTION_FULL_NAMES] = {"full-names", 0, NULL, "full kernel names on screen and in text too", .use = FOR_PROFILES},

    [OPTION_NAME_LEVEL] = {"kernel-verbose", 0, "1-5",
                           "below 5: drop namespaces and template arguments,\n"
                           "and join kernels that are then named alike",
                           .use = FOR_LOADING},
    [OPTION_ROW_LIMIT] = {"max-stat-num", 0, "N", "list at most N rows, or N gaps of each GPU", .use = FOR_PROFILES},
    [OPTION_COLUMNS] = {"cols", 0, "COLUMN...", "only these columns, by name or by number", .kind = VALUE_COLUMN,
                        .use = FOR_PROFILES},
    [OPTION_MORE_COLUMNS] = {"include-cols", 0, "COLUMN...", .kind = VALUE_EXTRA_COLUMN, .use = FOR_PROFILES},
    [OPTION_REPORT_DIFF] = {"report-diff", 0, "[PCT]", "warn of changes over PCT; without it, of none",
                            .use = FOR_PROFILES},
    [OPTION_FAIL_OVER] = {"fail-over", 0, "PCT", "exit 3 if a later run is slower by more than that",
                          .use = FOR_PROFILES},
    [OPTION_BLOCK] = {"block", 'b', "BLOCK...",
                      "compute memory roofline occupancy instruction\n"
                      "scheduler branch, or AMD's ids: 2, 17.1, sol, l2",
                      .heading = "Counters", .kind = VALUE_BLOCK, .use = FOR_PROFILES},
    [OPTION_BASELINE] = {"baseline", 0, "ID", "show the change against that kernel of the run", .use = FOR_PROFILES},
    [OPTION_BASELINE_DISPATCH] = {"baseline-dispatch", 0, "ID", "the same against one dispatch", .use = FOR_PROFILES},
    [OPTION_AVERAGE] = {"average", 0, "weighted|mean", "ratios of sums (default), or plain means", .kind = VALUE_CHOICE,
                        .use = FOR_PROFILES},
    [OPTION_SEARCH] = {"counter-regex", 0, "RE", "only raw counters whose name matches", .use = FOR_PROFILES},
    [OPTION_DATA_TYPE] = {"roofline-data-type", 'R', "TYPE...",
                          "fp64, fp32, fp16, tensor or tensor_PATH; on AMD\n"
                          "also all, int32, int64, and BF16, I8 and the like",
                          .kind = VALUE_CHOICE, .choices = "fp64|fp32|fp16|tensor|int32|int64|all",
                          .use = FOR_PROFILES},
    [OPTION_LEVEL] = {"mem-level", 'm', "LEVEL...", "of the roofline: dram, l2, l1 or lds", .kind = VALUE_CHOICE,
                      .choices = "dram|l2|l1|lds", .use = FOR_PROFILES},
    [OPTION_SOURCE_DIR] = {"source-dir", 0, "DIR", "where the source view finds the files' text", .kind = VALUE_FOLDER,
                           .use = FOR_PROFILES},
    [OPTION_DEBUG] = {"debug", 'g', NULL, "show each metric's formula and inputs", .use = FOR_PROFILES},
    [OPTION_LIST_METRICS] = {"list-metrics", 0, "[ARCH]", "explain NVIDIA's metrics, or those of gfx942 etc.",
                             .kind = VALUE_CHOICE, .choices = AMD_ARCHITECTURES, .use = FOR_PROFILES},
    [OPTION_NORMAL_UNIT] = {"normal-unit", 'n', "UNIT",
                            "counts per_kernel (default), per_wave, per_cycle\n"
                            "or per_second",
                            .heading = "AMD (see docs/rocprof-compute.md)", .kind = VALUE_CHOICE,
                            .choices = "per_kernel|per_wave|per_cycle|per_second", .use = FOR_PROFILES},
    [OPTION_CONFIG_DIR] = {"config-dir", 0, "DIR", "evaluate these YAML panels; rocm finds ROCm's own",
                           .kind = VALUE_FOLDER, .use = FOR_PROFILES},
    [OPTION_CORRECTION] = {"specs-correction", 0, "PAIRS", "override system facts: num_xcd:8,max_mclk:1300",
                           .use = FOR_LOADING},
    [OPTION_JOIN_TYPE] = {"join-type", 0, "grid|kernel", "join the passes anew, by name and grid or by name",
                          .kind = VALUE_CHOICE, .use = FOR_LOADING},
    [OPTION_NODES] = {"nodes", 0, "[NAME...]", "a workload's subfolders, as ranks", .use = FOR_PROFILES},
    [OPTION_LIST_NODES] = {"list-nodes", 0, NULL, "print their names", .use = FOR_PROFILES},
    [OPTION_MULTIPLEXING] = {"spatial-multiplexing", 0, NULL, "join passes that ran on several GPUs at once",
                             .use = FOR_LOADING},
    [OPTION_WORKLOAD] = {"workload", 0, "NAME", "one of several in a database; again to compare", .use = FOR_PROFILES},
    [OPTION_SAMPLE_ORDER] = {"pc-sampling-sorting-type", 0, "offset|count", "the order of PC samples",
                             .kind = VALUE_CHOICE, .use = FOR_PROFILES},
    [OPTION_SAMPLE_ROWS] = {"pc-sampling-rows", 0, "N", .use = FOR_PROFILES},
    [OPTION_LIST_BLOCKS] = {"list-blocks", 0, "ARCH", "print the ids and aliases that -b takes", .kind = VALUE_CHOICE,
                            .choices = AMD_ARCHITECTURES, .use = FOR_PROFILES},
    [OPTION_LIST_STATS] = {"list-stats", 0, NULL, "list the kernels and, in text, the dispatches", .use = FOR_PROFILES},
    [OPTION_LIST_AVAILABLE] = {"list-available-metrics", 0, NULL, "explain the metrics of this profile's GPU",
                               .use = FOR_PROFILES},
    [OPTION_SPECS] = {"specs", 's', NULL, "the system view", .use = FOR_PROFILES},
    /* These three unlock or ask for what gpuscope does anyway. */
    [OPTION_EXPERIMENTAL] = {"experimental", .use = FOR_PROFILES},
    [OPTION_MEMBW] = {"membw-analysis", .use = FOR_PROFILES},
    [OPTION_DEBUG_TABLE] = {"debug-table-view", .use = FOR_PROFILES},
    [OPTION_DEBUG_METRIC] = {"debug-single-metric", .use = FOR_PROFILES, .synonym = "debug"},
    [OPTION_DEBUG_DEPENDENCIES] = {"debug-verify-deps", .use = FOR_PROFILES, .synonym = "dependency"},
    [OPTION_VERIFY_DEPENDENCIES] = {"verify-deps", .use = FOR_PROFILES, .synonym = "dependency"},
    [OPTION_LIST_TORCH] = {"list-torch-operators", .use = FOR_PROFILES, .refusal = NO_MARKERS},
    [OPTION_TORCH_OPERATOR] = {"torch-operator", .use = FOR_PROFILES, .refusal = NO_MARKERS},
    [OPTION_LIST_TRITON] = {"list-triton-operators", .use = FOR_PROFILES, .refusal = NO_MARKERS},
    [OPTION_TRITON_OPERATOR] = {"triton-operator", .use = FOR_PROFILES, .refusal = NO_MARKERS},
    [OPTION_OUTPUT_FILE] = {"output", 'o', .use = FOR_PROFILES,
                            .refusal = "it is now --output-name NAME, with --output-format for the kind of file"},
    [OPTION_SAVE_TABLES] =
        {"save-dfs", .use = FOR_PROFILES,
         .refusal = "it is now --output-format csv, with --output-name for the file and --view for the table"},
    [OPTION_OUTPUT_FORMAT] = {"output-format", 0, "FORMAT", "stdout (default), txt, csv, json, html or db",
                              .heading = "Output", .kind = VALUE_CHOICE, .choices = "stdout|txt|csv|json|html|db",
                              .use = FOR_PROFILES},
    [OPTION_OUTPUT_NAME] = {"output-name", 0, "NAME", "write NAME.FORMAT; - is standard output", .kind = VALUE_FILE,
                            .use = FOR_PROFILES},
    [OPTION_GUI] = {"gui", 0, "[PORT]", "write a page and print its path; no port is opened", .use = FOR_PROFILES},
    [OPTION_RANDOM_PORT] = {"random-port", 0, NULL, "the same", .use = FOR_PROFILES},
    [OPTION_TUI] = {"tui", 0, NULL, "open the explorer in this state", .use = FOR_PROFILES},
    [OPTION_THEME] = {"theme", 0, "NAME|FILE", "dark, light, colorblind, mono, or your own", .kind = VALUE_THEME,
                      .use = FOR_PROFILES},
    [OPTION_ASCII] = {"ascii", 0, NULL, "draw with ASCII only", .use = FOR_PROFILES},

    [OPTION_VERBOSE] = {"verbose", 'V', NULL, "also print remarks on the input", .use = FOR_LOADING},
    [OPTION_QUIET] = {"quiet", 'q', NULL, "print no warnings or progress", .use = FOR_LOADING},
    [OPTION_DEPENDENCY] = {"dependency", 0, NULL, "list the libraries in use", .use = FOR_PROFILES},
    [OPTION_CLASSIFY] = {"classify", 0, NULL, "read names on stdin and print a category for each", .use = FOR_RULES},
    [OPTION_HELP] = {HELP_OPTION, .use = FOR_ALL},
    [OPTION_VERSION] = {"version", 'v', NULL, "show the version", .use = FOR_ALL},
};

/* "add operator, shapes or step to dispatches; ..." */
static void list_extra_columns(struct text *out)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        const struct view_layout *layout = &view_types[kind]->layout;
        const char *separator = out->length > 0 ? "; " : "add ";
        for (const struct column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
            if (column->drop_order == ON_REQUEST) {
                text_printf(out, "%s%s", separator, column->id);
                separator = ", ";
            }
        }
        if (*separator == ',')
            text_printf(out, " to %s", view_types[kind]->name);
    }
}

static const char *keep_help(char *place, size_t size, struct text *help)
{
    snprintf(place, size, "%s", text_string(help));
    text_free(help);
    return place;
}

/* Adds what follows from the registries of filters and views. */
__attribute__((constructor)) static void complete_options(void)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        const struct filter_type *type = filter_types[kind];
        option_specs[OPTION_FILTERS + kind] = (struct option_spec){type->option,
                                                                   type->letter,
                                                                   type->argument,
                                                                   type->help,
                                                                   .kind = type == &category_filter ? VALUE_CATEGORY
                                                                           : type->choices          ? VALUE_CHOICE
                                                                                                    : VALUE_TEXT,
                                                                   .choices = type->choices,
                                                                   .use = FOR_PROFILES};
    }
    option_specs[OPTION_FILTERS].heading = "Filters (kinds combine with AND, values of one kind with OR)";

    static char of_views[32 * VIEW_KIND_COUNT];
    static char of_columns[32 * VIEW_KIND_COUNT];
    struct text help = {0};
    view_list_names(" (default)", &help);
    option_specs[OPTION_VIEW].help = keep_help(of_views, sizeof of_views, &help);
    list_extra_columns(&help);
    option_specs[OPTION_MORE_COLUMNS].help = keep_help(of_columns, sizeof of_columns, &help);
}

static const char explorer_usage[] = "Where did the GPU time go? Explore a GPU profile in the terminal.\n"
                                     "\n"
                                     "  gpuscope [OPTIONS] RUN...          the explorer; prints the view if piped\n"
                                     "  gpuscope --demo                    the explorer on a synthetic workload\n"
                                     "  gpuscope analyze [OPTIONS] RUN...  print or write one view\n"
                                     "  gpuscope profile --help            record a program on this GPU\n"
                                     "  gpuscope report --help             chart many runs, as gputrc2graph does\n"
                                     "  gpuscope pgle --help               the costs for JAX's latency estimator\n"
                                     "  gpuscope database --help           a library of profiles that open at once\n"
                                     "  gpuscope rules --help              list, print or try category rules\n"
                                     "\n"
                                     "RUN is a report, export, CSV or text of Nsight Systems or Nsight Compute, a\n"
                                     "database or CSV of nvprof, a trace of PyTorch, JAX or TensorFlow, any output of\n"
                                     "rocprof, rocprofv2 or rocprofv3, a workload folder of rocprof-compute, or a\n"
                                     "folder with one of these for each rank. Several runs are compared with the\n"
                                     "first. A RUN of - is standard input.\n";

static const char explorer_closing[] = "Exit status: 0 done, 1 unreadable input or failed output, 2 wrong usage,\n"
                                       "3 over the limit of --fail-over.\n";

static const char rules_usage[] = "  gpuscope rules              list the rule sets\n"
                                  "  gpuscope rules NAME         print one, to start your own from\n"
                                  "  gpuscope rules --classify   sort kernel names into categories\n"
                                  "\n"
                                  "A file for --rules has a section for each category. The first match wins:\n"
                                  "\n"
                                  "  [halo]\n"
                                  "  match = ^(un)?pack_\n"
                                  "  include = default\n"
                                  "\n"
                                  "Without the last line, all other kernels are misc.\n";

static const char database_usage[] = "Keep profiles in one SQLite file, from which they open at once.\n"
                                     "\n"
                                     "  gpuscope database --import -w PATH [--name NAME] [-t TEAM] [--db FILE]\n"
                                     "  gpuscope database --list [-t TEAM] [--db FILE]\n"
                                     "  gpuscope database --remove -w NAME [-t TEAM] [--db FILE]\n"
                                     "  gpuscope [FILE] [--workload NAME]\n"
                                     "\n"
                                     "In PATH, NAME and FILE, %r is this task's rank under srun or mpirun, %h the\n"
                                     "host's name, and %% a percent sign.\n";

/* The explorer and `analyze` take the same words, and share their help. */
#define OPENS_RUNS                                                                                                 \
    .synopsis = "[OPTIONS] RUN...", .usage = explorer_usage, .closing = explorer_closing, .options = option_specs, \
    .option_count = OPTION_COUNT, .use = FOR_PROFILES, .has_explorers_help = true, .word_kind = VALUE_FILE

const struct command_spec explorer_spec = {
    .name = "",
    .summary = "the explorer; prints the view if piped",
    OPENS_RUNS,
};

const struct command_spec analyze_spec = {
    .name = "analyze",
    .summary = "print or write one view",
    OPENS_RUNS,
};

const struct command_spec database_spec = {
    .name = "database",
    .synopsis = "--import|--list|--remove [OPTIONS]",
    .summary = "a library of profiles that open at once",
    .usage = database_usage,
    .options = option_specs,
    .option_count = OPTION_COUNT,
    .use = FOR_DATABASE,
};

const struct command_spec rules_spec = {
    .name = "rules",
    .synopsis = "[NAME] [OPTIONS]",
    .summary = "list, print or try category rules",
    .usage = rules_usage,
    .options = option_specs,
    .option_count = OPTION_COUNT,
    .use = FOR_RULES,
    .word_kind = VALUE_RULE_SET,
};
