/* `gpuscope report`, the serving engines' rules, and pages. */
#include "support/exploring.h"
#include "support/fixtures.h"
#include "support/torch_fixtures.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define report(...) \
    (quiet_output(__FILE__, __LINE__, gpuscope("report", "--in_file", __VA_ARGS__)), read_whole_file("result.csv"))
#define SECONDS "Elapsed Time (sec)"

static void the_csv_has_the_original_columns_unrounded(void **state)
{
    (void)state;
    write_file("t.csv", PAPER_TRACE);
    assert_string_equal(
        report("t.csv,vllm,llama,1"),
        "Model_Engine,Category,Instances,Name,Elapsed Time (sec)\n"
        "llama_vllm_t.csv_0,CPU(non-GPU),1,CPU(non-GPU),0.9999953\n"
        "llama_vllm_t.csv_0,attn,1,\"void flash::flash_fwd_kernel<Traits<128, float>>(Params)\",0.000001\n"
        "llama_vllm_t.csv_0,gemm,2,gemm_big,0.0000025\n"
        "llama_vllm_t.csv_0,gemm,1,gemm_small,0.0000005\n"
        "llama_vllm_t.csv_0,nccl_and_custom_ar,1,ncclDevKernel_AllReduce,0.0000005\n"
        "llama_vllm_t.csv_0,non-gpu-H_D_memops,1,[CUDA memcpy Device-to-Host],0.0000002\n");
    assert_contains(report("t.csv,vllm,llama,0"), "CPU(non-GPU),0.0000005\n");
    assert_contains(report("t.csv,vllm,llama,1", "--overlap", "gpu"), "CPU(non-GPU),1.9999928\n");
    const struct result result = gpuscope("report", "--in_file=t.csv,vllm,llama,0.000001", "--out_dir", "a/b");
    assert_contains(result.err, "is no less than SECONDS");
    assert_contains(read_whole_file("a/b/result.csv"), "CPU(non-GPU),0\n");
    assert_string_equal(result.out, "wrote a/b/result.csv\nwrote a/b/result.html\n");
}

static void tuples_are_read_as_people_type_them(void **state)
{
    (void)state;
    write_file("my run, 2.csv", "Start (ns),Duration (ns),Name\n5,10,AllGather_kernel\n");
    write_file("t.csv", PAPER_TRACE);
    assert_contains(report("my run, 2.csv, trtllm , gpt-oss, 2"),
                    "\"gpt-oss_trtllm_my run, 2.csv_0\",nccl_and_custom_ar,1,AllGather_kernel,0.00000001\n");
    assert_contains(report("t.csv,", "sglang,", "ds,", "1", "t.csv,vllm,ds,1"), "ds_vllm_t.csv_1,");
    assert_refused(gpuscope("report", "--in_file", "t.csv,vllm,llama"), 2,
                   "FILE,ENGINE,MODEL,SECONDS, not \"t.csv,vllm,llama\"");
    assert_refused(gpuscope("report", "--in_file", "t.csv,vllm,llama,soon"), 2, "FILE,ENGINE,MODEL,SECONDS");
    assert_refused(gpuscope("report", "--in_file", "t.csv,tgi,llama,1"), 2,
                   "engine \"tgi\" with model \"llama\"; the rule sets are default, sglang/ds, sglang/gpt-oss");
    gpuscope("database", "--import", "-w", "t.csv", "--db", "l.db", "--name", "a");
    gpuscope("database", "--import", "-w", "t.csv", "--db", "l.db", "--name", "b");
    assert_contains(report("l.db,vllm,ds,1", "t.csv,vllm,ds,1", "l.db,vllm,ds,1", "--workload", "b", "a"),
                    "ds_vllm_a_2,");
    assert_refused(gpuscope("report"), 2, "name the runs");
}

static void a_dozen_runs_stay_in_order(void **state)
{
    (void)state;
    write_file("t.csv", "Start (ns),Duration (ns),Name\n5,10,gemm\n");
    const char *words[16] = {GPUSCOPE_BINARY, "report", "--in_file"};
    for (size_t i = 0; i < 12; i++)
        words[3 + i] = formatted("t.csv,vllm,llama,%zu", i + 1);
    assert_int_equal(run_words(words, NULL).status, 0);
    const struct sheet sheet = sheet_parse(read_whole_file("result.csv"));
    const char *page = strstr(read_whole_file("result.html"), "<svg");
    for (size_t i = 0; i < 12; i++) {
        assert_string_equal(sheet_text(sheet, i, "Model_Engine"), formatted("llama_vllm_t.csv_%zu", i));
        assert_string_equal(sheet_text(sheet, i, SECONDS), formatted("%zu.99999999", i));
        expect(page, "run %zu is out of order", i);
        page = strstr(page, formatted(">llama_vllm_t.csv_%zu</text>", i));
    }
    assert_non_null(page);
}

static void a_run_that_cannot_be_read_leaves_the_old_report(void **state)
{
    (void)state;
    write_file("t.csv", PAPER_TRACE);
    const char *before = report("t.csv,vllm,llama,1");
    write_database("empty.sqlite", NSYS_TABLES);
    write_file("r.nsys-rep", "NVIDIA Tegra Profiler Report 1");
    chmod(write_file("failing", "#!/bin/sh\necho broken >&2\nexit 3\n"), 0755);
    assert_refused(gpuscope("report", "--in_file", "t.csv,vllm,llama,2", "empty.sqlite,vllm,llama,1"), 1,
                   "empty.sqlite: no GPU work");
    assert_refused(gpuscope("report", "--in_file", "r.nsys-rep,vllm,llama,1", "--nsys_cmd", "./failing"), 1, "broken");
    assert_refused(gpuscope("report", "--in_file", "r.nsys-rep,vllm,llama,1", "--nsys_cmd", "./missing"), 1,
                   "nsys export --type=sqlite");
    assert_string_equal(read_whole_file("result.csv"), before);
    assert_refused(gpuscope("report", "--in_file", formatted("%s,vllm,llama,1", write_file("result.csv", PAPER_TRACE))),
                   1, "that is an input");
}

static void a_changed_report_is_exported_again(void **state)
{
    (void)state;
    chmod(
        write_file("nsys",
                   "#!/bin/sh\nfor word; do case $word in --output=*) cp export.sqlite \"${word#*=}\";; esac; done\n"),
        0755);
    write_database("export.sqlite", NSYS_TABLES ADD_KERNELS "(100, 200, 0, 7, 1, 1)");
    write_file("r.nsys-rep", "NVIDIA Tegra Profiler Report 1");
    assert_contains(report("r.nsys-rep,vllm,llama,1", "--nsys_cmd", "./nsys"), "llama_vllm_r_0,gemm,1,");
    write_database("export.sqlite", ADD_KERNELS "(300, 400, 0, 7, 1, 1)");
    write_file("r.nsys-rep", "NVIDIA Tegra Profiler Report 22");
    assert_contains(report("r.nsys-rep,vllm,llama,1", "--nsys_cmd", "./nsys"), "llama_vllm_r_0,gemm,2,");
}

static const char *classify(const char *rules, const char *names)
{
    return quiet_output(__FILE__, __LINE__,
                        run_words(WORDS(GPUSCOPE_BINARY, "rules", "--classify", "--rules", rules), names));
}

static void every_engine_knows_every_model(void **state)
{
    (void)state;
    static const char names[] =
        "ncclDevKernel_AllGather_RING_LL\nfused_moe_kernel\ngemvx::kernel\nsoftmax_warp_forward\nvllm::act_and_mul_"
        "kernel\nrotary_embedding_kernel\nfused_add_rms_norm_kernel\nscaled_fp8_quant_kernel\ntriton_poi_0\nmystery\n"
        "elementwise_kernel<sigmoid_kernel_cuda>\nw8a8_block_fp8_matmul\n";
    for (const char *const *engine = WORDS("vllm", "sglang", "trtllm"); *engine; engine++) {
        for (const char *const *model = WORDS("llama", "ds", "gpt-oss"); *model; model++)
            assert_string_equal(
                classify(formatted("%s/%s", *engine, *model), names),
                formatted("nccl_and_custom_ar\nmoe_gemm\ngemm\nsoftmax\nactivation\nrope\nnorm\nquantize\ntriton_"
                          "kernel\nmisc\n%s",
                          **model == 'l' ? "elementwise\ngemm\n" : "moe\nblock_fp8_gemm\n"));
    }
    assert_string_equal(classify("vllm/llama", "gatherTopK\n"), "misc\n");
    assert_string_equal(classify("vllm/ds", "gatherTopK\n"), "topk\n");
    assert_string_equal(
        classify(write_file("mine.ini", "[mine]\nmatch = gemv\ninclude = vllm/llama\n"), "gemv\ngemm\n"),
        "mine\ngemm\n");
}

static void json_rules_load_in_key_order_and_merge(void **state)
{
    (void)state;
    write_file(
        "a.json",
        "{\"tgi\": {\"m\": {\"zz|b\\\\d\": \"second\", \"b\": \"first\", \".*\": \"rest\"}, \"n\": {\"x\": \"y\"}}}");
    write_file("b.json", "{\"tgi\": {\"m\": {\"c\": \"old\", \"c\": \"late\"}, \"o\": {\"b\": \"other\"}}}");
    assert_string_equal(classify("a.json:tgi/m", "b1\nb\nB\n"), "second\nfirst\nrest\n");
    assert_string_equal(classify("a.json:tgi/n", "b\n"), "misc\n");
    assert_string_equal(gpuscope("rules", "a.json:tgi/n").out, "[y]\nmatch = x\n");
    write_file("t.csv", "Start (ns),Duration (ns),Name\n5,10,b\n20,5,c\n");
    assert_string_equal(column_of(report("t.csv,tgi,m,0", "t.csv,tgi,o,0", "--rules", "a.json", "b.json"), "Category"),
                        "CPU(non-GPU) CPU(non-GPU) first late misc other");
    write_file(".config/gpuscope/rules/1.json", read_whole_file("a.json"));
    write_file(".config/gpuscope/rules/2.json", read_whole_file("b.json"));
    assert_string_equal(classify("tgi/m", "b\nc\nd\n"), "first\nlate\nrest\n");
    assert_contains(gpuscope("rules").out, "tgi/m\ntgi/n\ntgi/o\n");

    assert_refused(gpuscope("analyze", "t.csv", "--rules", "a.json"), 1,
                   "name one of its sets after a colon: tgi/m, tgi/n");
    assert_refused(gpuscope("analyze", "t.csv", "--rules", write_file("c.json", "{\"e\": {\"m\": {\n\"(\": \"c\"}}}")),
                   1, "c.json:2: bad pattern");
    assert_refused(gpuscope("analyze", "t.csv", "--rules", write_file("c.json", "{\"gemm\": \"c\"}")), 1,
                   "rules in JSON look like");
    assert_refused(gpuscope("analyze", "t.csv", "--rules", write_file("c.json", "{\"e\": {\"m\": {\"a\": \"b\"")), 1,
                   "cut short");
}

static void assert_self_contained(const char *page)
{
    for (const char *const *part = WORDS("<script", "http:", "https:", "src=", "href=", "nan", "inf\""); *part; part++)
        assert_lacks(page, *part);
    assert_contains(page, "</html>\n");
}

static void names_stay_text_on_a_page(void **state)
{
    (void)state;
    write_file("<t>.csv", "Start (ns),Duration (ns),Name\n5,10,\"=\"\"><script>&\033\"\n");
    assert_contains(report("<t>.csv,vllm,llama,1", "--title", "</title>'"), ",\"'=\"\"><script>");
    const char *page = read_whole_file("result.html");
    assert_self_contained(page);
    assert_contains(page, "<h1>&lt;/title&gt;&#39;</h1>");
    assert_contains(page, "title=\"=&quot;&gt;&lt;script&gt;&amp;?\"");
    assert_contains(page, "total_elapsed_sec</td><td>1.000000</td>");
    assert_lacks(page, "<t>");
    page = gpuscope("analyze", "<t>.csv", "--view", "dispatches", "--output-format", "html").out;
    assert_self_contained(page);
    assert_lacks(page, "<t>");
}

static void any_view_makes_a_page(void **state)
{
    (void)state;
    const char *page = gpuscope("analyze", write_file("c.csv", PAPER_COUNTERS), "--output-format", "html").out;
    assert_contains(page, "<h3>memory</h3>");
    assert_contains(page, "<circle");
    TRAINING;
    for (const char *const *view =
             WORDS("categories", "kernels", "dispatches", "gpus", "ranges", "operators", "steps", "timeline", "gaps",
                   "ranks", "collectives", "metrics", "counters", "roofline", "samples", "system");
         *view; view++) {
        assert_self_contained(gpuscope("analyze", "train.json", "--view", *view, "--output-format", "html").out);
        assert_self_contained(
            gpuscope("analyze", "c.csv", "train.json", "--view", *view, "--output-format", "html").out);
    }
    assert_contains(
        gpuscope("analyze", "train.json", "--view", "dispatches", "--max-stat-num", "2", "--output-format", "html").out,
        "2 of 5 rows are listed");

    assert_contains(gpuscope("analyze", "--gui", "8050", "-p", "c.csv").out, "/gpuscope.html\n");
    assert_string_equal(read_whole_file("gpuscope.html"), page);
    assert_contains(gpuscope("analyze", "--random-port", "--gui", "c.csv").out, "/gpuscope-2.html\n");
}

static void the_explorer_exports_the_same_page(void **state)
{
    (void)state;
    explore(100, 30, write_file("t.csv", PAPER_TRACE), "--rules", "vllm/llama");
    see("nccl_and_custom_ar");
    press("E");
    see("t-categories.html");
    press(ENTER);
    see("Wrote");
    quit();
    assert_string_equal(read_whole_file("t-categories.html"),
                        gpuscope("analyze", "t.csv", "--rules", "vllm/llama", "--output-format", "html").out);
}

static void a_fault_in_a_set_is_not_taken_for_its_absence(void **state)
{
    (void)state;
    write_file("t.csv", PAPER_TRACE);
    assert_refused(gpuscope("report", "--in_file", "t.csv,mine,big,0"), 2, "there are no rules for engine \"mine\"");
    write_file(".config/gpuscope/rules/mine/big.ini", "include = gone\n");
    assert_refused(gpuscope("report", "--in_file", "t.csv,mine,big,0"), 1, "big.ini:1: gone: no such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_csv_has_the_original_columns_unrounded),
        SANDBOXED(tuples_are_read_as_people_type_them),
        SANDBOXED(a_dozen_runs_stay_in_order),
        SANDBOXED(a_run_that_cannot_be_read_leaves_the_old_report),
        SANDBOXED(a_changed_report_is_exported_again),
        SANDBOXED(every_engine_knows_every_model),
        SANDBOXED(json_rules_load_in_key_order_and_merge),
        SANDBOXED(names_stay_text_on_a_page),
        SANDBOXED(any_view_makes_a_page),
        EXPLORING(the_explorer_exports_the_same_page),
        SANDBOXED(a_fault_in_a_set_is_not_taken_for_its_absence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
