/* How numbers and names are read and written. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/utf8.h"
#include "names/short_name.h"
#include "support/testing.h"
#include "table/cell.h"

static void decimals_are_read_exactly(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int scale;
        int64_t value; /* NO_VALUE if it is to be refused */
    } cases[] = {
        {"1712195495505582.988", 3, INT64_C(1712195495505582988)},
        {"-.5", 0, -1},
        {"0.4999", 0, 0},
        {"5.", 1, 50},
        {"1.5E+3", 0, 1500},
        {"25e-10", 9, 3},
        {"7e-30", 0, 0},
        {"9223372036854775807", 0, INT64_MAX},
        {"9223372036854775807.5", 0, NO_VALUE},
        {"1e19", 0, NO_VALUE},
        {"", 0, NO_VALUE},
        {".", 0, NO_VALUE},
        {"1e", 0, NO_VALUE},
        {"1.2.3", 0, NO_VALUE},
        {"inf", 0, NO_VALUE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value = NO_VALUE;
        expect(number_parse_scaled(cases[i].text, cases[i].scale, &value) == (cases[i].value != NO_VALUE) &&
                   value == cases[i].value,
               "%s", cases[i].text);
    }
    struct random random = {1};
    for (int round = 0; round < 20000; round++) {
        const int64_t value = (int64_t)random_next(&random) >> random_between(&random, 1, 63);
        const int scale = round % 10;
        int64_t back = 0;
        assert_true(number_parse_scaled(number_scaled(value, scale, round % 2 ? ALL_DECIMALS : 12).text, scale, &back));
        assert_int_equal(back, value);
    }
}

static void times_are_shown_for_reading(void **state)
{
    (void)state;
    const struct format fitting = {TIME_AUTO, ALL_DECIMALS, false, false};
    const struct format milliseconds = {TIME_MS, ALL_DECIMALS, false, false};
    assert_string_equal(format_time(cell_integer(812), &fitting).text, "812 ns");
    assert_string_equal(format_time(cell_integer(3955000), &fitting).text, "3.96 ms");
    assert_string_equal(format_time(cell_ratio(7000, 2), &fitting).text, "3.50 us");
    assert_string_equal(format_time(cell_integer(1234567890), &milliseconds).text, "1,234.568 ms");
    assert_string_equal(format_time(cell_integer(12), &milliseconds).text, "<0.001 ms");
    assert_string_equal(format_time(cell_integer(0), &milliseconds).text, "0.000 ms");
    assert_string_equal(format_time(ABSENT_CELL, &fitting).text, "-");
    assert_string_equal(number_percent(1, 0).text, "-");
    assert_string_equal(number_count(-1234567).text, "-1,234,567");
}

static void unsafe_characters_never_reach_a_terminal(void **state)
{
    (void)state;
    struct text shown = {0};
    utf8_add_printable(&shown, "a\033\xc2\x9b\u200b\u00e9\u6838\xc0\xaf\xe2\x82", false);
    assert_string_equal(kept(text_take(&shown)), "a???\u00e9\u6838\ufffd\ufffd\ufffd\ufffd");
    assert_int_equal(utf8_width("a\u00e9\u6838", false), 4);
    assert_int_equal(utf8_width("a\u00e9\u6838", true), 3);
}

static void short_names_keep_what_tells_kernels_apart(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[CUDA memset]", "[CUDA memset]"},
        {"Memcpy HtoD (Pinned -> Device)", "Memcpy HtoD (Pinned -> Device)"},
        {"fused_moe_kernel", "fused_moe_kernel"},
        {"ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)", "ncclDevKernel_SendRecv"},
        {"void at::native::vectorized_elementwise_kernel<4, "
         "at::native::BUnaryFunctor<at::native::AddFunctor<c10::BFloat16> >, "
         "std::array<char*, 2ul> >(int)",
         "elementwise<AddFunctor,bf16>"},
        {"void at::native::unrolled_elementwise_kernel<at::native::CUDAFunctor_add<float>>(int)",
         "elementwise<add,f32,unrolled>"},
        {"void at::native::elementwise_kernel<(int)128, at::native::CUDAFunctor_add<float>>(int)",
         "elementwise<add,f32>"},
        {"void flash::flash_fwd_kernel<Flash_traits<(int)128, cutlass::half_t>, (bool)0>(P)",
         "flash_fwd<128,f16,false>"},
        {"void flash::flash_fwd_kernel<Flash_traits<(int)128, cutlass::half_t>, (bool)1>(P)",
         "flash_fwd<128,f16,true>"},
        {"void cutlass::Kernel2<cutlass_80_simt_sgemm_nn>(T1::Params)", "cutlass_80_simt_sgemm_nn"},
        {"std::enable_if<(((8)>(0))), void>::type internal::gemvx::kernel<int, double>(T13)", "gemvx::kernel<f64>"},
        {"void (anonymous namespace)::scale<float, cut_sho", "scale<cut_sho,f32>"},
        {"one::twin(int)", "twin #12"},
        {"two::twin(int)", "twin #13"},
        {"(", "("},
    };
    struct kernel kernels[COUNT_OF(cases)];
    for (uint32_t i = 0; i < COUNT_OF(cases); i++)
        kernels[i] = (struct kernel){.name = strdup(cases[i][0]), .id = i};
    assert_true(short_names_assign(kernels, COUNT_OF(cases)));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(kept(kernels[i].short_name), cases[i][1]);
        free(kernels[i].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(decimals_are_read_exactly),
        SANDBOXED(times_are_shown_for_reading),
        SANDBOXED(unsafe_characters_never_reach_a_terminal),
        SANDBOXED(short_names_keep_what_tells_kernels_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
