/* Collection against real workloads: their joins, and the counters that their GPUs really have. */
#include <stdio.h>

#include "collect/amd/tables.h"
#include "os/folder.h"
#include "support/samples.h"
#include "support/stand_ins.h"

static void fail_on_warning(const char *format, ...) PRINTF_LIKE(1, 2);

static void fail_on_warning(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    test_fail(__FILE__, __LINE__, "%s", message);
}

static bool has_column(struct sheet sheet, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < sheet.column_count; i++)
        found |= strcmp(sheet.cells[i], name) == 0;
    return found;
}

static bool is_counter(const char *name)
{
    bool found = false;
    for (const char *const *block = WORDS("SQ", "TA_", "TD_", "TCP_", "TCC_", "CPC_", "CPF_", "SPI_", "GRBM_"); *block;
         block++)
        found |= string_starts_with(name, *block);
    return found;
}

static void joining_the_passes_gives_the_vendors_table(void **state)
{
    (void)state;
    const char *const names[] = {"SQ_IFETCH_LEVEL", "SQ_INST_LEVEL_LDS", "SQ_INST_LEVEL_SMEM", "SQ_INST_LEVEL_VMEM",
                                 "SQ_LEVEL_WAVES",  "pmc_perf_0",        "pmc_perf_1",         "pmc_perf_2",
                                 "pmc_perf_3",      "pmc_perf_4",        "pmc_perf_5",         "pmc_perf_6",
                                 "pmc_perf_7"};
    const struct collect_request request = {.join_type = JOIN_BY_GRID, .say = fail_on_warning};
    struct error err;
    assert_ok(amd_join_tables(&request, sample("amd/workloads/mi350-vcopy-passes"), names, COUNT_OF(names),
                              "joined.csv", &err));
    const struct sheet ours = sheet_parse(read_whole_file("joined.csv"));
    const struct sheet theirs = sample_sheet("amd/workloads/mi350-vcopy-passes/pmc_perf.csv");
    assert_int_equal(ours.row_count, theirs.row_count);
    size_t compared = 0;
    for (size_t column = 0; column < theirs.column_count; column++) {
        const char *name = theirs.cells[column];
        /* Each level file has its own accumulator, which their join numbers and ours names after its counter. */
        if (!is_counter(name) || string_starts_with(name, "SQ_ACCUM_PREV_HIRES"))
            continue;
        expect(has_column(ours, name), "%s is missing", name);
        for (size_t row = 0; row < theirs.row_count; row++, compared++)
            expect(strtod(sheet_text(ours, row, name), NULL) == strtod(sheet_text(theirs, row, name), NULL),
                   "%s, row %zu", name, row);
    }
    assert_true(compared > 3000);
}

static void a_pass_keeps_what_the_collector_wrote(void **state)
{
    (void)state;
    const struct collect_request request = {.say = fail_on_warning};
    const char *const files[][2] = {
        {"rocprofv3/mi355x-lds-counters/lds_conflict_counter_collection.csv", "7_counter_collection.csv"},
        {"rocpd/constructed-counters_results.db", "7_results.db"},
        {"rocprof-v2/mi300x-vcopy-counters.csv", "results_7.csv"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *raw = formatted("raw%zu", i);
        const char *link = formatted("%s/pmc_1/host/%s", raw, files[i][1]);
        unlink(write_file(link, ""));
        assert_int_equal(symlink(sample(formatted("amd/%s", files[i][0])), link), 0);
        struct error err;
        struct pass_findings findings = {0};
        assert_ok(amd_convert_pass(&request, raw, false, "pass.csv", &findings, &err));
        assert_false(findings.is_doubtful);
        assert_string_equal(analyze_csv("-q", "pass.csv", "--view", "counters"),
                            analyze_csv("-q", link, "--view", "counters"));
        for (const char *const *column = WORDS("kernel", "total_ns", "calls"); *column; column++)
            assert_string_equal(column_of(analyze_csv("-q", "pass.csv", "--view", "kernels"), *column),
                                column_of(analyze_csv("-q", link, "--view", "kernels"), *column));
    }
}

/* The headings of all its tables, with a comma on either side of each name. */
static const char *headings_of(const char *workload)
{
    struct folder files = {0};
    struct text all = {0};
    struct error err;
    assert_ok(folder_list(sample(formatted("amd/workloads/%s", workload)), 0, &files, &err));
    for (size_t i = 0; i < files.count; i++) {
        const char *content =
            string_ends_with(files.entries[i].name, ".csv") ? read_whole_file(files.entries[i].path) : "";
        text_printf(&all, ",%.*s,", (int)strcspn(content, "\r\n"), content);
    }
    folder_free(&files);
    return kept(text_take(&all));
}

static void every_planned_counter_was_seen_on_that_gpu(void **state)
{
    (void)state;
    prepare_stand_ins();
    write_stand_in("bin/rocminfo", "exit 1\n");
    /* The MI350 sample is older than many of the metrics of its caches. */
    const char *const gpus[][4] = {
        {"mi100-vcopy", "gfx908", "rocprof", "all"},
        {"mi200-vcopy", "gfx90a", "rocprof", "all"},
        {"mi300x-vcopy", "gfx942", "rocprofv2", "all"},
        {"mi350-vcopy-passes", "gfx950", "rocprofv3", "2,5,6,7,10.1,10.2,11.1,11.3,12,13,14,17.1"}};
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        const char *seen = headings_of(gpus[i][0]);
        const char *plan =
            assert_succeeds(profile("-n", "run", "--backend", write_stand_in(formatted("bin/%s", gpus[i][2]), ""),
                                    "--dry-run", "--specs-correction", formatted("gpu_arch:%s", gpus[i][1]), "-b",
                                    gpus[i][3], "--", "./app"))
                .out;
        size_t checked = 0;
        for (const char *at = plan; *at; at += strcspn(at, " \n"), at += *at != '\0') {
            const char *name = formatted("%.*s", (int)strcspn(at, " \n"), at);
            if (!is_counter(name) || strchr(name, '.') || string_ends_with(name, "_ACCUM") ||
                (i == 3 && (strstr(name, "RDREQ_64B") || strstr(name, "RDREQ_128B"))))
                continue;
            expect(strstr(seen, formatted(",%s,", name)), "%s has no %s", gpus[i][0], name);
            checked++;
        }
        assert_true(checked > 80);
    }
}

int main(void)
{
    if (!samples_are_there())
        return STATUS_SKIPPED;
    const struct CMUnitTest tests[] = {
        SANDBOXED(joining_the_passes_gives_the_vendors_table),
        SANDBOXED(a_pass_keeps_what_the_collector_wrote),
        SANDBOXED(every_planned_counter_was_seen_on_that_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
