/* Keeps or drops the kernels whose full name matches a pattern. */
#include "base/pattern.h"
#include "query/filters/common.h"

static bool keep_by_name(const char *value, bool must_match, const struct group_choice *groups, struct error *err)
{
    const struct profile *profile = groups->profile;
    struct pattern *pattern = NULL;
    struct pattern_match match = {0};
    uint32_t searched = UINT32_MAX;
    bool ok = pattern_compile(value, PATTERN_SMART_CASE, &pattern, err);
    for (uint32_t i = 0; ok && i < profile->group_count; i++) {
        /* Groups are in kernel order, so each name is searched once. */
        if (groups->selected[i] && profile->groups[i].kernel != searched) {
            searched = profile->groups[i].kernel;
            ok = progress_cancelled(groups->progress)
                     ? error_cancelled(err)
                     : pattern_search(pattern, profile->kernels[searched].name, &match, err);
        }
        groups->selected[i] &= match.found == must_match;
    }
    pattern_free(pattern);
    return ok;
}

static bool keep_matches(const char *value, const struct group_choice *groups, struct error *err)
{
    return keep_by_name(value, true, groups, err);
}

static bool drop_matches(const char *value, const struct group_choice *groups, struct error *err)
{
    return keep_by_name(value, false, groups, err);
}

const struct filter_type regex_filter = {
    .option = "kernel-regex",
    .argument = "RE",
    .help = "names that match; any case unless RE has a capital",
    .label = "kernel",
    .binding = {'/', "Kernels by regex", "kernel", 1},
    .prompt = "Kernel regex",
    .hint = PATTERN_HINT,
    .traits = FILTER_IS_PATTERN | FILTER_ON_KERNELS,
    .check_form = check_pattern,
    .keep_groups = keep_matches,
};

const struct filter_type exclude_filter = {
    .option = "exclude",
    .argument = "RE",
    .help = "names that do not match",
    .label = "exclude",
    .binding = {'!', "Exclude by regex", "exclude", 9},
    .prompt = "Exclude regex",
    .hint = PATTERN_HINT,
    .traits = FILTER_IS_PATTERN | FILTER_ON_KERNELS,
    .check_form = check_pattern,
    .keep_groups = drop_matches,
};
