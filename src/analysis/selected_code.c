#include "analysis/selected_code.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/sampled_code.h"
#include "base/array.h"
#include "base/keyed.h"
#include "base/text.h"
#include "metrics/sample.h"

/* Counts the selected launches by the id of their listing. Equal listings, as of two ranks, can have one id. */
static bool gather_ids(const struct selection *selection, struct scope scope, const struct progress *progress,
                       struct keyed *ids, struct error *err)
{
    const struct counters *counters = &selection->profile->counters;
    const uint32_t column = counters_find(counters, COUNTER_LISTING);
    struct sample sample = {0};
    bool ok = column == NO_COUNTER || sample_gather(selection, scope, progress, &sample, err);
    for (size_t i = 0; ok && i < sample.count; i++) {
        const double value = counters_get(counters, column, sample.items[i].row);
        const uint64_t id = value >= 0 && value < LARGEST_WHOLE ? (uint64_t)value : UINT64_MAX;
        size_t *count = KEYED_ITEM(ids, size_t, id);
        ok = count || error_no_memory(err);
        if (count)
            ++*count;
    }
    sample_free(&sample);
    return ok;
}

/* Launches of different rates are scaled to the fastest, so that no sample is rounded away. */
static void choose_interval(struct selected_code *selected)
{
    const struct code *code = selected->code;
    int64_t shortest = INT64_MAX;
    int64_t longest = 0;
    for (size_t i = 0; i < selected->count; i++) {
        const struct code_listing *listing = &code->listings.list[selected->listings[i]];
        if (listing->measures & (1U << CODE_SAMPLES | 1U << CODE_ISSUED)) {
            shortest = MIN(shortest, listing->interval);
            longest = MAX(longest, listing->interval);
        }
    }
    selected->has_mixed_rates = shortest < longest;
    if (!selected->has_mixed_rates || shortest == 0)
        return;
    double cycles = 0;
    for (size_t i = 0; i < selected->count; i++) {
        const struct code_listing *listing = &code->listings.list[selected->listings[i]];
        for (uint32_t k = listing->first; k < listing->first + listing->count; k++) {
            const struct code_count *count = &code->counts.list[k];
            cycles += count->measure <= CODE_ISSUED ? (double)count->value * (double)listing->interval : 0;
        }
    }
    selected->common_interval = cycles / (double)shortest < LARGEST_WHOLE ? shortest : 0;
}

bool selected_code_find(const struct selection *selection, struct scope scope, const struct progress *progress,
                        struct selected_code *out, struct error *err)
{
    const bool is_converted = selection->profile->code.listings.count == 0;
    const struct code *code = out->code = is_converted ? &out->converted : &selection->profile->code;
    struct keyed ids = {0};
    if (is_converted)
        sampled_code_add(selection, scope, &out->converted);
    out->listings = array_new(code->listings.count, sizeof *out->listings);
    bool ok =
        ((out->listings && !code->failed) || error_no_memory(err)) && gather_ids(selection, scope, progress, &ids, err);
    for (uint32_t i = 0; ok && i < code->listings.count; i++) {
        size_t *wanted = KEYED_ITEM(&ids, size_t, code->listings.list[i].id);
        ok = wanted || error_no_memory(err);
        if (!wanted || (!is_converted && *wanted == 0))
            continue;
        *wanted -= !is_converted;
        out->listings[out->count++] = i;
        out->measures |= code->listings.list[i].measures;
        out->lacks_intervals |= code->listings.list[i].interval == 0;
    }
    keyed_free(&ids);
    if (ok)
        choose_interval(out);
    return ok;
}

int64_t selected_code_weigh(const struct selected_code *selected, const struct code_listing *listing,
                            const struct code_count *count)
{
    if (selected->common_interval == 0 || count->measure > CODE_ISSUED)
        return count->value;
    return llround((double)count->value * ((double)listing->interval / (double)selected->common_interval));
}

void selected_code_free(struct selected_code *selected)
{
    code_free(&selected->converted);
    free(selected->listings);
}

void selected_code_warn(const struct selection *selection, struct scope scope, const struct selected_code *selected,
                        struct text *out)
{
    char *const *filters = selection->filter.values;
    if (selected->common_interval > 0)
        text_printf(out, "ncu sampled these launches at different rates, so samples are scaled to one in %s cycles\n",
                    number_count(selected->common_interval).text);
    else if (selected->has_mixed_rates)
        text_add(
            out,
            "ncu sampled these launches at different rates, so the short ones count too much; choose one launch\n");
    if (selection->profile->pc_samples.count > 0 &&
        (filters[FILTER_DISPATCHES] || filters[FILTER_GPUS] || scope.kind == SCOPE_DISPATCH))
        text_add(out, "PC samples are kept by kernel: these are all those of the selected kernels\n");
}
