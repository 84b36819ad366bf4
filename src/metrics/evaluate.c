#include "base/array.h"
#include "metrics/expression.h"

static double truth(double a, double b, bool holds)
{
    return isnan(a) || isnan(b) ? NO_READING : holds;
}

static inline double compute(enum operation operation, double a, double b, double c)
{
    switch (operation) {
    case OP_NEGATE:
        return -a;
    case OP_TO_INT:
        return trunc(a);
    case OP_ABS:
        return fabs(a);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor(a / b);
    case OP_MODULO:
        return a - b * floor(a / b);
    case OP_POWER:
        return isnan(a) || isnan(b) ? NO_READING : pow(a, b);
    case OP_AND:
        return truth(a, b, a != 0 && b != 0);
    case OP_OR:
        return truth(a, b, a != 0 || b != 0);
    case OP_EQUAL:
        return truth(a, b, a == b);
    case OP_UNEQUAL:
        return truth(a, b, a != b);
    case OP_LESS:
        return truth(a, b, a < b);
    case OP_AT_MOST:
        return truth(a, b, a <= b);
    case OP_GREATER:
        return truth(a, b, a > b);
    case OP_AT_LEAST:
        return truth(a, b, a >= b);
    case OP_MIN:
        return isnan(a) || a < b ? a : b;
    case OP_MAX:
        return isnan(a) || a > b ? a : b;
    case OP_ROUND:
        return nearbyint(a * pow(10, b)) / pow(10, b);
    case OP_FIRST:
        return isnan(a) ? b : a;
    case OP_CHOOSE:
        return isnan(b) ? b : b != 0 ? a : c;
    case OP_NUMBER:
    case OP_NAME:
        break;
    }
    return NO_READING;
}

static struct series take(struct series *series)
{
    const struct series taken = *series;
    *series = NO_SERIES;
    return taken;
}

/* Most formulas name counters that a given file lacks. Those cost no pass over the rows, and nor does a plain name. */
static bool find_shortcut(enum operation operation, struct series *operands, struct series *result)
{
    *result = NO_SERIES;
    if (operation == OP_CHOOSE)
        return series_is_missing(&operands[1]);
    if (operation != OP_FIRST)
        return series_is_missing(&operands[0]) || (operand_count(operation) == 2 && series_is_missing(&operands[1]));
    if (!series_is_missing(&operands[0]) && !series_is_missing(&operands[1]))
        return false;
    *result = take(&operands[series_is_missing(&operands[0])]);
    return true;
}

/* `operands` has three, of which the operation may use fewer. */
static bool operate(enum operation operation, struct series *operands, struct series *result)
{
    if (find_shortcut(operation, operands, result))
        return true;
    const struct series a = operands[0];
    const struct series b = operands[1];
    const struct series c = operands[2];
    const size_t length = MAX(a.length, MAX(b.length, c.length));
    double *values = length > 0 ? array_new_bulk(length, sizeof *values) : NULL;
    if (length > 0 && !values)
        return false;
    for (size_t row = 0; row < length; row++)
        values[row] = compute(operation, series_at(&a, row), series_at(&b, row), series_at(&c, row));
    *result = (struct series){values, length, compute(operation, a.rest, b.rest, c.rest), values};
    return true;
}

bool expression_evaluate(const struct expression *expression, const struct series *inputs, struct series *result,
                         struct error *err)
{
    struct series *stack = array_new(expression->node_count, sizeof *stack);
    size_t height = 0;
    bool ok = stack != NULL;
    for (size_t i = 0; ok && i < expression->node_count; i++) {
        const struct node *node = &expression->nodes[i];
        struct series operands[3] = {NO_SERIES, NO_SERIES, NO_SERIES};
        for (int k = operand_count(node->operation); k > 0 && height > 0; k--)
            operands[k - 1] = take(&stack[--height]);
        if (node->operation == OP_NUMBER)
            stack[height++] = (struct series){.rest = node->number};
        else if (node->operation == OP_NAME)
            stack[height++] = series_borrow(&inputs[node->name]);
        else
            ok = operate(node->operation, operands, &stack[height++]);
        for (size_t k = 0; k < COUNT_OF(operands); k++)
            series_free(&operands[k]);
    }
    *result = ok && height > 0 ? take(&stack[0]) : NO_SERIES;
    while (height > 0)
        series_free(&stack[--height]);
    free(stack);
    return ok || error_no_memory(err);
}
