#include "read/joining.h"

#include "base/text.h"
#include "profile/launch_counters.h"
#include "table/cell.h"

static bool note_coverage(struct profile *trace, const char *title)
{
    int64_t total = 0;
    int64_t measured = 0;
    for (const struct launch *launch = trace->launches; launch < trace->launches + trace->launch_count; launch++) {
        total += launch->total;
        measured += launch->is_measured ? launch->total : 0;
    }
    /* A warning, since the blocks then describe only part of what the tables count. */
    char *note = string_printf(
        "%s has counters for %s of the GPU time%s", title, format_percent(measured, total).text,
        profile_is_measured(trace) ? "" : ": no launch in it has the name, grid and block of one in the trace");
    return profile_add_note(trace, measured < total ? NOTE_WARNING : NOTE_REMARK, note);
}

bool profile_join(struct profile *trace, const struct profile *report, const char *title, struct error *err)
{
    if (profile_is_of_amd(trace) != profile_is_of_amd(report))
        return error_set(err, "%s: its counters are of another maker's GPU than the trace", title);
    /* The counters' machine comes first, since the formulas are about that one. */
    struct annex annex = {0};
    bool ok = annex_merge(&annex, &report->annex, 0) && annex_merge(&annex, &trace->annex, 0);
    annex_free(&trace->annex);
    trace->annex = annex;
    for (size_t i = 0; ok && i < report->note_count; i++) {
        if (report->notes[i].level == NOTE_WARNING)
            ok = profile_add_note(trace, NOTE_WARNING, string_printf("%s: %s", title, report->notes[i].text));
    }
    return (ok || error_no_memory(err)) && launch_counters_attach(trace, report, err) &&
           (note_coverage(trace, title) || error_no_memory(err));
}
