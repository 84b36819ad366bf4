#include "cli/amd_blocks.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "cli/console.h"
#include "profile/amd_specs.h"
#include "runs/metric_loading.h"

enum { LAST_BLOCK = 99 };

static const struct amd_block {
    const char *id, *alias, *title;
    enum {
        OF_INSTINCT, /* RDNA has something else under that number, or nothing */
        OF_ALL,
        IS_VIEW, /* it needs no metrics */
    } kind;
} blocks[] = {
    {"0", "topstats", "Kernels and dispatches", IS_VIEW},
    {"1", "sysinfo", "System", IS_VIEW},
    {"2", "sol", "System Speed-of-Light", OF_ALL},
    {"3", "memchart", "Memory chart", OF_ALL},
    {"4", "roof", "Roofline", IS_VIEW},
    {"5", "cpc", "Command processor", OF_ALL},
    {"6", "spi", "Workgroup manager", OF_ALL},
    {"7", "wavefront", "Wavefronts", OF_ALL},
    {"10", "cu_ins", "Instruction mix", OF_INSTINCT},
    {"11", "cu_pipe", "Compute pipelines", OF_INSTINCT},
    {"12", "lds", "Local data share", OF_INSTINCT},
    {"13", "ins_cache", "Instruction cache", OF_INSTINCT},
    {"14", "sl1d", "Scalar L1 data cache", OF_INSTINCT},
    {"15", "tatd", "Address processing and data return", OF_INSTINCT},
    {"16", "vl1d", "Vector L1 data cache", OF_INSTINCT},
    {"17", "l2", "L2 cache", OF_INSTINCT},
    {"18", "l2_per_channel", "L2 cache by channel", OF_INSTINCT},
    {"21", "pc_sampling", "PC samples", IS_VIEW},
};

const char *amd_block_id(const char *word)
{
    for (const struct amd_block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        if (strcasecmp(word, block->alias) == 0)
            return block->id;
    }
    return word;
}

bool amd_architecture_parse(const char *option, const char *value, const char **out, struct error *err)
{
    /* That is what rocprof-compute calls the four together. */
    *out = strcasecmp(value, "gfx115x") == 0 ? "gfx1151" : value;
    const int64_t gfx = amd_gfx_of(*out);
    return amd_family_of(gfx) != FAMILY_UNKNOWN || amd_is_gfx115x(gfx) ||
           error_set(err, "--%s takes gfx908, gfx90a, gfx940, gfx941, gfx942, gfx950 or gfx1150 to gfx1153, not \"%s\"",
                     option, value);
}

/* NULL if no metric is in that block. */
static const char *title_in_set(const struct metric_set *set, const char *id)
{
    for (const struct metric *metric = set->list; metric < set->list + set->count; metric++) {
        if (metric->table && metric_is_among(metric, id))
            return metric->table->texts[KEY_PANEL] ? metric->table->texts[KEY_PANEL] : metric->table->name;
    }
    return NULL;
}

static void print_block(const struct metric_set *set, const char *id)
{
    const bool is_instinct = amd_system_gfx(set->context.system) < GFX_FIRST_RDNA;
    const struct amd_block *known = NULL;
    for (const struct amd_block *block = blocks; block < blocks + COUNT_OF(blocks); block++)
        known = strcmp(block->id, id) == 0 && (is_instinct || block->kind != OF_INSTINCT) ? block : known;
    const char *title = title_in_set(set, id);
    if (known && (known->kind == IS_VIEW || (title && !set->config_dir)))
        title = known->title;
    if (title)
        console_print("%-3s %-15s %s\n", id, known ? known->alias : "", title);
}

int list_blocks_command(const char *architecture, const char *config_dir)
{
    struct system_info system = {0};
    system_set(&system, "gpu_arch", architecture, FACT_ASSUMED);
    const struct metric_context context = {NULL, &system, VENDOR_AMD, PER_KERNEL};
    struct metric_set *set = NULL;
    struct error err;
    const bool ok = metrics_load(&context, config_dir, NULL, &set, &err);
    for (int64_t number = 0; ok && number <= LAST_BLOCK; number++)
        print_block(set, number_scaled(number, 0, 0).text);
    metric_set_free(set);
    system_free(&system);
    return ok ? STATUS_DONE : console_fail(&err);
}
