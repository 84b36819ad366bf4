#include "findings/idle_claims.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/gaps.h"
#include "base/array.h"
#include "base/gallop.h"
#include "base/list.h"
#include "host/call_kinds.h"

enum { NS_PER_MS = 1000000, NS_PER_US = 1000 };

/* What an activity is to the claims. */
enum role {
    ROLE_UNKNOWN,
    ROLE_CODE,
    ROLE_PROFILER,
    ROLE_LOADING,
    ROLE_ALLOCATION,
    ROLE_SYNC,
    ROLE_COPY,
    ROLE_SYNC_COPY
};

struct activity_facts {
    enum role role;
    bool may_load; /* it is a call that takes long when it is the first to need a library or a kernel */
    /* Its item for the last claim and period, which spares most pieces a search. */
    uint32_t last_key, last_item;
};

struct thread_state {
    struct activity_hints hints;
    size_t next_sync;
    struct loading {
        int64_t start, end;
    } * loads; /* the ranges in which it loads data, in order and apart */
    size_t load_count, load_capacity, next_load;
};

/* A host that is blocked while the GPU works could have been launching. It would have been that far ahead afterwards,
 * so the idle time that follows is the synchronisation's, up to that much and for as long as a queue can be. A gap that
 * would have kept over half of its length is a stall of the host's own. */
struct gpu_state {
    int64_t lead;
    uint32_t lead_since;              /* a dispatch */
    uint32_t first_inner, last_inner; /* a gap before the first, or after the second, is at an edge */
};

struct landmarks {
    uint32_t first_use;  /* the first dispatch of its kernel on its GPU */
    int64_t longest_gap; /* before any of its dispatches but its first, and but those at an edge */
};

struct claimer {
    struct survey *survey;
    struct idle_claims *out;
    struct activity_facts *activities; /* and two more, for NOTHING_RECORDED and LAUNCH_LATENCY */
    struct thread_state *threads;
    struct gpu_state *gpus;
    struct landmarks *groups;
    int64_t first_use_ns, long_gap_ns, between_ns;
    double edge_share;
    bool failed;

    /* Of the gap in hand. */
    struct gpu_state *gpu;
    enum period period;
    bool is_first_use, is_at_start, is_at_end, is_by_pageable_copy;
    uint32_t thread, earlier_thread;
    int64_t parts[CLAIM_COUNT];
};

static struct activity_facts *facts_of(struct claimer *claimer, uint32_t activity)
{
    const struct activities *activities = claimer->survey->activities;
    const uint32_t count = activities->names.count;
    struct activity_facts *facts =
        &claimer->activities[activity < count ? activity : count + (activity == LAUNCH_LATENCY)];
    if (facts->role != ROLE_UNKNOWN)
        return facts;
    facts->role = ROLE_CODE;
    if (activity >= count)
        return facts;
    struct finding_rules *rules = &claimer->survey->rules;
    const char *kind = activity_kind(activities, activity);
    const char *name = activity_name(activities, activity);
    if (list_has("range operator python os", " ", kind, strlen(kind)))
        return facts;
    const bool blocks = rule_matches(rules, "blocking_sync", "match", name);
    facts->may_load = rule_matches(rules, "first_use", "match", name);
    facts->role = strcmp(kind, "profiler") == 0     ? ROLE_PROFILER
                  : strcmp(kind, "loading") == 0    ? ROLE_LOADING
                  : strcmp(kind, "allocation") == 0 ? ROLE_ALLOCATION
                  : strcmp(kind, "copy") == 0       ? (blocks ? ROLE_SYNC_COPY : ROLE_COPY)
                  : blocks                          ? ROLE_SYNC
                                                    : ROLE_CODE;
    return facts;
}

static void add_part(struct claimer *claimer, enum claim claim, uint32_t activity, int64_t length)
{
    const bool is_of_start = claim == CLAIM_LOADING || claim == CLAIM_ALLOCATION || claim == CLAIM_DATA;
    if (length <= 0)
        return;
    if (claim != CLAIM_PROFILER && (claimer->is_at_end || (claimer->is_at_start && !is_of_start)))
        claim = CLAIM_EDGE;
    claimer->parts[claim] += length;
    if (claim > CLAIM_ALLOCATION)
        return;
    struct activity_facts *facts = facts_of(claimer, activity);
    struct keyed *times = &claimer->out->activities;
    const uint32_t key[] = {1 + claim * PERIOD_COUNT + claimer->period, activity};
    struct activity_time *time = facts->last_key == key[0] ? (struct activity_time *)times->items + facts->last_item
                                                           : KEYED_ITEM(times, struct activity_time, key);
    claimer->failed |= !time;
    if (!time)
        return;
    *time = (struct activity_time){claim, claimer->period, activity, time->idle + length};
    facts->last_key = key[0];
    facts->last_item = (uint32_t)(time - (struct activity_time *)times->items);
}

/* The host was late for no reason of its own. */
static void add_lateness(struct claimer *claimer, uint32_t activity, int64_t length)
{
    const int64_t led = claimer->period == PERIOD_STEADY ? MIN(length, claimer->gpu->lead) : 0;
    claimer->gpu->lead -= led;
    add_part(claimer, CLAIM_SYNC, activity, led);
    add_part(claimer, CLAIM_HOST, activity, length - led);
}

static void add_piece(struct claimer *claimer, uint32_t activity, int64_t length)
{
    const struct activity_facts *facts = facts_of(claimer, activity);
    const bool copies = facts->role == ROLE_COPY || facts->role == ROLE_SYNC_COPY;
    if (facts->role == ROLE_LOADING || (facts->may_load && claimer->is_first_use && length >= claimer->first_use_ns))
        add_part(claimer, CLAIM_LOADING, activity, length);
    else if (facts->role == ROLE_ALLOCATION)
        add_part(claimer, CLAIM_ALLOCATION, activity, length);
    else if (copies && claimer->is_by_pageable_copy)
        add_part(claimer, CLAIM_PAGEABLE, activity, length);
    else if ((facts->role == ROLE_SYNC || facts->role == ROLE_SYNC_COPY) && claimer->period == PERIOD_STEADY)
        add_part(claimer, CLAIM_SYNC, activity, length);
    else
        add_lateness(claimer, activity, length);
}

/* As in the idle view, time in which nothing is recorded of the launching thread goes to the thread before it. */
static void take_activity(void *context, uint32_t activity, int64_t from, int64_t to)
{
    struct claimer *claimer = context;
    const uint32_t own = claimer->thread;
    const uint32_t earlier = claimer->earlier_thread;
    if (activity == NOTHING_RECORDED && earlier != NO_THREAD) {
        claimer->thread = earlier;
        claimer->earlier_thread = NO_THREAD;
        activities_walk(&(struct activity_walk){claimer->survey->activities, earlier, &claimer->threads[earlier].hints,
                                                take_activity, claimer},
                        from, to);
        claimer->thread = own;
        claimer->earlier_thread = earlier;
        return;
    }
    if (facts_of(claimer, activity)->role == ROLE_PROFILER) {
        add_part(claimer, CLAIM_PROFILER, activity, to - from);
        return;
    }
    struct thread_state *thread = &claimer->threads[own];
    int64_t loading = 0;
    if (thread->load_count > 0)
        GALLOP(thread->next_load, 0, thread->load_count, thread->loads[thread->next_load].end <= from);
    for (size_t i = thread->next_load; i < thread->load_count && thread->loads[i].start < to; i++)
        loading += MIN(thread->loads[i].end, to) - MAX(thread->loads[i].start, from);
    add_part(claimer, CLAIM_DATA, activity, loading);
    add_piece(claimer, activity, to - from - loading);
}

/* How long the GPU computed from `since` to the gap. Waiting for a copy or a collective is another finding's. Past a
 * few hundred dispatches, the rest is taken to be computing. */
static int64_t computing_before(const struct survey *survey, const struct gap *gap, int64_t since)
{
    enum { MOST_LOOKED_AT = 512 };
    const struct profile *profile = survey->profile;
    const uint32_t gpu = profile_group_of(profile, gap->after)->gpu;
    int64_t until = gap->start;
    int64_t computing = 0;
    for (uint32_t row = gap->before + 1; row-- > 0 && until > since;) {
        if (gap->before - row == MOST_LOOKED_AT)
            return computing + until - since;
        if (profile_group_of(profile, row)->gpu != gpu)
            continue;
        const int64_t start = MAX(dispatch_start(profile, row), since);
        const int64_t end = MIN(dispatch_start(profile, row) + dispatch_duration(profile, row), until);
        computing += survey->kinds[dispatch_launch(profile, row)] < WORK_COMMUNICATION ? MAX(end - start, 0) : 0;
        until = start;
    }
    return computing;
}

/* Of the thread's call that was waiting for the work before the gap. */
static void add_lead(struct claimer *claimer, uint32_t thread, const struct gap *gap, int64_t launched)
{
    const struct blocking_calls *calls = &claimer->survey->contexts->synchronisations;
    size_t *next = &claimer->threads[thread].next_sync;
    GALLOP(*next, 0, calls->count,
           calls->list[*next].owner < thread ||
               (calls->list[*next].owner == thread && calls->list[*next].start < gap->start));
    const struct blocking_call *call = *next > 0 ? &calls->list[*next - 1] : NULL;
    if (!call || call->owner != thread || call->end < gap->start || call->end > launched ||
        claimer->period != PERIOD_STEADY)
        return;
    const int64_t blocked = gap->start - call->start;
    struct sync_count *count = KEYED_ITEM(&claimer->out->syncs, struct sync_count, call->name);
    claimer->failed |= !count;
    if (count)
        *count = (struct sync_count){call->name, count->calls + 1, count->blocked + blocked};
    const int64_t lead = computing_before(claimer->survey, gap, call->start);
    claimer->gpu->lead_since = lead >= claimer->gpu->lead ? gap->after : claimer->gpu->lead_since;
    claimer->gpu->lead = MAX(claimer->gpu->lead, lead);
}

static void split_by_call(struct claimer *claimer, const struct gap *gap, const struct indexed_call *call)
{
    const struct survey *survey = claimer->survey;
    const struct host_index *index = survey->activities->index;
    const struct launch_contexts *contexts = survey->contexts;
    const int64_t end = gap->start + gap->duration;
    const int64_t returned = MIN(MAX(call->end, gap->start), end);
    const uint32_t thread = claimer->thread = contexts->of_dispatch[gap->after].thread;
    const uint32_t earlier = index_call_of(index, gap->before) ? contexts->of_dispatch[gap->before].thread : thread;
    const bool hands_over =
        earlier != thread && contexts->threads[earlier].process == contexts->threads[thread].process;
    claimer->earlier_thread = hands_over ? earlier : NO_THREAD;
    if (gap->after - claimer->gpu->lead_since > (uint64_t)FULL_QUEUE * survey->profile->gpu_count)
        claimer->gpu->lead = 0;
    if (returned > gap->start && contexts->synchronisations.count > 0) {
        add_lead(claimer, thread, gap, call->start);
        if (hands_over)
            add_lead(claimer, earlier, gap, call->start);
    }
    if (claimer->gpu->lead < (returned - gap->start) / 2)
        claimer->gpu->lead = 0;
    /* An old library has only the calls and ranges that launch work, and those would get the blame. */
    if (index->pruning.length > 0)
        add_lateness(claimer, NOTHING_RECORDED, returned - gap->start);
    else
        activities_walk(&(struct activity_walk){survey->activities, thread, &claimer->threads[thread].hints,
                                                take_activity, claimer},
                        gap->start, returned);
    /* The usual delay from a launch to its start costs time only because that launch was late. */
    const int64_t queued = end - returned;
    if (queued > claimer->between_ns)
        add_part(claimer, CLAIM_HELD_UP, NOTHING_RECORDED, queued);
    else if (returned == gap->start)
        add_part(claimer, CLAIM_BETWEEN_KERNELS, NOTHING_RECORDED, queued);
    else
        add_lateness(claimer, LAUNCH_LATENCY, queued);
}

static void close_gap(struct claimer *claimer, const struct gap *gap)
{
    struct survey *survey = claimer->survey;
    const uint32_t step = survey->contexts->of_dispatch[gap->after].step;
    if (step != NO_STEP && claimer->period == PERIOD_STEADY)
        survey->steps[step].host_idle += claimer->parts[CLAIM_HOST];
    for (enum claim claim = 0; claim < CLAIM_COUNT; claim++) {
        const int64_t part = claimer->parts[claim];
        struct claimed *claimed = &claimer->out->of[claim][claimer->period];
        if (part == 0)
            continue;
        claimed->idle += part;
        claimed->gaps++;
        claimed->longest = MAX(claimed->longest, part);
        claimed->long_idle += part >= claimer->long_gap_ns ? part : 0;
        claimed->long_gaps += part >= claimer->long_gap_ns;
        claimer->parts[claim] = 0;
    }
    claimer->out->idle += gap->duration;
}

/* Whether the recording saw the program set itself up before it launched that dispatch. A hole there is then the
 * program's own start, and not the profiler's. */
static bool sees_setting_up(const struct survey *survey, uint32_t dispatch)
{
    const struct host_index *index = survey->activities->index;
    const struct indexed_call *launch = index_call_of(index, dispatch);
    if (!launch)
        return false;
    const struct extent_in calls = index->threads[survey->contexts->of_dispatch[dispatch].thread].calls;
    for (const struct indexed_call *call = index->calls + calls.first; call < launch; call++) {
        const char *purpose = call_purpose(index_text(index, call->name));
        if (strcmp(purpose, "allocation") == 0 || strcmp(purpose, "loading") == 0)
            return true;
    }
    return false;
}

static void place_gap(struct claimer *claimer, const struct gap *gap, uint32_t group)
{
    const struct survey *survey = claimer->survey;
    const struct profile *profile = survey->profile;
    const uint32_t gpu = profile->groups[group].gpu;
    const enum work_kind next = survey->kinds[dispatch_launch(profile, gap->after)];
    const bool is_unusual =
        gap->duration >= claimer->first_use_ns && gap->duration / 2 > claimer->groups[group].longest_gap;
    const bool is_hole =
        is_unusual && (double)gap->duration >= claimer->edge_share * (double)selection_gpu_span(survey->selection, gpu);
    const bool is_in_marked_step =
        !survey->contexts->steps_are_inferred && survey->contexts->of_dispatch[gap->after].step != NO_STEP;
    claimer->gpu = &claimer->gpus[gpu];
    const bool leads = is_hole && gap->after <= claimer->gpu->first_inner;
    claimer->is_at_start = leads && !sees_setting_up(survey, gap->after);
    claimer->is_at_end = is_hole && gap->after >= claimer->gpu->last_inner && !is_in_marked_step;
    claimer->is_first_use = claimer->groups[group].first_use == gap->after && is_unusual;
    claimer->is_by_pageable_copy =
        next == WORK_PAGEABLE_COPY || survey->kinds[dispatch_launch(profile, gap->before)] == WORK_PAGEABLE_COPY;
    /* One marked step is no sign of a warm-up before it, but its gaps have other causes unless the launch is slow. */
    const bool has_steps = survey->first_steady != NO_STEP;
    const bool warms_up = claimer->is_first_use && !has_steps &&
                          (survey->contexts->step_count == 0 ||
                           survey->contexts->of_dispatch[gap->after].call_ns >= claimer->first_use_ns);
    if (leads || warms_up ||
        survey_period_of(survey, gap->before, dispatch_start(profile, gap->before)) == PERIOD_START)
        claimer->period = PERIOD_START;
    else
        claimer->period = has_steps ? survey_period_of(survey, gap->after, gap->start + gap->duration) : PERIOD_STEADY;
}

/* The wait for a step's first work belongs to that step, though it lies before its span. */
static bool opens_selected_steps(const struct survey *survey, const struct gap *gap, const struct tally *work)
{
    return survey->selection->filter.values[FILTER_STEPS] && gap->start + gap->duration == work->first_start &&
           gap->start >= survey->selection->from && survey->contexts->of_dispatch[gap->before].step != NO_STEP;
}

/* Nothing at all runs in this gap. It counts if selected work ends it, within the span of that work. */
static bool take_gap(void *context, struct gap gap)
{
    struct claimer *claimer = context;
    const struct survey *survey = claimer->survey;
    const uint32_t group = dispatch_group(survey->profile, gap.after);
    const struct tally *work = &survey->selection->gpus[survey->profile->groups[group].gpu].tally;
    if (work->calls == 0 || gap.start >= work->last_end ||
        !selection_has_but_for_window(survey->selection, gap.after) ||
        (gap.start < work->first_start && !opens_selected_steps(survey, &gap, work)))
        return true;
    survey->out->whole += gap.start < work->first_start ? gap.duration : 0;
    place_gap(claimer, &gap, group);
    const struct indexed_call *call = index_call_of(survey->activities->index, gap.after);
    if (call && gap.cause != GAP_LOST_WORK)
        split_by_call(claimer, &gap, call);
    else
        add_part(claimer, survey->contexts->launched_count == 0 ? CLAIM_UNEXPLAINED : CLAIM_UNRECORDED,
                 NOTHING_RECORDED, gap.duration);
    close_gap(claimer, &gap);
    return !claimer->failed;
}

/* A range around most of a thread's calls is its whole loop, whatever its name. */
static bool holds_most_calls(const struct host_index *index, struct extent_in calls, const struct indexed_range *range)
{
    size_t first = calls.first;
    BISECT(first, calls.end, index->calls[first].start < range->start);
    const size_t past_half = first + (calls.end - calls.first) / 2;
    return past_half < calls.end && index->calls[past_half].start < range->end;
}

static bool list_loads(struct claimer *claimer)
{
    const struct host_index *index = claimer->survey->activities->index;
    uint8_t *loads = array_new(index->node_count, sizeof *loads);
    bool has_any = false;
    for (size_t node = FIRST_REAL_RANGE; loads && node < index->node_count; node++) {
        loads[node] =
            rule_matches(&claimer->survey->rules, "data_loading", "match", index_text(index, index->nodes[node].name));
        has_any |= loads[node];
    }
    bool ok = loads != NULL;
    for (size_t number = 0; ok && has_any && number < index->contexts->thread_count; number++) {
        struct thread_state *thread = &claimer->threads[number];
        const struct extent_in ranges = index->threads[number].ranges;
        for (const struct indexed_range *range = index->ranges + ranges.first; ok && range < index->ranges + ranges.end;
             range++) {
            struct loading *last = thread->load_count > 0 ? &thread->loads[thread->load_count - 1] : NULL;
            if (!loads[range->node] || holds_most_calls(index, index->threads[number].calls, range))
                continue;
            if (last && range->start <= last->end)
                last->end = MAX(last->end, range->end);
            else if ((ok = array_reserve(&thread->loads, &thread->load_capacity, thread->load_count + 1, sizeof *last)))
                thread->loads[thread->load_count++] = (struct loading){range->start, range->end};
        }
    }
    free(loads);
    return ok;
}

/* Finds each kernel's first use, and each GPU's few outermost dispatches. */
static bool find_landmarks(struct claimer *claimer)
{
    const struct profile *profile = claimer->survey->profile;
    const struct finding_rules *rules = &claimer->survey->rules;
    struct gpu_count {
        int64_t all, seen, end;
    } *counts = array_new(profile->gpu_count, sizeof *counts);
    if (!counts)
        return false;
    for (uint32_t launch = 0; launch < profile->config_count; launch++)
        counts[profile->groups[profile->configs[launch].group].gpu].all += profile->configs[launch].calls;
    for (uint32_t group = 0; group < profile->group_count; group++)
        claimer->groups[group].first_use = NO_DISPATCH;
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++)
        claimer->gpus[gpu].last_inner = NO_DISPATCH;
    const double most_count = rule_number(rules, "edge", "most_count");
    const double most_share = rule_share(rules, "edge", "most_pct");
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        const uint32_t group = dispatch_group(profile, row);
        struct gpu_count *count = &counts[profile->groups[group].gpu];
        struct gpu_state *gpu = &claimer->gpus[profile->groups[group].gpu];
        const double outer = MIN(most_count, most_share * (double)count->all);
        struct landmarks *marks = &claimer->groups[group];
        const int64_t start = dispatch_start(profile, row);
        if (marks->first_use != NO_DISPATCH && (double)MIN(count->seen, count->all - count->seen) > outer)
            marks->longest_gap = MAX(marks->longest_gap, start - count->end);
        marks->first_use = MIN(marks->first_use, row);
        count->end = MAX(count->seen > 0 ? count->end : start, start + dispatch_duration(profile, row));
        gpu->first_inner = (double)count->seen <= outer ? row : gpu->first_inner;
        gpu->last_inner = (double)(count->all - count->seen) <= outer ? MIN(gpu->last_inner, row) : gpu->last_inner;
        count->seen++;
    }
    /* The groups of one kernel and GPU differ by their stream, and lie together. */
    for (uint32_t first = 0, end = 0; first < profile->group_count; first = end) {
        uint32_t earliest = NO_DISPATCH;
        for (; end < profile->group_count && profile->groups[end].kernel == profile->groups[first].kernel &&
               profile->groups[end].gpu == profile->groups[first].gpu;
             end++)
            earliest = MIN(earliest, claimer->groups[end].first_use);
        for (uint32_t group = first; group < end; group++)
            claimer->groups[group].first_use = earliest;
    }
    free(counts);
    return true;
}

static int64_t rule_ns(const struct survey *survey, const char *section, const char *key, double unit)
{
    return (int64_t)MIN(rule_number(&survey->rules, section, key) * unit, LARGEST_WHOLE);
}

bool idle_claims_find(struct survey *survey, struct idle_claims *out, struct error *err)
{
    const size_t thread_count = survey->contexts->thread_count;
    struct claimer claimer = {
        survey,
        out,
        array_new((size_t)survey->activities->names.count + 2, sizeof *claimer.activities),
        array_new(thread_count, sizeof *claimer.threads),
        array_new(survey->profile->gpu_count, sizeof *claimer.gpus),
        array_new(survey->profile->group_count, sizeof *claimer.groups),
        rule_ns(survey, "first_use", "least_ms", NS_PER_MS),
        rule_ns(survey, "host_bound", "long_gap_ms", NS_PER_MS),
        rule_ns(survey, "kernel_gaps", "most_us", NS_PER_US),
        .edge_share = rule_share(&survey->rules, "edge", "least_pct"),
    };
    const bool ok = ((claimer.activities && claimer.threads && claimer.gpus && claimer.groups && list_loads(&claimer) &&
                      find_landmarks(&claimer)) ||
                     error_no_memory(err)) &&
                    gaps_walk(survey->selection, OVERLAP_GPU, BETWEEN_ANY_WORK, GAPS_BUT_FOR_SYNCHRONISATION,
                              survey->request->progress, take_gap, &claimer, err);
    for (size_t thread = 0; claimer.threads && thread < thread_count; thread++)
        free(claimer.threads[thread].loads);
    free(claimer.activities);
    free(claimer.threads);
    free(claimer.gpus);
    free(claimer.groups);
    return ok;
}

void idle_claims_free(struct idle_claims *claims)
{
    keyed_free(&claims->activities);
    keyed_free(&claims->syncs);
}
