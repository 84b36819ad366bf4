#include "profile/builder.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/radix.h"
#include "base/text.h"
#include "profile/catalog.h"
#include "profile/enclosures.h"
#include "profile/launch_counters.h"
#include "profile/order.h"
#include "profile/zero_starts.h"

enum { PENDING_DISPATCHES = 4096 };

#define MAX_DISPATCHES (UINT32_MAX - BLOCK_MAX_DISPATCHES)

struct builder {
    struct profile *profile; /* until the finish it gathers the format, notes, and the ids by tag */
    bool has_measurements, is_checked;
    enum timing timing;
    uint32_t **kept_tags;
    unsigned block_bits;
    uint64_t lost;
    int64_t barriers;
    struct catalog catalog;

    struct summary {
        uint32_t group;
        struct tally tally;
    } * summaries;
    size_t summary_count, summary_capacity;
    struct tally summary_sum;

    struct dispatch pending[PENDING_DISPATCHES]; /* added one by one, and not yet a batch */
    size_t pending_count;

    pthread_mutex_t lock; /* guards all below */
    uint64_t dispatch_count;
    struct batch *batches;
    size_t batch_count, batch_capacity;
    struct arena batch_memory;
};

static void free_contents(struct builder *builder)
{
    arena_free(&builder->batch_memory);
    free(builder->batches);
    free(builder->summaries);
    catalog_free(&builder->catalog);
    profile_free(builder->profile);
}

bool builder_reset(struct builder *builder, struct error *err)
{
    free_contents(builder);
    memset(builder, 0, sizeof *builder);
    pthread_mutex_init(&builder->lock, NULL);
    builder->block_bits = BLOCK_MAX_BITS;
    builder->catalog.rank = NO_VALUE;
    builder->profile = calloc(1, sizeof *builder->profile);
    if (!builder->profile)
        return error_no_memory(err);
    builder_set_clock(builder, NO_VALUE, NO_VALUE);
    builder->profile->recording = UNKNOWN_RECORDING;
    builder->profile->host_supply = host_supply_new();
    return builder->profile->host_supply || error_no_memory(err);
}

bool builder_new(struct builder **out, struct error *err)
{
    struct builder *builder = calloc(1, sizeof *builder);
    if (!builder || !builder_reset(builder, err)) {
        builder_free(builder);
        return error_no_memory(err);
    }
    *out = builder;
    return true;
}

void builder_free(struct builder *builder)
{
    if (!builder)
        return;
    free_contents(builder);
    free(builder);
}

void builder_set_format(struct builder *builder, enum source_format format)
{
    if (builder->profile)
        builder->profile->format = format;
}

void builder_set_block_bits(struct builder *builder, unsigned bits)
{
    builder->block_bits = MIN(bits, BLOCK_MAX_BITS);
}

bool builder_add_group(struct builder *builder, const struct group_description *group, struct error *err)
{
    if (strnlen(group->kernel, LONGEST_NAME_BYTES + 1) > LONGEST_NAME_BYTES)
        return error_set(err, "the name of the kernel \"%.40s...\" is longer than %d MB, so it is damaged",
                         group->kernel, LONGEST_NAME_BYTES >> 20);
    return catalog_add(&builder->catalog, group) || error_no_memory(err);
}

static bool list_batch(struct builder *builder, const struct batch *batch, struct error *err)
{
    if (builder->dispatch_count + batch->count > MAX_DISPATCHES)
        return error_set(err, "it has more than %s dispatches; record a shorter run",
                         number_count(MAX_DISPATCHES).text);
    if (!array_reserve(&builder->batches, &builder->batch_capacity, builder->batch_count + 1, sizeof *builder->batches))
        return error_no_memory(err);
    builder->dispatch_count += batch->count;
    builder->batches[builder->batch_count++] = *batch;
    return true;
}

bool builder_add_batch(struct builder *builder, uint64_t sequence, const struct dispatch *dispatches, size_t count,
                       struct error *err)
{
    struct batch batch;
    if (count == 0)
        return true;
    if (!batch_make(dispatches, count, &builder->batch_memory, &batch))
        return error_no_memory(err);
    batch.sequence = sequence;
    pthread_mutex_lock(&builder->lock);
    const bool ok = list_batch(builder, &batch, err);
    pthread_mutex_unlock(&builder->lock);
    return ok;
}

static bool flush_pending(struct builder *builder, struct error *err)
{
    const size_t count = builder->pending_count;
    builder->pending_count = 0;
    return builder_add_batch(builder, builder->batch_count, builder->pending, count, err);
}

bool builder_add_dispatch(struct builder *builder, struct dispatch dispatch, struct error *err)
{
    builder->pending[builder->pending_count++] = dispatch;
    return builder->pending_count < PENDING_DISPATCHES || flush_pending(builder, err);
}

bool builder_add_summary(struct builder *builder, uint32_t group, const struct tally *tally, struct error *err)
{
    struct tally *sum = &builder->summary_sum;
    if (__builtin_add_overflow(sum->calls, tally->calls, &sum->calls) ||
        __builtin_add_overflow(sum->total, tally->total, &sum->total))
        return error_set(err, "its figures add up to more than 64 bits can hold, so they are damaged");
    if (!array_reserve(&builder->summaries, &builder->summary_capacity, builder->summary_count + 1,
                       sizeof *builder->summaries))
        return error_no_memory(err);
    builder->summaries[builder->summary_count++] = (struct summary){group, *tally};
    return true;
}

void builder_count_lost(struct builder *builder, uint64_t count)
{
    builder->lost += count;
}

void builder_count_barriers(struct builder *builder, int64_t count)
{
    builder->barriers += MIN(count, INT64_MAX - builder->barriers);
}

void builder_take_measurements(struct builder *builder, struct counters *counters)
{
    builder->has_measurements = true;
    builder->profile->counters = *counters;
    *counters = (struct counters){0};
}

void builder_take_ids(struct builder *builder, int64_t *ids)
{
    free(builder->profile->dispatch_ids);
    builder->profile->dispatch_ids = ids;
}

void builder_take_system_and_samples(struct builder *builder, struct system_info *system, struct pc_samples *pc_samples)
{
    system_free(&builder->profile->system);
    builder->profile->system = *system;
    *system = (struct system_info){0};
    pc_samples_free(&builder->profile->pc_samples);
    builder->profile->pc_samples = *pc_samples;
    *pc_samples = (struct pc_samples){0};
}

void builder_take_code(struct builder *builder, struct code *code)
{
    code_free(&builder->profile->code);
    builder->profile->code = *code;
    *code = (struct code){0};
}

void builder_skip_checks(struct builder *builder)
{
    builder->is_checked = true;
}

void builder_set_timing(struct builder *builder, enum timing timing)
{
    builder->timing = timing;
}

void builder_set_clock(struct builder *builder, int64_t epoch, int64_t own_rank)
{
    builder->profile->epoch = epoch;
    builder->profile->own_rank = own_rank;
}

struct recording *builder_recording(struct builder *builder)
{
    return &builder->profile->recording;
}

struct host_sources *builder_host_sources(struct builder *builder)
{
    return &builder->profile->host_supply->sources;
}

void builder_keep_tags(struct builder *builder, uint32_t **tags)
{
    builder->kept_tags = tags;
}

void builder_set_rank(struct builder *builder, int64_t rank)
{
    builder->catalog.rank = rank;
}

void builder_note(struct builder *builder, enum note_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notes_add_list(&builder->profile->notes, kind, format, arguments);
    va_end(arguments);
}

struct notes *builder_notes(struct builder *builder)
{
    return &builder->profile->notes;
}

bool builder_is_empty(const struct builder *builder)
{
    return builder->dispatch_count + builder->pending_count + builder->summary_count + builder->lost == 0;
}

static bool finish_summary(struct builder *builder, const uint32_t *final_launches, struct error *err)
{
    struct profile *profile = builder->profile;
    profile->blocks = calloc(1, sizeof *profile->blocks);
    if (!profile->blocks)
        return error_no_memory(err);
    profile->block_count = 1;
    struct index_block *block = profile->blocks;
    block->groups = arena_take(&profile->block_memory, builder->summary_count * sizeof *block->groups, NULL);
    block->tallies = arena_take(&profile->block_memory, builder->summary_count * sizeof *block->tallies, NULL);
    if (!block->groups || !block->tallies)
        return error_no_memory(err);
    block->next_start = INT64_MAX;
    for (; block->group_count < builder->summary_count; block->group_count++) {
        const struct summary *summary = &builder->summaries[block->group_count];
        struct launch_config *launch = &profile->configs[final_launches[summary->group]];
        launch->calls += summary->tally.calls;
        launch->total += summary->tally.total;
        block->groups[block->group_count] = launch->group;
        block->tallies[block->group_count] = summary->tally;
    }
    builder_take_ids(builder, NULL);
    profile->is_summary = true;
    profile->calls = builder->summary_sum.calls;
    builder_note(builder, NOTE_REMARK,
                 "a summary has no start times, so overlap is unknown: elapsed equals total, and there are no "
                 "dispatches, GPUs or idle time");
    return true;
}

/* Drops the file's own ids unless each identifies exactly one dispatch. */
static bool check_ids(struct profile *profile, struct error *err)
{
    const uint32_t count = profile->dispatch_count;
    const int64_t *ids = profile->dispatch_ids;
    bool are_usable = true;
    bool ascend = true;
    for (uint32_t row = 0; row < count; row++) {
        are_usable &= ids[row] >= 0 && ids[row] < INT64_MAX - 1;
        ascend &= row == 0 || ids[row] > ids[row - 1];
    }
    bool ok = true;
    if (are_usable && !ascend) {
        uint64_t *sorted = array_new_bulk(count, sizeof *sorted);
        if (!sorted)
            return error_no_memory(err);
        memcpy(sorted, ids, count * sizeof *ids);
        ok = radix_sort(sorted, NULL, count, NULL, err);
        for (uint32_t i = 1; i < count; i++)
            are_usable &= sorted[i] != sorted[i - 1];
        free(sorted);
    }
    profile->ids_are_shuffled = are_usable && !ascend;
    if (!are_usable) {
        free(profile->dispatch_ids);
        profile->dispatch_ids = NULL;
    }
    return ok;
}

static bool order_ids(struct builder *builder, const uint32_t *tags, struct error *err)
{
    struct profile *profile = builder->profile;
    int64_t *by_row = array_new_bulk(profile->dispatch_count, sizeof *by_row);
    if (!by_row)
        return error_no_memory(err);
    for (uint32_t row = 0; row < profile->dispatch_count; row++)
        by_row[row] = profile->dispatch_ids[tags[row]];
    builder_take_ids(builder, by_row);
    return check_ids(profile, err);
}

static bool finish_dispatches(struct builder *builder, const uint32_t *final_launches, struct progress *progress,
                              struct error *err)
{
    struct profile *profile = builder->profile;
    profile->dispatch_count = (uint32_t)builder->dispatch_count;
    profile->calls = profile->dispatch_count;
    profile->has_starts = builder->timing == TIMING_REAL;
    const bool needs_tags = profile->dispatch_ids || builder->kept_tags;
    uint32_t *tags = needs_tags ? array_new_bulk(profile->dispatch_count, sizeof *tags) : NULL;
    const struct ordering ordering = {
        builder->batches, builder->batch_count, &builder->batch_memory, final_launches, tags, builder->block_bits,
        progress};
    bool ok = (tags || !needs_tags || error_no_memory(err)) && order_dispatches(profile, &ordering, err);
    arena_free(&builder->batch_memory);
    ok = ok && (!tags || !profile->dispatch_ids || order_ids(builder, tags, err));
    if (builder->kept_tags)
        *builder->kept_tags = tags;
    else
        free(tags);
    return ok;
}

static bool finish_counters(struct builder *builder, struct error *err)
{
    struct profile *profile = builder->profile;
    profile->has_durations = builder->timing != TIMING_NONE;
    return builder->has_measurements ? launch_counters_complete(profile, err)
                                     : launch_counters_attach(profile, NULL, err);
}

static bool drop_zero_starts(struct builder *builder, struct error *err)
{
    const uint64_t zeros = builder->is_checked || builder->timing != TIMING_REAL
                               ? 0
                               : zero_starts_count(builder->batches, builder->batch_count);
    if (zeros == 0)
        return true;
    builder->lost += zeros;
    builder->dispatch_count -= zeros;
    return zero_starts_drop(builder->batches, &builder->batch_count, &builder->catalog) || error_no_memory(err);
}

bool builder_finish(struct builder *builder, const char *title, struct progress *progress, struct profile **out,
                    struct error *err)
{
    if (builder->profile->counters.failed)
        return error_no_memory(err);
    if (!flush_pending(builder, err) || !drop_zero_starts(builder, err))
        return false;
    const struct number_text lost = number_count((int64_t)builder->lost);
    if (builder->dispatch_count + builder->summary_count == 0) {
        return builder->lost > 0
                   ? error_set(err, "no GPU work: all %s dispatches have lost their timestamps; record it again",
                               lost.text)
                   : error_set_kind(err, ERROR_NO_GPU_WORK,
                                    "no GPU work in it; check that the program used the GPU while it was recorded");
    }
    if (builder->lost > 0)
        builder_note(builder, NOTE_LOST_WORK, "dropped %s dispatch%s with lost timestamps (zero, missing or backwards)",
                     lost.text, builder->lost == 1 ? "" : "es");
    if (builder->barriers > 0)
        builder_note(builder, NOTE_WARNING, "left out %s barrier%s no work", number_count(builder->barriers).text,
                     builder->barriers == 1 ? ", which is" : "s, which are");

    struct profile *profile = builder->profile;
    profile->title = string_copy(title);
    uint32_t *final_launches = catalog_install(&builder->catalog, profile);
    catalog_free(&builder->catalog);
    builder->catalog = (struct catalog){0};
    bool ok = (profile->title && final_launches) || error_no_memory(err);
    ok = ok && (builder->summary_count > 0 ? finish_summary(builder, final_launches, err)
                                           : finish_dispatches(builder, final_launches, progress, err));
    free(final_launches);
    ok = ok && finish_counters(builder, err) &&
         ((catalog_rank_kernels(profile) && (builder->is_checked || enclosures_check(profile)) &&
           !profile->notes.failed) ||
          error_no_memory(err));
    for (uint32_t gpu = 0; ok && profile->own_rank != NO_VALUE && gpu < profile->gpu_count; gpu++)
        profile->gpus[gpu].rank = profile->own_rank;
    if (ok) {
        *out = profile;
        builder->profile = NULL;
    }
    return ok;
}
