#include "read/ncu/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/time_unit.h"
#include "format/csv_number.h"
#include "profile/counter_names.h"

#define PE ".avg.pct_of_peak_sustained_elapsed"
#define PA ".avg.pct_of_peak_sustained_active"

/* Leaves the base in `word` and returns the exponent. Prefixes are powers of 1000. */
static int reduce_word(char *word, size_t room, bool is_divisor)
{
    enum time_unit time = TIME_AUTO;
    if (time_unit_parse(word, &time) && time != TIME_AUTO) {
        snprintf(word, room, "%s", is_divisor ? "s" : "ns");
        return time_unit_scale(time) - (is_divisor ? time_unit_scale(TIME_S) : 0);
    }
    const int exponent = prefix_exponent(word[0]);
    const char *noun = word + (exponent > 0);
    const bool is_bytes = strcasecmp(noun, "byte") == 0 || strcasecmp(noun, "bytes") == 0;
    if (!is_bytes && strcasecmp(noun, "hz") != 0)
        return 0;
    snprintf(word, room, "%s", is_bytes ? "byte" : "hz");
    return exponent;
}

struct ncu_unit ncu_parse_unit(const char *text)
{
    char top[16];
    char bottom[16];
    const size_t length = strcspn(text, "/");
    snprintf(top, sizeof top, "%.*s", (int)length, text);
    snprintf(bottom, sizeof bottom, "%s", text + length + (text[length] == '/'));
    struct ncu_unit unit = {.exponent = reduce_word(top, sizeof top, false) - reduce_word(bottom, sizeof bottom, true)};
    if (strcasecmp(top, "cycle") == 0 && strcmp(bottom, "s") == 0)
        snprintf(unit.base, sizeof unit.base, "hz");
    else
        snprintf(unit.base, sizeof unit.base, "%s%s%s", top, *bottom ? "/" : "", bottom);
    return unit;
}

/* In ncu's own CSV fractions have two digits or six, and the last group of a whole number has three. So a final mark
 * before exactly three digits groups thousands, whichever mark it is. A spreadsheet writes any number of digits. */
double ncu_parse_number(const char *text, const struct csv *resaved, int exponent)
{
    size_t length = strcspn(text, "({");
    while (length > 0 && text[length - 1] == ' ')
        length--;
    size_t mark = length;
    while (mark > 0 && isdigit((unsigned char)text[mark - 1]))
        mark--;
    const size_t sign = text[0] == '-';
    if (mark == length || length > 48 || !isdigit((unsigned char)text[sign]))
        return NO_READING;
    char plain[80];
    bool is_decimal = mark > 0 && strchr(".,", text[mark - 1]);
    if (is_decimal && length - mark == 3 && text[sign] != '0') {
        snprintf(plain, sizeof plain, "%.*s", (int)length, text);
        const char found = resaved ? csv_decimal_mark_of(resaved, plain, false) : '\0';
        if (found == '?')
            return NO_READING;
        is_decimal = found != '\0';
    }
    const bool has_exponent = strcspn(text, "eE") < length;
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        const bool is_mark = text[i] == '.' || text[i] == ',';
        if (is_mark && (has_exponent || (is_decimal && i + 1 == mark)))
            plain[used++] = '.';
        else if (!is_mark && text[i] != ' ' && text[i] != '\'' && !(text[i] & 0x80))
            plain[used++] = text[i];
    }
    plain[used] = '\0';
    /* Scaling the text and not the double keeps 4.10 us at exactly 4100. */
    if (exponent != 0 && !has_exponent)
        snprintf(plain + used, sizeof plain - used, "e%d", exponent);
    char *end = NULL;
    const double value = strtod(plain, &end) * (has_exponent ? pow(10, exponent) : 1);
    return *end || strpbrk(plain, "xX") ? NO_READING : value;
}

struct extent ncu_parse_extent(const char *text)
{
    int64_t sizes[3] = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *end = NULL;
        sizes[i] = strtoll(text + strspn(text, "(, "), &end, 10);
        text = end;
    }
    const struct extent extent = {sizes[0], sizes[1], sizes[2]};
    return extent_is_known(&extent) ? extent : UNKNOWN_EXTENT;
}

/* Each raw name with its labels, today's and older. */
static const char *const labels[][5] = {
    {COUNTER_DURATION, "Duration"},
    {"gpc__cycles_elapsed.max", "Elapsed Cycles"},
    {"sm__cycles_active.avg", "SM Active Cycles"},
    {("sm__throughput" PE), "Compute (SM) Throughput", "SOL SM", "SM [%]", "Compute (SM) [%]"},
    {"gpu__compute_memory_throughput" PE, "Memory Throughput", "SOL Memory", "Memory [%]"},
    {"gpu__dram_throughput" PE, "DRAM Throughput", "SOL DRAM", "SOL FB"},
    {"l1tex__throughput" PA, "L1/TEX Cache Throughput", "SOL L1/TEX Cache", "SOL TEX"},
    {"lts__throughput" PE, "L2 Cache Throughput", "SOL L2 Cache", "SOL L2"},
    {"gpc__cycles_elapsed.avg.per_second", "SM Frequency"},
    {"dram__cycles_elapsed.avg.per_second", "DRAM Frequency", "Memory Frequency"},
    {"sm__inst_executed.avg.per_cycle_active", "Executed Ipc Active"},
    {"sm__inst_executed.avg.per_cycle_elapsed", "Executed Ipc Elapsed"},
    {"sm__inst_issued.avg.per_cycle_active", "Issued Ipc Active"},
    {"sm__inst_issued" PA, "Issue Slots Busy"},
    {"sm__instruction_throughput" PA, "SM Busy"},
    {"gpu__compute_memory_access_throughput" PE, "Mem Busy"},
    {"gpu__compute_memory_request_throughput" PE, "Max Bandwidth"},
    {"sm__memory_throughput" PE, "Mem Pipes Busy"},
    {"l1tex__t_sector_hit_rate.pct", "L1/TEX Hit Rate", "L1 Hit Rate"},
    {"lts__t_sector_hit_rate.pct", "L2 Hit Rate"},
    {"smsp__inst_executed.sum", "Executed Instructions"},
    {"smsp__inst_issued.sum", "Issued Instructions"},
    {"smsp__inst_executed.avg", "Avg. Executed Instructions Per Scheduler"},
    {"smsp__inst_issued.avg", "Avg. Issued Instructions Per Scheduler"},
    {"smsp__warps_active.avg.per_cycle_active", "Active Warps Per Scheduler"},
    {"smsp__warps_eligible.avg.per_cycle_active", "Eligible Warps Per Scheduler"},
    {"smsp__issue_active.avg.per_cycle_active", "Issued Warp Per Scheduler"},
    {"smsp__issue_inst0" PA, "No Eligible"},
    {"smsp__issue_active" PA, "One or More Eligible"},
    {"smsp__warps_active.avg.peak_sustained", "GPU Maximum Warps Per Scheduler"},
    {"smsp__maximum_warps_avg_per_active_cycle", "Theoretical Warps Per Scheduler"},
    {"smsp__average_warp_latency_per_inst_issued.ratio", "Warp Cycles Per Issued Instruction"},
    {"smsp__average_warps_active_per_inst_executed.ratio", "Warp Cycles Per Executed Instruction"},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", "Avg. Active Threads Per Warp"},
    {"smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", "Avg. Not Predicated Off Threads Per Warp"},
    {"smsp__average_warps_issue_stalled_selected_per_issue_active.ratio", "Selected"},
    {"sm__maximum_warps_per_active_cycle_pct", "Theoretical Occupancy"},
    {"sm__maximum_warps_avg_per_active_cycle", "Theoretical Active Warps per SM"},
    {"sm__warps_active" PA, "Achieved Occupancy"},
    {"sm__warps_active.avg.per_cycle_active", "Achieved Active Warps Per SM"},
    {"launch__occupancy_limit_blocks", "Block Limit SM"},
    {"launch__occupancy_limit_registers", "Block Limit Registers"},
    {"launch__occupancy_limit_shared_mem", "Block Limit Shared Mem"},
    {"launch__occupancy_limit_warps", "Block Limit Warps"},
    {"launch__occupancy_limit_barriers", "Block Limit Barriers"},
    {COUNTER_BLOCK_SIZE, "Block Size"},
    {COUNTER_GRID_SIZE, "Grid Size"},
    {"launch__thread_count", "Threads"},
    {COUNTER_REGISTERS, "Registers Per Thread"},
    {"launch__waves_per_multiprocessor", "Waves Per SM"},
    {COUNTER_LAUNCH_SMS, "# SMs"},
    {"launch__func_cache_config", "Function Cache Configuration"},
    {COUNTER_STATIC_SHARED, "Static Shared Memory Per Block"},
    {COUNTER_DYNAMIC_SHARED, "Dynamic Shared Memory Per Block"},
    {"launch__shared_mem_per_block_driver", "Driver Shared Memory Per Block"},
    {COUNTER_SHARED_CONFIG, "Shared Memory Configuration Size"},
    {"smsp__inst_executed_op_branch.sum", "Branch Instructions"},
    {"smsp__sass_branch_targets_threads_divergent.avg", "Avg. Divergent Branches"},
    {"derived__smsp__inst_executed_op_branch_pct", "Branch Instructions Ratio"},
    {"smsp__sass_average_branch_targets_threads_uniform.pct", "Branch Efficiency"},
};

static const char *raw_name_of(const char *label, const struct ncu_unit *unit)
{
    /* Two sections use this label, one for a share of the peak and one for a rate. */
    if (strcasecmp(label, "Memory Throughput") == 0 && strcmp(unit->base, "byte/s") == 0)
        return "dram__bytes.sum.per_second";
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        for (size_t k = 1; k < COUNT_OF(labels[i]) && labels[i][k]; k++) {
            if (strcasecmp(labels[i][k], label) == 0)
                return labels[i][0];
        }
    }
    return NULL;
}

void ncu_counter_name(const char *label, const char *chart, const struct ncu_unit *unit, struct text *name)
{
    const char *open = strrchr(label, '(');
    const char *raw = raw_name_of(label, unit);
    text_truncate(name, 0);
    if (strstr(label, "__") && !strchr(label, ' ')) {
        text_add(name, label);
    } else if (open && strstr(open, "__") && string_ends_with(open, ")")) { /* --print-metric-name label-name */
        text_append(name, open + 1, strlen(open) - 2);
    } else if (raw &&
               (!*chart || string_starts_with(raw, "smsp__"))) { /* other charts reuse labels for other counters */
        text_add(name, raw);
    } else if (string_starts_with(label, "Stall ") && strcmp(unit->base, "inst") == 0) {
        text_add(name, "smsp__average_warps_issue_stalled_");
        for (const char *c = label + strlen("Stall "); *c; c++)
            text_add_char(name, *c == ' ' ? '_' : (char)tolower((unsigned char)*c));
        text_add(name, "_per_issue_active.ratio");
    } else {
        text_printf(name, "%s%s%s", chart, *chart ? ": " : "", label);
    }
}

bool ncu_names_a_list(const char *name)
{
    return string_starts_with(name, "breakdown:") || string_starts_with(name, "group:") ||
           string_starts_with(name, "regex:");
}
