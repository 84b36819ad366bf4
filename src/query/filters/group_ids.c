/* The three filters that keep groups by a number: the kernel's id, the rank and the stream. */
#include "query/filters/common.h"

static int64_t number_of(enum filter_kind kind, const struct profile *profile, const struct group *group)
{
    if (kind == FILTER_KERNELS)
        return profile->kernels[group->kernel].id;
    return kind == FILTER_RANKS ? profile->gpus[group->gpu].rank : group->stream;
}

static bool finds(struct id_range range, const struct filter_check *check)
{
    for (uint32_t group = 0; group < check->profile->group_count; group++) {
        if (id_range_holds(range, number_of(check->kind, check->profile, &check->profile->groups[group])))
            return true;
    }
    return false;
}

static bool check_names(const struct filter_check *check, struct error *err)
{
    return check_listed_ids(check, finds, err);
}

static bool keep_groups(const char *value, const struct group_choice *groups, struct error *err)
{
    const struct profile *profile = groups->profile;
    struct id_set ids;
    const bool ok = id_set_parse(value, &ids, err);
    for (uint32_t i = 0; ok && i < profile->group_count; i++)
        groups->selected[i] &= id_set_contains(&ids, number_of(groups->kind, profile, &profile->groups[i]));
    id_set_free(&ids);
    return ok;
}

#define BY_NUMBER                                                                              \
    .word_characters = ID_CHARACTERS, .check_form = check_id_list, .check_names = check_names, \
    .keep_groups = keep_groups

const struct filter_type kernel_filter = {
    .option = "kernel",
    .letter = 'k',
    .argument = "ID...",
    .help = "kernel ids: rank by total time, from 0",
    .label = "kernel id",
    .binding = {.key = '#'},
    .prompt = "Kernel ids",
    .hint = "such as 0 3-5",
    .traits = FILTER_IS_PER_RUN | FILTER_ON_KERNELS,
    BY_NUMBER,
};

const struct filter_type rank_filter = {
    .option = "rank",
    .argument = "N...",
    .help = "ranks",
    .label = "rank",
    .binding = {'r', .help = "Ranks"},
    .prompt = "Ranks",
    .hint = "such as 0 4-7",
    .traits = FILTER_KEEPS_STEPS_WHOLE,
    BY_NUMBER,
};

const struct filter_type stream_filter = {
    .option = "stream",
    .argument = "ID...",
    .help = "streams",
    .label = "stream",
    .binding = {'=', .help = "Streams"},
    .prompt = "Streams",
    .hint = "such as 7 20-23",
    BY_NUMBER,
};
