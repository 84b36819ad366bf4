#include "cli/commands.h"
#include "cli/console.h"

static void print_block(const struct metric_set *set, enum metric_block block)
{
    const struct definition *table = NULL;
    for (const struct metric *metric = set->list; metric < set->list + set->count; metric++) {
        if (!metric->table || metric->table->block != block)
            continue;
        if (metric->table != table) {
            table = metric->table;
            const char *collect = table->texts[KEY_COLLECT];
            printf("%s: %s%s%s\n", block_name(block), table->name, collect ? ", from ncu's section " : "",
                   collect ? collect : "");
        }
        char *const *texts = metric->definition->texts;
        printf("  %-41s %-10s %s\n", metric->name, texts[KEY_UNIT] ? texts[KEY_UNIT] : "",
               texts[KEY_HELP] ? texts[KEY_HELP] : "");
    }
}

int list_metrics_command(const struct options *options)
{
    struct error err;
    struct definitions definitions;
    struct metric_set *set = NULL;
    const bool ok = definitions_load(&definitions, &err) && metric_set_new(NULL, &definitions, &set, &err);
    for (enum metric_block block = 0; ok && block < BLOCK_COUNT; block++) {
        if (options->view.blocks == 0 || options->view.blocks >> block & 1)
            print_block(set, block);
    }
    definitions_free(&definitions);
    metric_set_free(set);
    return ok ? STATUS_DONE : console_fail(&err);
}
