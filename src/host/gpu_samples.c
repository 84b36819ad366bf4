#include "host/gpu_samples.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/attribution.h"

#define SHARE_OF_PEAK " [Throughput %]"

const char *sampled_unit(const char *name)
{
    /* Even where the name says MHz. */
    if (strstr(name, "Clock Frequency"))
        return "hz";
    return string_ends_with(name, SHARE_OF_PEAK) || (!strchr(name, '[') && !strstr(name, "Requests to")) ? "%" : "";
}

bool sampled_name_is(const char *name, const char *wanted)
{
    for (; *name && *wanted; name++, wanted++) {
        if ((isalnum((unsigned char)*name) ? tolower((unsigned char)*name) : '_') != tolower((unsigned char)*wanted))
            return false;
    }
    return !*wanted && (!*name || strcmp(name, SHARE_OF_PEAK) == 0);
}

struct gatherer {
    const struct profile *profile;
    struct gpu_samples *out;
};

/* False if they do not rise, or do not fit the profile's clock. */
static bool move_times(const int64_t *times, size_t count, int64_t shift, int64_t *out)
{
    for (size_t i = 0; i < count; i++) {
        if (__builtin_add_overflow(times[i], shift, &out[i]) || !time_is_plausible(out[i]) ||
            (i > 0 && out[i] <= out[i - 1]))
            return false;
    }
    out[count] = END_OF_SAMPLES;
    return true;
}

/* A GPU without work has no dispatch that its samples could be of. */
static bool add_source(void *context, const struct host_source *source, uint32_t number, struct error *err)
{
    (void)number;
    const struct gatherer *gatherer = context;
    const struct host_events *events = &source->events;
    struct gpu_samples *out = gatherer->out;
    const struct host_metric *last = NULL;
    for (const struct host_metric *metric = events->metrics; metric < events->metrics + events->metric_count;
         metric++) {
        struct sampled_series series = {host_source_find_gpu(gatherer->profile, source, metric->gpu), 0, 0,
                                        out->value_count, metric->count};
        if (series.gpu == gatherer->profile->gpu_count || metric->count == 0)
            continue;
        if (out->time_count + metric->count + 1 >= NO_SAMPLE ||
            !interner_add_valid(&out->names, interner_key(&events->texts, metric->name), &series.name) ||
            !array_reserve(&out->series, &out->series_capacity, out->series_count + 1, sizeof series) ||
            !array_reserve(&out->times, &out->time_capacity, out->time_count + metric->count + 1, sizeof *out->times) ||
            !array_reserve(&out->values, &out->value_capacity, out->value_count + metric->count, sizeof *out->values))
            return error_no_memory(err);
        if (!last || last->gpu != metric->gpu || last->first_time != metric->first_time ||
            last->count != metric->count) {
            if (!move_times(events->sample_times + metric->first_time, metric->count, source->shift,
                            out->times + out->time_count))
                return error_set(err, "the samples of its GPU metrics have impossible times");
            out->time_count += (size_t)metric->count + 1;
        }
        last = metric;
        series.first_time = out->time_count - metric->count - 1;
        memcpy(out->values + out->value_count, events->sample_values + metric->first_value,
               metric->count * sizeof *out->values);
        out->value_count += metric->count;
        out->series[out->series_count++] = series;
    }
    return true;
}

/* Where a walk over one GPU's dispatches stands. */
struct cursor {
    const struct sampled_series *series; /* NULL if no samples follow */
    size_t place;
    int64_t period;
    int64_t latest_end;
    uint32_t latest_row;
};

/* Moves on to the GPU's first stretch of samples that does not end before `time`. */
static void find_stretch(const struct gpu_samples *samples, uint32_t gpu, int64_t time, struct cursor *cursor)
{
    cursor->series = NULL;
    for (const struct sampled_series *series = samples->series; series < samples->series + samples->series_count;
         series++) {
        if (series->gpu == gpu && samples->times[series->first_time + series->count - 1] >= time &&
            (!cursor->series || samples->times[series->first_time] < samples->times[cursor->series->first_time]))
            cursor->series = series;
    }
    cursor->place = cursor->series ? cursor->series->first_time : 0;
    cursor->period = cursor->series ? series_period(samples, cursor->series) : cursor->period;
}

static bool place_dispatches(const struct profile *profile, struct gpu_samples *out)
{
    struct cursor *cursors = array_new(profile->gpu_count, sizeof *cursors);
    out->doubts = array_new(profile->dispatch_count, sizeof *out->doubts);
    const bool ok = cursors && out->doubts && need_column(profile, &out->first_samples, NO_SAMPLE);
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++) {
        cursors[gpu].latest_end = INT64_MIN;
        find_stretch(out, gpu, INT64_MIN, &cursors[gpu]);
    }
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const uint32_t gpu = profile_group_of(profile, row)->gpu;
        const int64_t start = dispatch_start(profile, row);
        struct cursor *cursor = &cursors[gpu];
        if (cursor->series && out->times[cursor->series->first_time + cursor->series->count - 1] < start)
            find_stretch(out, gpu, start, cursor);
        while (cursor->series && out->times[cursor->place] < start)
            cursor->place++;
        out->first_samples[row] = cursor->series ? (uint32_t)cursor->place : NO_SAMPLE;
        out->doubts[row] |= dispatch_duration(profile, row) < cursor->period ? DOUBT_SHORT : 0;
        if (start < cursor->latest_end) {
            out->doubts[row] |= DOUBT_OVERLAPPED;
            out->doubts[cursor->latest_row] |= DOUBT_OVERLAPPED;
        }
        cursor->latest_row = start + dispatch_duration(profile, row) > cursor->latest_end ? row : cursor->latest_row;
        cursor->latest_end = MAX(cursor->latest_end, start + dispatch_duration(profile, row));
    }
    free(cursors);
    return ok;
}

static bool is_promising(const struct profile *profile)
{
    return profile->recording.has_gpu_samples && profile->has_starts;
}

static bool build(const struct profile *profile, struct progress *progress, void *result, struct error *err)
{
    struct gpu_samples *out = result;
    return !is_promising(profile) ||
           (profile_each_host_source(profile, progress, add_source, &(struct gatherer){profile, out}, err) &&
            (out->series_count == 0 || place_dispatches(profile, out) || error_no_memory(err)));
}

static void release(void *built)
{
    struct gpu_samples *samples = built;
    interner_free(&samples->names);
    free(samples->series);
    free(samples->times);
    free(samples->values);
    free(samples->first_samples);
    free(samples->doubts);
}

const struct derivation gpu_samples_derivation = {sizeof(struct gpu_samples), build, release, is_promising, NULL};
