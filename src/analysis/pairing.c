/* The members of a collective end together. So in the correct pairing, all the ends differ by the same amount, which is
 * the offset between the two clocks. */
#include "analysis/pairing.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/quantile.h"

enum { FEWEST_FOR_OFFSET = 3 };

/* Statistics of the differences between the pairs' ends. They only serve to compare pairings, so doubles will do. */
struct fit {
    uint32_t count, overlapping, shifted; /* pairs: all, those that overlap, and those whose indexes differ */
    uint32_t together;                    /* pairs that overlap and end together */
    double median, deviation;             /* `deviation` is the mean distance from the median */
    double quartile_range;
    double duration; /* the mean of the longer kernel */
};

static bool overlap(struct interval a, struct interval b)
{
    return MAX(a.start, b.start) - MIN(a.end, b.end) <= CLOCK_TOLERANCE_NS;
}

static void pair_by_order(struct sequence reference, struct sequence other, int64_t shift, uint32_t *partners)
{
    for (uint32_t i = 0; i < other.count; i++)
        partners[i] = i + shift >= 0 && i + shift < reference.count ? (uint32_t)(i + shift) : NO_PARTNER;
}

static int64_t distance(struct interval a, struct interval b)
{
    return MAX(a.end, b.end) - MIN(a.end, b.end);
}

static bool are_together(struct interval a, struct interval b)
{
    return overlap(a, b) && distance(a, b) <= END_SPREAD_NS;
}

/* Pairs kernels that overlap and whose ends are each other's nearest. */
static void pair_by_time(struct sequence reference, struct sequence other, uint32_t *partners)
{
    for (uint32_t i = 0; i < other.count; i++)
        partners[i] = NO_PARTNER;
    for (uint32_t place = 0, i = 0; place < reference.count && i < other.count;) {
        const struct interval *a = &reference.list[place];
        const struct interval *b = &other.list[i];
        const bool is_nearest = (place + 1 == reference.count || distance(a[1], *b) >= distance(*a, *b)) &&
                                (i + 1 == other.count || distance(*a, b[1]) >= distance(*a, *b));
        if (is_nearest && overlap(*a, *b))
            partners[i++] = place++;
        else if (a->end < b->end)
            place++;
        else
            i++;
    }
}

static struct fit measure(struct sequence reference, struct sequence other, const uint32_t *partners, double *scratch)
{
    struct fit fit = {0};
    for (uint32_t i = 0; i < other.count; i++) {
        if (partners[i] == NO_PARTNER)
            continue;
        const struct interval a = reference.list[partners[i]];
        const struct interval b = other.list[i];
        scratch[fit.count++] = (double)(b.end - a.end);
        fit.overlapping += MAX(a.start, b.start) <= MIN(a.end, b.end);
        fit.together += are_together(a, b);
        fit.shifted += partners[i] != i;
        fit.duration += (double)MAX(a.end - a.start, b.end - b.start);
    }
    if (fit.count == 0)
        return fit;
    fit.median = select_rank(scratch, fit.count, fit.count / 2);
    fit.quartile_range = quantile_of(scratch, fit.count, 0.75) - quantile_of(scratch, fit.count, 0.25);
    for (uint32_t i = 0; i < fit.count; i++)
        fit.deviation += fabs(scratch[i] - fit.median) / fit.count;
    fit.duration /= fit.count;
    return fit;
}

/* On different clocks, kernels overlap by chance: then only some do, and their ends are scattered. */
static bool is_convincing(const struct fit *fit, uint32_t most_pairs)
{
    return (uint64_t)fit->count * 3 >= (uint64_t)most_pairs * 2 &&
           fit->deviation <= fmax(END_SPREAD_NS, fit->duration / 8);
}

/* How strong the evidence of a pair is. Short kernels may end together by chance, so it grows with the duration. */
static double weight_of(struct sequence reference, struct sequence other, const uint32_t *partners, uint32_t i)
{
    if (partners[i] == NO_PARTNER || !are_together(reference.list[partners[i]], other.list[i]))
        return 0;
    const struct interval a = reference.list[partners[i]];
    return 1 + (double)MAX(a.end - a.start, other.list[i].end - other.list[i].start);
}

/* Finds the index shift between the kernels that end together, if there are enough of them and nearly all agree. The
 * same shift then pairs the broadcasts between them. */
static bool find_shift(struct sequence reference, struct sequence other, const uint32_t *partners, int64_t *shift)
{
    /* Boyer and Moore's vote finds the only shift that can have a majority. */
    double lead = 0;
    double whole = 0;
    for (uint32_t i = 0; i < other.count; i++) {
        const double weight = weight_of(reference, other, partners, i);
        lead += (int64_t)partners[i] - i == *shift ? weight : -weight;
        *shift = lead < 0 ? (int64_t)partners[i] - i : *shift;
        lead = fabs(lead);
        whole += weight;
    }
    uint32_t agreeing = 0;
    double dissent = whole;
    for (uint32_t i = 0; i < other.count; i++) {
        const double weight = (int64_t)partners[i] - i == *shift ? weight_of(reference, other, partners, i) : 0;
        agreeing += weight > 0;
        dissent -= weight;
    }
    return agreeing >= 2 && dissent <= whole / COLLECTIVES_FOR_ONE_PROOF &&
           agreeing > MIN(reference.count, other.count) / COLLECTIVES_FOR_ONE_PROOF;
}

static struct fit choose_pairs(struct sequence reference, struct sequence other, bool end_together, uint32_t *partners,
                               double *scratch)
{
    pair_by_order(reference, other, 0, partners);
    const struct fit by_order = measure(reference, other, partners, scratch);
    const bool counts_agree = reference.count == other.count;
    if (counts_agree && (by_order.overlapping == by_order.count || !end_together))
        return by_order;
    pair_by_time(reference, other, partners);
    const struct fit by_time = measure(reference, other, partners, scratch);
    const bool time_convinces = is_convincing(&by_time, by_order.count);
    int64_t shift = 0;
    const bool is_anchored = find_shift(reference, other, partners, &shift);
    const bool order_is_proven = counts_agree && by_order.together > by_order.count / COLLECTIVES_FOR_ONE_PROOF &&
                                 !(is_anchored && by_time.together > by_order.together && shift != 0);
    /* If nearly all end together, pairing by time is better than one shift, since a kernel may be missing in the
     * middle. */
    const bool follows_anchors =
        is_anchored && !order_is_proven && by_time.together < by_order.count - by_order.count / 4;
    if (time_convinces && by_time.shifted > 0 && !order_is_proven && !follows_anchors &&
        (!counts_agree || by_time.deviation <= by_order.deviation))
        return by_time;
    pair_by_order(reference, other, follows_anchors ? shift : 0, partners);
    if (follows_anchors)
        return measure(reference, other, partners, scratch);
    return counts_agree || time_convinces ? by_order : (struct fit){0};
}

bool pair_kernels(struct sequence reference, struct sequence other, bool end_together, uint32_t *partners,
                  struct pairing *out)
{
    double *scratch = array_new_bulk(other.count, sizeof *scratch);
    if (!scratch)
        return false;
    const struct fit fit = choose_pairs(reference, other, end_together, partners, scratch);
    const double offset = fabs(fit.median);
    const bool is_steady =
        fit.count >= FEWEST_FOR_OFFSET && offset > END_SPREAD_NS && offset < 0x1p63 && fit.quartile_range <= offset / 4;
    *out = (struct pairing){fit.count, is_steady ? (int64_t)fit.median : 0};
    free(scratch);
    return true;
}
