/* Kernels are sorted into series, by process group and name. Within a series, each GPU's kernels are paired with those
 * of the GPU that has the most. */
#include "analysis/collective_matches.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/pairing.h"
#include "base/array.h"
#include "base/radix.h"
#include "host/launch_context.h"

#define SEVERAL_GROUPS (NO_TEXT - 1)

/* How many of one GPU's pairs show a clock offset. */
struct clock_votes {
    uint64_t pairs, offset_pairs;
    int64_t largest_offset;
};

/* A part of `order`. */
struct part {
    size_t first, end;
};

struct matcher {
    const struct profile *profile;
    const struct progress *progress;
    struct error *err;
    struct collective_matches *out;

    struct arrival *arrivals; /* by start */
    size_t count, capacity;
    uint32_t *order; /* places in `arrivals`: by series, then GPU, then start */
    /* These three are indexed like `order`. */
    uint64_t *keys;
    struct interval *intervals;
    uint32_t *partners;

    uint32_t *gpu_counts;      /* scratch, by GPU */
    struct clock_votes *votes; /* by GPU */
    size_t left_out;           /* kernels */
    uint32_t fewest, most;     /* kernels on a GPU, in the series where these differ most */
};

static const struct group *group_at(const struct matcher *matcher, size_t place)
{
    return profile_group_of(matcher->profile, matcher->arrivals[matcher->order[place]].row);
}

static bool gather(struct matcher *matcher, const struct categories *categories, uint32_t category)
{
    const struct profile *profile = matcher->profile;
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        const struct group *group = profile_group_of(profile, row);
        if (categories->verdicts[group->kernel].category != category)
            continue;
        if (!array_reserve(&matcher->arrivals, &matcher->capacity, matcher->count + 1, sizeof *matcher->arrivals))
            return error_no_memory(matcher->err);
        matcher->arrivals[matcher->count++] = (struct arrival){row, matcher->gpu_counts[group->gpu]++};
    }
    matcher->order = array_new_bulk(matcher->count, sizeof *matcher->order);
    matcher->keys = array_new_bulk(matcher->count, sizeof *matcher->keys);
    matcher->intervals = array_new_bulk(matcher->count, sizeof *matcher->intervals);
    matcher->partners = array_new_bulk(matcher->count, sizeof *matcher->partners);
    matcher->out->members = array_new_bulk(matcher->count, sizeof *matcher->out->members);
    return (matcher->order && matcher->keys && matcher->intervals && matcher->partners && matcher->out->members) ||
           error_no_memory(matcher->err);
}

/* Puts the process group in the upper half of each key. A kernel launched before the recording began has no process
 * group. It takes that of the other kernels with its name and stream, if they all agree. */
static bool add_process_groups(const struct matcher *matcher)
{
    const struct profile *profile = matcher->profile;
    const struct launch_contexts *contexts = NULL;
    /* Only PyTorch names process groups, and other formats may have to be read again to get launch contexts. */
    if (matcher->count == 0 || profile->format != FORMAT_PYTORCH)
        return true;
    if (!profile_launch_contexts(profile, NULL, &contexts, matcher->err))
        return false;
    if (!contexts->process_groups)
        return true;
    uint32_t *usual = array_new_bulk(profile->group_count, sizeof *usual);
    if (!usual)
        return error_no_memory(matcher->err);
    for (uint32_t group = 0; group < profile->group_count; group++)
        usual[group] = NO_TEXT;
    for (size_t i = 0; i < matcher->count; i++) {
        const uint32_t named = contexts->process_groups[matcher->arrivals[i].row];
        uint32_t *known = &usual[dispatch_group(profile, matcher->arrivals[i].row)];
        if (named != NO_TEXT)
            *known = *known == NO_TEXT || *known == named ? named : SEVERAL_GROUPS;
    }
    for (size_t place = 0; place < matcher->count; place++) {
        const uint32_t row = matcher->arrivals[matcher->order[place]].row;
        const uint32_t named = contexts->process_groups[row];
        matcher->keys[place] |= (uint64_t)(named != NO_TEXT ? named : usual[dispatch_group(profile, row)]) << 32;
    }
    free(usual);
    return true;
}

static bool sort_into_series(const struct matcher *matcher)
{
    for (size_t place = 0; place < matcher->count; place++) {
        matcher->order[place] = (uint32_t)place;
        matcher->keys[place] = group_at(matcher, place)->gpu;
    }
    if (!radix_sort(matcher->keys, matcher->order, matcher->count, matcher->progress, matcher->err))
        return false;
    for (size_t place = 0; place < matcher->count; place++)
        matcher->keys[place] = group_at(matcher, place)->kernel;
    return add_process_groups(matcher) &&
           radix_sort(matcher->keys, matcher->order, matcher->count, matcher->progress, matcher->err);
}

enum level { PROCESS_GROUP, NAME, GPU };

static uint64_t key_at(const struct matcher *matcher, size_t place, enum level level)
{
    return level == GPU ? group_at(matcher, place)->gpu : matcher->keys[place] >> (level == NAME ? 0 : 32);
}

/* Advances `part` to the next stretch of `whole` whose keys are equal at that level. Start from {0}. */
static bool next_part(const struct matcher *matcher, struct part whole, enum level level, struct part *part)
{
    part->first = part->end = MAX(part->end, whole.first);
    while (part->end < whole.end && key_at(matcher, part->end, level) == key_at(matcher, part->first, level))
        part->end++;
    return part->end > part->first;
}

static uint32_t size_of(struct part part)
{
    return (uint32_t)(part.end - part.first);
}

/* Matching each name separately copes with streams that overtake one another, and with ranks that run more kernels than
 * others. Matching by position is for ranks that run equally many kernels under different names. */
static bool matches_by_name(const struct matcher *matcher, struct part process_group)
{
    uint32_t *counts = matcher->gpu_counts;
    uint32_t gpu_count = 0;
    memset(counts, 0, matcher->profile->gpu_count * sizeof *counts);
    for (size_t place = process_group.first; place < process_group.end; place++)
        gpu_count += counts[group_at(matcher, place)->gpu]++ == 0;
    bool names_agree = true;
    for (struct part name = {0}; next_part(matcher, process_group, NAME, &name);) {
        for (struct part gpu = {0}; next_part(matcher, name, GPU, &gpu);) {
            if ((uint64_t)counts[group_at(matcher, gpu.first)->gpu] * gpu_count != size_of(process_group))
                return true;
            names_agree &= (uint64_t)size_of(gpu) * gpu_count == size_of(name);
        }
    }
    return names_agree;
}

/* A broadcast's root or a sender may finish early every time, so its end is no evidence about its clock. */
static bool ends_together(const struct profile *profile, const struct group *group)
{
    const char *name = profile->kernels[group->kernel].name;
    return !strcasestr(name, "broadcast") && !strcasestr(name, "sendrecv") && !strstr(name, "Kernel_Reduce_");
}

static struct sequence sequence_of(const struct matcher *matcher, struct part gpu)
{
    return (struct sequence){matcher->intervals + gpu.first, size_of(gpu)};
}

/* Fills `partners`. Sets `is_paired` to false if some GPU cannot be paired. */
static bool pair_series(const struct matcher *matcher, struct part series, struct part busiest, bool *is_paired)
{
    const struct group *first = group_at(matcher, series.first);
    const bool votes_count = ends_together(matcher->profile, first);
    /* All-to-all runs as SendRecv too, and does end together. */
    const bool may_end_together = votes_count || strcasestr(matcher->profile->kernels[first->kernel].name, "sendrecv");
    for (size_t place = series.first; place < series.end; place++) {
        const uint32_t row = matcher->arrivals[matcher->order[place]].row;
        const int64_t start = dispatch_start(matcher->profile, row);
        matcher->intervals[place] = (struct interval){start, start + dispatch_duration(matcher->profile, row)};
    }
    for (size_t place = busiest.first; place < busiest.end; place++)
        matcher->partners[place] = (uint32_t)(place - busiest.first);
    *is_paired = true;
    for (struct part gpu = {0}; *is_paired && next_part(matcher, series, GPU, &gpu);) {
        struct pairing pairing;
        if (gpu.first == busiest.first)
            continue;
        if (!pair_kernels(sequence_of(matcher, busiest), sequence_of(matcher, gpu), may_end_together,
                          matcher->partners + gpu.first, &pairing))
            return error_no_memory(matcher->err);
        *is_paired = pairing.count > 0;
        if (!votes_count)
            continue;
        struct clock_votes *votes = &matcher->votes[group_at(matcher, gpu.first)->gpu];
        votes->pairs += pairing.count;
        votes->offset_pairs += pairing.clock_offset != 0 ? pairing.count : 0;
        votes->largest_offset = MAX(votes->largest_offset, (int64_t)llabs(pairing.clock_offset));
    }
    return true;
}

/* The last arrival is unknown if a member is missing, so only complete matches are kept. */
static bool add_collective_matches(const struct matcher *matcher, struct part series, uint32_t most, uint32_t gpu_count)
{
    struct collective_matches *out = matcher->out;
    struct seats {
        uint32_t wanted;
        struct arrival *next;
    } *seats = array_new(most, sizeof *seats);
    const bool ok = seats && array_reserve(&out->list, &out->capacity, out->count + most, sizeof *out->list);
    for (size_t place = series.first; ok && place < series.end; place++) {
        if (matcher->partners[place] == NO_PARTNER || ++seats[matcher->partners[place]].wanted < gpu_count)
            continue;
        seats[matcher->partners[place]].next = out->members + out->member_count;
        out->list[out->count++] = (struct collective_match){out->members + out->member_count, gpu_count};
        out->member_count += gpu_count;
    }
    for (size_t place = series.first; ok && place < series.end; place++) {
        if (matcher->partners[place] != NO_PARTNER && seats[matcher->partners[place]].next)
            *seats[matcher->partners[place]].next++ = matcher->arrivals[matcher->order[place]];
    }
    free(seats);
    return ok || error_no_memory(matcher->err);
}

static bool match_series(struct matcher *matcher, struct part series)
{
    struct part busiest = {0};
    uint32_t fewest = UINT32_MAX;
    uint32_t gpu_count = 0;
    for (struct part gpu = {0}; next_part(matcher, series, GPU, &gpu); gpu_count++) {
        busiest = size_of(gpu) > size_of(busiest) ? gpu : busiest;
        fewest = MIN(fewest, size_of(gpu));
    }
    if (gpu_count < 2)
        return true;
    if (size_of(busiest) - fewest > matcher->most - matcher->fewest) {
        matcher->fewest = fewest;
        matcher->most = size_of(busiest);
    }
    const size_t matched = matcher->out->member_count;
    bool is_paired = false;
    const bool ok = pair_series(matcher, series, busiest, &is_paired) &&
                    (!is_paired || add_collective_matches(matcher, series, size_of(busiest), gpu_count));
    matcher->left_out += size_of(series) - (matcher->out->member_count - matched);
    return ok && (!progress_cancelled(matcher->progress) || error_cancelled(matcher->err));
}

static bool match_process_group(struct matcher *matcher, struct part process_group)
{
    if (matches_by_name(matcher, process_group)) {
        bool ok = true;
        for (struct part name = {0}; ok && next_part(matcher, process_group, NAME, &name);)
            ok = match_series(matcher, name);
        return ok;
    }
    for (size_t place = process_group.first; place < process_group.end; place++)
        matcher->keys[place] = (uint64_t)group_at(matcher, place)->gpu << 32 | matcher->order[place];
    return radix_sort(matcher->keys + process_group.first, matcher->order + process_group.first, size_of(process_group),
                      matcher->progress, matcher->err) &&
           match_series(matcher, process_group);
}

/* The evidence on whether the GPUs share a clock. */
struct testimony {
    size_t heard;      /* collectives examined */
    size_t impossible; /* one GPU finished before another arrived, which is impossible on one clock */
    size_t together;
};

static void hear(const struct profile *profile, const struct collective_match *collective, struct testimony *testimony)
{
    int64_t last_start = INT64_MIN;
    int64_t first_end = INT64_MAX;
    int64_t last_end = INT64_MIN;
    for (const struct arrival *member = collective->members; member < collective->members + collective->count;
         member++) {
        last_start = MAX(last_start, dispatch_start(profile, member->row));
        first_end = MIN(first_end, dispatch_start(profile, member->row) + dispatch_duration(profile, member->row));
        last_end = MAX(last_end, dispatch_start(profile, member->row) + dispatch_duration(profile, member->row));
    }
    const bool is_impossible = last_start - first_end > CLOCK_TOLERANCE_NS;
    testimony->heard++;
    testimony->impossible += is_impossible;
    testimony->together += !is_impossible && last_end - first_end <= END_SPREAD_NS;
}

/* Judges by the collectives that should end together, or by the others if there are none. Matches of one kernel are
 * adjacent, so its name is rarely searched again. */
static struct testimony hear_all(const struct profile *profile, const struct collective_matches *matches)
{
    struct testimony telling = {0};
    struct testimony rooted = {0};
    bool is_telling = false;
    for (uint32_t i = 0, kernel = UINT32_MAX; i < matches->count; i++) {
        const struct group *group = profile_group_of(profile, matches->list[i].members->row);
        is_telling = group->kernel == kernel ? is_telling : ends_together(profile, group);
        kernel = group->kernel;
        hear(profile, &matches->list[i], is_telling ? &telling : &rooted);
    }
    return telling.heard > 0 ? telling : rooted;
}

#define CLOCKS_DIFFER(evidence) \
    "the clocks cannot be compared: " evidence ", so the shortest kernel counts as the last to arrive\n"

static bool clocks_agree(const struct matcher *matcher, struct text *warnings)
{
    const struct collective_matches *matches = matcher->out;
    const struct testimony testimony = hear_all(matcher->profile, matches);
    if (testimony.together > testimony.heard / COLLECTIVES_FOR_ONE_PROOF)
        return true;
    if (testimony.impossible * 3 > testimony.heard) {
        text_printf(warnings, CLOCKS_DIFFER("in %zu of %zu collectives one GPU is done before another starts"),
                    testimony.impossible, testimony.heard);
        return false;
    }
    int64_t offset = 0;
    for (uint32_t gpu = 0; matches->count > 0 && gpu < matcher->profile->gpu_count; gpu++) {
        const struct clock_votes *votes = &matcher->votes[gpu];
        offset = votes->offset_pairs * 2 > votes->pairs ? MAX(offset, votes->largest_offset) : offset;
    }
    if (offset > 0)
        text_printf(warnings, CLOCKS_DIFFER("collectives end a steady %s us later on one GPU than on another"),
                    number_count(offset / 1000).text);
    return offset == 0;
}

static void warn_of_losses(const struct matcher *matcher, struct text *warnings)
{
    if (matcher->left_out == 0)
        return;
    if (matcher->most > matcher->fewest)
        text_printf(warnings, "the GPUs ran from %u to %u communication kernels of one kind; ", matcher->fewest,
                    matcher->most);
    text_printf(warnings, "left out of the collectives %s kernel%s for which no partner was found on some GPU\n",
                number_count((int64_t)matcher->left_out).text, matcher->left_out == 1 ? "" : "s");
}

bool collective_matches_find(const struct profile *profile, const struct categories *categories, uint32_t category,
                             const struct progress *progress, struct collective_matches *out, struct text *warnings,
                             struct error *err)
{
    if (profile->gpu_count < 2)
        return true;
    struct matcher matcher = {profile,
                              progress,
                              err,
                              out,
                              .gpu_counts = array_new(profile->gpu_count, sizeof *matcher.gpu_counts),
                              .votes = array_new(profile->gpu_count, sizeof *matcher.votes)};
    bool ok = ((matcher.gpu_counts && matcher.votes) || error_no_memory(err)) &&
              gather(&matcher, categories, category) && sort_into_series(&matcher);
    for (struct part group = {0}; ok && next_part(&matcher, (struct part){0, matcher.count}, PROCESS_GROUP, &group);)
        ok = match_process_group(&matcher, group);
    if (ok) {
        warn_of_losses(&matcher, warnings);
        out->trusts_clocks = clocks_agree(&matcher, warnings);
    }
    free(matcher.arrivals);
    free(matcher.order);
    free(matcher.keys);
    free(matcher.intervals);
    free(matcher.partners);
    free(matcher.gpu_counts);
    free(matcher.votes);
    return ok;
}

void collective_matches_free(struct collective_matches *matches)
{
    free(matches->list);
    free(matches->members);
    *matches = (struct collective_matches){0};
}
