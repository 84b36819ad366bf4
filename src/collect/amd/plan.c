#include "collect/amd/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/list.h"
#include "collect/amd/choice.h"
#include "collect/amd/extra_counters.h"
#include "collect/amd/needs.h"
#include "profile/amd_specs.h"

static const struct hardware_block {
    const char *prefix;
    int slots;
} hardware_blocks[HARDWARE_BLOCK_COUNT] = {
    {"SQ_", 8},   {"TA_", 2},  {"TD_", 2},   {"TCP_", 4},  {"TCC_", 4},  {"CPC_", 2},  {"CPF_", 2},  {"SPI_", 6},
    {"GRBM_", 2}, {"GDS_", 4}, {"GL1A_", 4}, {"GL1C_", 4}, {"GL2A_", 4}, {"GL2C_", 4}, {"GCEA_", 2},
};

enum { SQ_BLOCK = 0 }; /* which also counts what starts with SQC_ */

/* A collector fails if it is asked for a counter that the GPU lacks. The first entry found in a name decides. */
static const struct {
    const char *part;
    int64_t first_gfx, last_gfx;
    unsigned collectors;
} rare_counters[] = {
    {"_F6F4", GFX_MI350, GFX_MI350, BY_ROCPROFILER_SDK},
    {"_F8", GFX_FIRST_MI300, GFX_MI350, BY_ROCPROFILER_SDK},
    {"SQ_INSTS_VALU_", GFX_MI200, GFX_MI350, BY_AMD},
    {"MFMA", GFX_MI200, GFX_MI350, BY_AMD},
    {"SQ_INSTS_FLAT_LDS_ONLY", GFX_MI200, GFX_MI200, BY_AMD},
    {"_INFLIGHT_LEVEL", GFX_MI100, GFX_MI350, BY_ROCPROFILER_SDK},
    {"SQ_VMEM_", GFX_MI200, GFX_MI350, BY_ROCPROFILER_SDK},
    {"TCC_BUBBLE", GFX_FIRST_MI300, GFX_MI350, BY_AMD},
    {"_RDREQ_64B", GFX_MI350, GFX_MI350, BY_AMD},
    {"_RDREQ_128B", GFX_MI350, GFX_MI350, BY_AMD},
};

struct planner {
    const struct collect_request *request;
    const struct counter_target *target;
    int64_t gfx;
    struct plan *plan;
    struct needs needs;
    size_t plain_count;          /* of the passes named pmc_perf_N */
    struct text unknown;         /* names that look like counters, of blocks whose limits we do not know */
    struct interner undefinable; /* counters that cannot be defined for this rocprofv3, without channels */
};

struct counter_name {
    char text[MAX_COUNTER_NAME];
};

/* HARDWARE_BLOCK_COUNT if it is no counter. */
static size_t block_of(const char *name)
{
    size_t block = 0;
    while (block < HARDWARE_BLOCK_COUNT && !string_starts_with(name, hardware_blocks[block].prefix) &&
           !(block == SQ_BLOCK && string_starts_with(name, "SQC_")))
        block++;
    return block;
}

static bool can_count(const struct planner *planner, const char *name)
{
    const struct collector *collector = &planner->request->collector;
    for (size_t i = 0; !amd_is_gfx115x(planner->gfx) && i < COUNT_OF(rare_counters); i++) {
        if (strstr(name, rare_counters[i].part))
            return planner->gfx >= rare_counters[i].first_gfx && planner->gfx <= rare_counters[i].last_gfx &&
                   collector_is(collector, rare_counters[i].collectors);
    }
    /* The older collectors know one XCD's channels, and write a row for each XCD. */
    const char *channel = strchr(name, '[');
    if (channel && planner->gfx >= GFX_FIRST_MI300 && !collector_is(collector, BY_ROCPROFILER_SDK))
        return strtol(channel + 1, NULL, 10) < L2_CHANNELS_PER_XCD;
    return strcmp(name, "TCP_TCP_LATENCY_sum") != 0 || amd_family_of(planner->gfx) != FAMILY_MI300;
}

/* Formulas use either spelling of the fabric's counters, but each GPU knows only one. On gfx908, rocprofv3 mixes the
 * two. */
static const char *fabric_prefix(const struct planner *planner, const char *rest)
{
    const size_t length = string_ends_with(rest, "_sum") ? strlen(rest) - strlen("_sum") : strcspn(rest, "[");
    const bool is_exception = planner->gfx == GFX_MI100 &&
                              collector_is(&planner->request->collector, BY_ROCPROFILER_SDK) &&
                              list_has("_RDREQ_DRAM _RDREQ_LEVEL _WRREQ_DRAM _WRREQ_LEVEL", " ", rest, length);
    return planner->gfx >= GFX_FIRST_MI300 || is_exception ? "TCC_EA0" : "TCC_EA";
}

/* Records the counters that cannot be collected. A failed allocation is noticed at the end. */
static bool is_possible(struct planner *planner, const char *name)
{
    uint32_t id = 0;
    const bool ok = extra_counter_is_possible(planner->target, name);
    if (!ok)
        interner_add(&planner->undefinable, name, strcspn(name, "["), &id);
    return ok;
}

/* "" for what is not to be asked of the collector. Accumulators come with their level counter. */
static struct counter_name spell(struct planner *planner, const char *name)
{
    struct counter_name spelled = {""};
    if (block_of(name) == HARDWARE_BLOCK_COUNT || !can_count(planner, name) || strcmp(name, AMD_ACCUMULATOR) == 0 ||
        string_ends_with(name, ACCUMULATED))
        return spelled;
    const bool is_of_fabric = string_starts_with(name, "TCC_EA_") || string_starts_with(name, "TCC_EA0_");
    const char *rest = is_of_fabric ? strchr(name + strlen("TCC_"), '_') : name;
    snprintf(spelled.text, sizeof spelled.text, "%s%s", is_of_fabric ? fabric_prefix(planner, rest) : "", rest);
    return is_possible(planner, spelled.text) ? spelled : (struct counter_name){""};
}

static bool has_slot(const struct planned_pass *pass, const char *name)
{
    uint32_t id = 0;
    return interner_find(&pass->slots, name, strcspn(name, "["), &id);
}

static bool has_room(const struct planned_pass *pass, const char *name)
{
    return pass->used[block_of(name)] < hardware_blocks[block_of(name)].slots;
}

static bool put(struct planned_pass *pass, const char *name, struct error *err)
{
    uint32_t id = 0;
    if (!has_slot(pass, name) && !has_room(pass, name))
        return error_set(err, "the metrics of level %s need more counters than one pass holds", pass->name);
    pass->used[block_of(name)] += !has_slot(pass, name);
    return (interner_add(&pass->slots, name, strcspn(name, "["), &id) &&
            interner_add(&pass->counters, name, strlen(name), &id)) ||
           error_no_memory(err);
}

/* NULL if memory ran out. */
static struct planned_pass *add_pass(struct plan *plan)
{
    if (!array_reserve(&plan->passes, &plan->capacity, plan->count + 1, sizeof *plan->passes))
        return NULL;
    plan->passes[plan->count] = (struct planned_pass){0};
    return &plan->passes[plan->count++];
}

static struct counter_name accumulator_of(const struct planner *planner, const char *level)
{
    struct counter_name accumulator = {AMD_ACCUMULATOR};
    if (collector_is(&planner->request->collector, BY_ROCPROFILER_SDK))
        snprintf(accumulator.text, sizeof accumulator.text, "%s" ACCUMULATED, level);
    return accumulator;
}

/* There is only one accumulator, which integrates the counter before it, so each level counter needs its own pass. NULL
 * on failure. */
static struct planned_pass *level_pass(struct planner *planner, const char *level, struct error *err)
{
    struct plan *plan = planner->plan;
    for (size_t i = 0; i < plan->count; i++) {
        if (strcmp(plan->passes[i].name, level) == 0)
            return &plan->passes[i];
    }
    struct planned_pass *pass = add_pass(plan);
    if (!pass) {
        error_write_kind(err, ERROR_NO_MEMORY, "out of memory");
        return NULL;
    }
    snprintf(pass->name, sizeof pass->name, "%s", level);
    return put(pass, level, err) && put(pass, accumulator_of(planner, level).text, err) ? pass : NULL;
}

static bool is_level_counter(const char *name)
{
    return block_of(name) == SQ_BLOCK && strstr(name, "LEVEL") && !strpbrk(name, "[/");
}

/* A metric with a level reads all its own counters from that level's pass. */
static bool take_metric(struct planner *planner, const struct metric *metric, struct error *err)
{
    const char *level = metric->definition->texts[KEY_LEVEL];
    if (!level || !is_level_counter(level))
        return needs_add(&planner->needs, metric, &planner->needs.shared, err);
    if (!can_count(planner, level) || !is_possible(planner, accumulator_of(planner, level).text))
        return true;
    struct interner own = {0};
    struct planned_pass *pass = level_pass(planner, level, err);
    bool ok = pass && needs_add(&planner->needs, metric, &own, err);
    for (uint32_t id = 0; ok && id < own.count; id++) {
        const struct counter_name name = spell(planner, interner_key(&own, id));
        ok = !*name.text || put(pass, name.text, err);
    }
    interner_free(&own);
    return ok;
}

static bool place(struct planner *planner, const char *name, struct error *err)
{
    struct plan *plan = planner->plan;
    for (size_t i = 0; i < plan->count; i++) {
        if (has_slot(&plan->passes[i], name))
            return put(&plan->passes[i], name, err);
    }
    for (size_t i = 0; i < plan->count; i++) {
        if (has_room(&plan->passes[i], name))
            return put(&plan->passes[i], name, err);
    }
    struct planned_pass *pass = add_pass(plan);
    if (!pass)
        return error_no_memory(err);
    snprintf(pass->name, sizeof pass->name, "pmc_perf_%zu", planner->plain_count++);
    return put(pass, name, err);
}

static bool take_name(struct planner *planner, const char *name, struct error *err)
{
    const size_t capitals = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const bool looks_like_counter = strchr(name, '_') && (!name[capitals] || string_ends_with(name, "_sum"));
    if (block_of(name) == HARDWARE_BLOCK_COUNT && looks_like_counter && !string_ends_with(name, "_ID"))
        text_printf(&planner->unknown, " %s", name);
    struct counter_name level;
    snprintf(level.text, sizeof level.text, "%.*s",
             (int)(strlen(name) - (string_ends_with(name, ACCUMULATED) ? strlen(ACCUMULATED) : 0)), name);
    if (is_level_counter(level.text))
        return !is_possible(planner, accumulator_of(planner, level.text).text) ||
               level_pass(planner, level.text, err) != NULL;
    const struct counter_name spelled = spell(planner, name);
    return !*spelled.text || place(planner, spelled.text, err);
}

static void report_gaps(const struct planner *planner)
{
    const struct collect_request *request = planner->request;
    if (planner->unknown.length > 0)
        request->say("not collected, since the limits of their hardware blocks are unknown:%s",
                     text_string(&planner->unknown));
    struct text names = {0};
    for (uint32_t id = 0; id < planner->undefinable.count; id++)
        text_printf(&names, " %s", (const char *)interner_key(&planner->undefinable, id));
    if (names.length > 0)
        request->say("not collected, since %s:%s",
                     request->collector.release < ROCM_6_4
                         ? "before ROCm 6.4 only --backend rocprofv2 counts levels and channels"
                         : "this ROCm lacks them, or the counters that they are made from",
                     text_string(&names));
    text_free(&names);
}

bool plan_make(const struct collect_request *request, const struct counter_target *target, const struct metric_set *set,
               struct plan *plan, struct error *err)
{
    struct planner planner = {request, target, amd_system_gfx(set->context.system), plan, .needs = {.set = set}};
    const struct interner *shared = &planner.needs.shared;
    bool ok = true;
    bool wants_any = false;
    for (const struct metric *metric = set->list; ok && metric < set->list + set->count; metric++) {
        wants_any |= request_wants(request, metric);
        ok = !request_wants(request, metric) || take_metric(&planner, metric, err);
    }
    /* In the order of names, so that the nodes of one job arrive at one plan. */
    uint32_t *by_name = interner_sorted(shared);
    ok = ok && (by_name || error_no_memory(err));
    for (uint32_t i = 0; ok && i < shared->count; i++)
        ok = take_name(&planner, interner_key(shared, by_name[i]), err);
    /* Sizes and times need no counter, but they do need a pass. */
    ok = ok && (plan->count > 0 || !wants_any || place(&planner, "SQ_WAVES", err)) && check_memory(err);
    if (ok)
        report_gaps(&planner);
    free(by_name);
    needs_free(&planner.needs);
    interner_free(&planner.undefinable);
    text_free(&planner.unknown);
    return ok;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        interner_free(&plan->passes[i].counters);
        interner_free(&plan->passes[i].slots);
    }
    free(plan->passes);
    *plan = (struct plan){0};
}
