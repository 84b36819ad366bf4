#include "collect/amd/needs.h"

#include <string.h>

#include "base/array.h"

struct walk {
    const struct metric_set *set;
    const struct metric *metric;
    struct interner *own, *shared;
    struct expression formula;
    struct series *inputs; /* like formula.names */
};

/* Nodes are in postfix order, so the operation at `last` and its operands are one stretch. */
static size_t stretch_start(const struct expression *formula, size_t last)
{
    size_t start = last;
    for (int open = operand_count(formula->nodes[last].operation); open > 0;)
        open += operand_count(formula->nodes[--start].operation) - 1;
    return start;
}

/* NaN unless the GPU alone decides it. */
static bool decide(const struct walk *walk, size_t last, double *truth, struct error *err)
{
    struct expression condition = walk->formula;
    const size_t start = stretch_start(&walk->formula, last);
    condition.nodes += start;
    condition.node_count = last + 1 - start;
    struct series result = NO_SERIES;
    const bool ok = expression_has(&condition, OP_AVG, OP_QUANTILE) ||
                    expression_evaluate(&condition, walk->inputs, NULL, &result, err);
    *truth = result.rest;
    series_free(&result);
    return ok;
}

static bool take_name(const struct walk *walk, const char *name, struct error *err)
{
    const struct metric_set *set = walk->set;
    uint32_t id = 0;
    if (name[0] != '$')
        return interner_add(walk->own, name, strlen(name), &id) || error_no_memory(err);
    const struct metric *symbol = metric_symbol(set, walk->metric, name);
    return !symbol || metric_needs(set, symbol, walk->shared, walk->shared, err);
}

static bool visit(const struct walk *walk, size_t last, struct error *err)
{
    const struct expression *formula = &walk->formula;
    const struct node *node = &formula->nodes[last];
    if (node->operation == OP_NAME)
        return take_name(walk, interner_key(&formula->names, node->name), err);
    /* A condition is the second operand of three, so it ends where the third starts. */
    double truth = NO_READING;
    bool ok = node->operation != OP_CHOOSE || decide(walk, stretch_start(formula, last - 1) - 1, &truth, err);
    size_t end = last;
    for (int operand = operand_count(node->operation) - 1; ok && operand >= 0; operand--) {
        const bool is_ruled_out = !isnan(truth) && operand != (truth != 0 ? 0 : 2);
        ok = is_ruled_out || visit(walk, end - 1, err);
        end = stretch_start(formula, end - 1);
    }
    return ok;
}

static bool walk_formula(struct walk walk, const char *text, struct error *err)
{
    bool ok = expression_compile(&walk.formula, text, err);
    walk.inputs = array_new(walk.formula.names.count, sizeof *walk.inputs);
    ok = ok && (walk.inputs || error_no_memory(err));
    for (uint32_t id = 0; ok && id < walk.formula.names.count; id++) {
        const char *name = interner_key(&walk.formula.names, id);
        /* Options are chosen when the workload is opened. */
        walk.inputs[id] = string_starts_with(name, "option.") ? NO_SERIES : metric_input(walk.set, walk.metric, name);
    }
    ok = ok && (walk.formula.node_count == 0 || visit(&walk, walk.formula.node_count - 1, err));
    free(walk.inputs);
    expression_free(&walk.formula);
    return ok;
}

bool metric_needs(const struct metric_set *set, const struct metric *metric, struct interner *own,
                  struct interner *shared, struct error *err)
{
    const struct walk walk = {.set = set, .metric = metric, .own = own, .shared = shared};
    bool ok = true;
    for (size_t key = 0; key < FORMULA_KEY_COUNT; key++) {
        /* A pattern stands for whatever counters a profile has, and names none. */
        for (char *const *text = metric->definition->formulas[key]; ok && *text; text++)
            ok = strstr(*text, PLACEHOLDER) || walk_formula(walk, *text, err);
    }
    return ok;
}
