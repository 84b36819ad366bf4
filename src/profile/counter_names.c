#include "profile/counter_names.h"

#include <fnmatch.h>
#include <string.h>

#include "base/array.h"

#define ACTIVE_CYCLES "sm__cycles_active.avg"
#define EXECUTED "smsp__inst_executed.sum"

/* In both tables the first pattern that fits the whole name wins. */

static const struct {
    const char *pattern;
    struct counter_rule rule;
} rules[] = {
    {"launch__*", {COMBINE_SAME, NULL}},
    {"device__*", {COMBINE_SAME, NULL}},
    {"*.peak_sustained", {COMBINE_SAME, NULL}},
    {"*maximum_warps*", {COMBINE_SAME, NULL}},
    {"derived__sm__sass_*_x[24]", {COMBINE_SAME, NULL}},
    {"nvlink__*", {COMBINE_SAME, NULL}},
    {"c2clink__*", {COMBINE_SAME, NULL}},
    {"profiler__*", {COMBINE_SAME, NULL}},
    {"smsp__pcsamp_[ib]*", {COMBINE_SAME, NULL}},
    {"lts__t_sector_hit_rate.pct", {COMBINE_MEAN, "lts__t_sectors.sum"}},
    {"l1tex__t_sector_hit_rate.pct", {COMBINE_MEAN, "l1tex__t_sectors.sum"}},
    {"*branch_targets_threads_uniform.pct", {COMBINE_MEAN, "smsp__inst_executed_op_branch.sum"}},
    {"*op_branch_pct", {COMBINE_MEAN, EXECUTED}},
    {"*per_inst_executed.*", {COMBINE_MEAN, EXECUTED}},
    {"derived__avg_thread_executed*", {COMBINE_MEAN, EXECUTED}},
    {"*per_inst_issued.*", {COMBINE_MEAN, "smsp__inst_issued.sum"}},
    {"*per_issue_active.*", {COMBINE_MEAN, "smsp__inst_issued.sum"}},
    {"*.pct_of_peak_*_active", {COMBINE_MEAN, ACTIVE_CYCLES}},
    {"*.per_cycle_active", {COMBINE_MEAN, ACTIVE_CYCLES}},
    {"*.per_*", {COMBINE_MEAN, NULL}},
    {"*.pct*", {COMBINE_MEAN, NULL}},
    {"*.ratio", {COMBINE_MEAN, NULL}},
    {"*.max_rate", {COMBINE_SAME, NULL}},
    {"derived__smsp__sass_*_x[24]", {COMBINE_MEAN, NULL}},
};

static const char *const units[][2] = {
    {"device__*", ""},
    {"gpu__time_*", "ns"},
    {"*.pct_of_peak*", "%"},
    {"derived__*op_branch_pct", ""}, /* a fraction, whatever its name says */
    {"*pct", "%"},
    {"*bytes*.per_second", "byte/s"},
    {"*bytes*.peak_sustained", "byte/cycle"},
    {"*bytes_per_sector*", "byte/sector"},
    {"*_bytes*", "byte"},
    {"launch__shared_mem_per_block*", "byte/block"},
    {"launch__shared_mem_*", "byte"},
    {"launch__registers_per_thread*", "register/thread"},
    {"launch__occupancy_limit_*", "block"},
    {"launch__thread_count", "thread"},
    {"launch__*", ""},
    {"*_sectors*.per_second", "sector/s"},
    {"*_sectors*.pe[ra]*", "sector/cycle"},
    {"*_sectors*.*", "sector"},
    {"*cycles*.per_second", "hz"},
    {"*writeback_active*.per_second", "hz"},
    {"*__cycles_*", "cycle"},
    {"*_per_inst_issued.ratio", "cycle"},
    {"smsp__average_warps_active_per_inst*", "cycle"},
    {"smsp__thread_inst_executed*_per_inst*", ""},
    {"*inst_executed*.pe[ra]*", "inst/cycle"},
    {"*inst_issued*.pe[ra]*", "inst/cycle"},
    {"*inst_executed*", "inst"},
    {"*inst_issued*", "inst"},
    {"*per_issue_active.ratio", "inst"},
    {"*warps*", "warp"},
    {"lts__t_requests*", "request"},
};

/* ncu's total of these is the plain sum of instances that cannot be added. */
static const char *const false_totals[] = {
    /* The points of a curve, and ratios for each instruction. */
    "launch__occupancy_per_*",
    "derived__pct_occupancy_per_*",
    "derived_tempMetric*",
    "derived__memory_l1_conflicts_shared_nway",
    /* Samples over time, which include the idle time around the launch. */
    "pmsampling:*",
    "*Triage*",
    /* Facts of each link or node of the machine. */
    "nvlink__bandwidth",
    "nvlink__dev*",
    "nvlink__peer_*",
    "nvlink__system_*",
    "nvlink__is_direct_link",
    "nvlink__enabled_mask",
    "nvlink__*_ports",
    "numa__*",
    /* Addresses, instants and codes. */
    "launch__function_pcs",
    "profiler__timestamp_*",
    "profiler__pmsampler_pass_groups",
    "memory_type",
    "memory_access_*type",
};

bool counter_is_false_total(const struct counters *counters, uint32_t column)
{
    enum { WARP_THREADS = 32 };
    const char *name = counters_name(counters, column);
    const struct counter *counter = &counters->columns[column];
    for (size_t i = 0; !counter->is_text && i < COUNT_OF(false_totals); i++) {
        if (fnmatch(false_totals[i], name, 0) == 0)
            return true;
    }
    /* These were means before ncu 2024.1, and are sums over the instructions since. */
    const bool counts_threads = !counter->is_text && fnmatch("derived__*avg_thread_*executed*", name, 0) == 0;
    for (size_t row = 0; counts_threads && row < counter->length; row++) {
        if (counter->values[row] > WARP_THREADS)
            return true;
    }
    return false;
}

const char *counter_unit(const struct counters *counters, uint32_t column)
{
    if (counters->columns[column].unit > 0)
        return counters_text(counters, counters->columns[column].unit - 1);
    for (size_t i = 0; !counters->columns[column].is_text && i < COUNT_OF(units); i++) {
        if (fnmatch(units[i][0], counters_name(counters, column), 0) == 0)
            return units[i][1];
    }
    return "";
}

struct counter_rule counter_rule(const struct counters *counters, uint32_t column)
{
    const char *name = counters_name(counters, column);
    if (counters->columns[column].is_text)
        return (struct counter_rule){COMBINE_SAME, NULL};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (fnmatch(rules[i].pattern, name, 0) == 0)
            return rules[i].rule;
    }
    /* AMD's raw counts are named in capitals, and its derived ratios, such as VALUBusy, are not. */
    const size_t stem = strcspn(name, "abcdefghijklmnopqrstuvwxyz ");
    if (strchr(name, '_') && (!name[stem] || strcmp(name + stem, "sum") == 0))
        return (struct counter_rule){COMBINE_SUM, NULL};
    /* Of a label from a details page, nothing says that it may be added up. */
    const bool is_label = strchr(name, ' ') || (name[0] >= 'A' && name[0] <= 'Z' && !strstr(name, "__"));
    return (struct counter_rule){is_label ? COMBINE_MEAN : COMBINE_SUM, NULL};
}
