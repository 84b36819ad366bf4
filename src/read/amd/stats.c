/* The summaries that --stats writes. Those of API calls, and traces of them, are refused with advice. */
#include <string.h>

#include "base/array.h"
#include "format/csv_number.h"
#include "read/amd/formats.h"
#include "read/amd/rows.h"

#define HEADING "Name,Calls,TotalDurationNs"
#define API_HEADING "Domain,Function,Start_Timestamp"
#define ADVICE "it lists calls on the CPU and no GPU work; open its folder, or the file of kernels beside it"

enum field { NAME, CALLS, TOTAL, SHORTEST, LONGEST, FIELD_COUNT };

static bool probe(const struct input *input)
{
    return csv_has_heading(input->source, HEADING) || csv_has_heading(input->source, API_HEADING);
}

/* Kernels from C++ have parameters or are mangled, so only a bare name can be the runtime's. */
static bool is_of_api(const char *name)
{
    static const char *const prefixes[] = {"hsa_",    "__hip",      "roctx",          "HIP_API",
                                           "HSA_API", "MARKER_API", "KERNEL_DISPATCH"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (string_starts_with(name, prefixes[i]))
            return !strchr(name, '(');
    }
    return string_starts_with(name, "hip") && name[3] >= 'A' && name[3] <= 'Z' && !strchr(name, '(');
}

static void add_line(struct amd_run *run, struct rows *rows, const size_t *places)
{
    struct tally tally = TALLY_EMPTY;
    tally.calls = rows_integer(rows, places[CALLS]);
    tally.total = rows_integer(rows, places[TOTAL]);
    if (tally.calls <= 0 || tally.total < 0) {
        rows_reject(rows);
        return;
    }
    const char *total = csv_field(&rows->csv, places[TOTAL]);
    if (csv_is_rounded(total) && run->notes.count == 0)
        amd_run_note(run, NOTE_WARNING, "line %llu: " CSV_ROUNDED, (unsigned long long)rows->csv.line,
                     "TotalDurationNs", total);
    const int64_t shortest = rows_integer(rows, places[SHORTEST]);
    const int64_t longest = rows_integer(rows, places[LONGEST]);
    if (shortest >= 0 && longest >= shortest) {
        tally.shortest = shortest;
        tally.longest = longest;
    }
    struct amd_launch launch = UNKNOWN_AMD_LAUNCH;
    launch.name = amd_run_name(run, csv_field(&rows->csv, places[NAME]));
    run->counters.failed |= !array_reserve(&run->tallies, &run->tally_capacity, run->dispatch_count + 1, sizeof tally);
    const uint32_t place = amd_run_add(run, NO_VALUE, NO_VALUE, NO_VALUE, &launch);
    if (place != NO_AMD_DISPATCH)
        run->tallies[place] = tally;
}

static bool read_stats(const struct input *input, struct amd_run *run, struct error *err)
{
    static const char *const spellings[FIELD_COUNT] = {"Name", "Calls", "TotalDurationNs", "MinNs", "MaxNs"};
    if (!csv_has_heading(input->source, HEADING))
        return error_set(err, ADVICE);
    struct rows rows;
    size_t places[FIELD_COUNT];
    bool ok = rows_open(&rows, input, HEADING, err);
    csv_find_fields(&rows.csv, spellings, FIELD_COUNT, places);
    run->format = FORMAT_ROCPROF_STATS;
    run->is_summary = true;
    while (!run->counters.failed && rows_next(&rows, &ok, err)) {
        ok = !is_of_api(csv_field(&rows.csv, places[NAME])) || error_set(err, ADVICE);
        add_line(run, &rows, places);
    }
    return rows_close(&rows, run, err) && ok;
}

const struct amd_format amd_stats_format = {probe, read_stats};
