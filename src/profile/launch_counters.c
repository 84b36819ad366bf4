#include "profile/launch_counters.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "names/name_parts.h"
#include "profile/counter_names.h"
#include "profile/occupancy.h"

#define NO_NAME UINT32_MAX
#define NO_LAUNCH UINT32_MAX

struct joiner {
    struct profile *trace;
    const struct profile *report;
    struct counters counters;

    struct interner names;  /* of the report's kernels, without the differences of spelling */
    uint32_t *trace_names;  /* by the trace's kernel: an id in `names`, or NO_NAME */
    uint32_t *next_launch;  /* by the report's launch config: the next with that name, or NO_LAUNCH */
    uint32_t *first_launch; /* by the id in `names` */
    uint32_t *columns;      /* by the report's column: ours */
    size_t *first_advice;   /* by the report's row: a place in its advice, plus one */

    struct interner keys; /* launch configs share rows if they differ only by stream or by identical GPUs */
    struct rows {
        uint32_t first, count;
    } * rows; /* by the id in `keys` */
};

/* The function and its template arguments. The tools differ on namespaces, casts, parameters and how to spell true. */
static bool write_plain_name(const char *name, bool with_arguments, struct text *out)
{
    struct name_parts parts;
    const bool ok = name_parts_parse(name, &parts);
    text_truncate(out, 0);
    text_append(out, parts.function.text, parts.function.length);
    for (size_t i = 0; ok && with_arguments && i < parts.template_word_count; i++) {
        const struct word word = parts.words[i];
        if (word.kind == WORD_FLAG)
            text_add(out, word_is(word, "true") ? " 1" : " 0");
        else if (word.kind != WORD_PLUMBING)
            text_printf(out, " %.*s", (int)word.length, word.text);
    }
    free(parts.words);
    return ok && !out->failed;
}

/* A bare function name may stand for any instance of a template. A signature without template arguments may not. */
static bool is_bare_name(const struct joiner *joiner, uint32_t name)
{
    const struct profile *report = joiner->report;
    const uint32_t launch = joiner->first_launch[name];
    return launch != NO_LAUNCH &&
           !strchr(report->kernels[report->groups[report->configs[launch].group].kernel].name, '(');
}

static bool match_names(struct joiner *joiner)
{
    const struct profile *report = joiner->report;
    struct text name = {0};
    uint32_t *report_names = array_new(report->kernel_count, sizeof *report_names);
    bool ok = report_names != NULL;
    for (uint32_t kernel = 0; ok && kernel < report->kernel_count; kernel++)
        ok = write_plain_name(report->kernels[kernel].name, true, &name) &&
             interner_add(&joiner->names, text_string(&name), name.length, &report_names[kernel]);
    for (uint32_t id = 0; id < report->kernel_count; id++)
        joiner->first_launch[id] = NO_LAUNCH;
    for (uint32_t launch = report->config_count; ok && launch-- > 0;) {
        uint32_t *first = &joiner->first_launch[report_names[report->groups[report->configs[launch].group].kernel]];
        joiner->next_launch[launch] = *first;
        *first = launch;
    }
    for (uint32_t kernel = 0; ok && kernel < joiner->trace->kernel_count; kernel++) {
        uint32_t *id = &joiner->trace_names[kernel];
        *id = NO_NAME;
        ok = write_plain_name(joiner->trace->kernels[kernel].name, true, &name);
        if (!ok || interner_find(&joiner->names, text_string(&name), name.length, id))
            continue;
        ok = write_plain_name(joiner->trace->kernels[kernel].name, false, &name);
        if (interner_find(&joiner->names, text_string(&name), name.length, id) && !is_bare_name(joiner, *id))
            *id = NO_NAME;
    }
    free(report_names);
    text_free(&name);
    return ok;
}

static bool prepare_join(struct joiner *joiner)
{
    const struct profile *report = joiner->report;
    const struct counters *theirs = &report->counters;
    joiner->trace_names = array_new(joiner->trace->kernel_count, sizeof *joiner->trace_names);
    joiner->next_launch = array_new(report->config_count, sizeof *joiner->next_launch);
    joiner->first_launch = array_new(report->kernel_count, sizeof *joiner->first_launch);
    joiner->columns = array_new(theirs->names.count, sizeof *joiner->columns);
    joiner->first_advice = array_new(theirs->row_count, sizeof *joiner->first_advice);
    if (!joiner->trace_names || !joiner->next_launch || !joiner->first_launch || !joiner->columns ||
        !joiner->first_advice)
        return false;
    for (uint32_t column = 0; column < theirs->names.count; column++)
        joiner->columns[column] =
            counters_column_like(&joiner->counters, counters_name(theirs, column), theirs, column);
    for (size_t i = theirs->advice_count; i > 0; i--)
        joiner->first_advice[theirs->advice[i - 1].row] = i;
    return match_names(joiner);
}

static void copy_row(struct joiner *joiner, uint32_t from, double share)
{
    const struct counters *theirs = &joiner->report->counters;
    const uint32_t row = counters_add_row(&joiner->counters, share);
    for (uint32_t column = 0; column < theirs->names.count; column++)
        counters_copy_cell(&joiner->counters, joiner->columns[column], row, theirs, column, from);
    for (size_t i = joiner->first_advice[from]; i > 0 && i <= theirs->advice_count && theirs->advice[i - 1].row == from;
         i++) {
        const struct advice *advice = &theirs->advice[i - 1];
        counters_add_advice(&joiner->counters, row, counters_text(theirs, advice->title),
                            counters_text(theirs, advice->text), advice->speedup_pct);
    }
}

static bool same_where_known(const struct extent *a, const struct extent *b, bool by_size)
{
    return !extent_is_known(a) || !extent_is_known(b) ||
           (by_size ? extent_size(a) == extent_size(b) : memcmp(a, b, sizeof *a) == 0);
}

/* AMD's counter files give sizes and no dimensions. */
static bool are_launched_alike(const struct shape *a, const struct shape *b)
{
    const bool by_size = a->work_items != NO_VALUE && b->work_items != NO_VALUE;
    return (by_size ? a->work_items == b->work_items : same_where_known(&a->grid, &b->grid, false)) &&
           same_where_known(&a->block, &b->block, by_size);
}

/* Adds the rows of the report's launches that match. A dispatch is taken to be their average. */
static void copy_measurements(struct joiner *joiner, uint32_t name, const struct shape *shape)
{
    const struct profile *report = joiner->report;
    const uint32_t first_row = joiner->counters.row_count;
    double calls = 0;
    for (uint32_t i = joiner->first_launch[name]; i != NO_LAUNCH; i = joiner->next_launch[i]) {
        const struct launch_config *launch = &report->configs[i];
        if (!launch->is_measured || !are_launched_alike(&launch->shape, shape))
            continue;
        calls += (double)launch->calls;
        for (uint32_t row = launch->first_row; row < launch->first_row + launch->row_count; row++)
            copy_row(joiner, row, report->counters.shares[row] * (double)launch->calls);
    }
    for (uint32_t row = first_row; row < joiner->counters.row_count; row++)
        joiner->counters.shares[row] /= calls;
}

static double real(int64_t value)
{
    return value == NO_VALUE ? NO_READING : (double)value;
}

/* Everything that decides a launch config's rows. */
struct launch_key {
    int64_t name;
    struct shape shape;
    struct gpu_limits limits;
};

struct launch_fact {
    const char *name;
    double value;
};

static void describe_for_amd(struct counters *counters, uint32_t row, const struct launch_key *key)
{
    const struct shape *shape = &key->shape;
    const struct launch_fact facts[] = {
        {AMD_GRID_SIZE, real(shape->work_items)},
        {AMD_WORKGROUP_SIZE, extent_size(&shape->block)},
        {AMD_LDS, real(shape->static_shared)},
        {AMD_LDS_IS_STATIC, shape->static_shared >= 0 ? shape->dynamic_shared == NO_VALUE : NO_READING},
        {AMD_SCRATCH, real(shape->scratch)},
        {AMD_VGPRS, real(shape->registers)},
        {AMD_AGPRS, real(shape->accumulation_registers)},
        {AMD_SGPRS, real(shape->scalar_registers)},
        {AMD_WORKGROUPS, key->limits.compute_units > 0 ? extent_size(&shape->grid) : NO_READING},
        {AMD_COMPUTE_UNITS, real(key->limits.compute_units)},
        {AMD_GFX, key->limits.gfx != GFX_UNKNOWN ? real(key->limits.gfx) : NO_READING},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const uint32_t column = counters_internal_column(counters, facts[i].name);
        if (isnan(counters_get(counters, column, row)))
            counters_set(counters, column, row, facts[i].value);
    }
    /* A trace may know the whole LDS where the counters that are joined to it do not. */
    if (shape->static_shared >= 0 && shape->dynamic_shared >= 0 &&
        counters_number(counters, AMD_LDS_IS_STATIC, row) == 1) {
        counters_set(counters, counters_find(counters, AMD_LDS), row, real(shape->static_shared));
        counters_set(counters, counters_find(counters, AMD_LDS_IS_STATIC), row, 0);
    }
}

static void describe(struct counters *counters, uint32_t row, const struct launch_key *key)
{
    const struct shape *shape = &key->shape;
    const struct gpu_limits *limits = &key->limits;
    counters_supply(counters, COUNTER_COPY_BYTES, row, real(shape->bytes));
    if (limits->gfx != NO_VALUE)
        describe_for_amd(counters, row, key);
    if (limits->gfx != NO_VALUE || !extent_is_known(&shape->block))
        return;
    const struct launch_fact facts[] = {
        {COUNTER_GRID_SIZE, extent_size(&shape->grid)},
        {COUNTER_BLOCK_SIZE, extent_size(&shape->block)},
        {COUNTER_REGISTERS, real(shape->registers)},
        {COUNTER_STATIC_SHARED, real(shape->static_shared)},
        {COUNTER_DYNAMIC_SHARED, real(shape->dynamic_shared)},
        {COUNTER_LAUNCH_SMS, real(shape->sms)},
        {COUNTER_MAJOR, real(limits->major)},
        {COUNTER_MINOR, real(limits->minor)},
        {COUNTER_SMS, real(limits->sms)},
        {COUNTER_MAX_WARPS, real(limits->warps)},
        {COUNTER_MAX_BLOCKS, real(limits->blocks)},
        {COUNTER_MAX_REGISTERS, real(limits->registers)},
        {COUNTER_MAX_SHARED, real(limits->shared_bytes)},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        counters_supply(counters, facts[i].name, row, facts[i].value);
}

/* With `measured`, the launch config gets rows only if the report has some for it. */
static bool attach_launch(struct joiner *joiner, struct launch_config *launch, bool measured)
{
    const struct group *group = &joiner->trace->groups[launch->group];
    const struct launch_key key = {measured ? joiner->trace_names[group->kernel] : NO_NAME, launch->shape,
                                   joiner->trace->gpus[group->gpu].limits};
    const uint32_t known = joiner->keys.count;
    uint32_t id = 0;
    if (!interner_add(&joiner->keys, &key, sizeof key, &id))
        return false;
    struct rows *rows = &joiner->rows[id];
    if (id == known) {
        rows->first = joiner->counters.row_count;
        if (measured)
            copy_measurements(joiner, (uint32_t)key.name, &key.shape);
        else
            counters_add_row(&joiner->counters, 1);
        rows->count = joiner->counters.row_count - rows->first;
        for (uint32_t row = rows->first; row < joiner->counters.row_count; row++)
            describe(&joiner->counters, row, &key);
    }
    launch->first_row = rows->first;
    launch->row_count = rows->count;
    launch->is_measured = measured && rows->count > 0;
    return true;
}

void launch_counters_derive_occupancy(const struct profile *profile, struct counters *counters)
{
    if (profile_is_of_amd(profile))
        amd_occupancy_derive(counters);
    else
        occupancy_derive(counters);
}

bool launch_counters_attach(struct profile *trace, const struct profile *report, struct error *err)
{
    struct joiner joiner = {
        .trace = trace, .report = report, .rows = array_new((size_t)trace->config_count * 2, sizeof *joiner.rows)};
    for (uint32_t i = 0; i < trace->config_count; i++)
        trace->configs[i].is_measured = false;
    bool ok = joiner.rows && (!report || prepare_join(&joiner));
    /* Measured rows come first, so that the report's many columns need not extend over the other rows. */
    for (struct launch_config *launch = trace->configs; ok && report && launch < trace->configs + trace->config_count;
         launch++)
        ok = joiner.trace_names[trace->groups[launch->group].kernel] == NO_NAME || attach_launch(&joiner, launch, true);
    for (struct launch_config *launch = trace->configs; ok && launch < trace->configs + trace->config_count; launch++)
        ok = launch->is_measured || attach_launch(&joiner, launch, false);
    profile_note_measured(trace);
    launch_counters_derive_occupancy(trace, &joiner.counters);
    counters_free(&trace->counters);
    trace->counters = joiner.counters;
    trace->is_joined = profile_is_measured(trace);
    interner_free(&joiner.names);
    interner_free(&joiner.keys);
    free(joiner.rows);
    free(joiner.trace_names);
    free(joiner.next_launch);
    free(joiner.first_launch);
    free(joiner.columns);
    free(joiner.first_advice);
    return (ok && !trace->counters.failed) || error_no_memory(err);
}

bool launch_counters_complete(struct profile *profile, struct error *err)
{
    struct counters *counters = &profile->counters;
    const bool is_of_amd = profile_is_of_amd(profile);
    for (struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count; launch++) {
        if (!launch->is_measured) {
            launch->first_row = counters_add_row(counters, 1);
            launch->row_count = 1;
        }
        const struct launch_key key = {NO_NAME, launch->shape,
                                       profile->gpus[profile->groups[launch->group].gpu].limits};
        if (is_of_amd || !launch->is_measured)
            describe(counters, launch->first_row, &key);
    }
    launch_counters_derive_occupancy(profile, counters);
    return !counters->failed || error_no_memory(err);
}

void launch_counters_recall_sms(struct profile *profile)
{
    const uint32_t column = counters_find(&profile->counters, COUNTER_LAUNCH_SMS);
    for (struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count; launch++) {
        const double sms =
            launch->is_measured ? NO_READING : counters_get(&profile->counters, column, launch->first_row);
        launch->shape.sms = sms > 0 && sms < LARGEST_WHOLE ? (int64_t)sms : NO_VALUE;
    }
}
