/* The memory chart, in text, on a page and on the screen. */
#include <string.h>

#include "support/exploring.h"

#define PEAK ".sum.pct_of_peak_sustained_elapsed"

/* The first launch takes three quarters of the time. */
static const char *write_launches(void)
{
    return write_file("a.csv", "ID,Kernel Name,gpu__time_duration.sum,dram__bytes_read.sum,dram__bytes_read" PEAK
                               ",l1tex__m_xbar2l1tex_read_bytes.sum,"
                               "l1tex__m_xbar2l1tex_read_bytes" PEAK
                               ",sm__sass_l1tex_m_xbar2l1tex_read_bytes_mem_global_op_ldgsts_cache_bypass.sum,"
                               "lts__t_sector_hit_rate.pct,lts__t_sectors.sum\n"
                               ",,ns,byte,%,byte,%,byte,%,sector\n"
                               "0,gemm,3000,6000,90,8000,40,2000,50,10\n"
                               "1,gemm,1000,2000,10,0,0,0,100,30\n");
}

static void amounts_add_up_and_shares_are_weighted(void **state)
{
    (void)state;
    assert_string_equal(analyze_csv(write_launches(), "--view", "traffic", "--cols", "value"),
                        "flow,value\nL2 to L1,6000\nL2 to L1 rate,1500000000\nL2 to L1 load,22.5\n"
                        "L2 to Shared,2000\nL2 to Shared rate,500000000\nL2 to Shared load,7.5\n"
                        "DRAM to L2,8000\nDRAM to L2 rate,2000000000\nDRAM to L2 load,70\nL2 hits,87.5\n");
}

static void every_medium_draws_it(void **state)
{
    (void)state;
    const char *text = gpuscope("analyze", write_launches(), "--view", "traffic", "--ascii", "-d", "0").out;
    assert_contains(text, "|<---- 30% -----|      |<==== 90% =====|");
    write_file("trace.csv", "Start (ns),Duration (ns),Name\n1,500,gemm\n");
    assert_contains(gpuscope("analyze", "trace.csv", "--counters", "a.csv", "--view", "traffic").out, " 2 GB/s ");
    assert_null(strstr(text, "->")); /* what was not counted has no arrow */
    assert_contains(gpuscope("analyze", "a.csv", "--output-format", "html", "--output-name", "-").out,
                    "#e5484d\">◀━━━━ 70% ━━━━━</span>");
    explore(80, 24, "a.csv");
    press("1^");
    see("◀━━━━ 70% ━━━━━");
    quit();
    explore(60, 24, "a.csv", "--view", "traffic");
    see("DRAM to L2 rate");
    quit();
}

static void a_profile_without_traffic_says_how_to_get_it(void **state)
{
    (void)state;
    const struct result result =
        gpuscope("analyze", "--view", "traffic",
                 write_file("b.csv", "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,gemm,Duration,ns,90\n"));
    assert_contains(result.out, "`gpuscope profile -b memory` collects it");
    assert_null(strstr(result.out, "DRAM"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(amounts_add_up_and_shares_are_weighted),
        EXPLORING(every_medium_draws_it),
        SANDBOXED(a_profile_without_traffic_says_how_to_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
