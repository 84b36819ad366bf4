#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "format/table_scan.h"
#include "read/nsys_report/machine.h"
#include "read/nsys_report/metrics.h"
#include "read/nsys_report/reading.h"
#include "read/nsys_report/scan.h"

enum { SEVERITY_OF_WARNING = 2 };

struct work_reading {
    struct activities *activities;
    atomic_bool has_sizes, has_green_contexts;
};

/* Work that starts together is ordered as in an export: by kind, and then as in the file. */
static bool take_work(void *context, const struct batch_rows *rows, size_t batch, size_t worker, struct error *err)
{
    struct work_reading *reading = context;
    bool ok = true;
    for (enum work work = 0; ok && work < WORK_COUNT; work++) {
        const struct row_list *list = &rows->of[ROWS_OF_WORK + work];
        ok = list->count == 0 ||
             activities_take(reading->activities,
                             &(struct activity_batch){work, list->items, list->count,
                                                      ((uint64_t)work << SCAN_SEQUENCE_BITS) + batch, worker, NULL},
                             err);
    }
    if (rows->has_sizes)
        reading->has_sizes = true;
    if (rows->has_green_contexts)
        reading->has_green_contexts = true;
    return ok;
}

static bool fetch_names(const void *report, const struct interner *ids, char **names, struct error *err)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < ids->count; i++)
        ok = (names[i] = wire_copy(report_string(report, *(const int64_t *)interner_key(ids, i)))) != NULL;
    return ok || error_no_memory(err);
}

/* Why there may be no kernels. */
struct inquiry {
    const struct report *report;
    int64_t launches;
    struct text name, diagnosis;
    int64_t rank; /* of that diagnosis; the higher, the more it tells */
};

static bool take_hints(void *context, const struct batch_rows *rows, size_t batch, size_t worker, struct error *err)
{
    (void)batch;
    (void)worker;
    struct inquiry *inquiry = context;
    const struct call_row *calls = rows->of[ROWS_OF_CALLS].items;
    const struct diagnostic_row *diagnostics = rows->of[ROWS_OF_DIAGNOSTICS].items;
    for (size_t i = 0; i < rows->of[ROWS_OF_CALLS].count; i++) {
        const char *name = wire_string(&inquiry->name, report_string(inquiry->report, calls[i].name));
        inquiry->launches += fnmatch("cu*LaunchKernel*", name, 0) == 0 || fnmatch("cu*GraphLaunch*", name, 0) == 0;
    }
    for (size_t i = 0; i < rows->of[ROWS_OF_DIAGNOSTICS].count; i++) {
        const char *text = wire_string(&inquiry->name, diagnostics[i].text);
        const int64_t rank = 2 * (diagnostics[i].severity & UINT8_MAX) + string_starts_with(text, "No CUDA");
        if (diagnostics[i].severity < SEVERITY_OF_WARNING || rank <= inquiry->rank ||
            !(strcasestr(text, "CUDA") || strcasestr(text, "CUPTI")))
            continue;
        inquiry->rank = rank;
        text_truncate(&inquiry->diagnosis, 0);
        text_add(&inquiry->diagnosis, text);
    }
    return !inquiry->name.failed || error_no_memory(err);
}

static bool explain_lack(const struct report *report, struct builder *out, struct error *err)
{
    struct inquiry inquiry = {.report = report};
    const struct report_scan scan = {1U << ROWS_OF_CALLS | 1U << ROWS_OF_DIAGNOSTICS, "Reading calls", true, take_hints,
                                     &inquiry};
    const bool ok = report_scan(report, &scan, err) &&
                    activities_explain_lack(out, inquiry.launches, text_string(&inquiry.diagnosis), err);
    if (!ok && report->lost_events > 0)
        error_append(err, "; nsys lost %s events", number_count(report->lost_events).text);
    text_free(&inquiry.name);
    text_free(&inquiry.diagnosis);
    return ok;
}

bool report_read_work(const struct report *report, struct builder *out, bool *has_green_contexts, struct error *err)
{
    struct work_reading reading = {0};
    struct cuda_machine machine = {0};
    struct metric_layouts layouts = {0};
    const bool ok = report_read_machine(report, &machine, err) && metric_layouts_read(report, &layouts, err) &&
                    activities_new(out, &reading.activities, err) &&
                    report_scan(report,
                                &(struct report_scan){ROW_KINDS(ROWS_OF_WORK, WORK_COUNT), "Reading kernels", false,
                                                      take_work, &reading},
                                err) &&
                    activities_finish(reading.activities, &machine, fetch_names, report, err) &&
                    (activities_have_kernels(reading.activities) || explain_lack(report, out, err));
    builder_set_clock(out, report_epoch(report), NO_VALUE);
    builder_recording(out)->has_shapes = reading.has_sizes;
    builder_recording(out)->has_gpu_samples = layouts.count > 0;
    *has_green_contexts = reading.has_green_contexts;
    activities_free(reading.activities);
    metric_layouts_free(&layouts);
    cuda_machine_free(&machine);
    return ok;
}
