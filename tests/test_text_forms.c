/* Text files as Windows, spreadsheets and killed jobs leave them. Each form is tried on every reader. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "config/engine_rules.h"
#include "draw/theme.h"
#include "format/csv.h"
#include "format/json.h"
#include "format/source.h"
#include "support/amd_fixtures.h"
#include "support/torch_fixtures.h"

/* Fields are separated by '|', and '~' is a decimal mark. The last field of the last row has a comma. */
static const struct table {
    const char *path, *view, *content;
    const char *shows; /* a part of the clean file's result */
} tables[] = {
    {"trace.csv", "dispatches",
     "Start (us)|Duration (us)|GrdX|GrdY|GrdZ|Strm|Name\n1~500|1~250|1024|1|1|7|a\n2000~001|0~005|1|1|1|7|k<1, 2>\n",
     ",1500,1250,1250,"},
    {"sum.csv", "kernels", "Time (%)|Total Time (ms)|Instances|Name\n75~0|1~125|3|a\n25~0|0~5|1|k<1, 2>\n",
     ",1125000,"},
    {"nvtx.csv", "kernels",
     "NVTX Range|TID|Kern Inst|Total Time (ns)|Avg (ns)|Kernel "
     "Name\n#hlo_op=a#|1|2|3001|1500~5|a\n#hlo_op=b#|1|1|7|7~0|k<1, 2>\n",
     ",3001,"},
    {"nvtx.csv", NULL, "NVTX Range|Kern Inst|Avg (us)|Kernel Name\n#hlo_op=a#|2|1~125|a\n#hlo_op=b#|1|7~5|k<1, 2>\n",
     "cost_us: 1.125"},
    {"details.csv", "counters",
     "ID|Process ID|Metric Name|Metric Unit|Metric Value|Kernel Name\n0|5|Duration|us|1~125|a\n"
     "1|5|Duration|us|20~5|k<1, 2>\n",
     "gpu__time_duration.sum,21625,ns"},
    {"raw.csv", "counters",
     "ID|gpu__time_duration.sum|dram__bytes.sum|Kernel Name\n|us|Kbyte|\n0|1~125|2~5|a\n1|3|4|k<1, 2>\n",
     "dram__bytes.sum,6500,byte"},
    {"summary.csv", "counters",
     "Process ID|Invocations|Metric Name|Metric Unit|Minimum|Maximum|Average|Kernel Name\n"
     "5|2|Duration|us|1|1~25|1~125|a\n5|1|Duration|us|3|3|3|k<1, 2>\n",
     "gpu__time_duration.sum,5250,ns"},
    {"results.csv", "counters",
     "Index|gpu-id|grd|wgr|BeginNs|EndNs|TCC_HIT_sum|SQ_WAVES|KernelName\n0|2|1024|64|10|30|1~125|2~5|a\n"
     "1|2|64|64|40|90|1|4|k<1, 2>\n",
     "TCC_HIT_sum,2.125,"},
    {"1_kernel_trace.csv", "dispatches",
     "Kind|Agent_Id|Dispatch_Id|Start_Timestamp|End_Timestamp|Kernel_Name\n"
     "KERNEL_DISPATCH|Agent 2|1|1550151853029637|1550151853042437|a\nKERNEL_DISPATCH|Agent "
     "2|2|1550151853064037|1550151853075237|k<1, 2>\n",
     ",12800,12800,"},
    {"1_counter_collection.csv", "counters",
     "Dispatch_Id|Agent_Id|Counter_Name|Counter_Value|Start_Timestamp|End_Timestamp|Kernel_Name\n"
     "1|Agent 2|SQ_WAVES|16384~500000|10|30|a\n2|Agent 2|SQ_WAVES|1~000000|40|90|k<1, 2>\n",
     "SQ_WAVES,16385.5,"},
    {"results.stats.csv", "kernels", "Calls|TotalDurationNs|Percentage|Name\n3|900|90~0|a\n1|100|10~0|k<1, 2>\n",
     ",900,"},
};

struct form {
    const char *name, *before, *row_start, *row_end;
    int (*recase)(int); /* of the header */
    char separator, decimal_mark;
    bool pads_titles, is_utf16;
};

static const struct form clean = {"clean", .separator = ',', .decimal_mark = '.'};

static void add_field(struct text *out, const char *field, const struct form *form, bool is_title)
{
    const bool is_quoted =
        strchr(field, form->separator) || (strchr(field, '~') && form->decimal_mark == form->separator);
    text_add(out, is_quoted ? "\"" : "");
    for (const char *c = field; *c; c++)
        text_add_char(out, *c == '~' ? form->decimal_mark : is_title && form->recase ? (char)form->recase(*c) : *c);
    text_add(out, is_quoted ? "\"" : is_title && form->pads_titles ? " " : "");
}

static const char *spell(const char *content, const struct form *form)
{
    struct text out = {0};
    char *copy = strdup(content);
    char *rest = copy;
    text_add(&out, form->before ? form->before : "");
    for (char *line = NULL; (line = string_next_line(&rest));) {
        const bool is_header = line == copy;
        text_add(&out, form->row_start ? form->row_start + is_header : "");
        for (const char *field = NULL; (field = strsep(&line, "|"));) {
            add_field(&out, field, form, is_header);
            text_repeat(&out, form->separator, line != NULL);
        }
        text_add(&out, form->row_end ? form->row_end : "\n");
    }
    free(copy);
    return kept(text_take(&out));
}

static const char *write_utf16(const char *path, const char *content)
{
    struct text out = {0};
    text_add(&out, "\xff\xfe");
    while (*content) {
        const uint32_t code = utf8_next(&content);
        text_append(&out, (const char[]){(char)code, (char)(code >> 8)}, 2);
    }
    write_bytes(path, out.data, out.length);
    text_free(&out);
    return path;
}

static struct result open_table(const struct table *table)
{
    return table->view ? gpuscope("analyze", table->path, "--view", table->view, "--output-format", "csv")
                       : gpuscope("pgle", "--profile_path", table->path);
}

static const struct form forms[] = {
    {"semicolons alone", "\xef\xbb\xbf", .row_end = "\r\n", .separator = ';', .decimal_mark = '.', .pads_titles = true},
    {"Unicode text", .row_end = "\r\n", .recase = tolower, .separator = '\t', .decimal_mark = ',', .is_utf16 = true},
    {"a German spreadsheet", "sep=;\nMy \"run;;\n;;\n", .row_end = ";;;\n;;;;;;;;;;;;\n", .separator = ';',
     .decimal_mark = ','},
    {"quoted decimal commas", "WARNING: a, b\n\n", .row_end = "\r\r", .recase = toupper, .separator = ',',
     .decimal_mark = ','},
    {"pandas' index", .row_start = "0,", .separator = ',', .decimal_mark = '.'},
};

static void every_form_of_every_table_gives_the_clean_result(void **state)
{
    (void)state;
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        write_file(table->path, spell(table->content, &clean));
        const struct result wanted = open_table(table);
        assert_contains(wanted.out, table->shows);
        for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
            (form->is_utf16 ? write_utf16 : write_file)(table->path, spell(table->content, form));
            const struct result result = open_table(table);
            expect(strcmp(result.out, wanted.out) == 0 && strcmp(result.err, wanted.err) == 0, "%s, %s:\n%s%s",
                   table->path, form->name, result.out, result.err);
        }
    }
}

static void no_table_is_cut_or_empty_without_a_word(void **state)
{
    (void)state;
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        const char *whole = spell(table->content, &clean);
        write_bytes(table->path, whole, strlen(whole) - strlen("2>\"\n"));
        const struct result cut = open_table(table);
        expect(strstr(cut.err, "is cut short") && cut.status == !table->view, "%s: %s", table->path, cut.err);
        write_bytes(table->path, whole, strcspn(whole, "\n") + 1);
        assert_refused(open_table(table), 1, ": no ");
    }
}

static void the_machine_of_a_workload_survives_a_spreadsheet(void **state)
{
    (void)state;
    static const char machine[] = "gpu_arch|cu_per_gpu|max_sclk|hbm_bw|rocm_version\ngfx90a|104|1700|1638~4|6.0.20\n";
    static const char roofs[] = "device|HBMBw|HBMBwLow|FP32Flops\n0|1388~9282|1~5|20945~281\n";
    write_paper_workload("w");
    write_file(".config/gpuscope/rules/metrics/a.ini",
               "[table T]\nblock = branch\n[metric Roof]\nsummary = FIRST(system.HBMBw_empirical_peak, 0)\n");
    const char *wanted = NULL;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        (forms[i].is_utf16 ? write_utf16 : write_file)("w/sysinfo.csv", spell(machine, &forms[i]));
        (forms[i].is_utf16 ? write_utf16 : write_file)("w/roofline.csv", spell(roofs, &forms[i]));
        const char *facts = analyze_csv("w", "--view", "system");
        wanted = wanted ? wanted : facts;
        expect(strcasecmp(facts, wanted) == 0, "%s:\n%s", forms[i].name, facts);
        assert_string_equal(metric_value(analyze_csv("w", "-b", "branch"), "Roof"), "1388.9282");
    }
    assert_contains(wanted, "hbm_bw,1638.4,");
    assert_contains(wanted, "rocm_version,6.0.20,");
    write_file("w/roofline.csv", "device,HBMBw,FP32Flops\n0,13");
    assert_contains(gpuscope("analyze", "w").err, "roofline.csv: its row is incomplete");
}

#define AMD_TRACE "Dispatch_ID;Kernel_Name;Grid_Size;Workgroup_Size;Start_Timestamp;End_Timestamp"

static void thousands_are_told_from_fractions_or_refused(void **state)
{
    (void)state;
    const char *const readable[][3] = {
        {"Start (us);Duration (us);Name\n1,5;1.250;a\n", "elapsed_ns", "1250000"},
        {"Start (us);Duration (us);Name\n1.5;1.250;a\n", "elapsed_ns", "1250"},
        {"Start (us);Duration (us);Name\n1.5;1,250;a\n", "elapsed_ns", "1250"},
        {"Start (us),Duration (us),Name\n1.5,\"1,250\",a\n", "elapsed_ns", "1250000"},
        {"Start (\xb5s);Duration (\xb5s);Name\n1;1\xa0"
         "250,5;a\n",
         "elapsed_ns", "1250500"},
        {AMD_TRACE ";A\n0;k;64;64;1.000;3.000;0,5\n", "elapsed_ns", "2000"},
        /* ncu groups by threes in any locale, and a spreadsheet writes three decimals as readily as two. */
        {"\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\"\n\"0\",\"k\",\"1.125\"\n", "elapsed_ns", "1125"},
        {"ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,k,1.125\n", "elapsed_ns", "1125"},
        {"ID;Kernel Name;gpu__time_duration.sum\n0;k;21,058,944\n", "elapsed_ns", "21058944"},
        {"ID;Kernel Name;gpu__time_duration.sum\n0;k;40,000\n1;k;1,000,000\n", "elapsed_ns", "1040000"},
    };
    for (size_t i = 0; i < COUNT_OF(readable); i++)
        assert_string_equal(column_of(analyze_csv(write_file("t.csv", readable[i][0])), readable[i][1]),
                            readable[i][2]);
    const char *const refused[][2] = {
        {AMD_TRACE "\n0;k;1.024;64;10;30\n", "line 2: column 3 is \"1.024\", which may be a fraction or thousands"},
        {"Index,KernelName,A\n0,k,\"1,024\"\n", "line 2: column 3 is \"1,024\", which may be"},
        {"ID\tKernel Name\tdram__bytes.sum\n0\tk\t1,024\n", "line 2: dram__bytes.sum is \"1,024\", which may be"},
        {"Start (ns),Duration (ns),Name\n1.2.30,5,a\n", "line 2: Start is \"1.2.30\", not a number"},
        {AMD_TRACE "\n0;k;64;64;1,55015E+15;1,55016E+15\n",
         "line 2: a timestamp is \"1,55015E+15\", as a spreadsheet rounds"},
        {"Start (ns),Duration (ns),Name\n1E+11,5,a\n", "line 2: Start is \"1E+11\", as a spreadsheet rounds"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_refused(gpuscope(write_file("t.csv", refused[i][0])), 1, refused[i][1]);
}

static void what_a_spreadsheet_adds_or_spoils_gets_a_warning(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {AMD_TRACE ";A\n0;k;64;64;8,1097E+14;8,1098E+14;5\n", "its durations are wrong: line 2"},
        {AMD_TRACE "\n0;k;64;64;10;30\nTotal;;64;64;10;30\n", "the first on line 3"},
        {AMD_TRACE "\n;;items;items;ns;ns\n0;k;64;64;10;30\n", "the first on line 2"},
        {"Name,Calls,TotalDurationNs\nk,1,5\nTotal,1,5\n", "the first on line 3"},
        {"Name,Calls,TotalDurationNs\nk,1,1.23457E+11\n", "as a spreadsheet rounds"},
        {"Total Time (ns),Instances,Name\n1.23457E+11,1,k\n", "as a spreadsheet rounds"},
        {"Time (%),Total Time (ns),Instances,Name\n100,5,1,k\nTotal,5,1,\n", "left out the row of totals on line 3"},
        {"Start (ns),Duration (ns),GrdX,Name\n1,5,#REF!,k\n", "line 2: GrdX is \"#REF!\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct result result = gpuscope(write_file("t.csv", cases[i][0]), "--output-format", "csv");
        assert_string_equal(column_of(result.out, "calls"), "1");
        assert_contains(result.err, cases[i][1]);
    }
}

static void stray_quotes_cost_no_name_and_no_row_unseen(void **state)
{
    (void)state;
    for (const char *const *content =
             WORDS("Start (ns),Name,Duration (ns)\n1,\"say \"hi\" twice\",5\n7,5\" disk,1\n",
                   "Index,KernelName,BeginNs,EndNs\n0,\"say \"hi\" twice\",1,6\n1,5\" disk,7,8\n",
                   "ID,gpu__time_duration.sum,Kernel Name\n0,5,\"say \"hi\" twice\"\n1,1,5\" disk\n");
         *content; content++)
        assert_string_equal(column_of(analyze_csv(write_file("t.csv", *content), "--view", "kernels"), "kernel"),
                            "say \"hi\" twice 5\" disk");
    assert_contains(gpuscope(write_file("t.csv", "Index,KernelName,BeginNs,EndNs\n0,a,1,6\n1,\"b,7,8\n2,c,9,10\n")).err,
                    "dropped 2 rows");
}

#define ROCPROFV3_JSON                                                                                                 \
    "{\"rocprofiler-sdk-tool\":[{\"metadata\":{\"x\":inf},\"kernel_symbols\":[{\"kernel_id\":9,\"kernel_name\":\"k\"}" \
    "],"                                                                                                               \
    "\"buffer_records\":{\"kernel_dispatch\":[{\"start_timestamp\":100,\"end_timestamp\":300,"                         \
    "\"dispatch_info\":{\"kernel_id\":9,\"dispatch_id\":1}}]}}]}\n"

static void json_may_follow_other_text(void **state)
{
    (void)state;
    const char *const traces[] = {
        read_whole_file(TRAINING), "[" KERNEL("k", 7, 900, 50, 1) "]", ROCPROFV3_JSON,
        "{\"traceEvents\":[{\"args\":{\"KernelName\":\"k\",\"gpu-id\":0,\"BeginNs\":5,\"EndNs\":9,\"x\":inf}}]}"};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *wanted = analyze_csv(write_file("t.json", traces[i]), "--view", "ranges");
        write_utf16("t.json", formatted("[W1225 init.cpp:5] {a warning}\r\n\r\n%s", traces[i]));
        assert_string_equal(analyze_csv("t.json", "--view", "ranges"), wanted);
    }
    /* Here the JSON is the profiled program's. */
    write_file("t.log", "start\n{\"loss\": 1}\n\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\"\n\"0\",\"k\",\"7\"\n");
    assert_string_equal(column_of(analyze_csv("t.log"), "elapsed_ns"), "7");
}

static struct result classify(const char *rules)
{
    return run_words(WORDS(GPUSCOPE_BINARY, "rules", "--classify", "--rules", rules), "pack_x\nsgemm\n");
}

static void rules_in_every_form(void **state)
{
    (void)state;
    write_utf16("r.INI",
                "My rules: the second try\r\n\r\n[halo]\r\n\tMATCH\t=\u00a0^pack_\u00a0\r\n\r\nInclude = Default\r\n");
    assert_string_equal(classify("r.INI").out, "halo\ngemm\n");
    write_utf16("r.JSON", "Our engines\r\n{\"e\": {\"m\": {\"^pack\": \"halo\"}}}\r\n");
    assert_string_equal(classify("r.JSON").out, "halo\nmisc\n");
    assert_string_equal(classify("r.JSON:e/m").out, "halo\nmisc\n");
    /* A slip is not taken for a title. */
    for (const char *const *line = WORDS("include default", "match x", "halo]"); *line; line++)
        assert_refused(classify(write_file("r.ini", formatted("%s\n[a]\nmatch = a\n", *line))), 1, "r.ini:1: expected");
    assert_refused(classify(write_bytes("r.ini", "[\0a\0]\0", 6)), 1, "UTF-16 without a byte order mark");
}

static void themes_in_every_form(void **state)
{
    (void)state;
    struct error err;
    struct theme wanted;
    struct theme theme;
    assert_ok(theme_load(write_file("a.ini", "base = light\n[styles]\ntext = red on blue bold\n"), &wanted, &err));
    write_utf16("b.ini", "My colours\r\n\r\nBASE = Light\r\n[Styles]\r\nText:\tRED On Blue, Bold\r\n");
    assert_ok(theme_load("b.ini", &theme, &err));
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        assert_int_equal(theme.styles[role].foreground, wanted.styles[role].foreground);
        assert_int_equal(theme.styles[role].background, wanted.styles[role].background);
        assert_int_equal(theme.styles[role].attributes, wanted.styles[role].attributes);
    }
    theme_free(&theme);
    theme_free(&wanted);
    assert_false(theme_load(write_file("c.ini", "Some other file\naltogether\n"), &theme, &err));
    assert_contains(err.message, "c.ini:1: expected");
    theme_free(&theme);
}

static void metrics_and_panels_in_every_form(void **state)
{
    (void)state;
    write_paper_workload("w");
    write_utf16("p/a.YAML",
                "panel config:\r\n  ID: 200\r\n  Title: Mine\r\n\r\n  Data Source:\r\n  - Metric_Table:\r\n"
                "      id: 201\r\n      Header: {metric: Metric, avg: AVG}\r\n      Metric: {Mine: {Avg: AVG(A)}}\r\n"
                "  - raw_csv_table: {id: 202, title: Own, source: own.csv}\r\n");
    write_file("w/own.csv", "what;size\nrow;2,5\n");
    const char *csv = analyze_csv("w", "--config-dir", "p");
    assert_string_equal(metric_value(csv, "Mine"), "4");
    assert_string_equal(metric_value(csv, "row: size"), "2.5");

    const char *path = ".config/gpuscope/rules/metrics/a.ini";
    write_utf16(
        path,
        "Ours\r\n[TABLE\tMine]\r\nBlock = Branch\r\n[Metric Mine]\r\nVALUE = A\r\nPeak = 12,5\r\nCombine = SUM\r\n");
    csv = analyze_csv("w", "-b", "branch");
    assert_string_equal(metric_value(csv, "Mine"), "16");
    assert_string_equal(cell_by(csv, "metric", "Mine", "peak"), "12.5");
    write_file(path, "[symbol s]\nvalue = 1,024\n");
    assert_refused(gpuscope("w"), 1, "a.ini:2: the formula is \"1,024\", which may be a fraction or thousands");
}

static const char *write_repeats(const char *path, const char *start, const char *part, size_t count)
{
    struct text content = {0};
    text_add(&content, start);
    text_repeat(&content, part[0], part[1] ? 0 : count);
    for (size_t i = 0; part[1] && i < count; i++)
        text_add(&content, part);
    write_bytes(path, content.data, content.length);
    text_free(&content);
    return path;
}

static void each_limit_is_named(void **state)
{
    (void)state;
    const char *trace = "Start (ns),Duration (ns),Name\n1,2,";
    assert_refused(gpuscope(write_repeats("t", trace, "k", CSV_MAX_RECORD_BYTES + (1 << 20))), 1,
                   "t: line 2 is longer than 16 MB");
    assert_refused(gpuscope(write_repeats("t", trace, ",", CSV_MAX_FIELDS)), 1,
                   "t: line 2 has more than 100,000 columns");
    assert_refused(gpuscope(write_repeats("t", "{\"traceEvents\":[],\"x\":", "[", JSON_MAX_DEPTH + 1)), 1,
                   "nested more than 10,000 deep");
    assert_refused(gpuscope(write_repeats("t", "{\"traceEvents\":[],\"x\":\"", "k", JSON_MAX_STRING_BYTES + (1 << 20))),
                   1, "string is longer than 64 MB");

    assert_refused(classify(write_repeats("r.ini", "#", "x", SOURCE_MAX_TEXT_BYTES)), 1,
                   "r.ini: it is larger than 8 MB");
    assert_refused(classify(write_repeats("r.ini", "[a]\n", "match=a\n", MAX_RULES + 1)), 1, "more than 20,000 rules");
    write_file("empty.ini", "");
    assert_refused(classify(write_repeats("r.ini", "", "include=empty.ini\n", 1001)), 1, "more than 1000 includes");

    write_paper_workload("w");
    write_repeats("p/a.yaml", "a: ", "[", 100000);
    assert_refused(gpuscope("analyze", "w", "--config-dir", "p"), 1, "a.yaml: it is nested more than 100 deep");
    write_repeats("w/sysinfo.csv", "gpu_arch", ",x", 2000);
    assert_contains(gpuscope("analyze", "w").err, "sysinfo.csv: it has more than 2000 columns");
}

static void fail_over_knows_a_cut_from_any_reader(void **state)
{
    (void)state;
    write_file("whole.csv", "Start (ns),Duration (ns),Name\n1,5,k\n");
    for (const char *const *content =
             WORDS("Start (ns),Duration (ns),Name\n1,5,k\n7", AMD_TRACE "\n0;k;64;64;10;30\n1;k\n2;k",
                   "ID,Kernel Name,gpu__time_duration.sum\n0,k,5\n1,k\n2,k", "[" KERNEL("k", 7, 900, 50, 1) "{\"ph\":",
                   "{\"traceEvents\":[{\"args\":{\"KernelName\":\"k\",\"gpu-id\":0,\"BeginNs\":5,\"EndNs\":9}},{\"a");
         *content; content++) {
        const struct result result = gpuscope("analyze", "whole.csv", write_file("cut", *content), "--fail-over", "5");
        assert_int_equal(result.status, 1);
        assert_contains(result.err, "--fail-over: cut is cut short");
    }
}

/* Long enough for a pair of surrogates to lie across two reads, in one of the two alignments. */
static void utf16_has_pairs_and_lone_surrogates(void **state)
{
    (void)state;
    enum { PAIRS = 100000 };
    for (int form = 0; form < 4; form++) {
        const bool is_big_endian = form % 2;
        struct text file = {0};
        struct text expected = {0};
        text_append(&file,
                    "\xff\xfe"
                    "a\0",
                    form < 2 ? 2 : 4);
        text_add(&expected, form < 2 ? "" : "a");
        for (int i = 0; i < PAIRS; i++) {
            text_append(&file, "\x3d\xd8\x00\xde", 4);
            text_add(&expected, "\U0001f600");
        }
        text_append(&file,
                    "\x00\xde"
                    "\x3d\xd8"
                    "z\0"
                    "\x3d\xd8",
                    8);
        text_add(&expected, "\ufffd\ufffdz\ufffd");
        for (size_t i = 0; is_big_endian && i < file.length; i += 2) {
            const char low = file.data[i];
            file.data[i] = file.data[i + 1];
            file.data[i + 1] = low;
        }
        struct error err;
        char *text = NULL;
        assert_ok(source_read_text(write_bytes("wide.txt", file.data, file.length), &text, &err));
        assert_true(strcmp(kept(text), text_string(&expected)) == 0);
        text_free(&file);
        text_free(&expected);
    }
}

static void json_escapes_have_pairs_and_lone_surrogates(void **state)
{
    (void)state;
    write_file("trace.json", "{\"traceEvents\": [{\"ph\": \"X\", \"cat\": \"kernel\", \"ts\": 1, \"dur\": 1, "
                             "\"name\": \"\\ud83d\\ude00 \\ud83d\\u00e9 \\ude00 \\u0000 \\ud83d\"}]}");
    assert_contains(analyze_csv("trace.json", "--view", "kernels"), "\U0001f600 \ufffd\u00e9 \ufffd \ufffd \ufffd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(utf16_has_pairs_and_lone_surrogates),
        SANDBOXED(json_escapes_have_pairs_and_lone_surrogates),
        SANDBOXED(every_form_of_every_table_gives_the_clean_result),
        SANDBOXED(no_table_is_cut_or_empty_without_a_word),
        SANDBOXED(the_machine_of_a_workload_survives_a_spreadsheet),
        SANDBOXED(thousands_are_told_from_fractions_or_refused),
        SANDBOXED(what_a_spreadsheet_adds_or_spoils_gets_a_warning),
        SANDBOXED(stray_quotes_cost_no_name_and_no_row_unseen),
        SANDBOXED(json_may_follow_other_text),
        SANDBOXED(rules_in_every_form),
        SANDBOXED(themes_in_every_form),
        SANDBOXED(metrics_and_panels_in_every_form),
        SANDBOXED(each_limit_is_named),
        SANDBOXED(fail_over_knows_a_cut_from_any_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
