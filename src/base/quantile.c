#include "base/quantile.h"

#include <math.h>

#include "base/random.h"

static void swap(double *a, double *b)
{
    const double held = *a;
    *a = *b;
    *b = held;
}

double select_rank(double *values, size_t count, size_t rank)
{
    struct random random = {count};
    for (size_t low = 0, high = count; high - low > 1;) {
        /* A three-way partition, since counters often repeat a few values. */
        const double pivot = values[low + random_next(&random) % (high - low)];
        size_t less = low;
        size_t more = high;
        for (size_t i = low; i < more;) {
            if (values[i] < pivot)
                swap(&values[i++], &values[less++]);
            else if (values[i] > pivot)
                swap(&values[i], &values[--more]);
            else
                i++;
        }
        if (rank >= less && rank < more)
            break;
        low = rank < less ? low : more;
        high = rank < less ? less : high;
    }
    return values[rank];
}

double quantile_of(double *values, size_t count, double share)
{
    if (count == 0 || !(share >= 0 && share <= 1))
        return (double)NAN;
    const double position = share * (double)(count - 1);
    const size_t rank = (size_t)position;
    const double below = select_rank(values, count, rank);
    double above = HUGE_VAL;
    for (size_t i = rank + 1; i < count; i++)
        above = values[i] < above ? values[i] : above;
    return position == (double)rank || above == below ? below : below + (above - below) * (position - (double)rank);
}
