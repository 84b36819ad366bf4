/* Keeps single dispatches by their id. */
#include "query/filters/common.h"
#include "query/row_filter.h"

static bool finds(struct id_range range, const struct filter_check *check)
{
    const struct profile *profile = check->profile;
    if (!profile->ids_are_shuffled)
        return profile_count_ids_below(profile, range.first) < profile_count_ids_below(profile, range.last + 1);
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        if (id_range_holds(range, profile->dispatch_ids[row]))
            return true;
    }
    return false;
}

static bool check_names(const struct filter_check *check, struct error *err)
{
    return check_listed_ids(check, finds, err);
}

static bool keep_rows(const char *value, struct selection *selection, const struct progress *progress,
                      struct error *err)
{
    (void)progress;
    const struct profile *profile = selection->profile;
    struct id_set ids;
    const bool ok = id_set_parse(value, &ids, err);
    if (ok && profile->ids_are_shuffled) {
        for (uint32_t row = 0; row < profile->dispatch_count; row++)
            drop_rows(selection->row_bits, row, row + !id_set_contains(&ids, profile->dispatch_ids[row]));
    } else if (ok && !ids.is_everything) {
        uint32_t after_kept = 0;
        for (size_t i = 0; i < ids.count; i++) {
            drop_rows(selection->row_bits, after_kept, profile_count_ids_below(profile, ids.ranges[i].first));
            after_kept = profile_count_ids_below(profile, ids.ranges[i].last + 1);
        }
        drop_rows(selection->row_bits, after_kept, profile->dispatch_count);
    }
    id_set_free(&ids);
    return ok;
}

const struct filter_type dispatch_filter = {
    .option = "dispatch",
    .letter = 'd',
    .argument = "ID...",
    .help = "dispatch ids; an ID is 12, 100-199, 500- or \"> 3\"",
    .word_characters = ID_CHARACTERS,
    .label = "dispatch",
    .binding = {'d', "Dispatch ids", "dispatch", 3},
    .prompt = "Dispatches",
    .hint = "such as 12, 100-199, 500- or > 3",
    .traits = FILTER_IS_PER_RUN,
    .check_form = check_id_list,
    .check_names = check_names,
    .keep_rows = keep_rows,
};
