#include "table/kept_order.h"

#include <stdlib.h>

enum { ROWS_PER_CANCEL_CHECK = 1 << 16, ROWS_PER_LISTED_WORD = 32 };

struct listed_word {
    uint32_t bits;   /* one for each listed row */
    uint32_t before; /* how many listed rows come before these */
};

void kept_order_free(struct kept_order *kept)
{
    free(kept->rows);
    *kept = (struct kept_order){0};
}

static bool may_serve(const struct kept_order *kept, const struct table *table)
{
    return kept->rows && kept->count >= table->row_count && kept->sort_column == table->view.sort_column &&
           kept->reversed == table->view.reversed && kept->from == table->selection->from &&
           kept->to == table->selection->to;
}

/* Without a call, which __builtin_popcount makes on a plain x86-64. */
static uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U >> 24;
}

/* A new array for all the profile's rows. It is small enough to stay in the cache while rows are looked up at random.
 */
static struct listed_word *mark_listed(const struct dispatch_list *list)
{
    struct listed_word *words =
        array_new(list->selection->profile->dispatch_count / ROWS_PER_LISTED_WORD + 1, sizeof *words);
    for (size_t position = list->count; words && position-- > 0;) {
        const uint32_t row = list->window_rows[position];
        words[row / ROWS_PER_LISTED_WORD].bits |= UINT32_C(1) << row % ROWS_PER_LISTED_WORD;
        words[row / ROWS_PER_LISTED_WORD].before = (uint32_t)position;
    }
    return words;
}

/* Leaves the table without an order if some of its rows are not among the kept ones. */
static bool take_order(const struct kept_order *kept, struct table *table, const struct dispatch_list *list,
                       const struct progress *progress, struct error *err)
{
    struct listed_word *words = mark_listed(list);
    uint32_t *order = array_new_bulk(list->count, sizeof *order);
    bool ok = (words && order) || error_no_memory(err);
    size_t count = 0;
    for (size_t i = 0; ok && i < kept->count && count < list->count; i++) {
        const struct listed_word word = words[kept->rows[i] / ROWS_PER_LISTED_WORD];
        const uint32_t bit = UINT32_C(1) << kept->rows[i] % ROWS_PER_LISTED_WORD;
        /* Stored for every row and kept for the listed ones, which spares a branch that cannot be predicted. */
        order[count] = word.before + count_bits(word.bits & (bit - 1));
        count += (word.bits & bit) != 0;
        if (i % ROWS_PER_CANCEL_CHECK == 0 && progress_cancelled(progress))
            ok = error_cancelled(err);
    }
    free(words);
    if (ok && count == list->count)
        table->order = order;
    else
        free(order);
    return ok;
}

static bool keep_order(struct kept_order *kept, const struct table *table, const struct dispatch_list *list,
                       const struct progress *progress, struct error *err)
{
    kept_order_free(kept);
    uint32_t *rows = array_new_bulk(list->count, sizeof *rows);
    bool ok = rows || error_no_memory(err);
    for (size_t i = 0; ok && i < list->count; i++) {
        rows[i] = list->window_rows[table->order[i]];
        if (i % ROWS_PER_CANCEL_CHECK == 0 && progress_cancelled(progress))
            ok = error_cancelled(err);
    }
    if (ok)
        *kept = (struct kept_order){rows,
                                    list->count,
                                    table->view.sort_column,
                                    table->view.reversed,
                                    table->selection->from,
                                    table->selection->to};
    else
        free(rows);
    return ok;
}

bool kept_order_sort(struct kept_order *kept, struct table *table, struct dispatch_list *list,
                     const struct progress *progress, struct error *err)
{
    table->is_sorted = true;
    if (!dispatch_list_complete(list, progress, err) ||
        (may_serve(kept, table) && !take_order(kept, table, list, progress, err)))
        return false;
    return table->order || (table_sort(table, progress, err) && keep_order(kept, table, list, progress, err));
}
