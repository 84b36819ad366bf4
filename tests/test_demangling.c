/* Names that libiberty cannot demangle as they are. Those of clang 19 are checked against their source. */
#include <string.h>

#include "names/demangle.h"
#include "names/plain_spelling.h"
#include "names/short_name.h"
#include "support/testing.h"

static const char *without_tag(const char *mangled)
{
    const char *name = kept(demangle(mangled));
    const char *tag = strstr(name, " " OVERLOAD_TAG);
    expect(tag, "%s has no tag", name);
    return formatted("%.*s", (int)(tag - name), name);
}

static void declarations_of_parameters_are_left_out_and_references_still_count_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"_Z1aITnDaLi1EN2ck6gemmTnEEvPT0_S3_", "void a<1, ck::gemmTn>(ck::gemmTn*, ck::gemmTn*)"},
        {"_Z1bIiTnT_Li3EN2ck6gemmTnEEvPT1_NS1_3BoxIS0_EES6_S4_",
         "void b<int, 3, ck::gemmTn>(ck::gemmTn*, ck::Box<int>, ck::Box<int>, ck::gemmTn*)"},
        {"_Z1cIfTnPFT_RKS0_EXadL_Z4siluIfES0_S2_EEN2ck6gemmTnEEvPS0_PS1_T1_",
         "void c<float, &(float silu<float>(float const&)), ck::gemmTn>(float*, float const*, ck::gemmTn)"},
        {"_Z1dIN2ck6gemmTnETnNSt9enable_ifIXsr3stdE10is_class_vIT_EEbE4typeELb0ENS0_7QuantTyEEvPS3_PT1_S9_",
         "void d<ck::gemmTn, false, ck::QuantTy>(ck::gemmTn*, ck::QuantTy*, ck::QuantTy*)"},
        {"_Z1eIiTpTnT_JLi1ELi2ELi3EEEvN2ck3BoxIS0_EES3_", "void e<int, 1, 2, 3>(ck::Box<int>, ck::Box<int>)"},
        {"_Z1fITkSt8integraliN2ck6gemmTnEEvPT_PT0_S5_", "void f<int, ck::gemmTn>(int*, ck::gemmTn*, ck::gemmTn*)"},
        {"_Z1gITkN2ck3NumEPffEvPT_PT0_S5_S3_", "void g<float*, float>(float**, float*, float*, float**)"},
        {"_Z1hITkN2ck4LikeINS0_3BoxIiEEEEfNS0_6gemmTnEEvPT_PT0_S8_S3_",
         "void h<float, ck::gemmTn>(float*, ck::gemmTn*, ck::gemmTn*, ck::Box<int>)"},
        {"_Z1mITtTpTyEN2ck3BoxEiEvT_IJT0_EES4_", "void m<ck::Box, int>(ck::Box<int>, ck::Box<int>)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(without_tag(cases[i][0]), cases[i][1]);
}

/* A newer libiberty spells them out itself. */
static void requires_clauses_do_not_keep_a_name_mangled(void **state)
{
    (void)state;
    assert_contains(kept(demangle("_Z1kIN2ck7QuantTyEEvPT_NS0_3BoxIS2_EEQ3NumIS2_E")),
                    "void k<ck::QuantTy>(ck::QuantTy*, ck::Box<ck::QuantTy>)");
    assert_contains(kept(demangle("_Z1lIfTnDaLi2EQaagtstT_Li1E3AnyIN2ck3BoxIS0_EEEEvPS0_S3_S4_")),
                    "void l<float, 2>(float*, ck::Box<float>, float*)");
}

static void bit_ints_and_suffixes_are_spelled(void **state)
{
    (void)state;
    assert_string_equal(kept(demangle("_Z1nPDB8_S0_PDU16_S1_")),
                        "n(_BitInt(8)*, _BitInt(8)*, unsigned _BitInt(16)*, unsigned _BitInt(16))");
    assert_string_equal(kept(demangle("_Z6f_DB8_DB8_")), "f_DB8_(_BitInt(8))");
    assert_string_equal(kept(demangle("_ZL1fPf.intern.0af3")), "f(float*) [clone .intern.0af3]");
}

static void overloads_stay_apart_but_match_another_compilers_name(void **state)
{
    (void)state;
    const char *const names[] = {"_Z1fILi1EEvv", "_Z1fITnDaLi1EEvv", "_Z1fITnDcLi1EEvv"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = kept(demangle(names[i]));
        assert_string_not_equal(name, kept(demangle(names[(i + 1) % COUNT_OF(names)])));
        struct text plain = {0};
        name_add_plain_spelling(name, &plain);
        assert_string_equal(kept(text_take(&plain)), "f<1>");
    }
}

static void what_is_in_doubt_stays_mangled(void **state)
{
    (void)state;
    struct text many = {0};
    text_add(&many, "_Z1fI");
    for (int i = 0; i < 1000; i++)
        text_add(&many, "Q1ETnT_");
    const char *const names[] = {
        "_Z3fooPf...",  "_Z3fooPf…",  "_Z1aITnDaLi1EN2ck6gem", "_Z1rITkN2ck3NumERiEvOT_",
        "_Z1fITnDaEvv", "_Z1fITnEvv", kept(text_take(&many)),
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(kept(demangle(names[i])), names[i]);
}

static void a_mangled_kernel_has_its_own_name_on_the_screen(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN5aiter4gemmIfLi3" CUT_MARK, "gemm"},
        {"_Z4scan4dim3?", "scan"},
        {"_ZN4moeX6kernelI?", "moeX::kernel"},
        {"_Z3addIf?", "add #3"},
        {"_Z3addId?", "add #4"},
        {"_ZN2at6native" CUT_MARK, "_ZN2at6native" CUT_MARK},
        {"_Z6vec" CUT_MARK, "_Z6vec" CUT_MARK},
    };
    struct kernel kernels[COUNT_OF(cases)];
    for (uint32_t i = 0; i < COUNT_OF(cases); i++)
        kernels[i] = (struct kernel){string_copy(cases[i][0]), NULL, i};
    assert_true(short_names_assign(kernels, COUNT_OF(cases)));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kept(kernels[i].name);
        assert_string_equal(kept(kernels[i].short_name), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(declarations_of_parameters_are_left_out_and_references_still_count_them),
        SANDBOXED(requires_clauses_do_not_keep_a_name_mangled),
        SANDBOXED(bit_ints_and_suffixes_are_spelled),
        SANDBOXED(overloads_stay_apart_but_match_another_compilers_name),
        SANDBOXED(what_is_in_doubt_stays_mangled),
        SANDBOXED(a_mangled_kernel_has_its_own_name_on_the_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
