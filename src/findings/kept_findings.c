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
    findings->count = findings->list ? findings->count : 0;
    for (size_t i = 0; i < findings->count; i++) {
        for (enum finding_text which = 0; which < FINDING_TEXT_COUNT; which++)
            stash_move_string(stash, &findings->list[i].texts[which]);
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
                   selection_is_plain(selection);
    for (size_t i = 0; is_same && i < COUNT_OF(kinds); i++)
        is_same = !resource_has_users_files(kinds[i]);
    return is_same;
}

bool findings_are_kept(const struct findings_request *request)
{
    return is_always_the_same(request) &&
           profile_find_kept(request->selection->profile, &kept_findings, request->progress);
}

bool findings_get(const struct findings_request *request, struct findings *out, struct error *err)
{
    const struct profile *profile = request->selection->profile;
    if (!is_always_the_same(request))
        return findings_compute(request, out, err);
    const struct findings *kept = profile_find_kept(profile, &kept_findings, request->progress);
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
    profile_adopt_and_keep(profile, &kept_findings, copy, began);
    return true;
}
