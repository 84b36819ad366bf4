/* All that the walk carries from one dispatch to the next is three running maxima: the latest end, the last dispatch to
 * have set that, and the time until which its category has not run alone. A dispatch that is not selected is given the
 * times 0, which change none of them. */
#include "query/vector_walk.h"

#ifdef __x86_64__

#include <immintrin.h>

enum { LANES = 8, CATEGORY_BITS = 16, AT_ONCE = 512 };

#define AVX2 __attribute__((target("avx2")))

bool vector_walk_suits(const struct index_block *block, uint32_t category_count)
{
    return __builtin_cpu_supports("avx2") && block->count % LANES == 0 && !block->has_many_launches &&
           (uint64_t)block->last_end - (uint64_t)block->first_start < UINT32_MAX && category_count < 1 << CATEGORY_BITS;
}

/* Gives each lane the maximum of `*carry` and the lanes before it, and leaves the maximum of all in `*carry`. */
AVX2 static inline __m256i maximum_before(__m256i values, __m256i *carry)
{
    values = _mm256_max_epu32(values, _mm256_slli_si256(values, 4));
    values = _mm256_max_epu32(values, _mm256_slli_si256(values, 8));
    const __m256i last_of_halves = _mm256_shuffle_epi32(values, 0xff);
    values = _mm256_max_epu32(values, _mm256_permute2x128_si256(last_of_halves, last_of_halves, 0x08));
    const __m256i moved_up = _mm256_permutevar8x32_epi32(values, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    const __m256i before = _mm256_max_epu32(_mm256_blend_epi32(moved_up, _mm256_setzero_si256(), 1), *carry);
    *carry = _mm256_max_epu32(*carry, _mm256_permutevar8x32_epi32(values, _mm256_set1_epi32(LANES - 1)));
    return before;
}

/* A time before the block, or after it, acts as the block's first or last does. */
AVX2 static inline __m256i within(const struct index_block *block, int64_t time)
{
    const int64_t kept = MIN(MAX(time, block->first_start), block->last_end);
    return _mm256_set1_epi32((int)(uint32_t)(kept - block->first_start));
}

AVX2 static inline __m256i load(const uint32_t *values)
{
    return _mm256_loadu_si256((const __m256i *)values);
}

AVX2 static inline void store(uint32_t *values, __m256i vector)
{
    _mm256_storeu_si256((__m256i *)values, vector);
}

/* Each maximum has a loop of its own over a few dispatches, since in one loop each would wait for the one before. */
struct stage {
    __m256i latest_end, other_end;
    __m256i leader; /* a dispatch's number from 1, above its category */
    __m256i numbers;
    uint32_t count;
    uint32_t starts[AT_ONCE], categories[AT_ONCE], covered_until[AT_ONCE], leads[AT_ONCE];
    uint32_t leading[AT_ONCE], mixed_until[AT_ONCE], covered[AT_ONCE], shared[AT_ONCE];
};

AVX2 static inline void find_covered(struct stage *stage, const struct block_rows *rows, uint32_t first,
                                     const uint32_t *launch_categories)
{
    const uint16_t *launches = rows->launches + first;
    const uint32_t *all_starts = rows->starts.low + first;
    const uint32_t *durations = rows->durations.low + first;
    const uint32_t count = stage->count;
    __m256i latest_end = stage->latest_end;
    __m256i numbers = stage->numbers;
    for (uint32_t i = 0; i < count; i++)
        stage->categories[i] = launch_categories[launches[i]];
    for (uint32_t i = 0; i < count; i += LANES) {
        const __m256i categories = load(stage->categories + i);
        const __m256i is_out = _mm256_cmpeq_epi32(categories, _mm256_set1_epi32(-1));
        const __m256i starts = _mm256_andnot_si256(is_out, load(all_starts + i));
        const __m256i ends = _mm256_add_epi32(starts, _mm256_andnot_si256(is_out, load(durations + i)));
        const __m256i running_until = _mm256_min_epu32(ends, maximum_before(ends, &latest_end));
        store(stage->starts + i, starts);
        store(stage->covered_until + i, _mm256_max_epu32(starts, running_until));
        store(stage->leads + i,
              _mm256_andnot_si256(_mm256_cmpeq_epi32(running_until, ends), _mm256_or_si256(numbers, categories)));
        numbers = _mm256_add_epi32(numbers, _mm256_set1_epi32(LANES << CATEGORY_BITS));
    }
    stage->latest_end = latest_end;
    stage->numbers = numbers;
}

AVX2 static inline void find_shared(struct stage *stage)
{
    const uint32_t count = stage->count;
    __m256i leader = stage->leader;
    __m256i other_end = stage->other_end;
    for (uint32_t i = 0; i < count; i += LANES) {
        const __m256i leading = _mm256_and_si256(maximum_before(load(stage->leads + i), &leader),
                                                 _mm256_set1_epi32((1 << CATEGORY_BITS) - 1));
        const __m256i is_alike = _mm256_cmpeq_epi32(leading, load(stage->categories + i));
        store(stage->leading + i, leading);
        store(stage->mixed_until + i,
              _mm256_max_epu32(load(stage->starts + i), _mm256_andnot_si256(is_alike, load(stage->covered_until + i))));
    }
    for (uint32_t i = 0; i < count; i += LANES) {
        const __m256i starts = load(stage->starts + i);
        const __m256i mixed_until = load(stage->mixed_until + i);
        const __m256i alone_from = _mm256_max_epu32(starts, maximum_before(mixed_until, &other_end));
        store(stage->shared + i, _mm256_sub_epi32(_mm256_max_epu32(mixed_until, alone_from), alone_from));
        store(stage->covered + i, _mm256_sub_epi32(load(stage->covered_until + i), starts));
    }
    stage->leader = leader;
    stage->other_end = other_end;
}

AVX2 void vector_walk(const struct vector_walk *walk, const struct index_block *block, struct frontier frontier)
{
    struct stage stage = {within(block, frontier.end), within(block, frontier.other_end),
                          _mm256_set1_epi32((int)frontier.category),
                          _mm256_slli_epi32(_mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8), CATEGORY_BITS), .count = 0};
    int64_t *restrict covered = walk->launch_covered;
    int64_t *restrict shared = walk->category_shared;
    for (uint32_t first = 0; first < block->count; first += AT_ONCE) {
        const uint16_t *launches = block->rows.launches + first;
        stage.count = MIN(block->count - first, AT_ONCE);
        find_covered(&stage, &block->rows, first, walk->launch_categories);
        find_shared(&stage);
        for (uint32_t i = 0; i < stage.count; i++) {
            covered[launches[i]] += stage.covered[i];
            shared[stage.leading[i]] += stage.shared[i];
        }
    }
}

#else

bool vector_walk_suits(const struct index_block *block, uint32_t category_count)
{
    (void)block;
    (void)category_count;
    return false;
}

void vector_walk(const struct vector_walk *walk, const struct index_block *block, struct frontier frontier)
{
    (void)walk;
    (void)block;
    (void)frontier;
}

#endif
