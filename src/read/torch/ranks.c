/* The ranks of a trace that was merged from several. */
#include <stdlib.h>

#include "base/array.h"
#include "names/rank_names.h"
#include "read/torch/trace.h"

uint32_t torch_find_rank(struct torch_trace *trace, const char *label, size_t length)
{
    uint32_t id = 0;
    if (interner_find(&trace->rank_labels, label, length, &id))
        return id;
    const uint32_t known = trace->rank_labels.count;
    struct host_events *host = known == 0 ? &trace->host : calloc(1, sizeof *host);
    if (!host || !array_reserve(&trace->ranks, &trace->rank_capacity, (size_t)known + 1, sizeof *trace->ranks) ||
        !interner_add(&trace->rank_labels, label, length, &id)) {
        free(known == 0 ? NULL : host);
        trace->host.failed = true;
        return 0;
    }
    trace->ranks[id] = (struct torch_rank){rank_in_name(interner_key(&trace->rank_labels, id)), NO_VALUE, host};
    return id;
}

/* With several kinds of parallelism, as in "[TP00-DP01]", one number need not tell the ranks apart. Their order does.
 */
bool torch_number_ranks(struct torch_trace *trace)
{
    const uint32_t count = trace->rank_labels.count;
    struct interner numbers = {0};
    uint32_t *sorted = interner_sorted(&trace->rank_labels);
    bool ok = sorted != NULL;
    for (uint32_t i = 1, id = 0; ok && i < count; i++)
        ok = interner_add(&numbers, &trace->ranks[i].number, sizeof trace->ranks[i].number, &id);
    for (uint32_t i = 1; ok && numbers.count < count - 1 && i < count; i++)
        trace->ranks[sorted[i]].number = i - 1;
    /* What is left of one rank's file is that rank alone. */
    if (count == 2) {
        trace->rank = trace->ranks[1].number;
        trace->ranks[1].number = NO_VALUE;
    } else if (count > 2) {
        trace->rank = NO_VALUE;
    }
    free(sorted);
    interner_free(&numbers);
    return ok;
}

void torch_free_ranks(struct torch_trace *trace)
{
    for (uint32_t i = 1; i < trace->rank_labels.count; i++) {
        host_events_free(trace->ranks[i].host);
        free(trace->ranks[i].host);
    }
    free(trace->ranks);
    interner_free(&trace->rank_labels);
}
