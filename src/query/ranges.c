#include "query/ranges.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/range_labels.h"
#include "query/row_filter.h"

#define NO_ROW UINT32_MAX

enum { DEEPEST_SEARCH = 1024 };

struct adder {
    const struct selection *selection;
    const struct origins *origins;
    enum range_grouping grouping;
    struct range_row *nodes; /* the sums of each */
    uint8_t *frame_is_used;
};

static void add_sums(struct range_row *sum, const struct range_row *part)
{
    sum->category = sum->calls == 0 || part->longest > sum->longest ? part->category : sum->category;
    sum->longest = MAX(sum->longest, part->longest);
    sum->calls += part->calls;
    sum->total += part->total;
    sum->elapsed += part->elapsed;
}

static bool add_dispatch(void *context, struct listed_dispatch dispatch)
{
    const struct adder *adder = context;
    const struct selection *selection = adder->selection;
    const uint32_t frame = adder->origins->of_dispatch[dispatch.row].frame;
    const int64_t duration = selection_duration(selection, dispatch.row);
    adder->frame_is_used[frame] = 1;
    add_sums(&adder->nodes[adder->origins->frames[frame].node],
             &(struct range_row){.calls = 1,
                                 .total = duration,
                                 .elapsed = dispatch.elapsed,
                                 .longest = duration,
                                 .category = selection_category_of(selection, dispatch.row)});
    return true;
}

/* Children come after their parents, so one pass backwards carries everything up. */
static void carry_upwards(const struct adder *adder)
{
    const struct origins *origins = adder->origins;
    for (size_t node = origins->node_count; node-- > 0;) {
        if (origins->nodes[node].parent != NO_PARENT && adder->nodes[node].calls > 0)
            add_sums(&adder->nodes[origins->nodes[node].parent], &adder->nodes[node]);
    }
    for (size_t frame = origins->frame_count; frame-- > 0;) {
        if (origins->frames[frame].parent != NO_PARENT)
            adder->frame_is_used[origins->frames[frame].parent] |= adder->frame_is_used[frame];
    }
}

static uint32_t label_of(const struct adder *adder, uint32_t place)
{
    const struct range_node *node = &adder->origins->nodes[place];
    const bool folds =
        adder->grouping == RANGES_BY_PLACE || (adder->grouping == RANGES_ACROSS_RUNS && node->family != node->name &&
                                               label_numbers_a_step(origins_text(adder->origins, node->name)));
    return folds ? node->family : node->name;
}

/* A range inside one of the same name adds no time to that name. Nothing real nests deeper than is searched. */
static bool repeats_a_name(const struct adder *adder, uint32_t node)
{
    const struct origins *origins = adder->origins;
    const uint32_t label = label_of(adder, node);
    uint32_t above = origins->nodes[node].parent;
    for (int depth = 0; above != NO_PARENT && depth < DEEPEST_SEARCH; depth++, above = origins->nodes[above].parent) {
        if (origins->nodes[above].family == origins->nodes[node].family && label_of(adder, above) == label)
            return true;
    }
    return false;
}

/* Fills `rows`, by node. */
static bool gather_rows(const struct adder *adder, uint32_t *rows, struct range_rows *out)
{
    const bool is_flat = adder->grouping != RANGES_BY_PLACE;
    const struct origins *origins = adder->origins;
    struct interner keys = {0};
    bool ok = true;
    for (uint32_t place = 0; ok && place < origins->node_count; place++) {
        const struct range_node *node = &origins->nodes[place];
        const uint32_t parent = is_flat || node->parent == NO_PARENT ? NO_PARENT : rows[node->parent];
        const bool is_too_deep =
            !is_flat && node->parent != NO_PARENT && (parent == NO_ROW || out->list[parent].depth + 1 == DEEPEST_RANGE);
        const uint32_t key[] = {parent, label_of(adder, place), place >= FIRST_REAL_RANGE};
        rows[place] = NO_ROW;
        if (adder->nodes[place].calls == 0 || is_too_deep)
            continue;
        ok = array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list) &&
             interner_add(&keys, key, sizeof key, &rows[place]);
        if (ok && rows[place] == out->count)
            out->list[out->count++] = (struct range_row){
                key[1], parent, parent == NO_PARENT ? 0 : out->list[parent].depth + 1, .is_real = key[2]};
        if (ok && parent != NO_PARENT)
            out->list[parent].has_children = true;
        if (ok && !(is_flat && repeats_a_name(adder, place)))
            add_sums(&out->list[rows[place]], &adder->nodes[place]);
    }
    interner_free(&keys);
    return ok;
}

/* A range with several frames counts once in each row. Few have more than one row, so only those are looked up. */
static bool count_instances(const struct adder *adder, const uint32_t *rows, struct range_rows *out)
{
    const struct origins *origins = adder->origins;
    struct interner pairs = {0};
    uint32_t *first_rows = array_new(origins->instance_count, sizeof *first_rows); /* plus one */
    bool ok = first_rows != NULL;
    for (size_t frame = 0; ok && frame < origins->frame_count; frame++) {
        const uint32_t pair[] = {origins->frames[frame].instance, rows[origins->frames[frame].node]};
        const uint32_t known = pairs.count;
        uint32_t id = known;
        if (!adder->frame_is_used[frame] || pair[1] == NO_ROW || first_rows[pair[0]] == pair[1] + 1)
            continue;
        if (first_rows[pair[0]] == 0)
            first_rows[pair[0]] = pair[1] + 1;
        else
            ok = interner_add(&pairs, pair, sizeof pair, &id);
        out->list[pair[1]].instances += id == known;
    }
    interner_free(&pairs);
    free(first_rows);
    return ok;
}

static bool spell_tree(const struct origins *origins, struct range_rows *rows)
{
    for (struct range_row *row = rows->list; row < rows->list + rows->count; row++) {
        const char *label = origins_text(origins, row->label);
        row->path = row->parent == NO_PARENT
                        ? string_copy(label)
                        : string_printf("%s" RANGE_PATH_SEPARATOR "%s", rows->list[row->parent].path, label);
        row->indented = string_printf("%*s%s", 2 * (int)row->depth, "", label_brief(label));
        if (!row->path || !row->indented)
            return false;
    }
    return true;
}

bool ranges_compute(const struct selection *selection, struct scope scope, enum range_grouping grouping,
                    const struct progress *progress, struct range_rows *out, struct error *err)
{
    struct adder adder = {.selection = selection, .grouping = grouping};
    if (!profile_origins(selection->profile, NULL, &adder.origins, err))
        return false;
    adder.nodes = array_new(adder.origins->node_count, sizeof *adder.nodes);
    adder.frame_is_used = array_new(adder.origins->frame_count, 1);
    uint32_t *rows = array_new(adder.origins->node_count, sizeof *rows);
    bool ok = ((adder.nodes && adder.frame_is_used && rows) || error_no_memory(err)) &&
              each_listed_dispatch(selection, scope, progress, add_dispatch, &adder, err);
    if (ok)
        carry_upwards(&adder);
    ok = ok && ((gather_rows(&adder, rows, out) && count_instances(&adder, rows, out) &&
                 (grouping != RANGES_BY_PLACE || spell_tree(adder.origins, out))) ||
                error_no_memory(err));
    free(adder.nodes);
    free(adder.frame_is_used);
    free(rows);
    return ok;
}

void range_rows_free(struct range_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        free(rows->list[i].path);
        free(rows->list[i].indented);
    }
    free(rows->list);
    *rows = (struct range_rows){0};
}
