/* Keeps the work that was launched in certain steps. Compared runs may each have a list of their own: "4 vs 9". */
#include <stdlib.h>
#include <string.h>

#include "query/filters/common.h"

static bool check_form(const char *value, struct error *err)
{
    bool ok = true;
    for (const char *rest = value; ok && rest;) {
        const char *end = strstr(rest, RUN_SEPARATOR);
        struct id_set ids = {0};
        char *list = string_copy_part(rest, end ? (size_t)(end - rest) : strlen(rest));
        ok = list ? id_set_parse(list, &ids, err) : error_no_memory(err);
        ok = ok && (!ids.is_everything || error_set(err, "\"vs\" needs steps on both sides, as in 4 vs 9"));
        id_set_free(&ids);
        free(list);
        rest = end ? end + strlen(RUN_SEPARATOR) : NULL;
    }
    return ok;
}

void filter_narrow_to_run(struct filter *filter, size_t run)
{
    char *steps = filter->values[FILTER_STEPS];
    char *end = steps ? strstr(steps, RUN_SEPARATOR) : NULL;
    for (; end && run > 0; run--, end = strstr(steps, RUN_SEPARATOR))
        memmove(steps, end + strlen(RUN_SEPARATOR), strlen(end + strlen(RUN_SEPARATOR)) + 1);
    if (end)
        *end = '\0';
}

/* Until the steps have been read, any number passes. */
static bool finds(struct id_range range, const struct filter_check *check)
{
    const struct launch_contexts *contexts = profile_known_contexts(check->profile);
    for (uint32_t step = 0; contexts && step < contexts->step_count; step++) {
        if (id_range_holds(range, contexts->steps[step].number))
            return true;
    }
    return !contexts;
}

static bool check_names(const struct filter_check *check, struct error *err)
{
    /* The steps of several runs are checked once they are narrowed to one. */
    if (strstr(check->filter->values[check->kind], RUN_SEPARATOR) || check_listed_ids(check, finds, err))
        return true;
    const struct launch_contexts *contexts = profile_known_contexts(check->profile);
    if (contexts && contexts->step_count > 0) {
        error_append(err, "; its steps are %lld to %lld", (long long)contexts->steps[0].number,
                     (long long)contexts->steps[contexts->step_count - 1].number);
    }
    return false;
}

static bool keep_rows(const char *value, struct selection *selection, const struct progress *progress,
                      struct error *err)
{
    const struct launch_contexts *contexts = profile_known_contexts(selection->profile);
    struct id_set numbers;
    uint8_t *by_step = array_new(contexts->step_count, 1);
    bool ok = id_set_parse(value, &numbers, err) && (by_step || error_no_memory(err));
    for (uint32_t step = 0; ok && step < contexts->step_count; step++)
        by_step[step] = id_set_contains(&numbers, contexts->steps[step].number);
    ok = ok && keep_rows_by_context(selection, NULL, by_step, progress, err);
    id_set_free(&numbers);
    free(by_step);
    return ok;
}

const struct filter_type step_filter = {
    .option = "step",
    .argument = "N...",
    .help = "work launched in those steps",
    .word_characters = ID_CHARACTERS,
    .label = "step",
    .binding = {'$', .help = "Steps"},
    .prompt = "Steps",
    .hint = "such as 5, 2- or, for two runs, 4 vs 9",
    .traits = FILTER_IS_PER_RUN | FILTER_NEEDS_HOST | FILTER_KEEPS_STEPS_WHOLE,
    .check_form = check_form,
    .check_names = check_names,
    .keep_rows = keep_rows,
};
