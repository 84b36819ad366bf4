/* Keeps the work of some GPUs. */
#include "query/filters/common.h"
#include "query/gpu_set.h"

static bool check_form(const char *value, struct error *err)
{
    struct gpu_set gpus;
    const bool ok = gpu_set_parse(value, &gpus, err);
    gpu_set_free(&gpus);
    return ok;
}

static bool finds(struct id_range range, const struct filter_check *check)
{
    for (uint32_t gpu = 0; gpu < check->profile->gpu_count; gpu++) {
        if (id_range_holds(range, check->profile->gpus[gpu].number))
            return true;
    }
    return false;
}

static bool check_names(const struct filter_check *check, struct error *err)
{
    const struct profile *profile = check->profile;
    struct gpu_set gpus;
    bool ok =
        gpu_set_parse(check->filter->values[check->kind], &gpus, err) && check_ids(&gpus.numbers, check, finds, err);
    for (size_t i = 0; ok && i < gpus.pair_count; i++) {
        const struct ranked_gpu pair = gpus.pairs[i];
        bool is_there = false;
        for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++)
            is_there |= profile->gpus[gpu].rank == pair.rank && profile->gpus[gpu].number == pair.number;
        ok = is_there || error_set(err, "this run has no gpu %lld:%s", (long long)pair.rank,
                                   pair.number == NO_VALUE ? "?" : number_scaled(pair.number, 0, 0).text);
    }
    if (!ok && profile->gpus[0].label) {
        const char *last = profile->gpus[profile->gpu_count - 1].label;
        error_append(err, "; it has %s%s%s", profile->gpus[0].label,
                     profile->gpu_count > 2   ? " to "
                     : profile->gpu_count > 1 ? " and "
                                              : "",
                     profile->gpu_count > 1 && last ? last : "");
    }
    gpu_set_free(&gpus);
    return ok;
}

static bool keep_groups(const char *value, const struct group_choice *groups, struct error *err)
{
    const struct profile *profile = groups->profile;
    struct gpu_set gpus;
    const bool ok = gpu_set_parse(value, &gpus, err);
    for (uint32_t i = 0; ok && i < profile->group_count; i++)
        groups->selected[i] &= gpu_set_contains(&gpus, &profile->gpus[profile->groups[i].gpu]);
    gpu_set_free(&gpus);
    return ok;
}

const struct filter_type gpu_filter = {
    .option = "gpu-id",
    .argument = "ID...",
    .help = "GPUs; RANK:DEVICE for that of one rank",
    .word_characters = ID_CHARACTERS ":?",
    .label = "gpu",
    .binding = {'g', "GPUs", "gpu", 3},
    .prompt = "GPUs",
    .hint = "such as 0 2-3",
    .traits = FILTER_IS_PER_RUN | FILTER_KEEPS_STEPS_WHOLE,
    .check_form = check_form,
    .check_names = check_names,
    .keep_groups = keep_groups,
};
