#include "host/repeats.h"

#include <stddef.h>
#include <stdlib.h>

#include "base/array.h"

enum { FEWEST_REPEATS = 3 };

/* Some of the values, read forwards or backwards. */
struct reading {
    const uint32_t *start;
    ptrdiff_t stride;
    uint32_t count;
};

static uint32_t value_at(struct reading reading, uint32_t place)
{
    return reading.start[(ptrdiff_t)place * reading.stride];
}

/* The Z algorithm. For each place of `text` from `first` on, finds how far it goes on like the start of `pattern`.
 * `own` has those lengths of the pattern against itself, and is `lengths` while they are being found. */
static void match(struct reading pattern, const uint32_t *own, struct reading text, uint32_t first, uint32_t end,
                  uint32_t *lengths)
{
    uint32_t left = 0;
    uint32_t right = 0;
    for (uint32_t place = first; place < end; place++) {
        uint32_t length = place < right ? MIN(own[place - left], right - place) : 0;
        while (length < pattern.count && place + length < text.count &&
               value_at(pattern, length) == value_at(text, place + length))
            length++;
        lengths[place] = length;
        if (place + length > right) {
            left = place;
            right = place + length;
        }
    }
}

/* Both arrays are scratch, with room for one more than the longest period. */
static void try_anchor(const uint32_t *values, uint32_t count, uint32_t anchor, uint32_t *ahead, uint32_t *behind,
                       struct repeats *best)
{
    const uint32_t longest = MIN(count / FEWEST_REPEATS, count - anchor);
    const struct reading after = {values + anchor, 1, count - anchor};
    const struct reading before = {values + anchor - 1, -1, anchor};
    const struct reading before_last_shift = {values + anchor + longest - 1, -1, anchor + longest};
    match(before, ahead, before, 1, MIN(longest, anchor), ahead);
    match(before, ahead, before_last_shift, 0, longest, behind);
    match(after, ahead, after, 1, longest + 1, ahead);
    for (uint32_t period = 2; period <= longest; period++) {
        const uint32_t back = behind[longest - period];
        const uint32_t length = back + ahead[period] + period;
        const bool is_constant = ahead[1] + 1 >= period;
        if (!is_constant && length / FEWEST_REPEATS >= period &&
            (length > best->length || (length == best->length && period < best->period)))
            *best = (struct repeats){anchor - back, length, period};
    }
}

bool repeats_find(const uint32_t *values, uint32_t count, struct repeats *out)
{
    *out = (struct repeats){0};
    if (count < 2 * FEWEST_REPEATS)
        return true;
    uint32_t *ahead = array_new(count / FEWEST_REPEATS + 1, sizeof *ahead);
    uint32_t *behind = array_new(count / FEWEST_REPEATS + 1, sizeof *behind);
    const bool ok = ahead && behind;
    for (uint64_t quarter = 1; ok && quarter <= 3; quarter++)
        try_anchor(values, count, (uint32_t)(count * quarter / 4), ahead, behind, out);
    if (out->length < count - count / 2)
        *out = (struct repeats){0};
    free(ahead);
    free(behind);
    return ok;
}
