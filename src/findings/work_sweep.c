/* One pass over the dispatches: how long each kind of work runs alone, and what follows what on a stream. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "findings/survey.h"
#include "names/copy_names.h"
#include "profile/streams.h"

enum { MOST_AROUND_SOFTMAX = 8 }; /* kernels that scale, mask, cast and drop out between attention's products */

enum { TRANSFER_KINDS = WORK_PAGEABLE_COPY - WORK_COMMUNICATION + 1 };

/* The dispatches that have started, of which some may still run. */
struct running {
    int64_t end;       /* the latest */
    int64_t other_end; /* the latest of any other class */
    uint32_t class;
    int64_t *credit; /* of the dispatch with the latest end; NULL if that is not selected */
};

/* Work that is filtered out still hides other work, or a filter would make hidden time look exposed. */
struct gpu_sweep {
    int64_t done; /* the time up to which all is credited */
    struct running kernels, transfers[TRANSFER_KINDS];
    struct running all; /* each dispatch is a class of its own */
    int64_t *one_off; /* the survey's, if the dispatch with the latest end is selected and outside the steady period */
};

struct stream_sweep {
    enum work_kind last_kind;
    uint32_t last_kernel;
    int64_t pending; /* of the last kernel, if it is elementwise and in no chain yet */
    /* Since the last product. */
    bool follows_product;
    uint32_t between;
    int64_t softmax, elementwise;
};

struct sweep {
    struct survey *survey;
    struct gpu_sweep *gpus;
    struct streams streams;
    struct stream_sweep *of_streams;
};

static enum work_kind kind_of_kernel(struct survey *survey, uint32_t kernel)
{
    static const struct {
        const char *category;
        enum work_kind kind;
    } kinds[] = {{"elementwise", WORK_ELEMENTWISE}, {"copy", WORK_ELEMENTWISE},   {"activation", WORK_POINTWISE},
                 {"reduce", WORK_POINTWISE},        {"softmax", WORK_SOFTMAX},    {"gemm", WORK_PRODUCT},
                 {"conv", WORK_CONVOLUTION},        {"comm", WORK_COMMUNICATION}, {"memory", WORK_DEVICE_MEMORY}};
    const struct categories *categories = survey->selection->categories;
    const char *category = categories->rules->categories[categories->verdicts[kernel].category];
    const char *name = survey->profile->kernels[kernel].name;
    struct copy_name copy;
    if (copy_name_parse(name, &copy) && strstr(copy.direction, "Host") && strstr(copy.direction, "Device"))
        return copy.source == MEMORY_PAGEABLE || copy.destination == MEMORY_PAGEABLE ? WORK_PAGEABLE_COPY
                                                                                     : WORK_HOST_COPY;
    size_t i = 0;
    while (i < COUNT_OF(kinds) && strcmp(kinds[i].category, category) != 0)
        i++;
    if (i == COUNT_OF(kinds) ||
        (kinds[i].kind == WORK_ELEMENTWISE && rule_matches(&survey->rules, "unfused", "unless", name)))
        return WORK_OTHER;
    if (kinds[i].kind == WORK_SOFTMAX && rule_matches(&survey->rules, "unfused attention", "unless", name))
        return WORK_POINTWISE;
    return kinds[i].kind;
}

/* Launch configs are in the order of their kernels. */
static void sort_launches(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    enum work_kind kind = WORK_OTHER;
    for (uint32_t launch = 0, last = NO_SUBJECT; launch < profile->config_count; launch++) {
        const struct launch_config *config = &profile->configs[launch];
        const uint32_t kernel = profile->groups[config->group].kernel;
        kind = kernel == last ? kind : kind_of_kernel(survey, kernel);
        last = kernel;
        const bool is_pageable =
            config->shape.source == MEMORY_PAGEABLE || config->shape.destination == MEMORY_PAGEABLE;
        /* Half of a copy between two GPUs that goes through the host is no copy of the program's. */
        const bool is_staged = config->shape.source == MEMORY_DEVICE && config->shape.destination == MEMORY_DEVICE;
        survey->kinds[launch] = (uint8_t)(kind != WORK_HOST_COPY ? kind
                                          : is_pageable          ? WORK_PAGEABLE_COPY
                                          : is_staged            ? WORK_DEVICE_MEMORY
                                                                 : kind);
    }
}

static void credit_alone(const struct running *running, int64_t from, int64_t to)
{
    from = MAX(from, running->other_end);
    to = MIN(to, running->end);
    if (running->credit && to > from)
        *running->credit += to - from;
}

static void credit_until(const struct selection *selection, struct gpu_sweep *gpu, int64_t time)
{
    const int64_t from = MAX(gpu->done, selection->from);
    const int64_t to = MIN(time, selection->to);
    int64_t transfers_end = from;
    for (size_t kind = TRANSFER_KINDS; kind-- > 0;) {
        credit_alone(&gpu->transfers[kind], MAX(transfers_end, gpu->kernels.end), to);
        transfers_end = MAX(transfers_end, gpu->transfers[kind].end);
    }
    credit_alone(&gpu->kernels, transfers_end, to);
    credit_alone(&gpu->all, from, to);
    if (gpu->one_off && MIN(to, gpu->all.end) > from)
        *gpu->one_off += MIN(to, gpu->all.end) - from;
    gpu->done = time;
}

static void enter(struct running *running, uint32_t class, int64_t end, int64_t *credit)
{
    if (end > running->end)
        *running = (struct running){end, class == running->class ? running->other_end : running->end, class, credit};
    else if (class != running->class)
        running->other_end = MAX(running->other_end, end);
}

/* Products and convolutions have the same remedies, so neither hides the other. */
static uint32_t class_of(enum work_kind kind, uint32_t kernel)
{
    return kind == WORK_OTHER ? WORK_KIND_COUNT + kernel : kind == WORK_CONVOLUTION ? WORK_PRODUCT : kind;
}

static void follow_attention(struct chains *chains, struct stream_sweep *stream, enum work_kind kind, int64_t duration)
{
    if (kind == WORK_PRODUCT && stream->follows_product && stream->softmax > 0) {
        chains->attention_count++;
        chains->softmax += stream->softmax;
        chains->around_softmax += stream->elementwise;
    }
    if (kind == WORK_PRODUCT) {
        stream->follows_product = true;
        stream->between = 0;
        stream->softmax = stream->elementwise = 0;
    } else if ((kind != WORK_SOFTMAX && kind != WORK_ELEMENTWISE) || ++stream->between > MOST_AROUND_SOFTMAX) {
        stream->follows_product = false;
    } else {
        *(kind == WORK_SOFTMAX ? &stream->softmax : &stream->elementwise) += duration;
    }
}

static bool is_fusible(enum work_kind kind)
{
    return kind == WORK_ELEMENTWISE || kind == WORK_POINTWISE || kind == WORK_SOFTMAX;
}

/* A loop over one kernel is no chain. `duration` is 0 for work that is not selected. */
static void follow(struct chains *chains, struct stream_sweep *stream, enum work_kind kind, uint32_t kernel,
                   int64_t duration)
{
    const bool is_chained = is_fusible(kind) && is_fusible(stream->last_kind) && kernel != stream->last_kernel;
    const int64_t own = kind == WORK_ELEMENTWISE ? duration : 0;
    chains->chained += is_chained ? stream->pending + own : 0;
    stream->pending = is_chained ? 0 : own;
    stream->last_kind = kind;
    stream->last_kernel = kernel;
    follow_attention(chains, stream, kind, duration);
}

static void add_to_step(struct survey *survey, uint32_t row, uint32_t launch, int64_t duration)
{
    const uint32_t step = survey->contexts ? survey->contexts->of_dispatch[row].step : NO_STEP;
    if (step == NO_STEP)
        return;
    const uint64_t mixed = (launch + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
    survey->steps[step].compute += duration;
    survey->steps[step].signature += mixed ^ mixed >> 29;
}

static void take_dispatch(struct sweep *sweep, const struct index_block *block, uint32_t row)
{
    struct survey *survey = sweep->survey;
    const struct selection *selection = survey->selection;
    const uint32_t launch = block_launch_at(block, row - block->first);
    const uint32_t group_index = survey->profile->launch_groups[launch];
    const struct group *group = &survey->profile->groups[group_index];
    const enum work_kind kind = survey->kinds[launch];
    const int64_t start = block_start_at(block, row - block->first);
    const int64_t end = start + block_duration_at(block, row - block->first);
    const bool is_selected = selection->group_selected[group_index] && selection_passes(selection, row);
    const int64_t duration = is_selected ? MIN(end, selection->to) - MAX(start, selection->from) : 0;
    struct launch_sums *sums = &survey->launches[launch];
    sums->calls += is_selected;
    sums->total += duration;

    struct gpu_sweep *gpu = &sweep->gpus[group->gpu];
    credit_until(selection, gpu, start);
    const enum period period = survey_period_of(survey, row, start);
    const bool is_transfer = kind >= WORK_COMMUNICATION && kind <= WORK_PAGEABLE_COPY;
    enter(is_transfer ? &gpu->transfers[kind - WORK_COMMUNICATION] : &gpu->kernels, class_of(kind, group->kernel), end,
          is_selected ? &sums->alone[period] : NULL);
    if (end > gpu->all.end)
        gpu->one_off = is_selected && period != PERIOD_STEADY ? &survey->one_off : NULL;
    enter(&gpu->all, row, end, is_selected ? &sums->solo[period] : NULL);
    if (kind >= WORK_HOST_COPY)
        return;
    follow(&survey->chains, &sweep->of_streams[sweep->streams.of_group[group_index]], kind, group->kernel, duration);
    if (is_selected && kind != WORK_COMMUNICATION)
        add_to_step(survey, row, launch, duration);
}

static bool sweep_dispatches(struct survey *survey, struct error *err)
{
    const struct profile *profile = survey->profile;
    struct sweep sweep = {survey, array_new(profile->gpu_count, sizeof *sweep.gpus),
                          .of_streams = array_new(profile->group_count, sizeof *sweep.of_streams)};
    bool ok = (sweep.gpus && sweep.of_streams && streams_list(profile, &sweep.streams)) || error_no_memory(err);
    const struct running none = {INT64_MIN, INT64_MIN, NO_SUBJECT, NULL};
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        sweep.gpus[gpu] = (struct gpu_sweep){INT64_MIN, none, {none, none, none}, none, NULL};
    for (uint32_t number = 0; ok && number < profile->block_count; number++) {
        const struct index_block *block = profile_block(profile, number);
        for (uint32_t row = block->first; row < block->first + block->count; row++)
            take_dispatch(&sweep, block, row);
        ok = !progress_cancelled(survey->request->progress) || error_cancelled(err);
    }
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        credit_until(survey->selection, &sweep.gpus[gpu], INT64_MAX);
    free(sweep.gpus);
    free(sweep.of_streams);
    streams_free(&sweep.streams);
    return ok;
}

bool survey_work(struct survey *survey, struct error *err)
{
    const struct profile *profile = survey->profile;
    survey->kinds = array_new(profile->config_count, sizeof *survey->kinds);
    survey->launches = array_new(profile->config_count, sizeof *survey->launches);
    if (!survey->kinds || !survey->launches)
        return error_no_memory(err);
    sort_launches(survey);
    if (!profile->is_summary && !sweep_dispatches(survey, err))
        return false;
    for (uint32_t launch = 0; launch < profile->config_count; launch++) {
        const struct launch_config *config = &profile->configs[launch];
        struct launch_sums *sums = &survey->launches[launch];
        if (profile->is_summary && survey->selection->group_selected[config->group])
            *sums = (struct launch_sums){.calls = config->calls, .total = config->total};
        /* Without a timeline, all work counts as running alone. */
        if (!survey->contexts)
            sums->alone[PERIOD_STEADY] = sums->solo[PERIOD_STEADY] = sums->total;
    }
    return true;
}
