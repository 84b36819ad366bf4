/* `gpuscope pgle`. */
#include <unistd.h>

#include "support/fixtures.h"
#include "support/testing.h"

#define pgle(...) quiet_output(__FILE__, __LINE__, gpuscope("pgle", "--profile_path", __VA_ARGS__))
#define COST(name, cost) "costs { name: \"" name "\" cost_us: " #cost " }\n"

/* `dot` runs two kernels, of which one runs three times. `trial` runs within the autotuner's range. */
static const char *write_export(void)
{
    return write_database(
        "e.sqlite", NSYS_TABLES
        "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD correlationId INTEGER;" ADD_KERNELS
        "(1000, 2000, 0, 7, 16777216, 1, 1), (2000, 3000, 0, 7, 16777216, 1, 2), (3000, 4001, 0, 7, 16777216, 1, 3), "
        "(5000, 9000, 0, 7, 16777216, 2, 4), (9000, 9500, 0, 7, 16777216, 1, 5);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT 10 * correlationId, 10 * correlationId + 1, 16777217, "
        "correlationId, 1 FROM CUPTI_ACTIVITY_KIND_KERNEL;"
        "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, domainId);"
        "INSERT INTO NVTX_EVENTS VALUES (5, 45, 59, 'Thunk:#name=f,hlo_op=dot#', 16777217, 0), (47, 60, 59, "
        "'XlaAutotunerMeasurement:#hlo_op=tuned#', 16777217, 0), (48, 55, 59, 'Thunk:#hlo_op=trial#', 16777217, 0);");
}

static void an_instruction_costs_its_slowest_kernel(void **state)
{
    (void)state;
    assert_string_equal(pgle(write_export(), "--post_process"), COST("trial", 0.5) COST("dot", 4.0) COST("tuned", 0.5));
    assert_string_equal(pgle("e.sqlite", "--reduce", "min", "--no-autotuning"), COST("dot", 1.0003));
    assert_string_equal(pgle("e.sqlite", "--reduce=sum", "--no-autotuning"), COST("dot", 5.0003));
}

static void a_summary_serves_too_and_names_are_escaped(void **state)
{
    (void)state;
    write_file("s.csv",
               "Processing...\nNVTX Range,Style,PID,TID,NVTX Inst,Kern Inst,Total Time (ns),Avg (ns),Kernel Name\n"
               ":other,PushPop,1,1,1,1,9,9.0,k\n"
               "\"T:#hlo_op=a\"\"b\\c\xc3\xa9#\",PushPop,1,1,1,2,3001,1500.5,k\n"
               "XlaAutotunerMeasurement:#hlo_op=t#,PushPop,1,1,1,1,2000,2000.0,k\n");
    assert_string_equal(pgle("s.csv"), COST("a\\\"b\\\\c\\303\\251", 1.5005) COST("t", 2.0));
    const struct result result = gpuscope("pgle", "--profile_path", "s.csv", "--no-autotuning");
    assert_int_equal(count_lines(result.out), 1);
    assert_contains(result.err, "a CSV does not say");
    assert_refused(
        gpuscope("pgle", "--profile_path", write_file("cut.csv", "NVTX Range,Avg (ns),Kernel Name\n#hlo_op=a#,12")), 1,
        "cut.csv: line 2 is cut short");
}

static void a_name_is_the_one_that_xla_looks_up(void **state)
{
    (void)state;
    static const char *const labels[][2] = {
        {"TSL:Thunk:#name=jit(f)/mul,hlo_op=fusion.3,unique_hlo_op_id=9#", "fusion.3"},
        {"Thunk:#name=my_hlo_op=x,hlo_op=dot#", "dot"},
        {"XLA:sort", "sort"},
        {":all-gather-start", "all-gather-start"},
        {":gather.12", "gather.12"},
        {"input_reduce_fusion", "input_reduce_fusion"},
        {"Thunk:#unique_hlo_op=5#", NULL},
        {"Thunk:#hlo_op=command_buffer.2,unique_hlo_op_id=3#", NULL},
        {"XLA:command_buffer", NULL},
        {"XLA:XlaModule", NULL},
        {"TSL:XlaModule:#hlo_module=jit_f,program_id=1#", NULL},
        {"NCCL:group.1", NULL},
        {":train_step", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        write_file("s.csv", formatted("NVTX Range,Avg (ns),Kernel Name\n\"%s\",4000,k\n", labels[i][0]));
        unlink("e.sqlite");
        write_database(write_export(), formatted("DELETE FROM NVTX_EVENTS; INSERT INTO NVTX_EVENTS VALUES "
                                                 "(5, 45, 59, '%s', 16777217, 0)",
                                                 labels[i][0] + (labels[i][0][0] == ':')));
        for (const char *const *file = WORDS("s.csv", "e.sqlite"); *file; file++) {
            if (labels[i][1])
                assert_string_equal(pgle(*file), formatted(COST("%s", 4.0), labels[i][1]));
            else
                assert_refused(gpuscope("pgle", "--profile_path", *file), 1, "no kernel ran in a range");
        }
    }
}

static void nothing_of_the_users_is_lost(void **state)
{
    (void)state;
    write_file("out/notes.csv", "mine");
    assert_string_equal(pgle(write_export(), "--pgle_output_path", "out/costs.pbtxt"), "");
    assert_int_equal(count_entries("out"), 2);
    assert_refused(gpuscope("pgle", "--profile_path", "e.sqlite", "--pgle_output_path", "./e.sqlite"), 1,
                   "that is an input");
    assert_refused(
        gpuscope("pgle", "--profile_path", write_file("t.csv", PAPER_TRACE), "--pgle_output_path", "out/costs.pbtxt"),
        1, "no kernel ran in a range with hlo_op=");
    assert_string_equal(read_whole_file("out/costs.pbtxt"), pgle("e.sqlite"));
    assert_refused(gpuscope("pgle", "--profile_path", "e.sqlite", "--reduce", "mean"), 2, "max, min or sum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(an_instruction_costs_its_slowest_kernel),
        SANDBOXED(a_summary_serves_too_and_names_are_escaped),
        SANDBOXED(a_name_is_the_one_that_xla_looks_up),
        SANDBOXED(nothing_of_the_users_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
