/* Names that do not fit their column keep what tells them apart. */
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "names/elision.h"
#include "support/exploring.h"

#define SEND "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t"
#define REDUCE "ncclKernel_AllReduce_RING_LL_Sum_float"

/* NULL if cutting the end off is enough. */
static const char *elided_in(const char *const *names, size_t which, int width, bool ascii)
{
    struct neighbours neighbours = {.count = 0};
    for (const char *const *name = names; *name; name++)
        neighbours_add(&neighbours, *name);
    neighbours_sort(&neighbours);
    struct text out = {0};
    return elide_among(&neighbours, names[which], width, ascii, &out) ? kept(text_take(&out)) : NULL;
}

static const char *elided(const char *const *names, size_t which, int width)
{
    const char *name = elided_in(names, which, width, false);
    expect(name, "%s was left alone", names[which]);
    return name;
}

static void the_words_that_differ_stay_and_shared_ones_give_way(void **state)
{
    (void)state;
    assert_string_equal(elided(WORDS(SEND, REDUCE), 0, 18), "ncclKern…SendRecv…");
    assert_string_equal(elided(WORDS(SEND, REDUCE), 1, 18), "nccl…AllReduce…LL…");
    assert_string_equal(elided_in(WORDS(SEND, REDUCE, SEND), 2, 18, true), "ncclKern~SendRecv~");
    const char *const *tiles = WORDS("ampere_sgemm_128x64_tn", "ampere_sgemm_128x128_nn", "ampere_sgemm_128x128_tn");
    assert_string_equal(elided(tiles, 0, 18), "ampere_s…128x64_tn");
    assert_string_equal(elided(tiles, 1, 18), "ampere_…128x128_nn");
}

static void a_name_without_a_close_neighbour_is_left_alone(void **state)
{
    (void)state;
    assert_null(elided_in(WORDS(SEND, SEND), 0, 18, false));
    assert_null(elided_in(WORDS(SEND, "ncclDevKernel_Generic"), 0, 18, false));
    assert_null(elided_in(WORDS(SEND, REDUCE), 0, (int)strlen(SEND), false));
}

static void a_name_that_starts_another_keeps_its_end(void **state)
{
    (void)state;
    const char *const *names = WORDS("triton_poi_fused_add_mul_1", "triton_poi_fused_add_mul_12");
    assert_true(string_ends_with(elided(names, 0, 12), "1"));
    assert_true(string_ends_with(elided(names, 1, 12), "12"));
}

static void wide_characters_and_accents_stay_whole(void **state)
{
    (void)state;
    /* The two that differ start with the same byte, and so do the accents. */
    assert_contains(elided(WORDS("行列積_順伝播_計算_層一_半精度", "行列積_順伝播_計算_層三_半精度"), 0, 13), "層一");
    assert_contains(elided(WORDS("long_shared_start_e\u0301_and_end", "long_shared_start_e\u0300_and_end"), 0, 9),
                    "e\u0301");
}

static const char *random_name(uint32_t *seed)
{
    static const char *const parts[][3] = {
        {"elementwise<", "elementwise_kernel<", "reduce<"},
        {"MulFunctor,", "AddFunctor,", "加算\xff,"},
        {"shared_by_all,", "shared_by_all,", "shared_by_all,"},
        {"f32,", "bf16,", "f16,"},
        {"128>", "12>", "128x64>"},
    };
    struct text name = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *seed = *seed * 1664525 + 1013904223;
        text_add(&name, parts[i][(*seed >> 16) % 3]);
    }
    return kept(text_take(&name));
}

static void names_fit_any_width_and_differ_when_there_is_room(void **state)
{
    (void)state;
    enum { COUNT = 12, ROOMY = 30 };
    uint32_t seed = 1;
    for (int round = 0; round < 200; round++) {
        const char *names[COUNT + 1] = {0};
        const char *shown[COUNT];
        const int width = round / 2 % 45;
        const bool ascii = round % 2;
        for (size_t i = 0; i < COUNT; i++)
            names[i] = random_name(&seed);
        for (size_t i = 0; i < COUNT; i++) {
            shown[i] = elided_in(names, i, width, ascii);
            expect(!shown[i] || utf8_width(shown[i], ascii) <= width, "%s is wider than %d", shown[i], width);
            for (size_t j = 0; shown[i] && width >= ROOMY && j < i; j++)
                expect(!shown[j] || (strcmp(shown[i], shown[j]) == 0) == (strcmp(names[i], names[j]) == 0),
                       "%s and %s are %s and %s", names[i], names[j], shown[i], shown[j]);
        }
    }
}

/* The second is far out of sight, and counts all the same. */
static void the_explorer_shortens_by_the_whole_table(void **state)
{
    (void)state;
    struct text csv = {0};
    text_add(&csv,
             "Start (ns),Duration (ns),Device,Strm,Name\n0,900,0,1,own_start_of_the_name_Send_and_its_long_end\n");
    for (int i = 1; i < 100; i++)
        text_printf(&csv, "%d,500,0,1,k%d\n", i * 1000, i);
    text_add(&csv, "100000,1,0,1,own_start_of_the_name_Recv_and_its_long_end\n");
    explore(80, 24, write_file("trace.csv", kept(text_take(&csv))));
    see("…Send");
}

int main(void)
{
    setenv("LC_ALL", "C.UTF-8", 1);
    utf8_use_locale();
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_words_that_differ_stay_and_shared_ones_give_way),
        SANDBOXED(a_name_without_a_close_neighbour_is_left_alone),
        SANDBOXED(a_name_that_starts_another_keeps_its_end),
        SANDBOXED(wide_characters_and_accents_stay_whole),
        SANDBOXED(names_fit_any_width_and_differ_when_there_is_room),
        EXPLORING(the_explorer_shortens_by_the_whole_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
