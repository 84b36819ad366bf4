/* The points of the roofline that come from shapes. */
#include "base/array.h"
#include "metrics/roofline.h"
#include "metrics/shapes/totals.h"

struct plotter {
    const struct reading_request *request;
    const struct roofline_choice *choice;
    bool *is_measured; /* by kernel */
    struct roofline *out;
};

bool roofline_chooses_math(const char *list, enum math math)
{
    const bool is_tensor_work = math >= MATH_TF32 && math < MATH_VECTOR;
    return roofline_list_has(list, math_names[math]) || (is_tensor_work && roofline_list_has(list, "tensor"));
}

/* Over GPUs of several models, a peak is the rate at which they would do this work. */
static bool add_point(const struct plotter *plotter, uint32_t kernel, uint32_t dispatch, enum math math,
                      const struct totals *totals)
{
    const double *of = totals->of;
    struct roofline *out = plotter->out;
    if (!(of[TOTAL_SIZED_FLOPS] > 0 && of[TOTAL_BYTES] > 0) || plotter->is_measured[kernel] ||
        !roofline_chooses_math(plotter->choice->data_types, math))
        return true;
    if (!array_reserve(&out->points, &out->capacity, out->count + 1, sizeof *out->points))
        return false;
    const bool has_roof =
        of[TOTAL_WITH_COMPUTE_PEAK_NS] >= of[TOTAL_SIZED_NS] && of[TOTAL_WITH_MEMORY_PEAK_NS] >= of[TOTAL_SIZED_NS];
    /* Rounding gives a single peak back as it was written. */
    out->points[out->count++] = (struct roof_point){
        kernel,
        dispatch,
        FIRST_ESTIMATED + math,
        FIRST_ESTIMATED,
        1e9 * of[TOTAL_SIZED_FLOPS] / of[TOTAL_SIZED_NS],
        of[TOTAL_SIZED_FLOPS] / of[TOTAL_BYTES],
        has_roof ? round(1e9 * of[TOTAL_SIZED_FLOPS] / of[TOTAL_AT_COMPUTE_PEAK_NS] / 1e3) * 1e3 : NO_READING,
        has_roof ? round(1e9 * of[TOTAL_BYTES] / of[TOTAL_AT_MEMORY_PEAK_NS] / 1e3) * 1e3 : NO_READING,
        false};
    return true;
}

static bool plot_dispatch(void *context, uint32_t dispatch, struct error *err)
{
    const struct plotter *plotter = context;
    const struct estimates *estimates = plotter->request->estimates;
    const struct profile *profile = plotter->request->selection->profile;
    if (!estimates_cover(estimates, dispatch) || estimates->cells[estimates->cell_of[dispatch]].is_helper)
        return true;
    struct portion portion = {0};
    struct totals totals = {0};
    portion_add(&portion, estimates, dispatch, dispatch_duration(profile, dispatch));
    totals_add_cell(&totals, estimates, profile, estimates->cell_of[dispatch], portion);
    return add_point(plotter, profile_group_of(profile, dispatch)->kernel, dispatch,
                     estimates->cells[estimates->cell_of[dispatch]].math, &totals) ||
           error_no_memory(err);
}

static bool plot_dispatches(struct plotter *plotter, struct error *err)
{
    const struct reading_request *request = plotter->request;
    uint8_t *wanted = array_new(request->selection->profile->group_count, sizeof *wanted);
    for (size_t cell = 0; wanted && cell < request->estimates->cell_count; cell++)
        wanted[request->estimates->cells[cell].group] = 1;
    const bool ok = wanted ? visit_dispatches(request->selection, request->scope, wanted, request->progress,
                                              plot_dispatch, plotter, err)
                           : error_no_memory(err);
    free(wanted);
    return ok;
}

static bool plot_kernels(const struct plotter *plotter, struct error *err)
{
    const struct reading_request *request = plotter->request;
    const struct estimates *estimates = request->estimates;
    const struct profile *profile = request->selection->profile;
    struct keyed points = {0};
    struct portion *portions = NULL;
    bool ok = portions_gather(estimates, request->selection, request->scope, request->progress, &portions, err);
    for (uint32_t cell = 0; ok && cell < estimates->cell_count; cell++) {
        if (portions[cell].dispatches == 0)
            continue;
        const uint32_t key[] = {profile->groups[estimates->cells[cell].group].kernel, estimates->cells[cell].math};
        struct totals *totals = KEYED_ITEM(&points, struct totals, key);
        ok = totals || error_no_memory(err);
        if (ok)
            totals_add_cell(totals, estimates, profile, cell, portions[cell]);
    }
    for (uint32_t i = 0; ok && i < points.keys.count; i++) {
        const uint32_t *key = interner_key(&points.keys, i);
        ok = add_point(plotter, key[0], NO_DISPATCH, (enum math)key[1], (const struct totals *)points.items + i) ||
             error_no_memory(err);
    }
    free(portions);
    keyed_free(&points);
    return ok;
}

bool roofline_add_estimates(const struct reading_request *request, const struct roofline_choice *choice,
                            struct roofline *out, struct error *err)
{
    if (request->estimates->cell_count == 0 ||
        !(roofline_list_has(choice->levels, ESTIMATED_LEVEL) || roofline_list_has(choice->levels, "HBM") ||
          roofline_list_has(choice->levels, "all")))
        return true;
    struct plotter plotter = {request, choice, array_new(request->selection->profile->kernel_count, sizeof(bool)), out};
    for (size_t i = 0; plotter.is_measured && i < out->count; i++)
        plotter.is_measured[out->points[i].kernel] = true;
    const bool ok = (plotter.is_measured || error_no_memory(err)) &&
                    (choice->per_dispatch ? plot_dispatches(&plotter, err) : plot_kernels(&plotter, err));
    free(plotter.is_measured);
    return ok;
}
