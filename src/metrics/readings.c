#include "metrics/readings.h"

#include <string.h>

#include "base/array.h"
#include "base/list.h"
#include "base/pattern.h"
#include "base/quantile.h"
#include "metrics/accumulator.h"
#include "metrics/summaries.h"
#include "metrics/timed.h"
#include "metrics/trace_readings.h"
#include "os/parallel.h"

struct reader {
    const struct reading_request *request;
    const struct metric_set *set;
    struct sample sample;
    struct reading *list; /* a task each, with its source set */
};

struct reading blank_reading(uint32_t source, int64_t calls)
{
    return (struct reading){
        .source = source,
        .value = NO_READING,
        .lowest = NO_READING,
        .highest = NO_READING,
        .peak = NO_READING,
        .calls = calls,
        .pct = NO_READING,
        .q1 = NO_READING,
        .median = NO_READING,
        .q3 = NO_READING,
        .std_dev = NO_READING,
    };
}

static double combine(const struct reader *reader, const struct accumulator *sums, enum combination combination)
{
    const bool is_plain = reader->request->per_launch && combination == COMBINE_SUM;
    return accumulator_value(sums, combination, is_plain ? AVERAGE_MEAN : reader->request->average);
}

static void fill_reading(const struct reader *reader, const struct accumulator *sums, enum combination combination,
                         bool is_text, struct reading *reading)
{
    *reading = blank_reading(reading->source, sums->calls > 0 ? MAX(llround(sums->calls), 1) : 0);
    if (sums->calls > 0 && is_text) {
        reading->text = sums->lowest == sums->highest
                            ? counters_text(&reader->request->selection->profile->counters, (uint32_t)sums->lowest)
                            : "varies";
    } else if (sums->calls > 0) {
        reading->value = combine(reader, sums, combination);
        reading->lowest = sums->lowest;
        reading->highest = sums->highest;
    }
}

/* Chooses the word that covers the most time. Judging the average instead would call a mix of compute-bound and
 * memory-bound launches neither. */
static void choose_word(const struct reader *reader, const struct metric *metric, struct reading *reading)
{
    double weights[MAX_WORDS] = {0};
    size_t best = 0;
    for (size_t i = 0; i < reader->sample.count; i++) {
        const struct sample_item *item = &reader->sample.items[i];
        const double place = series_at(&metric->values, item->row);
        if (place >= 0 && place < MAX_WORDS && metric->words[(size_t)place] && item->calls > 0)
            weights[(size_t)place] += reader->request->average == AVERAGE_MEAN ? item->calls : fmax(item->ns, 1);
    }
    for (size_t i = 1; i < MAX_WORDS; i++)
        best = weights[i] > weights[best] ? i : best;
    reading->text =
        weights[best] > 0 ? metric->words[best] + (reading->lowest == reading->highest ? strlen(MOSTLY) : 0) : NULL;
    reading->value = reading->lowest = reading->highest = NO_READING;
}

static bool find_quartiles(const struct sample *sample, const struct metric *metric, struct reading *reading,
                           struct error *err)
{
    double *values = array_new_bulk(sample->count, sizeof *values);
    const bool counts_zero = divisor_key(metric->definition) == KEY_PER_OR_ZERO;
    size_t count = 0;
    for (size_t i = 0; values && i < sample->count; i++) {
        const uint32_t row = sample->items[i].row;
        const double divisor = metric->is_ratio ? series_at(&metric->divisors, row) : 1;
        values[count] = series_at(&metric->values, row) / (divisor == 0 && counts_zero ? HUGE_VAL : divisor);
        count += isfinite(values[count]) && sample->items[i].calls > 0 ? 1 : 0;
    }
    if (!values)
        return error_no_memory(err);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - sum / (double)count) * (values[i] - sum / (double)count);
    reading->std_dev = count > 1 ? sqrt(squares / (double)(count - 1)) : NO_READING;
    reading->q1 = quantile_of(values, count, 0.25);
    reading->median = quantile_of(values, count, 0.5);
    reading->q3 = quantile_of(values, count, 0.75);
    free(values);
    return true;
}

/* Weighted, it is the ratio of the sums over the dispatches that have a divisor. A plain mean has no value once a
 * dispatch divides by 0, unless those are to be skipped or to count as 0. */
static void read_ratio(const struct reader *reader, const struct metric *metric, struct reading *reading)
{
    const enum formula_key key = divisor_key(metric->definition);
    struct accumulator sums = NO_SUMS;
    double above = 0;
    double below = 0;
    bool is_infinite = false;
    for (const struct sample_item *item = reader->sample.items; item < reader->sample.items + reader->sample.count;
         item++) {
        const double numerator = series_at(&metric->values, item->row);
        const double divisor = series_at(&metric->divisors, item->row);
        if (!isfinite(numerator) || !isfinite(divisor) || item->calls == 0)
            continue;
        is_infinite |= divisor == 0 && numerator != 0 && key == KEY_PER && reader->request->average == AVERAGE_MEAN;
        if (divisor == 0 && key == KEY_PER_OR_ZERO)
            accumulate(&sums, 0, item->calls, 0);
        if (divisor == 0)
            continue;
        above += numerator * item->calls;
        below += divisor * item->calls;
        accumulate(&sums, numerator / divisor, item->calls, 0);
    }
    fill_reading(reader, &sums, COMBINE_MEAN, false, reading);
    if (reader->request->average == AVERAGE_WEIGHTED && sums.calls > 0)
        reading->value = below != 0 ? above / below : key == KEY_PER_OR_ZERO ? 0 : NO_READING;
    else if (is_infinite)
        reading->value = NO_READING;
    reading->highest = is_infinite ? NO_READING : reading->highest;
}

static bool read_summaries(const struct reader *reader, const struct metric *metric, struct reading *reading,
                           struct error *err)
{
    struct summary_results results;
    const bool ok = summaries_evaluate(metric, &reader->sample, reader->request->per_launch, &results, err);
    const double *figures = results.statistics;
    *reading = (struct reading){
        .source = reading->source,
        .value = figures[STATISTIC_VALUE],
        .lowest = figures[STATISTIC_MIN],
        .highest = figures[STATISTIC_MAX],
        .peak = isnan(figures[STATISTIC_PEAK]) ? metric->peaks.rest : figures[STATISTIC_PEAK],
        .calls = llround(results.calls),
        .pct = figures[STATISTIC_PCT],
        .q1 = figures[STATISTIC_Q1],
        .median = figures[STATISTIC_MEDIAN],
        .q3 = figures[STATISTIC_Q3],
        .std_dev = figures[STATISTIC_STD_DEV],
        .has_clamped = results.has_clamped,
    };
    return ok;
}

static bool read_launches(const struct reader *reader, const struct metric *metric, struct reading *reading,
                          struct error *err)
{
    const enum combination combination = metric->definition->combination;
    struct accumulator sums = metric->is_ratio ? NO_SUMS
                                               : add_up_weighted(&reader->sample, metric->values, metric->weights,
                                                                 MAX_ALTERNATIVES, metric->is_plain_counter);
    if (metric->inputs && sums.calls > 0 && !add_up_timed(reader->request, metric, &sums, err))
        return false;
    fill_reading(reader, &sums, combination, metric->is_text, reading);
    if (metric->is_ratio && !series_is_missing(&metric->values))
        read_ratio(reader, metric, reading);
    if (reading->calls > 0 && metric->table && metric->table->has_quartiles &&
        !find_quartiles(&reader->sample, metric, reading, err))
        return false;
    if (reading->calls > 0 && metric->words[0])
        choose_word(reader, metric, reading);
    if (reading->calls > 0 && metric->peaks.length > 0) {
        sums = add_up_weighted(&reader->sample, metric->peaks, metric->weights, MAX_ALTERNATIVES, false);
        reading->peak = combine(reader, &sums, combination);
    } else {
        reading->peak = metric->peaks.rest;
    }
    return true;
}

static bool read_metric(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct reader *reader = context;
    struct reading *reading = &reader->list[task];
    const struct metric *metric = &reader->set->list[reading->source];
    const bool ok =
        metric->summaries ? read_summaries(reader, metric, reading, err) : read_launches(reader, metric, reading, err);
    if (metric->table && metric->table->is_rounded)
        reading->value = nearbyint(reading->value);
    return ok;
}

bool read_one(const struct reading_request *request, const struct metric_set *set, uint32_t place,
              const struct sample *sample, struct reading *out, struct error *err)
{
    *out = blank_reading(place, 0);
    return read_metric(&(struct reader){request, set, *sample, out}, 0, 0, err);
}

static bool read_counter(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct reader *reader = context;
    const struct counters *counters = &reader->request->selection->profile->counters;
    struct reading *reading = &reader->list[task];
    const struct counter_rule rule = counter_rule(counters, reading->source);
    const struct series weight =
        series_of_counter(counters, rule.weight ? counters_find(counters, rule.weight) : NO_COUNTER);
    const struct accumulator sums =
        add_up_weighted(&reader->sample, series_of_counter(counters, reading->source), &weight, 1, true);
    fill_reading(reader, &sums, rule.combination, counters->columns[reading->source].is_text, reading);
    return true;
}

/* A few dispatches are read sooner than threads are started, which counts where thousands of kernels are read. */
static bool read_each(struct reader *reader, size_t count, parallel_task *read, struct error *err)
{
    enum { FEW_CALLS = 64 };
    if (reader->sample.calls > FEW_CALLS || reader->sample.count > FEW_CALLS)
        return parallel_run(count, read, reader, reader->request->progress, err);
    bool ok = !progress_cancelled(reader->request->progress) || error_cancelled(err);
    for (size_t task = 0; ok && task < count; task++)
        ok = read(reader, task, 0, err);
    return ok;
}

/* Fills the readings that `out` lists, and keeps those that some dispatch had. */
static bool run_readers(const struct reading_request *request, const struct metric_set *set, parallel_task *read,
                        bool keeps_empty, struct readings *out, struct error *err)
{
    struct reader reader = {.request = request, .set = set, .list = out->list};
    const bool ok = sample_gather(request->selection, request->scope, request->progress, &reader.sample, err) &&
                    read_each(&reader, out->count, read, err);
    out->calls = reader.sample.calls;
    out->total = reader.sample.total;
    out->measured_total = reader.sample.measured_total;
    sample_free(&reader.sample);
    size_t kept = 0;
    for (size_t i = 0; ok && i < out->count; i++) {
        if (out->list[i].calls > 0 || (keeps_empty && out->calls > 0 && set->list[out->list[i].source].id))
            out->list[kept++] = out->list[i];
    }
    out->count = kept;
    return ok;
}

static int compare_values_descending(const void *first, const void *second)
{
    const struct reading *a = first;
    const struct reading *b = second;
    return a->value != b->value ? COMPARE(b->value, a->value) : COMPARE(a->source, b->source);
}

static void rank_tables(struct readings *readings, const struct metric_set *set)
{
    for (size_t first = 0, end = 0; first < readings->count; first = end) {
        const struct definition *table = set->list[readings->list[first].source].table;
        double sum = 0;
        for (; end < readings->count && set->list[readings->list[end].source].table == table; end++)
            sum += readings->list[end].value;
        for (size_t i = first; table->is_ranked && i < end; i++)
            readings->list[i].peak = isnan(readings->list[i].peak) ? sum : readings->list[i].peak;
        if (table->is_ranked && !isnan(sum))
            qsort(readings->list + first, end - first, sizeof *readings->list, compare_values_descending);
    }
}

static bool is_chosen(const struct metric *metric, const struct metric_choice *choice)
{
    if (!metric->table || metric->table->source != SOURCE_COUNTERS)
        return false;
    if (!metric_is_of_channel(metric) || choice->lists_channels)
        return metric_is_in_blocks(metric, choice->blocks) || metric_is_among(metric, choice->ids);
    for (struct list_item id = {.text = choice->ids}; list_next(&id, ",");) {
        if (memchr(id.text, '.', id.length) && metric_has_id(metric, id.text, id.length))
            return true;
    }
    return false;
}

bool read_metrics(const struct reading_request *request, const struct metric_set *set,
                  const struct metric_choice *choice, struct readings *out, struct error *err)
{
    *out = (struct readings){.list = array_new(set->count, sizeof *out->list)};
    if (!out->list)
        return error_no_memory(err);
    const bool keeps_empty =
        choice->keeps_empty && set->context.vendor == VENDOR_AMD && profile_is_measured(request->selection->profile);
    /* Panels, and metrics that are asked for by number, keep the vendor's order. The rest go block by block, and
     * then come the unlisted tables, which repeat names. */
    const bool is_in_own_order = *choice->ids || set->config_dir;
    for (enum metric_block block = 0; block <= (is_in_own_order ? 0 : BLOCK_COUNT); block++) {
        for (uint32_t i = 0; i < set->count; i++) {
            const struct metric *metric = &set->list[i];
            if (is_chosen(metric, choice) &&
                (is_in_own_order || (metric->table->is_unlisted ? BLOCK_COUNT : metric->block) == block) &&
                (keeps_empty || metric->summaries || !series_is_missing(&metric->values)))
                out->list[out->count++].source = i;
        }
    }
    if (!run_readers(request, set, read_metric, keeps_empty, out, err))
        return false;
    rank_tables(out, set);
    return add_trace_readings(request, set, choice->blocks, out, err);
}

bool read_some(const struct reading_request *request, const struct metric_set *set,
               bool (*is_wanted)(const struct metric *metric), struct readings *out, struct error *err)
{
    *out = (struct readings){.list = array_new(set->count, sizeof *out->list)};
    for (uint32_t i = 0; out->list && i < set->count; i++) {
        if (is_wanted(&set->list[i]) && !series_is_missing(&set->list[i].values))
            out->list[out->count++].source = i;
    }
    return out->list ? run_readers(request, set, read_metric, false, out, err) : error_no_memory(err);
}

/* Adds a reading for each name that the pattern, unless NULL, finds. Their sources count from `first`. */
static bool list_by_name(const struct interner *names, uint32_t first, struct pattern *pattern, struct readings *out,
                         struct error *err)
{
    uint32_t *by_name = interner_sorted(names);
    bool ok = by_name || error_no_memory(err);
    for (uint32_t i = 0; ok && i < names->count; i++) {
        struct pattern_match match = {.found = true};
        ok = !pattern || pattern_search(pattern, interner_key(names, by_name[i]), &match, err);
        if (ok && match.found)
            out->list[out->count++].source = first + by_name[i];
    }
    free(by_name);
    return ok;
}

static bool read_sampled(const struct reading_request *request, struct pattern *pattern, struct readings *out,
                         struct error *err)
{
    const uint32_t first_source = request->selection->profile->counters.names.count;
    struct sampled_sum *sums = NULL;
    size_t kept = out->count;
    const bool ok = list_by_name(&request->samples->names, first_source, pattern, out, err) &&
                    sampled_gather(request->samples, request->selection, request->scope, request->progress, &sums,
                                   &out->sampled, err);
    for (size_t i = kept; ok && i < out->count; i++) {
        const struct sampled_sum *sum = &sums[out->list[i].source - first_source];
        struct reading reading = blank_reading(out->list[i].source, out->sampled.dispatches);
        reading.value = sampled_mean(sum);
        reading.lowest = sum->lowest;
        reading.highest = sum->highest;
        reading.samples = sum->count;
        if (sum->count > 0)
            out->list[kept++] = reading;
    }
    out->count = kept;
    free(sums);
    return ok;
}

bool read_counters(const struct reading_request *request, const char *search, struct readings *out, struct error *err)
{
    const struct counters *counters = &request->selection->profile->counters;
    const size_t sampled_count = request->samples ? request->samples->names.count : 0;
    struct pattern *pattern = NULL;
    *out = (struct readings){.list = array_new(counters->names.count + sampled_count, sizeof *out->list)};
    bool ok = (out->list || error_no_memory(err)) &&
              (!search || pattern_compile(search, PATTERN_SMART_CASE, &pattern, err)) &&
              list_by_name(&counters->names, 0, pattern, out, err);
    size_t kept = 0;
    for (size_t i = 0; ok && i < out->count; i++) {
        if (!counters->columns[out->list[i].source].is_internal &&
            !counter_is_false_total(counters, out->list[i].source))
            out->list[kept++] = out->list[i];
    }
    out->count = kept;
    ok = ok && run_readers(request, NULL, read_counter, false, out, err) &&
         (sampled_count == 0 || read_sampled(request, pattern, out, err));
    pattern_free(pattern);
    return ok;
}

void readings_free(struct readings *readings)
{
    free(readings->list);
    *readings = (struct readings){0};
}

bool find_missing_sections(const struct readings *readings, const struct metric_set *set, enum metric_block block,
                           struct text *sections)
{
    bool has_any = false;
    for (const struct definition *table = set->definitions.list; table < set->definitions.list + set->definitions.count;
         table++) {
        const char *collect = table->texts[KEY_COLLECT];
        if (table->kind != DEFINE_TABLE || table->block != block || !collect ||
            (table->vendor != ANY_VENDOR && table->vendor != set->context.vendor))
            continue;
        bool has_reading = false;
        for (size_t i = 0; i < readings->count; i++)
            has_reading |= set->list[readings->list[i].source].table == table;
        has_any |= has_reading;
        for (struct list_item section = {.text = collect}; !has_reading && list_next(&section, " ");) {
            if (!list_has(text_string(sections), " ", section.text, section.length))
                text_printf(sections, "%s%.*s", sections->length > 0 ? " " : "", (int)section.length, section.text);
        }
    }
    return has_any;
}
