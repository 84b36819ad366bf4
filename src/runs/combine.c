#include "runs/combine.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/launch_context.h"
#include "names/name_level.h"
#include "profile/builder.h"
#include "profile/index_blocks.h"

struct combiner {
    struct builder *out;
    int name_level;
    bool is_measured; /* some part is */
    struct counters counters;
    struct system_info system;
    struct pc_samples pc_samples;
    struct code code;
    uint32_t group_count;
    bool tags_rows; /* there is one part, and each dispatch has its row in that as its tag */
    int64_t epoch;  /* the earliest of the parts', if all have one */
    int64_t clock;  /* where the next part without start times begins */
};

static int64_t rank_in_whole(const struct part *part, const struct gpu *gpu)
{
    const struct profile *profile = part->profile;
    if (part->rank == NO_VALUE)
        return profile->own_rank != NO_VALUE ? NO_VALUE : gpu->rank;
    return gpu->rank == NO_VALUE ? part->rank : part->rank + (gpu->rank - profile->gpus[0].rank);
}

static bool add_launches(struct combiner *combiner, const struct part *part, struct error *err)
{
    const struct profile *profile = part->profile;
    const uint32_t first_row = combiner->is_measured ? counters_append(&combiner->counters, &profile->counters) : 0;
    char *name = NULL;
    bool ok = true;
    for (uint32_t i = 0, named = UINT32_MAX; ok && i < profile->config_count; i++) {
        const struct launch_config *launch = &profile->configs[i];
        const struct group *group = &profile->groups[launch->group];
        const struct gpu *gpu = &profile->gpus[group->gpu];
        if (group->kernel != named) {
            named = group->kernel;
            free(name);
            name = name_at_level(profile->kernels[named].name, combiner->name_level);
        }
        const struct group_description description = {
            .kernel = name,
            .gpu_number = gpu->number,
            .gpu_model = gpu->model,
            .stream = group->stream,
            .shape = &launch->shape,
            .limits = &gpu->limits,
            .model_tells_gpus_apart = true,
            .first_row = launch->is_measured ? first_row + launch->first_row : 0,
            .row_count = launch->is_measured ? launch->row_count : 0,
        };
        builder_set_rank(combiner->out, rank_in_whole(part, gpu));
        ok = name ? builder_add_group(combiner->out, &description, err) : error_no_memory(err);
    }
    free(name);
    return ok;
}

/* A summary keeps its minima and maxima by group, so each launch config gets those of its group. */
static bool add_summaries(struct combiner *combiner, const struct profile *profile, struct error *err)
{
    struct tally *by_group = array_new(profile->group_count, sizeof *by_group);
    bool ok = by_group || error_no_memory(err);
    for (uint32_t group = 0; ok && group < profile->group_count; group++)
        by_group[group] = TALLY_EMPTY;
    for (uint32_t i = 0; ok && i < profile->blocks->group_count; i++)
        tally_add(&by_group[profile->blocks->groups[i]], &profile->blocks->tallies[i]);
    for (uint32_t i = 0; ok && i < profile->config_count; i++) {
        struct tally tally = by_group[profile->configs[i].group];
        tally.calls = profile->configs[i].calls;
        tally.total = profile->configs[i].total;
        ok = builder_add_summary(combiner->out, combiner->group_count + i, &tally, err);
    }
    free(by_group);
    return ok;
}

/* From the profile's clock to the common one; INT64_MAX if that does not fit. */
static int64_t shift_of(const struct combiner *combiner, const struct profile *profile)
{
    int64_t shift = 0;
    return combiner->epoch != NO_VALUE && __builtin_sub_overflow(profile->epoch, combiner->epoch, &shift) ? INT64_MAX
                                                                                                          : shift;
}

static bool add_dispatches(struct combiner *combiner, const struct profile *profile, struct error *err)
{
    const int64_t shift = shift_of(combiner, profile);
    bool ok = true;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        int64_t start = combiner->clock;
        if (profile->has_starts &&
            (shift == INT64_MAX || __builtin_add_overflow(dispatch_start(profile, row), shift, &start)))
            return error_set(err, "%s: its times are centuries from those of the other ranks", profile->title);
        const struct dispatch dispatch = {start, dispatch_duration(profile, row),
                                          combiner->group_count + dispatch_launch(profile, row),
                                          combiner->tags_rows ? row : 0};
        ok = (profile->has_starts ||
              !__builtin_add_overflow(combiner->clock, (uint64_t)dispatch.duration + 1, &combiner->clock) ||
              error_set(err, "their durations add up to more than 292 years")) &&
             builder_add_dispatch(combiner->out, dispatch, err);
    }
    return ok;
}

static bool check_kinds(const struct part *parts, size_t count, struct error *err)
{
    const struct profile *first = parts[0].profile;
    for (size_t i = 1; i < count; i++) {
        const struct profile *other = parts[i].profile;
        if (other->is_summary != first->is_summary || other->has_starts != first->has_starts ||
            other->has_durations != first->has_durations)
            return error_set(
                err,
                "%s (%s) and %s (%s) are not of one kind, so they cannot be ranks of one run; open them one at a time",
                first->title, source_format_name(first->format), other->title, source_format_name(other->format));
    }
    return true;
}

/* Formulas are evaluated with one machine's facts. */
static bool check_chips(const struct part *parts, size_t count, struct error *err)
{
    static const char *const facts[] = {"gpu_arch", "cu_per_gpu", "num_xcd"};
    const struct profile *first = parts[0].profile;
    for (size_t i = 1; i < count && profile_is_measured(first); i++) {
        for (size_t fact = 0; fact < COUNT_OF(facts); fact++) {
            const char *ours = system_text(&first->system, facts[fact]);
            const char *theirs = system_text(&parts[i].profile->system, facts[fact]);
            if (*ours && *theirs && strcmp(ours, theirs) != 0)
                return error_set(err,
                                 "%s and %s have counters of different GPUs (%s %s and %s), so they cannot be ranks of "
                                 "one run; name one, or both to compare them",
                                 first->title, parts[i].profile->title, facts[fact], ours, theirs);
        }
    }
    return true;
}

/* Ids have no meaning across files, so a run of several does without them. */
static bool add_ids(struct builder *out, const struct part *parts, size_t count, struct error *err)
{
    const struct profile *profile = parts->profile;
    if (count > 1 || !profile->dispatch_ids)
        return true;
    int64_t *ids = array_new_bulk(profile->dispatch_count, sizeof *ids);
    if (ids)
        builder_take_ids(out, memcpy(ids, profile->dispatch_ids, profile->dispatch_count * sizeof *ids));
    return ids || error_no_memory(err);
}

static bool move_hosts(const struct combiner *combiner, const struct part *part)
{
    struct host_sources *hosts = profile_host_sources(part->profile);
    const bool is_one_rank = profile_rank_count(part->profile) == 1;
    for (struct host_source *host = hosts->list; part->rank != NO_VALUE && host < hosts->list + hosts->count; host++) {
        if (is_one_rank)
            host->rank = part->rank;
        else if (host->rank != NO_VALUE)
            host->rank = rank_in_whole(part, &(struct gpu){.rank = host->rank});
    }
    return host_sources_move(builder_host_sources(combiner->out), hosts, shift_of(combiner, part->profile));
}

/* A profile that is only renamed keeps its host events, and the result shares its launch contexts. */
static bool add_part(struct combiner *combiner, const struct part *part, bool renames, struct error *err)
{
    const struct profile *profile = part->profile;
    if (!add_launches(combiner, part, err) ||
        !(profile->is_summary ? add_summaries(combiner, profile, err) : add_dispatches(combiner, profile, err)))
        return false;
    combiner->group_count += profile->config_count;
    notes_add_all(builder_notes(combiner->out), &profile->notes, renames ? NULL : profile->title);
    system_supply_all(&combiner->system, &profile->system);
    code_merge(&combiner->code, &profile->code);
    return (!combiner->system.failed && !combiner->code.failed &&
            pc_samples_merge(&combiner->pc_samples, &profile->pc_samples, combiner->name_level) &&
            (renames || move_hosts(combiner, part))) ||
           error_no_memory(err);
}

/* Each rank gives up its memory as it is copied, so that the run is never in memory twice. */
static bool add_parts(struct combiner *combiner, const struct part *parts, size_t count, bool renames,
                      const struct progress *progress, struct error *err)
{
    enum { PARTS_PER_TRIM = 256 };
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_part(combiner, &parts[i], renames, err) && (!progress_cancelled(progress) || error_cancelled(err));
        if (!renames)
            profile_shed(parts[i].profile);
        if ((i + 1) % PARTS_PER_TRIM == 0)
            memory_give_back();
    }
    return ok;
}

/* The index of a part's GPU in the combined profile, or gpu_count if that GPU has no work. */
static uint32_t gpu_in_whole(const struct profile *whole, const struct part *part, const struct gpu *gpu)
{
    const int64_t rank = part->rank == NO_VALUE ? gpu->rank : rank_in_whole(part, gpu);
    uint32_t place = 0;
    BISECT(place, whole->gpu_count,
           whole->gpus[place].rank < rank ||
               (whole->gpus[place].rank == rank && whole->gpus[place].number < gpu->number));
    return place;
}

static int compare_restarts(const void *first, const void *second)
{
    const struct restart *a = first;
    const struct restart *b = second;
    return a->gpu != b->gpu ? COMPARE(a->gpu, b->gpu) : COMPARE(a->start, b->start);
}

static bool add_restarts(const struct combiner *combiner, const struct part *parts, size_t count, struct profile *whole)
{
    size_t most = 0;
    for (const struct part *part = parts; part < parts + count; part++)
        most += part->profile->restart_count + (part->is_restart ? part->profile->gpu_count : 0);
    if (most == 0)
        return true;
    whole->restarts = array_new(most, sizeof *whole->restarts);
    if (!whole->restarts)
        return false;
    for (const struct part *part = parts; part < parts + count; part++) {
        const struct profile *profile = part->profile;
        const int64_t shift = shift_of(combiner, profile);
        for (const struct restart *own = profile->restarts; own < profile->restarts + profile->restart_count; own++)
            whole->restarts[whole->restart_count++] =
                (struct restart){gpu_in_whole(whole, part, &profile->gpus[own->gpu]), own->start + shift};
        for (uint32_t gpu = 0; part->is_restart && gpu < profile->gpu_count; gpu++)
            whole->restarts[whole->restart_count++] =
                (struct restart){gpu_in_whole(whole, part, &profile->gpus[gpu]), profile_first_start(profile) + shift};
    }
    qsort(whole->restarts, whole->restart_count, sizeof *whole->restarts, compare_restarts);
    return true;
}

static struct recording recording_of(const struct part *parts, size_t count)
{
    struct recording whole = parts[0].profile->recording;
    for (size_t i = 1; i < count; i++) {
        const struct recording *other = &parts[i].profile->recording;
        whole.job_ranks = MAX(whole.job_ranks, other->job_ranks);
        whole.process = MIN(whole.process, other->process);
        whole.first_step = MIN(whole.first_step, other->first_step);
        whole.last_step = MAX(whole.last_step, other->last_step);
        whole.choices = MAX(whole.choices, other->choices);
        whole.total_is_unknown |= other->total_is_unknown;
        whole.has_shapes |= other->has_shapes;
        whole.has_allocations |= other->has_allocations;
        whole.has_gpu_samples |= other->has_gpu_samples;
    }
    return whole;
}

/* A trace without a base counts from 1970 or from its own start, and only its times tell which. */
static bool is_dated(const struct profile *profile)
{
    return profile->epoch > 0 || (profile->dispatch_count > 0 && profile_first_start(profile) > YEAR_1973_NS);
}

bool profile_combine(const struct part *parts, size_t count, int name_level, const char *title,
                     struct progress *progress, struct profile **out, struct error *err)
{
    const struct profile *first = parts[0].profile;
    struct combiner combiner = {.name_level = name_level, .tags_rows = count == 1, .epoch = first->epoch};
    const bool renames = count == 1 && parts->rank == NO_VALUE;
    uint32_t *rows = NULL;
    struct profile *whole = NULL;
    bool ok = check_kinds(parts, count, err) && check_chips(parts, count, err) && builder_new(&combiner.out, err) &&
              add_ids(combiner.out, parts, count, err);
    bool is_joined = false;
    for (size_t i = 0; i < count; i++) {
        combiner.is_measured |= profile_is_measured(parts[i].profile);
        is_joined |= parts[i].profile->is_joined;
        combiner.epoch =
            MIN(combiner.epoch, is_dated(parts[i].profile) == is_dated(first) ? parts[i].profile->epoch : NO_VALUE);
    }
    ok = ok && add_parts(&combiner, parts, count, renames, progress, err);
    if (ok) {
        builder_skip_checks(combiner.out);
        builder_set_format(combiner.out, first->format);
        builder_set_timing(combiner.out, !first->has_durations ? TIMING_NONE
                                         : first->has_starts   ? TIMING_REAL
                                                               : TIMING_DURATIONS);
        builder_set_clock(combiner.out, combiner.epoch, parts->rank == NO_VALUE ? first->own_rank : NO_VALUE);
        *builder_recording(combiner.out) = recording_of(parts, count);
        builder_keep_tags(combiner.out, renames ? &rows : NULL);
        builder_take_system_and_samples(combiner.out, &combiner.system, &combiner.pc_samples);
        builder_take_code(combiner.out, &combiner.code);
        if (combiner.is_measured)
            builder_take_measurements(combiner.out, &combiner.counters);
        ok = builder_finish(combiner.out, title, progress, &whole, err) &&
             (add_restarts(&combiner, parts, count, whole) || error_no_memory(err));
    }
    if (ok) {
        whole->is_joined = is_joined;
        *out = whole;
    } else {
        profile_free(whole);
    }
    if (ok && renames)
        profile_inherit_contexts(whole, first, rows);
    else
        free(rows);
    builder_free(combiner.out);
    counters_free(&combiner.counters);
    system_free(&combiner.system);
    pc_samples_free(&combiner.pc_samples);
    code_free(&combiner.code);
    return ok;
}
