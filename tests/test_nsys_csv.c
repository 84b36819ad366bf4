/* The CSV reports of `nsys stats`, as it writes them and as they come back from other programs. */
#include <string.h>

#include "base/random.h"
#include "format/csv.h"
#include "support/testing.h"

#define TRACE_HEADER "Start (ns),Duration (ns),Name\n"
#define SUMMARY                                                 \
    "Time (%),Total Time (ms),Instances,Avg (ms),Min (ms),Max " \
    "(ms),Name\n75.0,1.5000,3,0.5,0.2500,1.0000,sgemm\n25.0,0.5,1,0.5,0.5,0.5,other\n"

static const char *dispatches_of(const char *content)
{
    return analyze_csv(write_file("run.csv", content), "--view", "dispatches");
}

static void every_spelling_gives_the_same_dispatches(void **state)
{
    (void)state;
    const char *clean = dispatches_of(TRACE_HEADER "1500,1250,\"k<a, b>\"\n2000001,5,x\n");
    assert_contains(clean, "\n0,\"k<a, b>\",misc,,,1500,1250,1250");
    const char *const spellings[] = {
        "Name,Duration (us),Start (us)\n\"k<a, b>\",1.250,1.500\nx,0.005,2000.001",
        "Start(sec),Duration(nsec),Name\r\n0.0000015,1250,\"k<a, b>\"\r\n2.000001e-3,5,x\r\n",
        "\xef\xbb\xbfstart_ns, DURATION [NS] ,name\r1500,\"1,250\", \"k<a, b>\"\r\r,,\r\"2,000,001\",5.0,x \r",
        "Start (ns)\tDuration (ns)\tName\n1500\t1250\tk<a, b>\n2000001\t5\tx\n",
        "My \"run\nStart (us);Duration (us);Name\n1,5;1,250;k<a, b>\n2.000,001;0,005;x\n",
        "\nNOTICE: Existing SQLite export found: a.sqlite\n\nProcessing [a] with [b]... \n" TRACE_HEADER
        "1500,1250,\"k<a, b>\"\n" TRACE_HEADER "2000001,5,x\n\nProcessing [a] with [c]... \n" SUMMARY,
        SUMMARY "Start (ns),Duration (ns),Name,Result,Pid,Tid\n1,2,cudaMalloc,0,5,5\n" TRACE_HEADER
                "1500,1250,\"k<a, b>\"\n2000001,5,x\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(dispatches_of(spellings[i]), clean);
}

static void reads_utf16(void **state)
{
    (void)state;
    static const uint16_t content[] = u"\ufeffStart (ns),Duration (ns),Name\r\n1,2,k\u6838\U0001f600\r\n";
    write_bytes("run.csv", content, sizeof content - 2);
    assert_string_equal(column_of(analyze_csv("run.csv", "--view", "kernels"), "kernel"), "k\u6838\U0001f600");
}

static void devices_streams_and_names(void **state)
{
    (void)state;
    const char *csv = dispatches_of(
        "Start (ns),Duration (ns),Device,Strm,Name\n1,1,NVIDIA A (PCIe) (12),,_Z1kPf\n2,1,3,9,\"say \"\"hi\"\"\"\n"
        "3,1,None,None,bad\xff\n");
    assert_string_equal(column_of(csv, "gpu"), "12 3 ");
    assert_string_equal(column_of(csv, "stream"), "0 9 0");
    assert_string_equal(column_of(csv, "kernel"), "k(float*) say \"hi\" bad\ufffd");
    assert_contains(analyze_csv("run.csv", "--view", "gpus"), "12,NVIDIA A (PCIe),");
}

static void summaries_have_totals_and_nothing_invented(void **state)
{
    (void)state;
    write_file("sum.csv", SUMMARY);
    assert_contains(analyze_csv("sum.csv", "--view", "kernels"),
                    "\n0,sgemm,gemm,1500000,75,1500000,3,500000,250000,1000000,,75\n");
    assert_string_equal(column_of(analyze_csv("sum.csv"), "exposed_ns"), " ");
    assert_string_equal(column_of(analyze_csv("sum.csv", "--idle"), "elapsed_ns"), "1500000 500000 ");
    assert_string_equal(column_of(analyze_csv("sum.csv", "--wall", "0.003"), "elapsed_ns"), "1500000 1000000 500000");
    assert_contains(gpuscope("sum.csv").out, "elapsed equals total");
    assert_contains(gpuscope("sum.csv", "--view", "dispatches").err, "a summary lists no dispatches");

    write_file("old.csv", "Time(%),Total Time,Instances,Name\n100.0,90,2,k\n");
    assert_contains(analyze_csv("old.csv", "--view", "kernels"), ",90,100,90,2,45,,,,100\n");
}

static void range_summaries_add_up_by_kernel(void **state)
{
    (void)state;
#define RANGES                                                                               \
    "NVTX Range,Style,PID,TID,NVTX Inst,Kern Inst,Total Time (ns),Min (ns),Max (ns),Kernel " \
    "Name\n,,1,1,0,2,30,10,20,k\n:a,PushPop,1,1,1,1,50,50,50,k\n"
    assert_contains(analyze_csv(write_file("run.csv", RANGES), "--view", "kernels"),
                    ",k,misc,80,100,80,3,26.666666666666668,10,50,,100\n");
}

static void doubts_get_a_warning(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {TRACE_HEADER "5,1,a\n7,2,\"cut sho", "cut short: dropped line 3"},
        {TRACE_HEADER "5,1,[CUDA memcpy Host-to-", "may be cut short in the name"},
        {TRACE_HEADER "5,1,a\n7", "cut short: dropped line 3"},
        {TRACE_HEADER "5,1,a\n0,0,b\n9,-1,b\n,3,b\n", "dropped 3 dispatches"},
        {"Start (ms),Duration (ms),Name\n1.0000,0.0000,a\n", "1 durations are rounded to 0"},
        {"Start,Duration,Name\n5,1,a\n", "nanoseconds are assumed"},
        {TRACE_HEADER "5,1,a\nProcessing [b]\n" TRACE_HEADER "6,1,b\n",
         "2 reports of GPU work, and only number 1 was read"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct result result = gpuscope(write_file("run.csv", cases[i][0]), "--output-format", "csv");
        assert_int_equal(result.status, 0);
        assert_string_equal(column_of(result.out, "calls"), "1");
        assert_contains(result.err, cases[i][1]);
    }
}

static void faults_name_the_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {TRACE_HEADER, "run.csv: no GPU work"},
        {TRACE_HEADER "5,1,a\n6,soon,b\n", "run.csv: line 3: Duration is \"soon\""},
        {TRACE_HEADER "99999999999999999999,1,a\n", "line 2: Start is"},
        {TRACE_HEADER "5,1\n6,1,a\n", "line 2: it has 2 fields where the header has 3"},
        {TRACE_HEADER "5,1,k<a, b>\n", "line 2: it has 4 fields"},
        {TRACE_HEADER "5,1,\"a\n6,1,b\n7,1,c\n", "line 2: a quote is never closed"},
        {"Start (us),Duration (us),Name\n5,\"1,250\",a\n", "may be a fraction or thousands"},
        {"Start (min),Duration (ns),Name\n5,1,a\n", "line 1: the unit of Start"},
        {"Time (%),Total Time (ns),Num Calls,Name\n100.0,5,1,cudaMalloc\n", "not a report of GPU work"},
        {"\n ** CUDA GPU Kernel Summary (cuda_gpu_kern_sum):\n\n Time (%)  Total Time (ns)\n", "--format csv"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(gpuscope(write_file("run.csv", cases[i][0])), 1, cases[i][1]);
}

/* Enough random fields that quotes and line ends fall on the edges of the reader's window. */
static void random_fields_come_back_as_written(void **state)
{
    (void)state;
    enum { RECORDS = 40000, FIELDS = 3 };
    struct text file = {0};
    struct text wanted = {0};
    struct random random = {3};
    for (int field = 0; field < RECORDS * FIELDS; field++) {
        text_add_char(&file, '"');
        for (int64_t length = random_between(&random, 0, 24); length > 0; length--) {
            const char c = "ab ,\"\n\r"[random_between(&random, 0, 6)];
            text_add_char(&wanted, c);
            text_repeat(&file, c, c == '"' ? 2 : 1);
        }
        text_add_char(&wanted, '|');
        text_add(&file, (field + 1) % FIELDS ? "\"," : field % 2 ? "\"\r\n" : "\"\n");
    }
    struct error err;
    struct csv csv = {.separator = ','};
    struct text read = {0};
    assert_ok(source_open(write_file("random.csv", kept(text_take(&file))), NULL, &csv.source, &err));
    for (int record = 0; record <= RECORDS; record++) {
        assert_ok(csv_next_record(&csv, &err));
        assert_int_equal(csv.field_count, record < RECORDS ? FIELDS : 0);
        for (size_t i = 0; i < csv.field_count; i++)
            text_printf(&read, "%s|", csv.fields[i]);
    }
    assert_int_equal(strcmp(kept(text_take(&read)), kept(text_take(&wanted))), 0);
    source_free(csv.source);
    csv_free(&csv);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_spelling_gives_the_same_dispatches),
        SANDBOXED(reads_utf16),
        SANDBOXED(devices_streams_and_names),
        SANDBOXED(summaries_have_totals_and_nothing_invented),
        SANDBOXED(range_summaries_add_up_by_kernel),
        SANDBOXED(doubts_get_a_warning),
        SANDBOXED(faults_name_the_line),
        SANDBOXED(random_fields_come_back_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
