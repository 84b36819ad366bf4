/* Rule files, and how their patterns are tried. */
#include <string.h>

#include "query/rules.h"
#include "support/testing.h"

#define USER_RULES ".config/gpuscope/rules/"

static const char *classify(const char *rules, const char *names)
{
    return quiet_output(__FILE__, __LINE__,
                        run_words(WORDS(GPUSCOPE_BINARY, "rules", "--classify", "--rules", rules), names));
}

static void the_first_match_wins_and_patterns_survive_whole(void **state)
{
    (void)state;
    struct text padding = {0};
    for (int i = 0; i < 500; i++)
        text_printf(&padding, "at::x%d=y|", i);
    write_file("r.ini", formatted("\xef\xbb\xbf# %s\r\n[first]\r\nmatch = %slong\r\n  MATCH: a[ ;]b #c\r\n[two words] "
                                  "; note\nmatch=b\n[first]\nmatch=c\n",
                                  text_string(&padding), text_string(&padding)));
    text_free(&padding);
    assert_string_equal(classify("r.ini", "long\na;b #c\nbc\nc\n\nLONG\n_Z1bv"),
                        "first\nfirst\ntwo words\nfirst\nmisc\nmisc\ntwo words\n");
}

static void name_looks_at_the_own_name_then_templates_then_parameters(void **state)
{
    (void)state;
    write_file("r.ini", "[a]\nname = Alpha\n[b]\nname = Beta\n[c]\nname = Gamma\n[whole]\nname = ^(ns::)?f$\n");
    assert_string_equal(classify("r.ini", "void Gamma<Beta>(Alpha)\nvoid g<Beta>(Alpha)\nvoid g<int>(Alpha)\n"
                                          "void g<(Kind)1, Gamma(int)::{lambda()#1}>(Alpha)\n"
                                          "(anonymous namespace)::Gamma(Alpha)\n<unnamed>::Gamma<Beta<cut\n"
                                          "_ZN2ns5GammaI5AlphaE?\nGamma[Alpha](Beta)\nAlpha g(int)\n"),
                        "c\nb\na\nc\nc\nc\nc\nc\nmisc\n");
    assert_string_equal(classify("r.ini", "void ns::f<int>(int)\nstd::enable_if<(1>0), void>::type ns::f(int)\nf.kd\n"
                                          "f(int) [clone .kd]\nff\n\n_Z99f\n"),
                        "whole\nwhole\nwhole\nwhole\nmisc\nmisc\nmisc\n");
}

static void word_finds_whole_words_of_the_own_name(void **state)
{
    (void)state;
    write_file("r.ini", "[y]\nword = add|norm\n");
    assert_string_equal(classify("r.ini", "add\nfused_add2\nvecAddKernel\nRMSNorm\nVEC_ADD\nns::add<int>(int)\n"),
                        "y\ny\ny\ny\ny\ny\n");
    assert_string_equal(classify("r.ini", "padding\nADDRESS\nnormal\nf<Add>(int)\nf(Add)\n"),
                        "misc\nmisc\nmisc\nmisc\nmisc\n");
}

static void match_keeps_its_place_and_sees_the_full_name(void **state)
{
    (void)state;
    write_file("r.ini", "[mine]\nmatch = MyParams\nmatch = ^void late\ninclude = default\n[after]\nmatch = .\n");
    assert_string_equal(classify("r.ini", "sgemm(MyParams)\nvoid late_gemm()\nsgemm(int)\nf(GemmParams)\nf(int)\n"),
                        "mine\nmine\ngemm\ngemm\nafter\n");
    write_file("r.ini", "[a]\nname = Alpha\n[m]\nmatch = Middle\n[b]\nname = Beta\n");
    assert_string_equal(classify("r.ini", "Beta(Alpha)\nBeta(Middle)\n"), "a\nm\n");
    write_file("copy.ini", gpuscope("rules", "default").out);
    assert_string_equal(classify("copy.ini", "copy_kernel(GemmParams)\n"), "copy\n");
}

/* The explorer quotes this part of the name. */
static void a_verdict_points_into_the_full_name(void **state)
{
    (void)state;
    struct rules *rules = NULL;
    struct error err;
    assert_true(rules_load(write_file("r.ini", "[a]\nname = Alpha\n"), &rules, &err));
    for (const char *const *name = WORDS("void Alpha(int)", "void f<Alpha>(int)", "void f<int>(Alpha)"); *name;
         name++) {
        struct verdict verdict;
        assert_true(rules_classify(rules, *name, &verdict, &err));
        assert_ptr_equal(*name + verdict.match.start, strstr(*name, "Alpha"));
        assert_int_equal(verdict.match.length, strlen("Alpha"));
    }
    rules_free(rules);
}

static void user_files_add_and_replace(void **state)
{
    (void)state;
    write_file(USER_RULES "mine.ini", "[x]\nmatch = x\ninclude = sub/more.ini\n");
    write_file(USER_RULES "sub/more.ini", "[y]\nmatch = y\n");
    assert_contains(gpuscope("rules").out, "default\nmine\nsglang/ds\n");
    assert_string_equal(classify("mine", "x\ny\nsgemm\n"), "x\ny\nmisc\n");
    assert_contains(gpuscope("rules", "default").out, "[gemm]");
    write_file(USER_RULES "default.ini", "[small]\nmatch = gemv\ninclude = default\n");
    assert_string_equal(classify("default", "sgemv\nsgemm\n"), "small\ngemm\n");
}

static void faults_name_the_file_and_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"[a]\n\n# b\nmatch = (x\n", "r.ini:4: bad pattern: missing closing parenthesis"},
        {"match = x\n", "r.ini:1: `match` needs a [category]"},
        {"word = x\n", "r.ini:1: `word` needs a [category]"},
        {"[a]\nword = ab(\n", "r.ini:2: bad pattern: missing closing parenthesis at character 3"},
        {"[a]\nmatch =\n", "r.ini:2: the pattern is empty"},
        {"[a]\npattern = x\n", "r.ini:2: unknown key"},
        {"[a]\ngemm\n", "r.ini:2: expected `key = value`"},
        {"[a\n", "r.ini:1: the section name lacks"},
        {"[aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa]\n", "r.ini:1: a section name must have"},
        {"include = r.ini\n", "r.ini:1: r.ini includes itself"},
        {"# nothing\n", "r.ini: it holds no rules"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(gpuscope("--demo", "--rules", write_file("r.ini", cases[i][0])), 1, cases[i][1]);
    assert_refused(gpuscope("--demo", "--rules", "absent"), 1, "not among the rules (default, sglang/ds, ");
    write_file("r.ini", "[a]\nmatch = ^(a+)+$\n");
    assert_refused(run_words(WORDS(GPUSCOPE_BINARY, "rules", "r.ini", "--classify"),
                             "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"),
                   1, "r.ini:2: match limit exceeded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_first_match_wins_and_patterns_survive_whole),
        SANDBOXED(name_looks_at_the_own_name_then_templates_then_parameters),
        SANDBOXED(word_finds_whole_words_of_the_own_name),
        SANDBOXED(match_keeps_its_place_and_sees_the_full_name),
        SANDBOXED(a_verdict_points_into_the_full_name),
        SANDBOXED(user_files_add_and_replace),
        SANDBOXED(faults_name_the_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
