/* The findings of a whole run under the built-in rules are the same at every open, so the profile and the cache keep
 * them. They then need neither its rows nor its host. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "findings/finding_rules.h"
#include "findings/findings.h"
#include "host/derivation.h"
#include "host/keeping.h"

static void move(struct stash *stash, const struct profile *profile, void *result)
{
    (void)profile;
    struct findings *findings = result;
    STASH_ARRAY(stash, findings->list, findings->count);
    for (size_t i = 0; findings->list && i < findings->count; i++) {
        for (char **text = findings->list[i].texts; text < findings->list[i].texts + FINDING_TEXT_COUNT; text++) {
            if (!*text)
                continue;
            size_t size = stash_is_writing(stash) ? strlen(*text) + 1 : 0;
            stash_move_bytes(stash, &size, sizeof size);
            STASH_ARRAY(stash, *text, size);
        }
    }
}

static void release(void *findings)
{
    findings_free(findings);
}

static const struct keepsake keepsake = {"findings", sizeof(struct findings), move, NULL};
static const struct derivation kept_findings = {sizeof(struct findings), NULL, release, NULL, &keepsake};

static bool is_always_the_same(const struct findings_request *request)
{
    static const char *const kinds[] = {FINDING_RULES, "rules/metrics", "rules/operators", "rules/gpus"};
    const struct selection *selection = request->selection;
    bool is_same = findings_need_host(selection->profile) && !profile_is_measured(selection->profile) &&
                   !request->keeps_small && selection->overlap == OVERLAP_GPU && request->metrics &&
                   !request->metrics->config_dir && filter_is_empty(&selection->filter) &&
                   !selection->filter.keeps_to_steps && selection->categories->rules->is_built_in_default;
    for (size_t i = 0; is_same && i < COUNT_OF(kinds); i++)
        is_same = !resource_has_users_files(kinds[i]);
    return is_same;
}

/* NULL if neither the profile nor the cache has them. */
static const struct findings *find_kept(const struct findings_request *request)
{
    const struct profile *profile = request->selection->profile;
    struct findings *recalled = profile_derived(profile, &kept_findings) ? NULL : array_new(1, sizeof *recalled);
    if (recalled && profile_recall(profile, &keepsake, release, request->progress, recalled))
        return profile_adopt(profile, &kept_findings, recalled);
    free(recalled);
    return profile_derived(profile, &kept_findings);
}

bool findings_are_kept(const struct findings_request *request)
{
    return is_always_the_same(request) && find_kept(request);
}

bool findings_get(const struct findings_request *request, struct findings *out, struct error *err)
{
    const struct profile *profile = request->selection->profile;
    if (!is_always_the_same(request))
        return findings_compute(request, out, err);
    const struct findings *kept = find_kept(request);
    if (kept)
        return findings_copy(kept, out) || error_no_memory(err);
    const int64_t began = clock_now_ns();
    if (!findings_compute(request, out, err))
        return false;
    struct findings *copy = array_new(1, sizeof *copy);
    if (!copy || !findings_copy(out, copy)) {
        if (copy)
            findings_free(copy);
        free(copy);
        return error_no_memory(err);
    }
    if (profile_adopt(profile, &kept_findings, copy) == copy)
        profile_keep(profile, &keepsake, copy, began);
    return true;
}
