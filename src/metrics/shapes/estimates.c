#include "metrics/shapes/estimates.h"

#include "base/array.h"
#include "base/text.h"
#include "host/attribution.h"
#include "names/copy_names.h"
#include "query/rules.h"

enum kernel_trait {
    CROSSES_LINK = 1 << 0,
    USES_TF32 = 1 << 1,
    IS_CLASSIFIED = 1 << 2,
    CANNOT_MULTIPLY = 1 << 3,
};

struct estimator {
    const struct profile *profile;
    struct site_estimates sites;
    uint8_t *traits;     /* by kernel */
    struct rules *rules; /* NULL until they are needed */
    struct estimates *out;
};

static uint8_t traits_of(const char *kernel)
{
    struct copy_name copy;
    if (copy_name_parse(kernel, &copy))
        return strstr(copy.direction, "Host") || strstr(copy.direction, "Peer") ? CROSSES_LINK : 0;
    return strcasestr(kernel, "tf32") || strstr(kernel, "s1688") || strcasestr(kernel, "xf32") ? USES_TF32 : 0;
}

static enum math math_of(const struct estimate *estimate)
{
    if (!estimate->is_matrix)
        return MATH_VECTOR;
    const size_t math = estimate->type ? string_index(math_names, MATH_VECTOR, estimate->type->name) : MATH_VECTOR;
    return math < MATH_VECTOR ? (enum math)math : MATH_UNKNOWN;
}

/* This goes by the default rules, whichever the user chose for the categories. */
static bool classify(struct estimator *estimator, uint32_t kernel, struct error *err)
{
    static const char *const multiplying[] = {"gemm", "conv", "attention", "moe", "fft", FALLBACK_CATEGORY};
    struct verdict verdict;
    if (estimator->traits[kernel] & IS_CLASSIFIED)
        return true;
    if (!(estimator->rules || rules_load(DEFAULT_RULES, &estimator->rules, err)) ||
        !rules_classify(estimator->rules, estimator->profile->kernels[kernel].name, &verdict, err))
        return false;
    const size_t place =
        string_index(multiplying, COUNT_OF(multiplying), estimator->rules->categories[verdict.category]);
    estimator->traits[kernel] |= IS_CLASSIFIED | (place == COUNT_OF(multiplying) ? CANNOT_MULTIPLY : 0);
    return true;
}

/* Dispatches come by start. */
static void add_to_call(struct estimated_call *call, int64_t start, int64_t duration, uint8_t traits)
{
    call->elapsed += MAX(start + duration, call->end) - MAX(start, call->end);
    call->end = MAX(start + duration, call->end);
    call->total += duration;
    call->working += traits & CANNOT_MULTIPLY && call->math != MATH_VECTOR ? 0 : duration;
    call->math = call->math == MATH_FP32 && traits & USES_TF32 ? MATH_TF32 : call->math;
}

static bool list_calls(struct estimator *estimator, struct error *err)
{
    const struct profile *profile = estimator->profile;
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    struct estimates *out = estimator->out;
    uint32_t *calls = array_new(contexts->replays.instance_count, sizeof *calls); /* plus one */
    bool ok = calls || error_no_memory(err);
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++)
        estimator->traits[kernel] = traits_of(profile->kernels[kernel].name);
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct group *group = profile_group_of(profile, row);
        uint32_t site = 0;
        uint32_t estimate = 0;
        ok = site_estimates_find(&estimator->sites, row, &site, &estimate, err) &&
             (array_reserve(&out->calls, &out->call_capacity, out->call_count + 1, sizeof *out->calls) ||
              error_no_memory(err));
        /* The GPU's memory does not limit a copy over a link. */
        if (!ok || estimate == NO_ESTIMATE || estimator->traits[group->kernel] & CROSSES_LINK)
            continue;
        const enum math math = math_of(&estimator->sites.list[estimate]);
        uint32_t *call = &calls[contexts_instance(contexts, row, site)];
        if (*call == 0) {
            out->calls[out->call_count] =
                (struct estimated_call){.end = INT64_MIN, .estimate = estimate, .gpu = group->gpu, .math = math};
            *call = (uint32_t)++out->call_count;
        }
        out->call_of[row] = *call - 1;
        ok = math == MATH_VECTOR || classify(estimator, group->kernel, err);
        add_to_call(&out->calls[*call - 1], dispatch_start(profile, row), dispatch_duration(profile, row),
                    estimator->traits[group->kernel]);
    }
    free(calls);
    return ok;
}

/* A call that took no measurable time has no rate. Where all of a call's kernels seem to be helpers, none is. */
static bool list_cells(const struct estimator *estimator)
{
    const struct profile *profile = estimator->profile;
    struct estimates *out = estimator->out;
    struct keyed cells = {0};
    bool ok = true;
    for (size_t i = 0; i < out->call_count; i++)
        out->calls[i].working = out->calls[i].working > 0 ? out->calls[i].working : out->calls[i].total;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct estimated_call *call = out->call_of[row] == NO_ESTIMATE ? NULL : &out->calls[out->call_of[row]];
        if (!call || call->total == 0 || isnan(out->list[call->estimate].flops))
            continue;
        const bool is_helper =
            call->working < call->total && estimator->traits[profile_group_of(profile, row)->kernel] & CANNOT_MULTIPLY;
        const uint32_t key[] = {dispatch_group(profile, row), call->estimate, call->math, is_helper};
        struct estimate_cell *cell = KEYED_ITEM(&cells, struct estimate_cell, key);
        out->cells = cells.items;
        ok = cell != NULL;
        if (!ok)
            break;
        *cell = (struct estimate_cell){key[0], key[1], call->math, is_helper, cell->whole};
        out->cell_of[row] = (uint32_t)(cell - out->cells);
        portion_add(&cell->whole, out, row, dispatch_duration(profile, row));
    }
    out->cell_count = cells.keys.count;
    interner_free(&cells.keys);
    return ok;
}

static bool build(const struct profile *profile, struct progress *progress, void *result, struct error *err)
{
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    struct estimates *out = result;
    for (uint32_t site = 0; profile->has_durations && !out->has_shapes && site < contexts_site_count(contexts); site++)
        out->has_shapes = contexts_site(contexts, site).shapes != NO_TEXT;
    if (!out->has_shapes)
        return true;
    progress_begin(progress, "Reading shapes", 0);
    struct estimator estimator = {profile, .traits = array_new(profile->kernel_count, sizeof(uint8_t)), .out = out};
    out->peaks = array_new(profile->gpu_count, sizeof *out->peaks);
    bool ok = ((out->peaks && estimator.traits && need_column(profile, &out->call_of, NO_ESTIMATE) &&
                need_column(profile, &out->cell_of, NO_ESTIMATE)) ||
               error_no_memory(err)) &&
              peaks_find(profile, out->peaks, err) && site_estimates_begin(profile, &estimator.sites, err) &&
              list_calls(&estimator, err);
    out->list = estimator.sites.list;
    out->misfits = estimator.sites.misfits;
    site_estimates_end(&estimator.sites);
    ok = ok && (list_cells(&estimator) || error_no_memory(err));
    rules_free(estimator.rules);
    free(estimator.traits);
    return ok;
}

static void release(void *built)
{
    struct estimates *estimates = built;
    free(estimates->list);
    free(estimates->calls);
    free(estimates->cells);
    free(estimates->call_of);
    free(estimates->cell_of);
    free(estimates->misfits);
    free(estimates->peaks);
}

/* A profile with other names has the second trace of the one that it was made from. */
static bool is_promising(const struct profile *profile)
{
    return profile->recording.has_shapes || profile->host_supply->lender ||
           (profile->host_supply->parent && is_promising(profile->host_supply->parent));
}

const struct derivation estimates_derivation = {sizeof(struct estimates), build, release, is_promising, NULL};
