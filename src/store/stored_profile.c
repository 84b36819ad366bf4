#include "store/stored_profile.h"

#include "host/launch_context.h"
#include "names/copy_names.h"
#include "profile/catalog.h"
#include "profile/index_blocks.h"
#include "profile/launch_counters.h"
#include "store/stored_code.h"
#include "store/stored_corrections.h"
#include "store/stored_dispatches.h"
#include "store/stored_notes.h"
#include "store/validate.h"

#include <stdio.h>
#include <stdlib.h>

struct format_name {
    char *text;
};

static const struct field format_fields[] = {FIELD("format", struct format_name, text)};
static const struct field run_fields[] = {
    FIELD("title", struct profile, title),
    FIELD("metric_definitions", struct profile, system.metric_definitions),
    FIELD("is_summary", struct profile, is_summary),
    FIELD("has_starts", struct profile, has_starts),
    FIELD("has_durations", struct profile, has_durations),
    FIELD("is_joined", struct profile, is_joined),
    FIELD("ids_are_shuffled", struct profile, ids_are_shuffled),
    FIELD("calls", struct profile, calls),
    FIELD("epoch", struct profile, epoch),
    FIELD("own_rank", struct profile, own_rank),
};
static const struct field recording_fields[] = {
    OPTIONAL_FIELD("job_ranks", struct recording, job_ranks, NO_VALUE),
    OPTIONAL_FIELD("process", struct recording, process, NO_VALUE),
    OPTIONAL_FIELD("first_step", struct recording, first_step, NO_VALUE),
    OPTIONAL_FIELD("last_step", struct recording, last_step, NO_VALUE),
    OPTIONAL_FIELD("choices", struct recording, choices, NO_VALUE),
    OPTIONAL_FIELD("total_is_unknown", struct recording, total_is_unknown, false),
    OPTIONAL_FIELD("has_shapes", struct recording, has_shapes, false),
    OPTIONAL_FIELD("has_allocations", struct recording, has_allocations, false),
    OPTIONAL_FIELD("has_gpu_samples", struct recording, has_gpu_samples, false),
};
static const struct field restart_fields[] = {OPTIONAL_FIELD("gpu", struct restart, gpu, 0),
                                              FIELD("start", struct restart, start)};
static const struct field kernel_fields[] = {FIELD("name", struct kernel, name)};
static const struct field gpu_fields[] = {
    FIELD("rank", struct gpu, rank),
    FIELD("number", struct gpu, number),
    FIELD("label", struct gpu, label),
    FIELD("model", struct gpu, model),
    FIELD("limits.major", struct gpu, limits.major),
    FIELD("limits.minor", struct gpu, limits.minor),
    FIELD("limits.sms", struct gpu, limits.sms),
    FIELD("limits.warps", struct gpu, limits.warps),
    FIELD("limits.blocks", struct gpu, limits.blocks),
    FIELD("limits.registers", struct gpu, limits.registers),
    FIELD("limits.shared_bytes", struct gpu, limits.shared_bytes),
    FIELD("limits.gfx", struct gpu, limits.gfx),
    OPTIONAL_FIELD("limits.compute_units", struct gpu, limits.compute_units, NO_VALUE),
    OPTIONAL_FIELD("limits.memory_bytes", struct gpu, limits.memory_bytes, NO_VALUE),
};
static const struct field group_fields[] = {FIELD("kernel", struct group, kernel), FIELD("gpu", struct group, gpu),
                                            FIELD("stream", struct group, stream)};
static const struct field launch_fields[] = {
    FIELD("group", struct launch_config, group),
    FIELD("shape.grid.x", struct launch_config, shape.grid.x),
    FIELD("shape.grid.y", struct launch_config, shape.grid.y),
    FIELD("shape.grid.z", struct launch_config, shape.grid.z),
    FIELD("shape.block.x", struct launch_config, shape.block.x),
    FIELD("shape.block.y", struct launch_config, shape.block.y),
    FIELD("shape.block.z", struct launch_config, shape.block.z),
    FIELD("shape.registers", struct launch_config, shape.registers),
    FIELD("shape.static_shared", struct launch_config, shape.static_shared),
    FIELD("shape.dynamic_shared", struct launch_config, shape.dynamic_shared),
    FIELD("shape.bytes", struct launch_config, shape.bytes),
    FIELD("shape.work_items", struct launch_config, shape.work_items),
    FIELD("shape.accumulation_registers", struct launch_config, shape.accumulation_registers),
    FIELD("shape.scalar_registers", struct launch_config, shape.scalar_registers),
    FIELD("shape.scratch", struct launch_config, shape.scratch),
    OPTIONAL_FIELD("shape.source", struct launch_config, shape.source, MEMORY_NOT_STORED),
    OPTIONAL_FIELD("shape.destination", struct launch_config, shape.destination, MEMORY_NOT_STORED),
    FIELD("grid_text", struct launch_config, grid_text),
    FIELD("block_text", struct launch_config, block_text),
    FIELD("calls", struct launch_config, calls),
    FIELD("total", struct launch_config, total),
    FIELD("first_row", struct launch_config, first_row),
    FIELD("row_count", struct launch_config, row_count),
    FIELD("is_measured", struct launch_config, is_measured),
};
static const struct field tally_fields[] = {
    FIELD("calls", struct tally, calls),
    FIELD("total", struct tally, total),
    FIELD("shortest", struct tally, shortest),
    FIELD("longest", struct tally, longest),
    FIELD("first_start", struct tally, first_start),
    FIELD("last_end", struct tally, last_end),
};
static const struct field counter_fields[] = {FIELD("unit", struct counter, unit),
                                              FIELD("is_text", struct counter, is_text),
                                              FIELD("is_internal", struct counter, is_internal)};
static const struct field advice_fields[] = {FIELD("row", struct advice, row), FIELD("title", struct advice, title),
                                             FIELD("text", struct advice, text),
                                             FIELD("speedup_pct", struct advice, speedup_pct)};
static const struct field fact_fields[] = {FIELD("name", struct fact, name), FIELD("value", struct fact, value),
                                           FIELD("origin", struct fact, origin)};
static const struct field sample_fields[] = {
    FIELD("kernel", struct pc_sample, kernel),
    FIELD("source", struct pc_sample, source),
    FIELD("instruction", struct pc_sample, instruction),
    FIELD("reason", struct pc_sample, reason),
    FIELD("code_object", struct pc_sample, code_object),
    FIELD("offset", struct pc_sample, offset),
    FIELD("count", struct pc_sample, count),
    FIELD("issued", struct pc_sample, issued),
};

static char *null_if_empty(char *string)
{
    if (string && *string)
        return string;
    free(string);
    return NULL;
}

static void move_run(struct archive *archive, struct profile *profile)
{
    struct format_name format = {archive->is_writing ? string_copy(source_format_name(profile->format)) : NULL};
    archive_has_memory(archive, format.text || !archive->is_writing);
    ARCHIVE_RECORD(archive, "run", &format, format_fields);
    ARCHIVE_RECORD(archive, "run", profile, run_fields);
    if (!archive->is_writing && !archive->failed) {
        profile->format = source_format_named(format.text);
        profile->system.metric_definitions = null_if_empty(profile->system.metric_definitions);
    }
    free(format.text);
}

static void move_summary(struct archive *archive, struct profile *profile)
{
    if (!archive->is_writing) {
        profile->blocks = array_new(1, sizeof *profile->blocks);
        if (!profile->blocks) {
            archive_has_memory(archive, false);
            return;
        }
        profile->block_count = 1;
        profile->blocks->next_start = INT64_MAX;
    }
    struct index_block *block = profile->blocks;
    const uint32_t count = ARCHIVE_COLUMN(archive, "summary.group", block->groups, block->group_count);
    archive_expect(archive, ARCHIVE_TABLE(archive, "summary", block->tallies, count, tally_fields) == count, "summary");
    if (archive->is_writing)
        return;
    block->group_count = count;
    archive_has_memory(archive, arena_adopt(&profile->block_memory, block->groups));
    archive_has_memory(archive, arena_adopt(&profile->block_memory, block->tallies));
}

static void move_counters(struct archive *archive, struct counters *counters)
{
    counters->share_capacity = counters->row_count =
        ARCHIVE_COLUMN(archive, "counter_rows.share", counters->shares, counters->row_count);
    counters->advice_capacity = counters->advice_count =
        ARCHIVE_TABLE(archive, "advice", counters->advice, counters->advice_count, advice_fields);
    counters->column_capacity =
        ARCHIVE_TABLE(archive, "counters", counters->columns, counters->names.count, counter_fields);
    archive_texts(archive, "counter_texts", &counters->texts, true);
    archive_texts(archive, "counters.name", &counters->names, true);
    /* The names say how many columns there are to free. */
    if (!archive_expect(archive, counters->names.count == counters->column_capacity, "counters") &&
        !archive->is_writing)
        interner_free(&counters->names);
    for (uint32_t column = 0; !archive->failed && column < counters->names.count; column++) {
        char name[32];
        struct counter *counter = &counters->columns[column];
        snprintf(name, sizeof name, "counter_values.%u", column);
        const uint32_t length = ARCHIVE_COLUMN(archive, name, counter->values, counter->length);
        if (!archive->is_writing)
            counter->capacity = counter->length = length;
    }
}

/* When writing, `profile` is a shallow copy, and nothing that it points at is changed. */
static void move_profile(struct archive *archive, struct profile *profile)
{
    struct pc_samples *pc_samples = &profile->pc_samples;
    move_run(archive, profile);
    ARCHIVE_RECORD(archive, "recording", &profile->recording, recording_fields);
    profile->restart_count =
        ARCHIVE_TABLE(archive, "restarts", profile->restarts, profile->restart_count, restart_fields);
    profile->kernel_count = ARCHIVE_TABLE(archive, "kernels", profile->kernels, profile->kernel_count, kernel_fields);
    profile->gpu_count = ARCHIVE_TABLE(archive, "gpus", profile->gpus, profile->gpu_count, gpu_fields);
    profile->group_count = ARCHIVE_TABLE(archive, "groups", profile->groups, profile->group_count, group_fields);
    profile->config_count = ARCHIVE_TABLE(archive, "launches", profile->configs, profile->config_count, launch_fields);
    archive_notes(archive, &profile->notes);
    archive_texts(archive, "shape_texts", &profile->shape_texts, true);
    if (profile->is_summary)
        move_summary(archive, profile);
    else if (archive->is_writing)
        stored_dispatches_write(archive, profile);
    move_counters(archive, &profile->counters);
    profile->system.capacity = profile->system.count =
        ARCHIVE_TABLE(archive, "system", profile->system.facts, profile->system.count, fact_fields);
    pc_samples->capacity = pc_samples->count =
        ARCHIVE_TABLE(archive, "samples", pc_samples->list, pc_samples->count, sample_fields);
    archive_texts(archive, "sample_texts", &pc_samples->texts, true);
    archive_code(archive, &profile->code);
}

bool stored_profile_write_with_notes(struct archive *archive, const struct profile *profile, size_t note_count)
{
    struct profile copy = *profile;
    copy.notes.count = note_count;
    move_profile(archive, &copy);
    return !archive->failed;
}

bool stored_profile_write(struct archive *archive, const struct profile *profile)
{
    return stored_profile_write_with_notes(archive, profile, profile->notes.count);
}

/* Note kinds were added in the same release as the corrections, so a workload without them needs correcting. */
static bool bring_up_to_date(struct archive *archive, struct profile *profile)
{
    launch_counters_recall_sms(profile);
    return archive_has_column(archive, "notes.kind") || archive_has_memory(archive, stored_profile_correct(profile));
}

bool stored_profile_read(struct archive *archive, struct profile **out)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return archive_has_memory(archive, false);
    profile->host_supply = host_supply_new();
    archive_has_memory(archive, profile->host_supply != NULL);
    move_profile(archive, profile);
    for (uint32_t i = 0; i < profile->gpu_count; i++) {
        profile->gpus[i].label = null_if_empty(profile->gpus[i].label);
        profile->gpus[i].model = null_if_empty(profile->gpus[i].model);
    }
    if (!archive->failed)
        profile_note_measured(profile);
    const char *damage = archive->failed ? NULL : stored_profile_damage(profile);
    const bool ok = archive_expect(archive, !damage, damage) &&
                    (profile->is_summary || stored_dispatches_read(archive, profile)) &&
                    archive_has_memory(archive, catalog_rank_kernels(profile)) && bring_up_to_date(archive, profile);
    if (ok)
        *out = profile;
    else
        profile_free(profile);
    return ok;
}
