#include "collect/amd/choice.h"

#include <stdio.h>
#include <string.h>

#include "base/list.h"

const struct metric_bundle metric_bundles[] = {
    {"compute_thruput_util",
     "How busy the pipelines are",
     {"SALU Utilization", "VALU Utilization", "VMEM Utilization", "Branch Utilization"}},
    {"compute_thruput_flops",
     "Matrix operations per second",
     {"MFMA FLOPs (F8)", "MFMA FLOPs (BF16)", "MFMA FLOPs (F16)", "MFMA FLOPs (F32)", "MFMA FLOPs (F64)",
      "MFMA FLOPs (F6F4)", "MFMA IOPs (Int8)"}},
    {"mem_thruput",
     "The LDS and the caches",
     {"Theoretical LDS Bandwidth", "LDS Bank Conflicts/Access", "vL1D Speed-of-Light: Utilization",
      "L2 Speed-of-Light: Utilization"}},
    {"launch_stats",
     "Sizes and resources of each launch",
     {"Grid Size", "Workgroup Size", "Total Wavefronts", "VGPRs", "AGPRs", "SGPRs", "LDS Allocation",
      "Scratch Allocation"}},
    {0},
};

const struct metric_bundle *bundle_find(const char *name)
{
    const struct metric_bundle *bundle = metric_bundles;
    while (bundle->name && strcmp(bundle->name, name) != 0)
        bundle++;
    return bundle->name ? bundle : NULL;
}

static bool bundle_has(const struct metric_bundle *bundle, const struct metric *metric)
{
    char qualified[256];
    snprintf(qualified, sizeof qualified, "%s: %s", metric->table->name, metric->name);
    bool found = false;
    for (const char *const *name = bundle->metrics; *name; name++)
        found |= strcmp(*name, metric->name) == 0 || strcmp(*name, qualified) == 0;
    return found;
}

bool request_wants_block(const struct collect_request *request, enum metric_block block)
{
    return request->blocks >> block & 1;
}

bool request_wants(const struct collect_request *request, const struct metric *metric)
{
    const enum definition_kind kind = metric->definition->kind;
    if (kind == DEFINE_FLOW)
        return request_wants_block(request, BLOCK_MEMORY);
    if (kind != DEFINE_METRIC)
        return (kind == DEFINE_WORK || kind == DEFINE_TRAFFIC) && request_wants_block(request, BLOCK_ROOFLINE);
    return metric_is_in_blocks(metric, request->blocks) || metric_is_among(metric, request->metric_ids) ||
           (request->bundle && bundle_has(request->bundle, metric));
}

bool request_check_ids(const struct collect_request *request, const struct metric_set *set, struct error *err)
{
    for (struct list_item item = {.text = request->metric_ids}; list_next(&item, ",");) {
        char id[64];
        snprintf(id, sizeof id, "%.*s", (int)item.length, item.text);
        bool found = false;
        for (size_t i = 0; i < set->count; i++)
            found |= metric_is_among(&set->list[i], id);
        if (!found)
            return error_set(err, "this GPU has no metric %s; --list-available-metrics names them", id);
    }
    return true;
}
