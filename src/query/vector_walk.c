/* All that the walk carries from one dispatch to the next is three running maxima: the latest end, the last dispatch to
 * have set that, and the time until which its category has not run alone. A dispatch that is not selected is given the
 * times 0, which change none of them. */
#include "query/vector_walk.h"

#ifdef __x86_64__

#include <immintrin.h>

enum { LANES = 8, CATEGORY_BITS = 16 };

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

AVX2 int64_t vector_walk(const struct vector_walk *walk, const struct index_block *block, struct frontier frontier)
{
    const struct block_rows rows = block->rows;
    const struct group_label *labels = walk->launch_labels;
    const struct covered sums = walk->sums;
    __m256i latest_end = within(block, frontier.end);
    __m256i other_end = within(block, frontier.other_end);
    __m256i leader = _mm256_set1_epi32((int)frontier.category); /* a dispatch's number from 1, above its category */
    __m256i numbers = _mm256_slli_epi32(_mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8), CATEGORY_BITS);
    int64_t all_covered = 0;
    for (uint32_t first = 0, count = block->count; first < count; first += LANES) {
        const __m256i launches = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(rows.launches + first)));
        const __m256i categories = _mm256_i32gather_epi32((const int *)walk->launch_categories, launches, 4);
        const __m256i is_out = _mm256_cmpeq_epi32(categories, _mm256_set1_epi32(-1));
        const __m256i starts = _mm256_andnot_si256(is_out, load(rows.starts.low + first));
        const __m256i ends = _mm256_add_epi32(starts, _mm256_andnot_si256(is_out, load(rows.durations.low + first)));

        const __m256i running_until = _mm256_min_epu32(ends, maximum_before(ends, &latest_end));
        const __m256i covered_until = _mm256_max_epu32(starts, running_until);
        const __m256i leads =
            _mm256_andnot_si256(_mm256_cmpeq_epi32(running_until, ends), _mm256_or_si256(numbers, categories));
        const __m256i leading =
            _mm256_and_si256(maximum_before(leads, &leader), _mm256_set1_epi32((1 << CATEGORY_BITS) - 1));
        const __m256i mixed_until =
            _mm256_max_epu32(starts, _mm256_andnot_si256(_mm256_cmpeq_epi32(leading, categories), covered_until));
        const __m256i alone_from = _mm256_max_epu32(starts, maximum_before(mixed_until, &other_end));
        numbers = _mm256_add_epi32(numbers, _mm256_set1_epi32(LANES << CATEGORY_BITS));

        const __m256i covered = _mm256_sub_epi32(covered_until, starts);
        if (_mm256_testz_si256(covered, covered))
            continue;
        uint32_t lanes[3][LANES];
        _mm256_storeu_si256((__m256i *)lanes[0], covered);
        _mm256_storeu_si256((__m256i *)lanes[1],
                            _mm256_sub_epi32(_mm256_max_epu32(mixed_until, alone_from), alone_from));
        _mm256_storeu_si256((__m256i *)lanes[2], leading);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            sums.kernels[labels[rows.launches[first + lane]].kernel] += lanes[0][lane];
            sums.shared[lanes[2][lane]] += lanes[1][lane];
            all_covered += lanes[0][lane];
        }
    }
    return all_covered;
}

#else

bool vector_walk_suits(const struct index_block *block, uint32_t category_count)
{
    (void)block;
    (void)category_count;
    return false;
}

int64_t vector_walk(const struct vector_walk *walk, const struct index_block *block, struct frontier frontier)
{
    (void)walk;
    (void)block;
    (void)frontier;
    return 0;
}

#endif
