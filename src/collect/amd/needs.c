#include "collect/amd/needs.h"

#include <string.h>

#include "base/array.h"

struct walk {
    struct needs *needs;
    const struct metric *metric;
    struct interner *own;
    struct expression formula;
    struct series *inputs; /* indexed like formula.names */
    struct stretch {
        size_t start; /* nodes are in postfix order, so an operation and its operands are one stretch */
        bool is_ruled_out;
    } * stretches; /* indexed like formula.nodes, by their last node */
};

static void find_starts(const struct walk *walk)
{
    for (size_t last = 0; last < walk->formula.node_count; last++) {
        size_t start = last;
        for (int left = operand_count(walk->formula.nodes[last].operation); left > 0; left--)
            start = walk->stretches[start - 1].start;
        walk->stretches[last].start = start;
    }
}

/* Rules a branch out if the GPU alone decides the condition, which is the second operand of three. */
static bool decide(const struct walk *walk, size_t choice, struct error *err)
{
    struct stretch *if_false = &walk->stretches[choice - 1];
    const size_t start = walk->stretches[if_false->start - 1].start;
    struct stretch *if_true = &walk->stretches[start - 1];
    struct expression condition = walk->formula;
    condition.nodes += start;
    condition.node_count = if_false->start - start;
    struct series result = NO_SERIES;
    const bool ok = expression_has(&condition, OP_AVG, OP_QUANTILE) ||
                    expression_evaluate(&condition, walk->inputs, NULL, &result, err);
    if (!isnan(result.rest)) {
        walk->stretches[if_false->start - 1].is_ruled_out = true;
        (result.rest != 0 ? if_false : if_true)->is_ruled_out = true;
    }
    series_free(&result);
    return ok;
}

static bool take_name(const struct walk *walk, const char *name)
{
    uint32_t id = 0;
    if (name[0] != '$')
        return interner_add(walk->own, name, strlen(name), &id);
    const struct metric *symbol = metric_symbol(walk->needs->set, walk->metric, name);
    const ptrdiff_t place = symbol ? symbol - walk->needs->set->list : 0;
    return !symbol || interner_add(&walk->needs->symbols, &place, sizeof place, &id);
}

static bool visit(const struct walk *walk, struct error *err)
{
    bool ok = true;
    find_starts(walk);
    for (size_t last = walk->formula.node_count; ok && last-- > 0;) {
        const struct node *node = &walk->formula.nodes[last];
        if (walk->stretches[last].is_ruled_out)
            last = walk->stretches[last].start;
        else if (node->operation == OP_NAME)
            ok = take_name(walk, interner_key(&walk->formula.names, node->name)) || error_no_memory(err);
        else if (node->operation == OP_CHOOSE)
            ok = decide(walk, last, err);
    }
    return ok;
}

static bool walk_formula(struct walk walk, const char *text, struct error *err)
{
    bool ok = expression_compile(&walk.formula, text, err);
    walk.inputs = array_new(walk.formula.names.count, sizeof *walk.inputs);
    walk.stretches = array_new(walk.formula.node_count, sizeof *walk.stretches);
    ok = ok && ((walk.inputs && walk.stretches) || error_no_memory(err));
    for (uint32_t id = 0; ok && id < walk.formula.names.count; id++) {
        const char *name = interner_key(&walk.formula.names, id);
        /* Options are unknown until the workload is opened, so they cannot rule a branch out. */
        walk.inputs[id] =
            string_starts_with(name, "option.") ? NO_SERIES : metric_input(walk.needs->set, walk.metric, name);
    }
    ok = ok && visit(&walk, err);
    free(walk.inputs);
    free(walk.stretches);
    expression_free(&walk.formula);
    return ok;
}

static bool walk_metric(struct needs *needs, const struct metric *metric, struct interner *own, struct error *err)
{
    const struct walk walk = {.needs = needs, .metric = metric, .own = own};
    bool ok = true;
    for (size_t key = 0; key < FORMULA_KEY_COUNT; key++) {
        for (char *const *text = metric->definition->formulas[key]; ok && *text; text++) {
            /* A pattern stands for whatever counters a profile has, and names none. */
            if (metric->definition->texts[KEY_EACH] && strstr(*text, PLACEHOLDER))
                continue;
            char *filled = metric_fill(needs->set, metric, *text);
            ok = filled ? walk_formula(walk, filled, err) : error_no_memory(err);
            free(filled);
        }
    }
    return ok;
}

bool needs_add(struct needs *needs, const struct metric *metric, struct interner *own, struct error *err)
{
    bool ok = walk_metric(needs, metric, own, err);
    while (ok && needs->read_count < needs->symbols.count) {
        ptrdiff_t place = 0;
        memcpy(&place, interner_key(&needs->symbols, needs->read_count++), sizeof place);
        ok = walk_metric(needs, &needs->set->list[place], &needs->shared, err);
    }
    return ok;
}

void needs_free(struct needs *needs)
{
    interner_free(&needs->shared);
    interner_free(&needs->symbols);
}
