#include "profile/counters.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Missing values in a column take memory too. Real files are nearly dense, so this limit only stops a damaged one. */
enum { FREE_CELLS = 1 << 24, CELLS_PER_VALUE = 64 };

uint32_t counters_add_row(struct counters *counters, double share)
{
    counters->failed |=
        counters->row_count == UINT32_MAX - 1 ||
        !array_reserve(&counters->shares, &counters->share_capacity, (size_t)counters->row_count + 1, sizeof share);
    if (counters->failed)
        return 0;
    counters->shares[counters->row_count] = share;
    return counters->row_count++;
}

static uint32_t intern(struct counters *counters, struct interner *interner, const char *string)
{
    uint32_t id = 0;
    counters->failed |= !interner_add_valid(interner, string, &id);
    return id;
}

uint32_t counters_column(struct counters *counters, const char *name)
{
    const uint32_t known = counters->names.count;
    counters->failed |=
        !array_reserve(&counters->columns, &counters->column_capacity, (size_t)known + 1, sizeof *counters->columns);
    if (counters->failed)
        return NO_COUNTER;
    counters->columns[known] = (struct counter){0};
    const uint32_t column = intern(counters, &counters->names, name);
    return counters->failed ? NO_COUNTER : column;
}

uint32_t counters_internal_column(struct counters *counters, const char *name)
{
    const uint32_t column = counters_column(counters, name);
    if (column != NO_COUNTER)
        counters->columns[column].is_internal = true;
    return column;
}

uint32_t counters_find(const struct counters *counters, const char *name)
{
    uint32_t column = NO_COUNTER;
    interner_find(&counters->names, name, strlen(name), &column);
    return column;
}

static void store(struct counters *counters, uint32_t column, uint32_t row, double value, bool is_text)
{
    if (counters->failed || column == NO_COUNTER || isnan(value))
        return;
    struct counter *counter = &counters->columns[column];
    if (counter->length > 0 && counter->is_text != is_text)
        return;
    counter->is_text = is_text;
    counters->value_count++;
    if (row >= counter->length) {
        counters->cell_count += row + 1 - counter->length;
        counters->failed = counters->cell_count > FREE_CELLS + CELLS_PER_VALUE * counters->value_count ||
                           !array_reserve(&counter->values, &counter->capacity, (size_t)row + 1, sizeof value);
        if (counters->failed)
            return;
        while (counter->length <= row)
            counter->values[counter->length++] = NO_READING;
    }
    counter->values[row] = value;
}

void counters_set(struct counters *counters, uint32_t column, uint32_t row, double value)
{
    store(counters, column, row, isinf(value) ? NO_READING : value, false);
}

void counters_set_text(struct counters *counters, uint32_t column, uint32_t row, const char *text)
{
    store(counters, column, row, intern(counters, &counters->texts, text), true);
}

void counters_set_unit(struct counters *counters, uint32_t column, const char *unit)
{
    if (column != NO_COUNTER && counters->columns[column].unit == 0)
        counters->columns[column].unit = intern(counters, &counters->texts, unit) + 1;
}

void counters_supply(struct counters *counters, const char *name, uint32_t row, double value)
{
    if (!isnan(value) && isnan(counters_number(counters, name, row)))
        counters_set(counters, counters_column(counters, name), row, value);
}

void counters_add_advice(struct counters *counters, uint32_t row, const char *title, const char *text,
                         double speedup_pct)
{
    const struct advice advice = {row, intern(counters, &counters->texts, title),
                                  intern(counters, &counters->texts, text), speedup_pct};
    counters->failed |=
        !array_reserve(&counters->advice, &counters->advice_capacity, counters->advice_count + 1, sizeof advice);
    if (!counters->failed)
        counters->advice[counters->advice_count++] = advice;
}

uint32_t counters_column_like(struct counters *counters, const char *name, const struct counters *other,
                              uint32_t column)
{
    const struct counter *theirs = &other->columns[column];
    const uint32_t ours =
        theirs->is_internal ? counters_internal_column(counters, name) : counters_column(counters, name);
    if (theirs->unit > 0)
        counters_set_unit(counters, ours, counters_text(other, theirs->unit - 1));
    return ours;
}

void counters_copy_cell(struct counters *counters, uint32_t column, uint32_t row, const struct counters *other,
                        uint32_t other_column, uint32_t other_row)
{
    const double value = counters_get(other, other_column, other_row);
    if (other->columns[other_column].is_text && !isnan(value))
        counters_set_text(counters, column, row, counters_text(other, (uint32_t)value));
    else
        counters_set(counters, column, row, value);
}

uint32_t counters_copy_column(struct counters *counters, const char *name, const struct counters *other,
                              uint32_t column, const uint32_t *rows, uint32_t first_row)
{
    const struct counter *theirs = &other->columns[column];
    const uint32_t ours = counters_column_like(counters, name, other, column);
    for (uint32_t from = 0; from < theirs->length; from++) {
        const uint32_t row = rows ? rows[from] : first_row + from;
        if (!isnan(theirs->values[from]) && isnan(counters_get(counters, ours, row)))
            counters_copy_cell(counters, ours, row, other, column, from);
    }
    return ours;
}

uint32_t counters_append(struct counters *counters, const struct counters *other)
{
    const uint32_t first_row = counters->row_count;
    for (uint32_t row = 0; row < other->row_count; row++)
        counters_add_row(counters, other->shares[row]);
    for (uint32_t column = 0; column < other->names.count; column++)
        counters_copy_column(counters, counters_name(other, column), other, column, NULL, first_row);
    for (size_t i = 0; i < other->advice_count; i++) {
        const struct advice *advice = &other->advice[i];
        counters_add_advice(counters, first_row + advice->row, counters_text(other, advice->title),
                            counters_text(other, advice->text), advice->speedup_pct);
    }
    counters->failed |= other->failed;
    return first_row;
}

double counters_number(const struct counters *counters, const char *name, uint32_t row)
{
    const uint32_t column = counters_find(counters, name);
    return column != NO_COUNTER && !counters->columns[column].is_text ? counters_get(counters, column, row)
                                                                      : NO_READING;
}

const char *counters_string(const struct counters *counters, const char *name, uint32_t row)
{
    const uint32_t column = counters_find(counters, name);
    const double id = counters_get(counters, column, row);
    return !isnan(id) && counters->columns[column].is_text ? counters_text(counters, (uint32_t)id) : NULL;
}

const char *counters_name(const struct counters *counters, uint32_t column)
{
    return interner_key(&counters->names, column);
}

const char *counters_text(const struct counters *counters, uint32_t id)
{
    return interner_key(&counters->texts, id);
}

void counters_free(struct counters *counters)
{
    for (uint32_t column = 0; column < counters->names.count; column++)
        free(counters->columns[column].values);
    free(counters->columns);
    free(counters->advice);
    free(counters->shares);
    interner_free(&counters->names);
    interner_free(&counters->texts);
    *counters = (struct counters){0};
}
