/* The options that print a list and nothing else. */
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <yaml.h>
#include <zlib.h>
#include <zstd.h>

#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/listings.h"
#include "metrics/panels.h"
#include "runs/load_folder.h"
#include "runs/metric_loading.h"
#include "runs/runs.h"

/* Names from files may hold anything. */
static void print_line(struct text *line)
{
    struct text printable = {0};
    utf8_add_printable(&printable, text_string(line), false);
    puts(text_string(&printable));
    text_free(&printable);
    text_truncate(line, 0);
}

static void print_metrics(const struct metric_set *set, unsigned blocks, const char *ids)
{
    const struct definition *table = NULL;
    const bool is_of_amd = set->context.vendor == VENDOR_AMD;
    struct text line = {0};
    for (const struct metric *metric = set->list; metric < set->list + set->count; metric++) {
        if (!metric->table || metric->channel > 0 ||
            !(metric_is_in_blocks(metric, blocks) || metric_is_among(metric, ids)))
            continue;
        if (metric->table != table) {
            table = metric->table;
            const char *collect = table->texts[KEY_COLLECT];
            if (table->texts[KEY_ID])
                text_printf(&line, "%s %s", table->texts[KEY_ID], table->name);
            else
                text_printf(&line, "%s: %s%s%s", block_name(table->block), table->name,
                            collect ? ", from ncu's section " : "", collect ? collect : "");
            print_line(&line);
        }
        const char *help = metric->definition->texts[KEY_HELP];
        if (is_of_amd)
            text_printf(&line, "  %-8s %-11s", metric->id ? metric->id : "", block_name(metric->block));
        text_printf(&line, "  %-41s %-*s %s", metric->name, is_of_amd ? 17 : 10, metric->unit, help ? help : "");
        print_line(&line);
    }
    text_free(&line);
}

void list_metrics(const struct metric_set *set, unsigned chosen_blocks, const char *ids)
{
    const unsigned blocks = chosen_blocks || *ids ? chosen_blocks : ALL_BLOCKS;
    if (set->context.vendor == VENDOR_AMD)
        print_metrics(set, blocks, ids);
    for (enum metric_block block = 0; set->context.vendor != VENDOR_AMD && block < BLOCK_COUNT; block++)
        print_metrics(set, blocks & 1U << block, "");
}

static int list_for(const struct options *options, const struct system_info *system, enum vendor vendor)
{
    const struct metric_context context = {NULL, system, vendor, options->request.settings.normal_unit};
    struct metric_set *set = NULL;
    struct error err;
    const bool ok = metrics_load(&context, options->request.settings.config_dir, NULL, &set, &err);
    if (ok)
        list_metrics(set, options->request.view.counters.blocks, options->request.view.counters.metric_ids);
    metric_set_free(set);
    return ok ? STATUS_DONE : console_fail(&err);
}

/* An AMD trace has loaded only the metrics that it can fill. */
static int list_for_run(const struct options *options, const struct run *run)
{
    if (run->metrics->line != LINE_RDNA && profile_is_of_amd(run->profile) && !profile_is_measured(run->profile) &&
        !run->profile->system.metric_definitions)
        return list_for(options, &run->profile->system, VENDOR_AMD);
    list_metrics(run->metrics, options->request.view.counters.blocks, options->request.view.counters.metric_ids);
    return STATUS_DONE;
}

int list_metrics_command(const struct options *options)
{
    if (options->request.path_count > 0 && !options->architecture) {
        struct runs runs;
        int status = open_runs(options, &options->request, &runs);
        if (status == STATUS_DONE)
            status = list_for_run(options, &runs.list[0]);
        runs_free(&runs);
        return status;
    }
    struct system_info system = {0};
    system_set(&system, "gpu_arch", options->architecture ? options->architecture : "", FACT_ASSUMED);
    const int status = list_for(options, &system, options->architecture ? VENDOR_AMD : VENDOR_NVIDIA);
    system_free(&system);
    return status;
}

int list_nodes_command(const struct options *options)
{
    struct error err;
    struct text nodes = {0};
    struct text line = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < options->request.path_count; i++)
        ok = folder_list_nodes(options->request.paths[i], &nodes, &err);
    if (ok && nodes.length == 0)
        console_warn("%s: it has no subfolders with profiles", options->request.paths[0]);
    for (char *rest = nodes.data, *name = NULL; (name = string_next_line(&rest));) {
        text_add(&line, name);
        print_line(&line);
    }
    text_free(&nodes);
    text_free(&line);
    return ok ? STATUS_DONE : console_fail(&err);
}

int list_libraries_command(void)
{
    printf("gpuscope needs neither Python nor ROCm. It uses these libraries:\n"
           "SQLite %s\nzlib %s\nzstd %s\nlibyaml %s\nPCRE2\ninih\nlibiberty\nncurses\n",
           sqlite3_libversion(), zlibVersion(), ZSTD_versionString(), yaml_get_version_string());
    return STATUS_DONE;
}

int describe_host_command(void)
{
    struct utsname host;
    if (uname(&host) == 0)
        printf("hostname              %s\nlinux_kernel_version  %s\n", host.nodename, host.release);
    char *panels = panels_find_installed();
    console_print("rocm_panels           %s\n", panels ? panels : "none found");
    free(panels);
    console_warn("that is this machine; name a profile for the one that it was taken on, and its GPUs");
    return STATUS_DONE;
}
