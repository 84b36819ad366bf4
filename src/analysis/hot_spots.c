#include "analysis/hot_spots.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

struct stall {
    uint32_t spot, reason;
    int64_t count;
};

struct adder {
    const struct pc_samples *pc_samples;
    struct hot_spots *out;
    struct interner spots, stall_keys;
    struct stall *stalls;
    size_t stall_capacity;
};

/* Sampling is often a run of its own, so its kernels are known only by name. */
static bool is_wanted(const struct selection *selection, struct scope scope, const char *name)
{
    const struct profile *profile = selection->profile;
    const uint32_t kernel = profile_find_kernel(profile, name);
    if (kernel == profile->kernel_count)
        return scope.kind == SCOPE_ALL && selection->all.tally.calls == profile->calls;
    if (scope.kind == SCOPE_DISPATCH)
        return profile_group_of(profile, scope.index)->kernel == kernel;
    return selection->kernels[kernel].tally.calls > 0 && scope_has_kernel(scope, selection->categories, kernel);
}

static bool add_stall(struct adder *adder, uint32_t spot, const struct pc_sample *sample)
{
    const char *reason = pc_samples_text(adder->pc_samples, sample->reason);
    const int64_t stalled = sample->count - MAX(sample->issued, 0);
    const uint32_t key[] = {spot, sample->reason};
    const uint32_t known = adder->stall_keys.count;
    uint32_t id = 0;
    if (!*reason || stalled <= 0)
        return true;
    if (!array_reserve(&adder->stalls, &adder->stall_capacity, (size_t)known + 1, sizeof *adder->stalls) ||
        !interner_add(&adder->stall_keys, key, sizeof key, &id))
        return false;
    adder->stalls[id] = (struct stall){spot, sample->reason, stalled + (id == known ? 0 : adder->stalls[id].count)};
    return true;
}

static bool add_sample(struct adder *adder, const struct pc_sample *sample, bool by_instruction)
{
    struct hot_spots *out = adder->out;
    by_instruction |= !*pc_samples_text(adder->pc_samples, sample->source);
    const int64_t key[] = {sample->source, sample->kernel, sample->instruction, sample->code_object, sample->offset};
    uint32_t id = 0;
    if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list) ||
        !interner_add(&adder->spots, key, by_instruction ? sizeof key : sizeof *key, &id))
        return false;
    struct hot_spot *spot = &out->list[id];
    if (id == out->count) {
        out->list[out->count++] = (struct hot_spot){*sample, by_instruction, true, NULL};
    } else {
        spot->sum.count += sample->count;
        spot->sum.issued =
            spot->sum.issued == NO_VALUE || sample->issued == NO_VALUE ? NO_VALUE : spot->sum.issued + sample->issued;
        spot->has_one_kernel &= spot->sum.kernel == sample->kernel;
    }
    out->total += sample->count;
    return add_stall(adder, id, sample);
}

static int compare_stalls(const void *first, const void *second)
{
    const struct stall *a = first;
    const struct stall *b = second;
    if (a->spot != b->spot)
        return COMPARE(a->spot, b->spot);
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->reason, b->reason);
}

static bool spell_reasons(struct adder *adder)
{
    const size_t count = adder->stall_keys.count;
    if (count > 0)
        qsort(adder->stalls, count, sizeof *adder->stalls, compare_stalls);
    struct text reasons = {0};
    for (size_t i = 0; i < count; i++) {
        const struct stall *stall = &adder->stalls[i];
        text_printf(&reasons, "%s%s %lld", reasons.length > 0 ? ", " : "",
                    pc_samples_text(adder->pc_samples, stall->reason), (long long)stall->count);
        if (i + 1 < count && stall[1].spot == stall->spot)
            continue;
        adder->out->list[stall->spot].reasons = text_take(&reasons);
        if (!adder->out->list[stall->spot].reasons)
            return false;
    }
    return true;
}

bool hot_spots_compute(const struct selection *selection, struct scope scope, bool by_instruction,
                       struct hot_spots *out, struct error *err)
{
    const struct pc_samples *pc_samples = &selection->profile->pc_samples;
    struct adder adder = {.pc_samples = pc_samples, .out = out};
    bool ok = true;
    for (const struct pc_sample *sample = pc_samples->list; ok && sample < pc_samples->list + pc_samples->count;
         sample++)
        ok = !is_wanted(selection, scope, pc_samples_text(pc_samples, sample->kernel)) ||
             add_sample(&adder, sample, by_instruction);
    ok = ok && spell_reasons(&adder);
    interner_free(&adder.spots);
    interner_free(&adder.stall_keys);
    free(adder.stalls);
    return ok || error_no_memory(err);
}

void hot_spots_free(struct hot_spots *spots)
{
    for (size_t i = 0; i < spots->count; i++)
        free(spots->list[i].reasons);
    free(spots->list);
    *spots = (struct hot_spots){0};
}
