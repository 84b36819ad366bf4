#include "metrics/shapes/totals.h"

#include "base/array.h"
#include "metrics/sample.h"

void totals_add(struct totals *totals, const struct estimate *estimate, enum math math, const struct peaks *peaks,
                struct portion portion)
{
    double *of = totals->of;
    const double flops = estimate->flops * portion.share;
    const double bytes = estimate->bytes * portion.share;
    const double computing = flops / peaks->flops[math];
    const double moving = bytes / peaks->bytes;
    totals->dispatches += portion.dispatches;
    totals->total += portion.total;
    of[TOTAL_NS] += portion.ns;
    of[TOTAL_FLOPS] += flops;
    if (!isnan(bytes)) {
        of[TOTAL_BYTES] += bytes;
        of[TOTAL_SIZED_FLOPS] += flops;
        of[TOTAL_SIZED_NS] += portion.ns;
    }
    /* Without its type, nothing says which peak elementwise work has either. */
    if (!isnan(computing) && estimate->type) {
        of[TOTAL_AT_COMPUTE_PEAK_NS] += computing;
        of[TOTAL_WITH_COMPUTE_PEAK_NS] += portion.ns;
    }
    if (!isnan(moving)) {
        of[TOTAL_AT_MEMORY_PEAK_NS] += moving;
        of[TOTAL_WITH_MEMORY_PEAK_NS] += portion.ns;
    }
    if (!isnan(moving) && (!isnan(computing) || math == MATH_VECTOR)) {
        of[TOTAL_AT_ROOF_NS] += fmax(computing, moving);
        of[TOTAL_WITH_ROOF_NS] += portion.ns;
        of[TOTAL_MEMORY_BOUND_NS] += computing >= moving ? 0 : portion.ns;
    }
}

double totals_named(const struct totals *totals, const char *name)
{
    static const char *const names[TOTAL_COUNT] = {
        "shapes.ns",
        "shapes.flops",
        "shapes.bytes",
        "shapes.sized_flops",
        "shapes.sized_ns",
        "shapes.at_compute_peak_ns",
        "shapes.with_compute_peak_ns",
        "shapes.at_memory_peak_ns",
        "shapes.with_memory_peak_ns",
        "shapes.at_roof_ns",
        "shapes.with_roof_ns",
        "shapes.memory_bound_ns",
    };
    const size_t total = string_index(names, TOTAL_COUNT, name);
    return total < TOTAL_COUNT ? totals->of[total] : NO_READING;
}

void totals_add_cell(struct totals *totals, const struct estimates *estimates, const struct profile *profile,
                     uint32_t cell, struct portion portion)
{
    const struct estimate_cell *own = &estimates->cells[cell];
    totals_add(totals, &estimates->list[own->estimate], own->math, &estimates->peaks[profile->groups[own->group].gpu],
               portion);
}

struct gatherer {
    const struct estimates *estimates;
    const struct profile *profile;
    struct portion *portions;
};

static bool add_dispatch(void *context, uint32_t dispatch, struct error *err)
{
    (void)err;
    const struct gatherer *gatherer = context;
    const uint32_t cell = gatherer->estimates->cell_of[dispatch];
    if (cell != NO_ESTIMATE)
        portion_add(&gatherer->portions[cell], gatherer->estimates, dispatch,
                    dispatch_duration(gatherer->profile, dispatch));
    return true;
}

bool portions_gather(const struct estimates *estimates, const struct selection *selection, struct scope scope,
                     const struct progress *progress, struct portion **out, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct gatherer gatherer = {estimates, profile, *out = array_new(estimates->cell_count, sizeof **out)};
    uint8_t *wanted = array_new(profile->group_count, sizeof *wanted);
    bool ok = (*out && wanted) || error_no_memory(err);
    /* Filters on kernels and GPUs keep a cell whole. */
    const bool takes_cells = !selection->row_bits && scope.kind != SCOPE_DISPATCH;
    for (size_t i = 0; ok && i < estimates->cell_count; i++) {
        const uint32_t group = estimates->cells[i].group;
        wanted[group] = 1;
        if (takes_cells && selection->group_selected[group] &&
            scope_has_kernel(scope, selection->categories, profile->groups[group].kernel))
            gatherer.portions[i] = estimates->cells[i].whole;
    }
    ok = ok && (takes_cells || visit_dispatches(selection, scope, wanted, progress, add_dispatch, &gatherer, err));
    free(wanted);
    return ok;
}
