#include "analysis/bandwidth.h"

#include <stdio.h>

#include "analysis/collective_matches.h"
#include "analysis/ranks.h"
#include "base/array.h"

#define UNMATCHED UINT32_MAX

/* What one GPU runs of one collective. */
struct part {
    struct message message;
    uint32_t id; /* of the message, which may have parts on several GPUs */
    bool is_assumed, is_selected;
    int64_t total, transfer;
    uint32_t first_row, match;
};

struct instance {
    struct part largest;
    bool is_uneven;
    int64_t transfer, waiting, members;
};

/* Where a kernel stands in the matches. */
struct seat {
    uint32_t match;
    int64_t shortest;
};

struct adder {
    const struct estimates *estimates;
    const struct selection *selection;
    struct collective_matches matches;
    struct keyed seats, parts, instances;
    uint32_t *gpu_counts; /* by the id of a message */
    struct bandwidth *out;
};

static bool list_seats(struct adder *adder)
{
    const struct profile *profile = adder->selection->profile;
    for (uint32_t i = 0; i < adder->matches.count; i++) {
        const struct collective_match *match = &adder->matches.list[i];
        int64_t shortest = INT64_MAX;
        for (uint32_t member = 0; member < match->count; member++)
            shortest = MIN(shortest, dispatch_duration(profile, match->members[member].row));
        for (uint32_t member = 0; member < match->count; member++) {
            struct seat *seat = KEYED_ITEM(&adder->seats, struct seat, match->members[member].row);
            if (!seat)
                return false;
            *seat = (struct seat){i, shortest};
        }
    }
    return true;
}

/* What the trace says outright comes before what a formula makes of shapes. False if the size is unknown. */
static bool find_message(const struct adder *adder, uint32_t row, struct part *part)
{
    const struct profile *profile = adder->selection->profile;
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    const struct estimates *estimates = adder->estimates;
    if (contexts->message_of && contexts->message_of[row] != NO_MESSAGE) {
        *part = (struct part){contexts->messages[contexts->message_of[row]], .id = contexts->message_of[row]};
        return true;
    }
    if (!estimates->has_shapes || estimates->call_of[row] == NO_ESTIMATE)
        return false;
    const struct estimate *estimate = &estimates->list[estimates->calls[estimates->call_of[row]].estimate];
    if (!(estimate->message > 0))
        return false;
    *part = (struct part){{estimate->name, (int64_t)estimate->message, profile->recording.job_ranks},
                          (uint32_t)contexts->message_count + estimates->call_of[row],
                          .is_assumed = true};
    return true;
}

static bool add_kernel(struct adder *adder, uint32_t row)
{
    const struct profile *profile = adder->selection->profile;
    const int64_t duration = dispatch_duration(profile, row);
    const bool is_selected = selection_has(adder->selection, row);
    const struct seat *seat = KEYED_FIND(&adder->seats, struct seat, row);
    struct part fresh;
    const bool is_sized = find_message(adder, row, &fresh);
    /* More members than the group has means that several groups were taken for one. */
    if (seat && is_sized && fresh.message.group_size > 0 &&
        adder->matches.list[seat->match].count > fresh.message.group_size)
        seat = NULL;
    struct bandwidth *out = adder->out;
    out->total += is_selected ? duration : 0;
    out->transfer += is_selected && seat ? seat->shortest : 0;
    out->waiting += is_selected && seat ? duration - seat->shortest : 0;
    out->unsized_total += is_selected && !is_sized ? duration : 0;
    out->unsized_calls += is_selected && !is_sized;
    if (!is_sized)
        return true;
    const uint32_t key[] = {fresh.id, profile_group_of(profile, row)->gpu};
    struct part *part = KEYED_ITEM(&adder->parts, struct part, key);
    if (!part)
        return false;
    if (adder->parts.is_new) {
        *part = fresh;
        part->first_row = row;
        part->match = seat ? seat->match : UNMATCHED;
        adder->gpu_counts[fresh.id]++;
    }
    part->is_selected |= is_selected;
    part->total += duration;
    part->transfer += seat ? seat->shortest : duration;
    return true;
}

/* A part that is not selected still says how large the collective is. */
static bool add_part(struct adder *adder, uint32_t place)
{
    struct part part = ((const struct part *)adder->parts.items)[place];
    const uint32_t key[] = {part.match, part.match == UNMATCHED ? place : 0};
    struct instance *instance = KEYED_ITEM(&adder->instances, struct instance, key);
    if (!instance)
        return false;
    part.message.bytes /= adder->gpu_counts[part.id];
    instance->is_uneven |= !adder->instances.is_new && part.message.bytes != instance->largest.message.bytes;
    if (adder->instances.is_new || part.message.bytes > instance->largest.message.bytes)
        instance->largest = part;
    instance->transfer = adder->instances.is_new ? part.transfer : MIN(instance->transfer, part.transfer);
    instance->waiting += part.is_selected ? part.total - part.transfer : 0;
    instance->members += part.is_selected;
    return true;
}

static bool add_instance(const struct adder *adder, const struct instance *instance)
{
    const struct profile *profile = adder->selection->profile;
    const struct part *part = &instance->largest;
    const int64_t key[] = {part->message.name, part->message.group_size, part->message.bytes};
    struct bandwidth_row *row = KEYED_ITEM(&adder->out->rows, struct bandwidth_row, key);
    if (!row)
        return false;
    if (adder->out->rows.is_new) {
        *row = (struct bandwidth_row){contexts_text(profile_known_contexts(profile), part->message.name),
                                      part->message.group_size, part->message.bytes, .shortest = INT64_MAX,
                                      .slowest = part->first_row};
        snprintf(row->sizes, sizeof row->sizes, "%lld %lld", (long long)row->group_size, (long long)row->bytes);
    }
    row->is_uneven |= instance->is_uneven;
    row->is_assumed |= part->is_assumed;
    row->instances++;
    row->total += instance->transfer;
    row->shortest = MIN(row->shortest, instance->transfer);
    row->matched += part->match != UNMATCHED;
    row->waiting += (double)instance->waiting / (double)instance->members;
    row->slowest = dispatch_duration(profile, part->first_row) > dispatch_duration(profile, row->slowest)
                       ? part->first_row
                       : row->slowest;
    adder->out->lacks_ranks |=
        part->match != UNMATCHED && adder->matches.list[part->match].count < part->message.group_size;
    return true;
}

static bool add_all(struct adder *adder, uint32_t category)
{
    const struct profile *profile = adder->selection->profile;
    adder->gpu_counts = array_new(profile_known_contexts(profile)->message_count + adder->estimates->call_count,
                                  sizeof *adder->gpu_counts);
    bool ok = adder->gpu_counts && list_seats(adder);
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++)
        ok = selection_category_of(adder->selection, row) != category || add_kernel(adder, row);
    for (uint32_t i = 0; ok && i < adder->parts.keys.count; i++)
        ok = add_part(adder, i);
    const struct instance *instances = adder->instances.items;
    for (uint32_t i = 0; ok && i < adder->instances.keys.count; i++)
        ok = instances[i].members == 0 || add_instance(adder, &instances[i]);
    return ok;
}

bool bandwidth_compute(const struct estimates *estimates, const struct selection *selection,
                       const struct progress *progress, struct bandwidth *out, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct adder adder = {estimates, selection, .out = out};
    uint32_t category = 0;
    out->has_category = find_communication_category(selection->categories->rules, &category);
    const bool ok = !out->has_category || !profile->has_starts ||
                    (collective_matches_find(profile, selection->categories, category, progress, &adder.matches,
                                             &out->warnings, err) &&
                     (add_all(&adder, category) || error_no_memory(err)));
    collective_matches_free(&adder.matches);
    keyed_free(&adder.seats);
    keyed_free(&adder.parts);
    keyed_free(&adder.instances);
    free(adder.gpu_counts);
    return ok;
}

void bandwidth_free(struct bandwidth *bandwidth)
{
    keyed_free(&bandwidth->rows);
    text_free(&bandwidth->warnings);
}
