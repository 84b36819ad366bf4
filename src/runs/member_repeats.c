/* A folder often holds the same work twice: a merged trace beside its ranks, a CSV or a library beside its source. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "os/folder.h"
#include "profile/index_blocks.h"
#include "runs/members.h"

/* In order of increasing detail. Of two duplicates, the one with less detail is dropped. */
enum worth { SUMMARY, EXPORTED_TABLE, STORED_COPY, MERGED, ORIGINAL, WORTH_COUNT };

static enum worth worth_of(const struct member *member)
{
    const struct profile *profile = member->profile;
    if (profile->is_summary)
        return SUMMARY;
    if (profile->format == FORMAT_NSYS_TRACE_CSV || profile->format == FORMAT_NCU_CSV ||
        profile->format == FORMAT_NCU_TEXT || profile->format == FORMAT_NVPROF_CSV)
        return EXPORTED_TABLE;
    if (member->is_library)
        return STORED_COPY;
    return profile_rank_count(profile) > 1 ? MERGED : ORIGINAL;
}

static bool are_of_different_ranks(const struct member *a, const struct member *b)
{
    return a->profile->gpus[0].rank == a->profile->gpus[a->profile->gpu_count - 1].rank &&
           b->profile->gpus[0].rank == b->profile->gpus[b->profile->gpu_count - 1].rank && members_differ_in_rank(a, b);
}

/* Two formats may name a kernel or number a GPU differently, so across formats only the times are compared. */
static bool is_same_work(const struct member *a, uint32_t row_of_a, const struct member *b, uint32_t row_of_b)
{
    const struct group *ours = profile_group_of(a->profile, row_of_a);
    const struct group *theirs = profile_group_of(b->profile, row_of_b);
    if (dispatch_duration(a->profile, row_of_a) != dispatch_duration(b->profile, row_of_b))
        return false;
    if (a->profile->format != b->profile->format)
        return true;
    const struct gpu *our_gpu = &a->profile->gpus[ours->gpu];
    const struct gpu *their_gpu = &b->profile->gpus[theirs->gpu];
    const int64_t our_rank = our_gpu->rank != NO_VALUE ? our_gpu->rank : a->named_rank;
    const int64_t their_rank = their_gpu->rank != NO_VALUE ? their_gpu->rank : b->named_rank;
    return our_gpu->number == their_gpu->number &&
           (our_rank == their_rank || our_rank == NO_VALUE || their_rank == NO_VALUE) &&
           strcmp(a->profile->kernels[ours->kernel].name, b->profile->kernels[theirs->kernel].name) == 0;
}

static bool holds_dispatch(const struct member *holder, const struct member *member, uint32_t row)
{
    const struct profile *ours = member->profile;
    const struct profile *theirs = holder->profile;
    int64_t start = dispatch_start(ours, row);
    /* A copy may have lost the time at which the clock started. */
    if (theirs->is_summary || !theirs->has_durations ||
        (ours->epoch > 0 && theirs->epoch > 0 && __builtin_add_overflow(start, ours->epoch - theirs->epoch, &start)))
        return false;
    uint32_t place = 0;
    BISECT(place, theirs->dispatch_count, dispatch_start(theirs, place) < start);
    for (; place < theirs->dispatch_count && dispatch_start(theirs, place) == start; place++) {
        if (is_same_work(member, row, holder, place))
            return true;
    }
    return false;
}

static bool may_hold(const struct member *holder, const struct member *member)
{
    return holder != member && holder->profile && !are_of_different_ranks(holder, member);
}

/* If other members together hold all its dispatches, returns one of them, else NULL. `holders` is scratch, indexed by
 * GPU. */
static const struct member *find_holder_of_dispatches(const struct members *members, const struct member *member,
                                                      const struct member **holders)
{
    const struct profile *profile = member->profile;
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        const struct member **holder = &holders[profile_group_of(profile, row)->gpu];
        if (*holder && holds_dispatch(*holder, member, row))
            continue;
        *holder = members->list;
        while (*holder < members->list + members->count &&
               !(may_hold(*holder, member) && holds_dispatch(*holder, member, row)))
            ++*holder;
        if (*holder == members->list + members->count)
            return NULL;
    }
    return holders[0];
}

/* A new array of each kernel's figures. */
static struct tally *tally_kernels(const struct profile *profile)
{
    struct tally *tallies = array_new(profile->kernel_count, sizeof *tallies);
    for (uint32_t kernel = 0; tallies && kernel < profile->kernel_count; kernel++)
        tallies[kernel] = TALLY_EMPTY;
    for (const struct index_block *block = profile->blocks; tallies && block < profile->blocks + profile->block_count;
         block++) {
        for (uint32_t i = 0; i < block->group_count; i++)
            tally_add(&tallies[profile->groups[block->groups[i]].kernel], &block->tallies[i]);
        for (uint32_t row = block->first; block->group_count == 0 && row < block->first + block->count; row++) {
            const struct tally one = tally_of_dispatch(dispatch_start(profile, row), dispatch_duration(profile, row));
            tally_add(&tallies[profile_group_of(profile, row)->kernel], &one);
        }
    }
    return tallies;
}

/* A summary may be rounded, or cover only part of its trace. It can never be a rank beside a trace, so the trace only
 * needs most of its kernels at least as often. Between two summaries, the figures must agree. */
static bool holds_summary(const struct member *holder, const struct member *member)
{
    const struct profile *summary = member->profile;
    const bool is_doubtful = summary->recording.total_is_unknown;
    uint32_t allowed = holder->profile->is_summary ? 0 : (summary->kernel_count - 1) / 2; /* misses */
    for (uint32_t kernel = 0; kernel < summary->kernel_count; kernel++) {
        const uint32_t twin = profile_find_kernel(holder->profile, summary->kernels[kernel].name);
        const struct tally *ours = &member->tallies[kernel];
        const struct tally *theirs = twin < holder->profile->kernel_count ? &holder->tallies[twin] : NULL;
        const bool is_held =
            theirs && (holder->profile->is_summary
                           ? (ours->calls == theirs->calls && ours->total == theirs->total) ||
                                 (is_doubtful && ours->shortest == theirs->shortest && ours->longest == theirs->longest)
                           : is_doubtful || ours->calls <= theirs->calls);
        if (!is_held && allowed-- == 0)
            return false;
    }
    return true;
}

static const struct member *find_holder(const struct members *members, const struct member *member, bool *failed)
{
    if (member->profile->is_summary) {
        for (const struct member *holder = members->list; holder < members->list + members->count; holder++) {
            if (may_hold(holder, member) && !holder->profile->recording.total_is_unknown &&
                holds_summary(holder, member))
                return holder;
        }
        return NULL;
    }
    const struct member **holders = array_new(member->profile->gpu_count, sizeof(const struct member *));
    const struct member *holder =
        holders && member->profile->has_durations ? find_holder_of_dispatches(members, member, holders) : NULL;
    *failed |= !holders;
    free(holders);
    return holder;
}

/* The user may name one file twice on purpose. Nodes of a workload have only durations, which prove too little. */
static bool may_repeat(const struct member *member, enum gathering gathering)
{
    return (gathering == FOUND_IN_FOLDER || worth_of(member) == MERGED) &&
           (member->profile->has_starts || !path_is_folder(member->path));
}

bool members_drop_repeats(struct members *members, enum gathering gathering)
{
    bool has_summary = false;
    bool failed = false;
    for (size_t i = 0; i < members->count; i++)
        has_summary |= members->list[i].profile && members->list[i].profile->is_summary;
    for (struct member *member = members->list; has_summary && member < members->list + members->count; member++) {
        member->tallies = member->profile ? tally_kernels(member->profile) : NULL;
        failed |= member->profile && !member->tallies;
    }
    for (enum worth worth = 0; !failed && worth < WORTH_COUNT; worth++) {
        /* Of two copies, the first in order stays. */
        for (struct member *member = members->list + members->count; member-- > members->list;) {
            const struct member *holder = member->profile && worth_of(member) == worth && may_repeat(member, gathering)
                                              ? find_holder(members, member, &failed)
                                              : NULL;
            if (!holder)
                continue;
            notes_add(&members->notes, NOTE_WARNING, "left out %s, which repeats %s%s", member->name, holder->name,
                      profile_rank_count(member->profile) > profile_rank_count(holder->profile) ? " and the other ranks"
                                                                                                : "");
            member_leave_out(member);
        }
    }
    for (size_t i = 0; i < members->count; i++)
        free(members->list[i].tallies);
    return !failed;
}
