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
                   !request->keeps_small && request->metrics && !request->metrics->config_dir &&
                   filter_is_empty(&selection->filter) && !selection->filter.keeps_to_steps &&
                   selection->categories->rules->is_built_in_default;
    for (size_t i = 0; is_same && i < COUNT_OF(kinds); i++)
        is_same = !resource_has_users_files(kinds[i]);
    return is_same;
}

bool findings_get(const struct findings_request *request, struct findings *out, struct error *err)
{
    const struct profile *profile = request->selection->profile;
    if (!is_always_the_same(request))
        return findings_compute(request, out, err);
    const struct findings *kept = profile_derived(profile, &kept_findings);
    if (!kept) {
        const int64_t began = clock_now_ns();
        struct findings *fresh = array_new(1, sizeof *fresh);
        if (!fresh)
            return error_no_memory(err);
        const bool is_recalled = profile_recall(profile, &keepsake, release, request->progress, fresh);
        if (!is_recalled && !findings_compute(request, fresh, err)) {
            findings_free(fresh);
            free(fresh);
            return false;
        }
        kept = profile_adopt(profile, &kept_findings, fresh);
        if (kept == fresh && !is_recalled)
            profile_keep(profile, &keepsake, kept, began);
    }
    return (kept && findings_copy(kept, out)) || error_no_memory(err);
}
