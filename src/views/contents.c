#include "views/contents.h"

#include "analysis/ranks.h"
#include "findings/findings.h"
#include "host/dispatch_phases.h"
#include "host/frame_names.h"
#include "host/gpu_samples.h"
#include "host/host_index.h"
#include "host/python_stacks.h"
#include "metrics/shapes/estimates.h"
#include "names/copy_names.h"

enum { OF_HOST = HAS_CALLS | HAS_RANGES | HAS_OPERATORS | HAS_SHAPES | HAS_MODULES | HAS_PHASES | HAS_STEPS };

static unsigned contents_of_kernels(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint32_t communication = UINT32_MAX;
    unsigned contents = 0;
    find_communication_category(selection->categories->rules, &communication);
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
        struct copy_name copy;
        contents |= selection->categories->verdicts[kernel].category == communication ? HAS_COMMUNICATION : 0;
        if (!(contents & HAS_COPIES) && !profile->is_summary && copy_name_parse(profile->kernels[kernel].name, &copy))
            contents |= HAS_COPIES;
    }
    return contents;
}

static bool may_have_modules(const struct profile *profile, const struct launch_contexts *contexts,
                             const struct host_index *index)
{
    const struct python_stacks *stacks = profile_derived(profile, &python_stacks_derivation);
    if (stacks)
        return stacks->module_nodes.count > FIRST_REAL_MODULE;
    bool may = !index || index->has_python_frames || profile->host_supply->lender;
    for (size_t node = FIRST_REAL_RANGE; !may && node < contexts->node_count; node++)
        may = frame_is_module(contexts_text(contexts, contexts->nodes[node].name));
    return may;
}

static bool may_have_phases(const struct profile *profile)
{
    const struct dispatch_phases *phases = profile_derived(profile, &dispatch_phases_derivation);
    return !phases || phases->counts[PHASE_UNATTRIBUTED] < profile->dispatch_count;
}

static unsigned contents_of_host(const struct profile *profile, const struct launch_contexts *contexts)
{
    const struct host_index *index = profile_derived(profile, &host_index_derivation);
    unsigned contents =
        (contexts->step_count > 0 ? HAS_STEPS : 0U) |
        (contexts->launched_count > 0 || (index && index->call_count > 0) ? HAS_CALLS : 0U) |
        (contexts->node_count > FIRST_REAL_RANGE || (index && index->range_count > 0) ? HAS_RANGES : 0U);
    for (uint32_t site = FIRST_REAL_RANGE; !(contents & HAS_SHAPES) && site < contexts_site_count(contexts); site++) {
        contents |= contexts_site(contexts, site).operator_site != NO_PARENT ? HAS_OPERATORS : 0;
        contents |= contexts_site(contexts, site).shapes != NO_TEXT ? HAS_SHAPES : 0;
    }
    return contents | (contents & HAS_CALLS && may_have_modules(profile, contexts, index) ? HAS_MODULES : 0U) |
           (contents & HAS_RANGES && may_have_phases(profile) ? HAS_PHASES : 0U);
}

void profile_learn_contents(const struct profile *profile, struct progress *progress)
{
    struct findings_cost cost = {0};
    struct error ignored = {0}; /* the view that needs the host reports it */
    findings_add_cost(profile, &cost);
    if (!profile->is_summary && findings_cost_is_small(&cost))
        profile_derive(profile, &python_stacks_derivation, progress, &ignored);
}

unsigned profile_contents(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    const unsigned of_host = contexts              ? contents_of_host(profile, contexts)
                             : profile->is_summary ? 0
                             : profile->has_starts ? OF_HOST
                                                   : HAS_RANGES;
    return contents_of_kernels(selection) | of_host | (profile->has_starts ? HAS_STARTS : 0U) |
           (profile->gpu_count > 1 ? HAS_SEVERAL_GPUS : 0U) |
           (profile->recording.has_allocations ? HAS_ALLOCATIONS : 0U) |
           (profile_is_measured(profile) || gpu_samples_derivation.is_promising(profile) ? HAS_COUNTERS : 0U);
}

bool view_can_be_filled(const struct view_type *type, const struct profile *profile, unsigned contents)
{
    return (type->fed_by & contents) == type->fed_by && !(type->lacks && type->lacks(profile));
}

bool block_can_be_filled(enum metric_block block, const struct metric_set *metrics, unsigned contents)
{
    const struct profile *profile = metrics->context.profile;
    const bool is_estimated = contents & HAS_SHAPES && estimates_derivation.is_promising(profile);
    if (block <= BLOCK_ROOFLINE &&
        (is_estimated || (block != BLOCK_ROOFLINE && gpu_samples_derivation.is_promising(profile))))
        return true;
    for (const struct metric *metric = metrics->list; metric < metrics->list + metrics->count; metric++) {
        if (metric->table && metric->table->source == SOURCE_COUNTERS && metric->block == block &&
            (metric->values.length > 0 || (metric->summaries && contents & HAS_COUNTERS)))
            return true;
    }
    return false;
}

const char *view_tab_name(enum view_tab tab)
{
    static const char *const names[VIEW_TAB_COUNT] = {"Time",     "Findings", "Host",  "Model",
                                                      "Timeline", "Ranks",    "Kernel"};
    return names[tab];
}
