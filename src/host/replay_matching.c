/* Replays of the same kernels are one graph, which is matched once: as a whole if some lender has it, or else kernel by
 * kernel. docs/efficiency.md says what counts as a match. */
#include "host/replay_matching.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/keyed.h"
#include "base/radix.h"
#include "host/attribution.h"
#include "host/borrowing.h"

enum {
    MOST_LENDERS = 4, /* this run and a second trace, each with its captures */
    COMPARISONS_PER_KERNEL = 64,
    SLACK_NS = 2000, /* a short kernel's time is mostly its start, which differs in a graph */
};

bool graph_launches_add(struct graph_launches *graphs, struct host_source *source, uint32_t first_thread,
                        struct error *err)
{
    struct host_events *events = &source->events;
    for (const struct host_call *call = events->calls; call < events->calls + events->launch_count; call++) {
        int64_t key[] = {first_thread + call->thread, 0};
        if (host_call_kind(events, call) == CALL_GRAPH_LAUNCH &&
            !__builtin_add_overflow(call->start, source->shift, &key[1]) &&
            !interner_add(&graphs->calls, key, sizeof key, &(uint32_t){0}))
            return error_no_memory(err);
    }
    return (!events->failed || error_no_memory(err)) && captures_add(&graphs->captures, source, err);
}

void graph_launches_free(struct graph_launches *graphs)
{
    interner_free(&graphs->calls);
    captures_free(&graphs->captures);
}

/* Some matches that were borrowed together, and how long the lender took for them. */
struct loan {
    uint32_t first_match, instance_count; /* the second is 0 if there are none */
    int64_t shortest, longest;
};

struct graph {
    const uint32_t *rows; /* of its first replay */
    uint32_t length;
    struct loan whole;           /* if it is matched as a whole */
    struct loan names;           /* the same without shapes; empty if no time can speak against those */
    bool needs_close_time;       /* without grids, another batch size of this run can have the same kernels */
    const struct lender *lender; /* of its single kernels; may be NULL */
};

struct matcher {
    const struct profile *profile;
    struct launch_contexts *contexts;
    struct signature *signatures;
    struct lender lenders[MOST_LENDERS];
    size_t lender_count, own_lender_count;
    int64_t comparisons_left; /* so that a lender that repeats one kernel cannot make the search quadratic */

    uint32_t *rows;     /* the replayed kernels, replay by replay */
    uint64_t *launches; /* like `rows`: first the replay's number, and then also its graph's in the upper half */
    size_t row_count;
    struct graph *graphs;
    size_t graph_count, graph_capacity;
    struct keyed singles; /* a loan for all of a lender's launches of one kernel with one grid */
};

static struct signature signature_at(const struct matcher *matcher, uint32_t row)
{
    return matcher->signatures[dispatch_launch(matcher->profile, row)];
}

static bool list_replayed(struct matcher *matcher, const struct interner *calls)
{
    const uint32_t count = matcher->profile->dispatch_count;
    struct replays *replays = &matcher->contexts->replays;
    struct error ignored;
    matcher->rows = array_new_bulk(count, sizeof *matcher->rows);
    matcher->launches = array_new_bulk(count, sizeof *matcher->launches);
    if (!matcher->rows || !matcher->launches || !need_column(matcher->profile, &replays->match_of, NOT_REPLAYED))
        return false;
    for (uint32_t row = 0; row < count; row++) {
        const struct launch_context *launch = &matcher->contexts->of_dispatch[row];
        uint32_t call = 0;
        if (!interner_find(calls, (const int64_t[]){launch->thread, launch->launched}, 2 * sizeof(int64_t), &call))
            continue;
        replays->match_of[row] = NO_MATCH;
        if (signature_at(matcher, row).name == 0)
            continue;
        matcher->launches[matcher->row_count] = call;
        matcher->rows[matcher->row_count++] = row;
    }
    replays->kernel_count = (uint32_t)matcher->row_count;
    return radix_sort(matcher->launches, matcher->rows, matcher->row_count, NULL, &ignored);
}

static size_t end_of_replay(const struct matcher *matcher, size_t first)
{
    size_t end = first;
    while (end < matcher->row_count && matcher->launches[end] == matcher->launches[first])
        end++;
    return end;
}

static bool list_graphs(struct matcher *matcher)
{
    struct interner hashes = {0};
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < matcher->row_count; first = end) {
        end = end_of_replay(matcher, first);
        uint64_t hash[2] = {0};
        for (size_t place = first; place < end; place++) {
            hash[1] = signature_key(signature_at(matcher, matcher->rows[place]));
            hash[0] = hash_bytes(hash, sizeof hash);
        }
        uint32_t id = 0;
        ok = array_reserve(&matcher->graphs, &matcher->graph_capacity, matcher->graph_count + 1,
                           sizeof *matcher->graphs) &&
             interner_add(&hashes, hash, sizeof hash[0], &id);
        if (ok && id == matcher->graph_count)
            matcher->graphs[matcher->graph_count++] =
                (struct graph){matcher->rows + first, (uint32_t)(end - first), .lender = NULL};
        for (size_t place = first; place < end; place++)
            matcher->launches[place] |= (uint64_t)id << 32;
    }
    interner_free(&hashes);
    return ok;
}

static bool has_operators(const struct launch_contexts *contexts)
{
    for (uint32_t frame = 0; frame < contexts->frame_count; frame++) {
        if (contexts->frames[frame].operator_frame == frame)
            return true;
    }
    return false;
}

/* Adds the profile, and then its captures. */
static bool add_lenders(struct matcher *matcher, const struct profile *profile, struct progress *progress,
                        struct error *err)
{
    const struct launch_contexts *contexts = matcher->contexts;
    return !profile ||
           ((profile == matcher->profile || profile_launch_contexts(profile, progress, &contexts, err)) &&
            (!has_operators(contexts) || lender_open(profile, contexts, &matcher->lenders[matcher->lender_count++]) ||
             error_no_memory(err)) &&
            add_lenders(matcher, contexts->replays.captures, progress, err));
}

static bool is_own(const struct matcher *matcher, const struct lender *lender)
{
    return lender < matcher->lenders + matcher->own_lender_count;
}

/* Whether the graph's kernels are the lender's from `start` on. */
static bool is_at(struct matcher *matcher, const struct graph *graph, const struct lender *lender, uint32_t start)
{
    for (uint32_t i = 0; i < graph->length; i++) {
        const struct signature a = signature_at(matcher, graph->rows[i]);
        const struct signature b = lender_signature(lender, start + i);
        matcher->comparisons_left--;
        if (a.name != b.name || (a.shape != 0 && b.shape != 0 && a.shape != b.shape))
            return false;
    }
    return true;
}

/* `starts` has room for all the lender's kernels. */
static struct stretches find_eager(struct matcher *matcher, const struct graph *graph, const struct lender *lender,
                                   uint32_t *starts)
{
    struct occurrences rarest = {NULL, UINT32_MAX};
    uint32_t offset = 0;
    for (uint32_t i = 0; i < graph->length && rarest.count > 0; i++) {
        const struct occurrences found = lender_find(lender, BY_NAME, signature_at(matcher, graph->rows[i]).name);
        offset = found.count < rarest.count ? i : offset;
        rarest = found.count < rarest.count ? found : rarest;
    }
    struct stretches stretches = {lender, {starts, 0}, graph->length, true};
    for (uint32_t i = 0; rarest.places && i < rarest.count && matcher->comparisons_left > 0; i++) {
        const uint32_t start = rarest.places[i] - offset;
        if (rarest.places[i] >= offset && graph->length <= lender->count - start &&
            is_at(matcher, graph, lender, start))
            starts[stretches.starts.count++] = start;
    }
    stretches.starts.count = matcher->comparisons_left > 0 ? stretches.starts.count : 0;
    return stretches;
}

/* A captured launch names no kernel, so only the number of them can be compared, and their order must be certain. With
 * more graphs than captures of that length, some graph is none of them. */
static struct stretches find_captured(struct matcher *matcher, const struct graph *graph, const struct lender *lender,
                                      uint32_t *starts)
{
    const struct occurrences found = lender_find(lender, BY_CAPTURE_LENGTH, graph->length);
    struct stretches stretches = {lender, {starts, 0}, graph->length, true};
    matcher->comparisons_left -= (int64_t)found.count * graph->length;
    for (uint32_t i = 0; i < found.count && matcher->comparisons_left > 0; i++) {
        /* A graph is captured before it is first replayed. */
        if (!is_own(matcher, lender) || lender->contexts->of_dispatch[lender->rows[found.places[i]]].launched <=
                                            matcher->contexts->of_dispatch[graph->rows[0]].launched)
            starts[stretches.starts.count++] = found.places[i];
    }
    bool is_possible = stretches.starts.count > 0 && matcher->comparisons_left > 0;
    for (uint32_t i = 1; is_possible && i < graph->length; i++)
        is_possible = profile_group_of(matcher->profile, graph->rows[i])->stream ==
                      profile_group_of(matcher->profile, graph->rows[0])->stream;
    for (size_t i = 0, rivals = 0; is_possible && i < matcher->graph_count; i++) {
        rivals += matcher->graphs[i].length == graph->length;
        is_possible = rivals <= found.count && --matcher->comparisons_left > 0;
    }
    stretches.starts.count = is_possible ? stretches.starts.count : 0;
    return stretches;
}

static struct stretches find_whole(struct matcher *matcher, const struct graph *graph, const struct lender *lender,
                                   uint32_t *starts)
{
    return lender->profile->recording.is_of_captures ? find_captured(matcher, graph, lender, starts)
                                                     : find_eager(matcher, graph, lender, starts);
}

static struct stretches find_single(const struct lender *lender, struct signature signature)
{
    const struct occurrences none = {NULL, 0};
    return (struct stretches){
        lender, signature.shape != 0 ? lender_find(lender, BY_SIGNATURE, signature_key(signature)) : none, 1, true};
}

/* One that ran fewer than half of the graph's kernels ran something else, and shares a few by chance. */
static const struct lender *choose_for_singles(const struct matcher *matcher, const struct graph *graph)
{
    const struct lender *best = NULL;
    uint32_t most = (graph->length - 1) / 2;
    for (const struct lender *lender = matcher->lenders; lender < matcher->lenders + matcher->lender_count; lender++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < graph->length; i++)
            count += find_single(lender, signature_at(matcher, graph->rows[i])).starts.count > 0;
        best = count > most ? lender : best;
        most = MAX(most, count);
    }
    return best;
}

static int64_t time_of(const struct profile *profile, const uint32_t *rows, uint32_t count)
{
    int64_t time = 0; /* no more than the profile's total, which fits */
    for (uint32_t i = 0; i < count; i++)
        time += dispatch_duration(profile, rows[i]);
    return time;
}

static bool borrow(const struct matcher *matcher, const struct stretches *stretches, struct loan *loan)
{
    const struct lender *lender = stretches->lender;
    struct replays *replays = &matcher->contexts->replays;
    *(is_own(matcher, lender) ? &replays->borrows_own : &replays->borrows_other) = true;
    *loan = (struct loan){(uint32_t)replays->match_count, 0, INT64_MAX, 0};
    for (uint32_t i = 0; i < stretches->starts.count; i++) {
        const int64_t time = time_of(lender->profile, lender->rows + stretches->starts.places[i], stretches->length);
        loan->shortest = MIN(loan->shortest, time);
        loan->longest = MAX(loan->longest, time);
    }
    return stretches_borrow(stretches, matcher->contexts, &loan->instance_count);
}

/* `starts` has room for the kernels of every lender, one after another. */
static bool match_graph(struct matcher *matcher, struct graph *graph, uint32_t *starts)
{
    struct stretches best = {0};
    uint64_t best_score = 0;
    for (const struct lender *lender = matcher->lenders; lender < matcher->lenders + matcher->lender_count; lender++) {
        const struct stretches found = find_whole(matcher, graph, lender, starts);
        const uint64_t score = stretches_score(&found);
        best = score > best_score ? found : best;
        best_score = MAX(best_score, score);
        starts += lender->count;
    }
    if (best_score == 0) {
        graph->lender = choose_for_singles(matcher, graph);
        return true;
    }
    for (uint32_t i = 0; i < graph->length; i++)
        graph->needs_close_time |= is_own(matcher, best.lender) && signature_at(matcher, graph->rows[i]).shape == 0;
    const bool ok = borrow(matcher, &best, &graph->whole);
    best.shapes_are_sure = false;
    return ok && (best.lender->profile->recording.is_of_captures || borrow(matcher, &best, &graph->names));
}

/* NULL when memory runs out. */
static const struct loan *need_single(struct matcher *matcher, const struct lender *lender, struct signature signature)
{
    const uint64_t key[] = {(uint64_t)(lender - matcher->lenders), signature_key(signature)};
    struct loan *single = KEYED_ITEM(&matcher->singles, struct loan, key);
    if (!single || !matcher->singles.is_new)
        return single;
    const struct stretches found = find_single(lender, signature);
    return stretches_score(&found) == 0 || borrow(matcher, &found, single) ? single : NULL;
}

/* A grid does not show the inner size of a matrix product, but the time does. */
static bool takes_as_long(const struct loan *loan, int64_t time, uint32_t kernels, bool is_close)
{
    const int64_t part = is_close ? 10 : 4;
    const int64_t slack = is_close ? 0 : (int64_t)SLACK_NS * kernels;
    return time >= loan->shortest - loan->shortest / part - slack && time - time / part - slack <= loan->longest;
}

static void give(struct matcher *matcher, uint32_t row, uint32_t match)
{
    struct replays *replays = &matcher->contexts->replays;
    replays->match_of[row] = match;
    replays->first_instances[row] = replays->instance_count;
    const uint32_t site = replays->matches[match].site;
    replays->operator_count += site != NO_PARENT && contexts_site(matcher->contexts, site).operator_site != NO_PARENT;
}

static bool give_to_replay(struct matcher *matcher, const uint32_t *rows, const struct graph *graph)
{
    struct replays *replays = &matcher->contexts->replays;
    const bool is_unlike =
        graph->names.instance_count > 0 && !takes_as_long(&graph->whole, time_of(matcher->profile, rows, graph->length),
                                                          graph->length, graph->needs_close_time);
    const struct loan *whole = is_unlike ? &graph->names : &graph->whole;
    const uint32_t before = replays->operator_count;
    for (uint32_t i = 0; i < graph->length && whole->instance_count > 0; i++)
        give(matcher, rows[i], whole->first_match + i);
    replays->shapeless_count += is_unlike ? replays->operator_count - before : 0;
    bool ok = !__builtin_add_overflow(replays->instance_count, whole->instance_count, &replays->instance_count);
    for (uint32_t i = 0; ok && i < graph->length && graph->lender; i++) {
        const struct loan *single = need_single(matcher, graph->lender, signature_at(matcher, rows[i]));
        ok = single != NULL;
        if (!ok || single->instance_count == 0 ||
            !takes_as_long(single, dispatch_duration(matcher->profile, rows[i]), 1, false))
            continue;
        give(matcher, rows[i], single->first_match);
        ok = !__builtin_add_overflow(replays->instance_count, single->instance_count, &replays->instance_count);
    }
    return ok;
}

static bool match_all(struct matcher *matcher, const struct progress *progress)
{
    size_t lent = 0;
    for (size_t i = 0; i < matcher->lender_count; i++)
        lent += matcher->lenders[i].count;
    matcher->comparisons_left = COMPARISONS_PER_KERNEL * (int64_t)(lent + matcher->row_count);
    uint32_t *starts = array_new_bulk(lent, sizeof *starts);
    bool ok =
        starts && list_graphs(matcher) && need_column(matcher->profile, &matcher->contexts->replays.first_instances, 0);
    for (size_t i = 0; ok && i < matcher->graph_count; i++)
        ok = match_graph(matcher, &matcher->graphs[i], starts) && !progress_cancelled(progress);
    for (size_t first = 0; ok && first < matcher->row_count; first = end_of_replay(matcher, first))
        ok = give_to_replay(matcher, matcher->rows + first, &matcher->graphs[matcher->launches[first] >> 32]);
    free(starts);
    return ok;
}

bool replays_match(struct graph_launches *graphs, const struct profile *profile, struct launch_contexts *contexts,
                   struct progress *progress, struct error *err)
{
    contexts->replays.instance_count = contexts->instance_count;
    if (!captures_finish(&graphs->captures, &contexts->replays.captures, err))
        return false;
    if (graphs->calls.count == 0)
        return true;
    struct matcher matcher = {profile, contexts, signatures_of(profile), .lender_count = 0};
    bool ok = ((matcher.signatures && list_replayed(&matcher, &graphs->calls)) || error_no_memory(err)) &&
              add_lenders(&matcher, profile, progress, err);
    matcher.own_lender_count = matcher.lender_count;
    ok = ok && add_lenders(&matcher, profile->host_supply->lender, progress, err) &&
         (matcher.lender_count == 0 || match_all(&matcher, progress) ||
          (progress_cancelled(progress) ? error_cancelled(err) : error_no_memory(err)));
    for (size_t i = 0; i < matcher.lender_count; i++)
        lender_free(&matcher.lenders[i]);
    free(matcher.signatures);
    free(matcher.rows);
    free(matcher.launches);
    free(matcher.graphs);
    keyed_free(&matcher.singles);
    return ok;
}
