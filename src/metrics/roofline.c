#include "metrics/roofline.h"

#include <string.h>
#include <strings.h>

#include "base/list.h"
#include "base/radix.h"

bool roofline_list_has(const char *list, const char *name)
{
    for (struct list_item item = {.text = list}; list_next(&item, ", ");) {
        /* A single word, such as "tensor", also stands for the names that go on after an underscore. */
        const bool is_one_word = !memchr(item.text, '_', item.length);
        if (strncasecmp(item.text, name, item.length) == 0 &&
            (name[item.length] == '\0' || (name[item.length] == '_' && is_one_word)))
            return true;
    }
    return list == NULL;
}

bool roofline_chooses(const char *list, const struct metric *metric)
{
    for (struct list_item item = {.text = list}; list_next(&item, ", ");) {
        if (list_has(metric->definition->texts[KEY_ALIAS], " ", item.text, item.length))
            return true;
    }
    return list ? roofline_list_has(list, metric->name) : !metric->definition->is_unlisted;
}

const char *point_data_type(const struct metric_set *set, const struct roof_point *point)
{
    return point_is_estimated(point) ? math_names[point->work - FIRST_ESTIMATED] : set->list[point->work].name;
}

const char *point_level(const struct metric_set *set, const struct roof_point *point)
{
    return point_is_estimated(point) ? ESTIMATED_LEVEL : set->list[point->traffic].name;
}

bool roofs_are_measured(const struct metric_set *set)
{
    return set->context.system && *system_text(set->context.system, "HBMBw" MEASURED_PEAK);
}

const char *roofs_origin(const struct metric_set *set)
{
    if (set->context.vendor != VENDOR_AMD)
        return "";
    return roofs_are_measured(set) ? "measured" : "nominal";
}

bool point_is_above_roof(const struct roof_point *point)
{
    return point->flops > roof_of(point) * 1.00005;
}

double roof_of(const struct roof_point *point)
{
    const double by_traffic = point->intensity * point->peak_bytes;
    return isnan(point->peak_flops) || by_traffic > point->peak_flops ? point->peak_flops : by_traffic;
}

struct plotter {
    const struct reading_request *request;
    const struct metric_set *set;
    struct roofline *out;
    struct pair {
        uint32_t work, traffic;
    } * pairs;
    size_t pair_count, pair_capacity;
    struct sample one; /* of the dispatch in hand */
};

/* Adds up work, bytes and time, and only then divides. Launches that lack either count for nothing. */
static bool add_point(struct plotter *plotter, struct pair pair, const struct sample_item *items, size_t count,
                      uint32_t dispatch)
{
    const struct metric *work = &plotter->set->list[pair.work];
    const struct metric *traffic = &plotter->set->list[pair.traffic];
    /* rocprof-compute's points are ratios of sums whatever its tables show. */
    const bool is_plain = plotter->request->average == AVERAGE_MEAN && plotter->set->context.vendor != VENDOR_AMD;
    struct roof_point sums = {items[0].kernel, dispatch, pair.work, pair.traffic, 0, 0, 0, 0, false};
    double weight = 0;
    double idle_weight = 0; /* of launches without work, whose mix of data types has no peak */
    double bytes = 0;
    for (const struct sample_item *item = items; item < items + count; item++) {
        const double flops = series_at(&work->values, item->row);
        const double rate = series_at(&traffic->values, item->row);
        const double share = is_plain ? item->calls : item->ns;
        if (!isfinite(flops) || !isfinite(rate) || share == 0 || (is_plain && rate == 0))
            continue;
        weight += share;
        bytes += share * rate;
        sums.flops += share * flops;
        sums.intensity += is_plain ? share * flops / rate : 0;
        const bool is_idle = flops == 0 && isnan(series_at(&work->peaks, item->row));
        idle_weight += is_idle ? share : 0;
        sums.peak_flops += is_idle ? 0 : share * series_at(&work->peaks, item->row);
        sums.peak_bytes += share * series_at(&traffic->peaks, item->row);
    }
    struct roofline *out = plotter->out;
    if (!(sums.flops > 0 && bytes > 0))
        return true;
    if (!array_reserve(&out->points, &out->capacity, out->count + 1, sizeof sums))
        return false;
    sums.intensity = is_plain ? sums.intensity / weight : sums.flops / bytes;
    sums.flops /= weight;
    sums.peak_flops =
        sums.peak_flops > 0 && isfinite(sums.peak_flops) ? sums.peak_flops / (weight - idle_weight) : NO_READING;
    sums.peak_bytes = sums.peak_bytes > 0 && isfinite(sums.peak_bytes) ? sums.peak_bytes / weight : NO_READING;
    out->points[out->count++] = sums;
    return true;
}

static bool add_points(struct plotter *plotter, const struct sample_item *items, size_t count, uint32_t dispatch,
                       struct error *err)
{
    for (size_t i = 0; i < plotter->pair_count; i++) {
        if (!add_point(plotter, plotter->pairs[i], items, count, dispatch))
            return error_no_memory(err);
    }
    return !progress_cancelled(plotter->request->progress) || error_cancelled(err);
}

static bool plot_dispatch(void *context, uint32_t dispatch, struct error *err)
{
    struct plotter *plotter = context;
    const struct profile *profile = plotter->request->selection->profile;
    plotter->one.count = 0;
    /* A dispatch with no duration still has rates, so it gets a weight of 1 ns. */
    if (!sample_add(&plotter->one, profile, dispatch_launch(profile, dispatch), 1,
                    MAX(dispatch_duration(profile, dispatch), 1)))
        return error_no_memory(err);
    return add_points(plotter, plotter->one.items, plotter->one.count, dispatch, err);
}

static bool plot_dispatches(struct plotter *plotter, struct error *err)
{
    const struct reading_request *request = plotter->request;
    const struct profile *profile = request->selection->profile;
    uint8_t *measured = array_new(profile->group_count, 1);
    for (uint32_t i = 0; measured && i < profile->config_count; i++)
        measured[profile->configs[i].group] |= profile->configs[i].is_measured;
    const bool ok = measured ? visit_dispatches(request->selection, request->scope, measured, request->progress,
                                                plot_dispatch, plotter, err)
                             : error_no_memory(err);
    free(measured);
    sample_free(&plotter->one);
    return ok;
}

static bool plot_kernels(struct plotter *plotter, struct error *err)
{
    const struct reading_request *request = plotter->request;
    struct sample sample = {0};
    bool ok = sample_gather(request->selection, request->scope, request->progress, &sample, err);
    for (size_t first = 0, end = 0; ok && first < sample.count; first = end) {
        while (end < sample.count && sample.items[end].kernel == sample.items[first].kernel)
            end++;
        ok = add_points(plotter, sample.items + first, end - first, NO_DISPATCH, err);
    }
    sample_free(&sample);
    return ok;
}

static bool is_chosen(const struct metric *metric, enum definition_kind kind, const char *list)
{
    return metric->definition->kind == kind && !series_is_missing(&metric->values) && roofline_chooses(list, metric);
}

static bool list_pairs(struct plotter *plotter, const struct roofline_choice *choice)
{
    const struct metric_set *set = plotter->set;
    for (uint32_t work = 0; work < set->count; work++) {
        for (uint32_t traffic = 0; is_chosen(&set->list[work], DEFINE_WORK, choice->data_types) && traffic < set->count;
             traffic++) {
            if (!is_chosen(&set->list[traffic], DEFINE_TRAFFIC, choice->levels))
                continue;
            if (!array_reserve(&plotter->pairs, &plotter->pair_capacity, plotter->pair_count + 1,
                               sizeof *plotter->pairs))
                return false;
            plotter->pairs[plotter->pair_count++] = (struct pair){work, traffic};
        }
    }
    return true;
}

/* Each kernel's or dispatch's points are in order already, and the sort is stable. */
static bool sort_points(struct roofline *out, const struct reading_request *request, struct error *err)
{
    const struct kernel *kernels = request->selection->profile->kernels;
    uint64_t *keys = array_new_bulk(out->count, sizeof *keys);
    uint32_t *places = array_new_bulk(out->count, sizeof *places);
    struct roof_point *sorted = array_new_bulk(out->count, sizeof *sorted);
    bool ok = (keys && places && sorted && out->count < UINT32_MAX) || error_no_memory(err);
    for (uint32_t i = 0; ok && i < out->count; i++) {
        keys[i] = out->points[i].dispatch != NO_DISPATCH ? out->points[i].dispatch : kernels[out->points[i].kernel].id;
        places[i] = i;
    }
    ok = ok && radix_sort(keys, places, out->count, request->progress, err);
    for (size_t i = 0; ok && i < out->count; i++)
        sorted[i] = out->points[places[i]];
    free(out->points);
    *out = (struct roofline){sorted, out->count, out->count};
    free(keys);
    free(places);
    return ok;
}

bool roofline_compute(const struct reading_request *request, const struct metric_set *set,
                      const struct roofline_choice *choice, struct roofline *out, struct error *err)
{
    struct plotter plotter = {.request = request, .set = set, .out = out};
    bool ok = list_pairs(&plotter, choice) || error_no_memory(err);
    if (ok && plotter.pair_count > 0)
        ok = choice->per_dispatch ? plot_dispatches(&plotter, err) : plot_kernels(&plotter, err);
    ok = ok && (!request->estimates || roofline_add_estimates(request, choice, out, err)) &&
         (out->count == 0 || sort_points(out, request, err));
    free(plotter.pairs);
    return ok;
}

bool roofline_add_baseline(const struct reading_request *request, const struct metric_set *set,
                           struct roofline_choice choice, struct roofline *out, struct error *err)
{
    struct roofline all = {0};
    choice.per_dispatch = request->scope.kind == SCOPE_DISPATCH;
    const bool ok = roofline_compute(request, set, &choice, &all, err) &&
                    (array_reserve(&all.points, &all.capacity, all.count + out->count + 1, sizeof *all.points) ||
                     error_no_memory(err));
    const size_t own = all.count;
    for (size_t i = 0; ok && i < own; i++)
        all.points[i].is_baseline = true;
    for (const struct roof_point *point = out->points; ok && point < out->points + out->count; point++) {
        /* A filter may have left other launches of the baseline's kernel. */
        bool is_same = false;
        for (const struct roof_point *pinned = all.points; pinned < all.points + own; pinned++)
            is_same |= point->kernel == pinned->kernel && point->dispatch == pinned->dispatch &&
                       point->flops == pinned->flops && point->intensity == pinned->intensity;
        if (!is_same)
            all.points[all.count++] = *point;
    }
    roofline_free(out);
    *out = all;
    return ok;
}

void roofline_free(struct roofline *roofline)
{
    free(roofline->points);
    *roofline = (struct roofline){0};
}
