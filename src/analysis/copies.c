#include "analysis/copies.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define NO_COPY UINT32_MAX

struct copy_adder {
    const struct selection *selection;
    uint32_t *rows; /* by launch config: its row plus one, NO_COPY, or 0 until it is met */
    struct interner kinds;
    struct copy_rows *out;
};

/* False when memory runs out. */
static bool find_row(struct copy_adder *adder, uint32_t dispatch, const struct shape *shape, uint32_t *row)
{
    const struct profile *profile = adder->selection->profile;
    struct copy_rows *out = adder->out;
    struct copy_name kind;
    *row = NO_COPY;
    if (!copy_name_parse(profile->kernels[profile_group_of(profile, dispatch)->kernel].name, &kind))
        return true;
    kind.source = memory_kind_name(shape->source) ? shape->source : kind.source;
    kind.destination = memory_kind_name(shape->destination) ? shape->destination : kind.destination;
    out->lacks_stored_kinds |= shape->source == MEMORY_NOT_STORED && kind.source == NO_VALUE;
    uint32_t id = 0;
    if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list) ||
        !interner_add(&adder->kinds, &kind, sizeof kind, &id))
        return false;
    if (id == out->count)
        out->list[out->count++] = (struct copy_row){
            kind, selection_category_of(adder->selection, dispatch), {TALLY_EMPTY, 0}, .longest = dispatch};
    *row = id + 1;
    return true;
}

static bool add_copy(void *context, struct listed_dispatch dispatch)
{
    struct copy_adder *adder = context;
    const struct selection *selection = adder->selection;
    const struct profile *profile = selection->profile;
    const uint32_t config = dispatch_launch(profile, dispatch.row);
    const struct shape *shape = &profile->configs[config].shape;
    if (adder->rows[config] == 0 && !find_row(adder, dispatch.row, shape, &adder->rows[config]))
        return false;
    if (adder->rows[config] == NO_COPY)
        return true;
    struct copy_row *row = &adder->out->list[adder->rows[config] - 1];
    const int64_t duration = selection_duration(selection, dispatch.row);
    const struct tally one = tally_of_dispatch(selection_start(selection, dispatch.row), duration);
    tally_add(&row->sums.tally, &one);
    row->sums.elapsed += dispatch.elapsed;
    row->longest = duration > selection_duration(selection, row->longest) ? dispatch.row : row->longest;
    /* In nsys's tables, a copy without a size is one that rounds to 0.000 MB. Its time counts all the same. */
    row->sized_ns +=
        shape->bytes >= 0 || profile->format == FORMAT_NSYS_TRACE_CSV ? dispatch_duration(profile, dispatch.row) : 0;
    if (shape->bytes < 0)
        return true;
    adder->out->has_cut_copies |= duration < dispatch_duration(profile, dispatch.row);
    row->sized_calls++;
    number_add(&row->bytes, shape->bytes);
    return true;
}

bool copies_compute(const struct selection *selection, const struct progress *progress, struct copy_rows *out,
                    struct error *err)
{
    struct copy_adder adder = {selection, array_new(selection->profile->config_count, sizeof *adder.rows), .out = out};
    const bool ok = (adder.rows || error_no_memory(err)) &&
                    each_listed_dispatch(selection, (struct scope){.kind = SCOPE_ALL}, progress, add_copy, &adder, err);
    free(adder.rows);
    interner_free(&adder.kinds);
    return ok;
}
