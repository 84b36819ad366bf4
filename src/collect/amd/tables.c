#include "collect/amd/tables.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#include "base/list.h"
#include "base/number.h"
#include "base/text.h"
#include "output/sink.h"
#include "read/amd/agents.h"
#include "read/amd/formats.h"
#include "read/amd/pass_durations.h"
#include "read/amd/passes.h"
#include "read/amd/trace_folder.h"

#define HEADING                                                                                              \
    "Dispatch_ID,GPU_ID,Queue_ID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,Scratch_Per_Workitem,Arch_VGPR," \
    "Accum_VGPR,SGPR,Start_Timestamp,End_Timestamp,Kernel_Name"

void add_csv_text(struct text *out, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    text_add(out, quote);
    for (const char *c = text; *c; c++)
        text_repeat(out, *c, *c == '"' ? 2 : 1);
    text_add(out, quote);
}

static void add_row(const struct amd_run *run, const struct amd_dispatch *dispatch, struct text *out)
{
    const struct amd_launch *launch = amd_launch_of(run, dispatch);
    const struct shape *shape = &launch->shape;
    const int64_t numbers[] = {
        dispatch->id,
        launch->gpu != NO_VALUE ? launch->gpu : launch->agent,
        launch->stream,
        shape->work_items,
        extent_is_known(&shape->block) ? (int64_t)fmin(extent_size(&shape->block), 9e18) : NO_VALUE,
        shape->static_shared,
        shape->scratch,
        shape->registers,
        shape->accumulation_registers,
        shape->scalar_registers,
        dispatch->start,
        dispatch->end,
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i] != NO_VALUE)
            text_add(out, number_scaled(numbers[i], 0, 0).text);
        text_add_char(out, ',');
    }
    add_csv_text(out, interner_key(&run->names, (uint32_t)launch->name));
    for (uint32_t column = 0; column < run->counters.names.count; column++) {
        if (run->counters.columns[column].is_internal)
            continue;
        const double value = counters_get(&run->counters, column, dispatch->row);
        text_add_char(out, ',');
        if (!isnan(value))
            text_add(out, number_real(value, ALL_DECIMALS).text);
    }
    text_add_char(out, '\n');
}

static bool write_table(const struct amd_run *run, const char *path, struct error *err)
{
    struct sink sink;
    bool ok = sink_open(path, NULL, &sink, err);
    if (ok) {
        text_add(&sink.buffer, HEADING);
        for (uint32_t column = 0; column < run->counters.names.count; column++) {
            if (run->counters.columns[column].is_internal)
                continue;
            text_add_char(&sink.buffer, ',');
            add_csv_text(&sink.buffer, counters_name(&run->counters, column));
        }
        text_add_char(&sink.buffer, '\n');
        for (size_t i = 0; ok && i < run->dispatch_count; i++) {
            add_row(run, &run->dispatches[i], &sink.buffer);
            ok = sink_row_done(&sink, err);
        }
        ok = sink_close(&sink, ok, err);
    }
    if (!ok)
        error_prefix(err, "%s: ", path);
    return ok;
}

static void pass_on_warnings(const struct collect_request *request, const struct amd_run *run)
{
    for (const struct note *note = run->notes.list; note < run->notes.list + run->notes.count; note++) {
        if (note->kind >= NOTE_WARNING)
            request->say("%s", note->text);
    }
}

static bool read_output(const char *raw, struct amd_run *run, struct error *err)
{
    const struct load_options options = {0};
    struct amd_run counted = {0};
    const bool ok = amd_read_trace_folder(raw, &options, run, &counted, err) && amd_settle_times(&counted, err);
    if (ok)
        amd_run_append(run, &counted);
    amd_run_free(&counted);
    return ok;
}

/* The kernel trace also has the launches that -k and -d left without counters. */
static void keep_counted(struct amd_run *run)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->dispatch_count; i++) {
        if (run->dispatches[i].row != NO_ROW)
            run->dispatches[kept++] = run->dispatches[i];
    }
    run->dispatch_count = kept;
}

static bool has_wanted_name(const struct collect_request *request, const char *name)
{
    bool found = !request->kernels;
    for (char *const *part = request->kernels; !found && *part; part++)
        found = strstr(name, *part) != NULL;
    return found;
}

/* rocprofv2 counts every launch, and only some releases filter by name. Its ids start at 0 or at 1. */
static void keep_wanted(const struct collect_request *request, struct amd_run *run)
{
    int64_t first_id = INT64_MAX;
    for (size_t i = 0; i < run->dispatch_count; i++)
        first_id = MIN(first_id, MAX(run->dispatches[i].id, 0));
    size_t kept = 0;
    for (const struct amd_dispatch *dispatch = run->dispatches; dispatch < run->dispatches + run->dispatch_count;
         dispatch++) {
        const int64_t launch = MAX(dispatch->id, 0) - first_id;
        if (has_wanted_name(request, amd_name_of(run, dispatch)) &&
            (request->launch_count == 0 || (launch >= request->launches->first && launch < request->launches->end)))
            run->dispatches[kept++] = *dispatch;
    }
    run->dispatch_count = kept;
}

static int64_t count_xcds(const struct collect_request *request, const struct amd_run *run)
{
    const struct amd_launch on_device = {.gpu = request->device == NO_VALUE ? 0 : request->device};
    const struct amd_agent *agent = amd_find_agent(run, &on_device);
    int64_t xcds = 0;
    return agent && number_parse_integer(system_text(&agent->facts, "num_xcd"), &xcds) ? xcds : 0;
}

static int compare_ids(const void *first, const void *second)
{
    const int64_t a = ((const struct amd_dispatch *)first)->id;
    const int64_t b = ((const struct amd_dispatch *)second)->id;
    return COMPARE(a, b);
}

/* The join counts launches, so they must be in the order of launching. Several processes repeat ids: those stay one
 * process after another, and are numbered anew. */
static bool put_in_order(struct amd_run *run, struct error *err)
{
    struct interner ids = {0};
    bool ok = true;
    for (uint32_t i = 0, id = 0; ok && i < run->dispatch_count; i++)
        ok = interner_add(&ids, &run->dispatches[i].id, sizeof(int64_t), &id);
    const bool are_unique = ids.count == run->dispatch_count;
    interner_free(&ids);
    if (are_unique)
        qsort(run->dispatches, run->dispatch_count, sizeof *run->dispatches, compare_ids);
    for (size_t i = 0; !are_unique && i < run->dispatch_count; i++)
        run->dispatches[i].id = (int64_t)i;
    return ok || error_no_memory(err);
}

bool amd_convert_pass(const struct collect_request *request, const char *raw, bool is_timing, const char *output,
                      struct pass_findings *findings, struct error *err)
{
    struct amd_run run = {0};
    bool ok = read_output(raw, &run, err);

    pass_on_warnings(request, &run);
    amd_resolve_agents(&run);
    ok = ok && amd_settle_times(&run, err);
    findings->xcds = count_xcds(request, &run);
    if (request->collector.kind == COLLECTOR_ROCPROFV2)
        keep_wanted(request, &run);
    if (!is_timing)
        keep_counted(&run);
    const bool is_empty = ok && run.dispatch_count == 0;
    if (is_empty)
        error_write(err, "%s measured no kernel, as when the program launches none that -k and -d allow",
                    collector_name(request->collector.kind));
    ok = ok && !is_empty && put_in_order(&run, err) && write_table(&run, output, err);
    findings->is_doubtful = notes_worst(&run.notes) >= NOTE_WARNING || !(ok || is_empty);
    amd_run_free(&run);
    return ok;
}

static bool read_table(const char *folder, const char *name, struct amd_pass *pass, struct error *err)
{
    const struct load_options options = {0};
    const bool is_level = strstr(name, "LEVEL") != NULL;
    char *path = string_printf("%s/%s.csv", folder, name);
    pass->title = string_copy(name);
    pass->level = is_level ? string_copy(name) : NULL;
    const bool ok = path && pass->title && (pass->level || !is_level) ? amd_read_file(path, &options, &pass->run, err)
                                                                      : error_no_memory(err);
    free(path);
    return ok;
}

bool amd_join_tables(const struct collect_request *request, const char *folder, const char *const *names, size_t count,
                     const char *output, struct error *err)
{
    struct amd_pass *passes = array_new(count, sizeof *passes);
    if (!passes)
        return error_no_memory(err);
    struct amd_run joined = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_table(folder, names[i], &passes[i], err);
    ok = ok && amd_join_passes(passes, count, request->join_type, &joined, err) && amd_settle_times(&joined, err) &&
         write_table(&joined, output, err);
    pass_on_warnings(request, &joined);
    for (size_t i = 0; i < count; i++)
        amd_pass_free(&passes[i]);
    free(passes);
    amd_run_free(&joined);
    return ok;
}
