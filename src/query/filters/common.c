#include "query/filters/common.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "host/range_overlaps.h"
#include "os/parallel.h"

enum { ROWS_PER_TASK = 1 << 16 };

bool check_pattern(const char *value, struct error *err)
{
    struct pattern *pattern = NULL;
    const bool ok = pattern_compile(value, PATTERN_SMART_CASE, &pattern, err);
    pattern_free(pattern);
    return ok;
}

bool check_id_list(const char *value, struct error *err)
{
    struct id_set ids;
    const bool ok = id_set_parse(value, &ids, err);
    id_set_free(&ids);
    return ok;
}

bool check_ids(const struct id_set *ids, const struct filter_check *check, id_finder *finds, struct error *err)
{
    for (size_t i = 0; !ids->is_everything && i < ids->count; i++) {
        if (!finds(ids->ranges[i], check))
            return error_set(err, "this run has no %s %lld", filter_types[check->kind]->label,
                             (long long)ids->ranges[i].first);
    }
    return true;
}

bool check_listed_ids(const struct filter_check *check, id_finder *finds, struct error *err)
{
    struct id_set ids;
    const bool ok = id_set_parse(check->filter->values[check->kind], &ids, err) && check_ids(&ids, check, finds, err);
    id_set_free(&ids);
    return ok;
}

struct context_marks {
    const struct selection *selection;
    const uint8_t *by_frame, *by_launch, *by_step;
};

static bool drop_by_context(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct context_marks *marks = context;
    const struct launch_contexts *contexts = profile_known_contexts(marks->selection->profile);
    const size_t end = MIN((task + 1) * ROWS_PER_TASK, marks->selection->profile->dispatch_count);
    for (size_t first = task * ROWS_PER_TASK; first < end; first += ROWS_PER_WORD) {
        uint64_t kept = 0;
        for (size_t row = first; row < MIN(first + ROWS_PER_WORD, end); row++) {
            const struct launch_context *launch_context = &contexts->of_dispatch[row];
            const bool passes =
                (!marks->by_frame || contexts_is_marked(contexts, marks->by_frame, marks->by_launch, (uint32_t)row)) &&
                (!marks->by_step || (launch_context->step != NO_STEP && marks->by_step[launch_context->step]));
            kept |= (uint64_t)passes << (row - first);
        }
        marks->selection->row_bits[first / ROWS_PER_WORD] &= kept;
    }
    return true;
}

bool keep_rows_by_context(const struct selection *selection, const uint8_t *by_frame, const uint8_t *by_step,
                          const struct progress *progress, struct error *err)
{
    uint8_t *by_launch = by_frame ? contexts_mark_launches(profile_known_contexts(selection->profile), by_frame) : NULL;
    const bool ok =
        (by_launch || !by_frame || error_no_memory(err)) &&
        parallel_run(((size_t)selection->profile->dispatch_count + ROWS_PER_TASK - 1) / ROWS_PER_TASK, drop_by_context,
                     &(struct context_marks){selection, by_frame, by_launch, by_step}, progress, err);
    free(by_launch);
    return ok;
}

struct row_sieve {
    const struct selection *selection;
    row_test *passes;
    const void *context;
};

static bool drop_failing(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct row_sieve *sieve = context;
    const size_t end = MIN((task + 1) * ROWS_PER_TASK, sieve->selection->profile->dispatch_count);
    for (size_t first = task * ROWS_PER_TASK; first < end; first += ROWS_PER_WORD) {
        uint64_t kept = 0;
        for (size_t row = first; row < MIN(first + ROWS_PER_WORD, end); row++)
            kept |= (uint64_t)sieve->passes(sieve->context, (uint32_t)row) << (row - first);
        sieve->selection->row_bits[first / ROWS_PER_WORD] &= kept;
    }
    return true;
}

bool keep_rows_where(const struct selection *selection, row_test *passes, const void *context,
                     const struct progress *progress, struct error *err)
{
    return parallel_run(((size_t)selection->profile->dispatch_count + ROWS_PER_TASK - 1) / ROWS_PER_TASK, drop_failing,
                        &(struct row_sieve){selection, passes, context}, progress, err);
}
