/* A CSV of dispatches from rocprof, rocprofv2, rocprofv3 or rocprof-compute. Counters, if any, have a column each (the
 * wide form) or a row each (the long form). Spellings mix, so each column is looked for alone. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "profile/amd_levels.h"
#include "read/amd/agents.h"
#include "read/amd/formats.h"
#include "read/amd/pass_durations.h"
#include "read/amd/rows.h"

#define HEADING "Kernel_Name|KernelName,Dispatch_ID|Index|Agent_Id|GPU_ID|gpu-id"

#define UNUSED_COLUMNS                                                                           \
    "wave_size|obj|sig|fbar|queue-index|Queue_Index|pid|tid|Thread_Id|Correlation_ID|Kernel_ID|" \
    "DispatchNs|CompleteNs|Kind|Guid|Node|key|ROCTX_ID|ROCTX_MSG|Graph_Exec_Id|Graph_Node_Id"

enum field {
    FIELD_ID,
    FIELD_NAME,
    FIELD_AGENT,
    FIELD_STREAM,
    FIELD_START,
    FIELD_END,
    FIELD_DURATION,
    FIELD_GRID,
    FIELD_GRID_Y,
    FIELD_GRID_Z,
    FIELD_WORKGROUP,
    FIELD_WORKGROUP_Y,
    FIELD_WORKGROUP_Z,
    FIELD_LDS,
    FIELD_SCRATCH,
    FIELD_VGPRS,
    FIELD_AGPRS,
    FIELD_SGPRS,
    FIELD_COUNTER,
    FIELD_VALUE,
    FIELD_XCD,
    FIELD_PROCESS,
    FIELD_COUNT,
};

/* Best first. The last entry is of columns that are of no use here, and no counters either. */
static const char *const spellings[FIELD_COUNT + 1] = {
    [FIELD_ID] = "Dispatch_ID|Index",
    [FIELD_NAME] = "Kernel_Name|KernelName",
    [FIELD_AGENT] = "Agent_Id|GPU_ID|gpu-id",
    [FIELD_STREAM] = "Stream_Id|Queue_Id|queue-id",
    [FIELD_START] = "Start_Timestamp|BeginNs",
    [FIELD_END] = "End_Timestamp|EndNs",
    [FIELD_DURATION] = "DurationNs",
    [FIELD_GRID] = "Grid_Size_X|Grid_Size|grd",
    [FIELD_GRID_Y] = "Grid_Size_Y",
    [FIELD_GRID_Z] = "Grid_Size_Z",
    [FIELD_WORKGROUP] = "Workgroup_Size_X|Workgroup_Size|wgr",
    [FIELD_WORKGROUP_Y] = "Workgroup_Size_Y",
    [FIELD_WORKGROUP_Z] = "Workgroup_Size_Z",
    [FIELD_LDS] = "LDS_Per_Workgroup|LDS_Block_Size|Group_Segment_Size|lds",
    [FIELD_SCRATCH] = "Scratch_Per_Workitem|Scratch_Size|Private_Segment_Size|scr",
    [FIELD_VGPRS] = "Arch_VGPR|VGPR_Count|vgpr",
    [FIELD_AGPRS] = "Accum_VGPR|Accum_VGPR_Count",
    [FIELD_SGPRS] = "SGPR|SGPR_Count",
    [FIELD_COUNTER] = "Counter_Name",
    [FIELD_VALUE] = "Counter_Value",
    [FIELD_XCD] = "XCC_Index",
    [FIELD_PROCESS] = "Process_Id",
    [FIELD_COUNT] = (UNUSED_COLUMNS),
};

enum { CHANNELS_PER_XCD = 16 };

struct parser {
    struct rows rows;
    struct amd_run *run;
    size_t places[FIELD_COUNT];
    bool has_static_lds; /* the kernel's own, without what a launch adds */
    bool adds_repeats;   /* rocprofv3 lists instances apart, where rocprof-compute repeats a counter for each pass */

    struct wide_column {
        size_t place;
        uint32_t column;
    } * wide;
    size_t wide_count;

    struct interner keys; /* of the dispatches, where they take several rows; an id is the dispatch's place */
    uint64_t malformed, first_malformed_line;
};

/* A join adds a number to repeated columns, as in Kernel_ID_3. Real counters end in digits too, so the number is
 * stripped only for this test. */
static bool is_no_counter(const char *title)
{
    const char *bar = strrchr(title, '_');
    const size_t stem =
        bar && bar[1] && !bar[1 + strspn(bar + 1, "0123456789")] ? (size_t)(bar - title) : strlen(title);
    for (size_t field = 0; field < COUNT_OF(spellings); field++) {
        for (const char *name = spellings[field]; *name; name += *name == '|') {
            const size_t length = strcspn(name, "|");
            if (length == stem && strncasecmp(name, title, length) == 0)
                return true;
            name += length;
        }
    }
    return !*title || strncasecmp(title, "Unnamed:", strlen("Unnamed:")) == 0;
}

/* Formulas know a counter as SQ_WAVES or TCC_HIT_sum. */
static void restore_case(char *title)
{
    static const char *const reductions[] = {"_sum", "_avr", "_min", "_max"};
    char *bar = strrchr(title, '_');
    const char *reduction =
        bar && string_index(reductions, COUNT_OF(reductions), bar) < COUNT_OF(reductions) ? bar : NULL;
    for (char *c = title; *c; c++)
        *c = (char)(reduction && c > reduction ? tolower((unsigned char)*c) : toupper((unsigned char)*c));
}

static bool read_heading(struct parser *parser, struct error *err)
{
    const struct csv *csv = &parser->rows.csv;
    struct amd_run *run = parser->run;
    csv_find_fields(csv, spellings, FIELD_COUNT, parser->places);
    run->is_long = parser->places[FIELD_COUNTER] != NO_FIELD && parser->places[FIELD_VALUE] != NO_FIELD;
    parser->adds_repeats = csv_find_field(csv, "Agent_Id") != NO_FIELD;
    /* A CSV that was converted from rocpd has a Guid, and the launch's whole size under the same title. */
    parser->has_static_lds =
        csv_find_field(csv, "LDS_Block_Size") != NO_FIELD && csv_find_field(csv, "Guid") == NO_FIELD;
    parser->wide = array_new(csv->field_count, sizeof *parser->wide);
    if (!parser->wide)
        return error_no_memory(err);
    /* No profiler writes this title all in one letter case, so if it is, someone has changed the case of the whole
     * header. */
    const char *name = csv_field(csv, parser->places[FIELD_NAME]);
    const bool is_recased = *name != 'K' || name[1] != 'e';
    for (size_t place = 0; is_recased && place < csv->field_count; place++)
        restore_case(csv->fields[place]);
    /* A kernel trace has no counters, whatever columns a later release adds. */
    for (size_t place = 0; !run->is_long && !parser->adds_repeats && place < csv->field_count; place++) {
        if (!is_no_counter(csv->fields[place]) && counters_find(&run->counters, csv->fields[place]) == NO_COUNTER)
            parser->wide[parser->wide_count++] =
                (struct wide_column){place, counters_column(&run->counters, csv->fields[place])};
    }
    run->is_trace = !run->is_long && parser->wide_count == 0;
    if (parser->adds_repeats)
        run->format = run->is_trace ? FORMAT_ROCPROFV3_KERNELS : FORMAT_ROCPROFV3_COUNTERS;
    else
        run->format = run->is_trace ? FORMAT_ROCPROF_CSV : FORMAT_ROCPROF_COUNTERS;
    return true;
}

static int64_t integer(struct parser *parser, enum field field)
{
    return parser->places[field] == NO_FIELD ? NO_VALUE : rows_integer(&parser->rows, parser->places[field]);
}

static const char *text(const struct parser *parser, enum field field)
{
    return csv_field(&parser->rows.csv, parser->places[field]);
}

static struct extent extent_from(struct parser *parser, enum field x)
{
    const bool has_three = parser->places[x + 1] != NO_FIELD;
    return (struct extent){integer(parser, x), has_three ? integer(parser, x + 1) : 1,
                           has_three ? integer(parser, x + 2) : 1};
}

static uint32_t add_dispatch(struct parser *parser, int64_t id, uint32_t name, int64_t start, int64_t end)
{
    struct amd_launch launch = UNKNOWN_AMD_LAUNCH;
    launch.name = name;
    launch.stream = integer(parser, FIELD_STREAM);
    amd_parse_agent(text(parser, FIELD_AGENT), &launch);
    launch.shape.static_shared = integer(parser, FIELD_LDS);
    launch.shape.scratch = integer(parser, FIELD_SCRATCH);
    launch.shape.registers = integer(parser, FIELD_VGPRS);
    launch.shape.accumulation_registers = integer(parser, FIELD_AGPRS);
    launch.shape.scalar_registers = integer(parser, FIELD_SGPRS);
    amd_shape_set_sizes(&launch.shape, extent_from(parser, FIELD_GRID), extent_from(parser, FIELD_WORKGROUP));
    if (parser->has_static_lds)
        launch.shape.dynamic_shared = NO_VALUE;
    return amd_run_add(parser->run, id, start, end, &launch);
}

static uint32_t find_dispatch(struct parser *parser)
{
    struct amd_run *run = parser->run;
    const int64_t id = integer(parser, FIELD_ID);
    const uint32_t name = amd_run_name(run, text(parser, FIELD_NAME));
    int64_t start = rows_time(&parser->rows, parser->places[FIELD_START]);
    int64_t end = rows_time(&parser->rows, parser->places[FIELD_END]);
    if (parser->places[FIELD_START] == NO_FIELD && integer(parser, FIELD_DURATION) >= 0) {
        start = 0;
        end = integer(parser, FIELD_DURATION);
        run->is_synthetic = true;
    }
    uint32_t place = (uint32_t)run->dispatch_count;
    if (run->is_long || parser->places[FIELD_XCD] != NO_FIELD) {
        /* In rocprof-compute's files each pass is its own process, and the rows of different passes must be
         * combined. */
        const char *agent = text(parser, FIELD_AGENT);
        const int64_t key[] = {id,
                               name,
                               (int64_t)(hash_bytes(agent, strlen(agent)) >> 1),
                               parser->adds_repeats ? integer(parser, FIELD_PROCESS) : 0,
                               integer(parser, FIELD_GRID),
                               integer(parser, FIELD_WORKGROUP),
                               integer(parser, FIELD_LDS)};
        run->counters.failed |= !interner_add(&parser->keys, key, sizeof key, &place);
    }
    if (place == run->dispatch_count)
        place = add_dispatch(parser, id, name, start, end);
    else if (!run->counters.failed)
        run->is_synthetic |= run->dispatches[place].start != start;
    if (run->is_long)
        amd_run_add_pass_duration(run, (struct pass_duration){place, 1, amd_duration(start, end)});
    return place;
}

static double number_at(struct parser *parser, size_t place)
{
    double value = 0;
    const struct csv *csv = &parser->rows.csv;
    /* The first test alone serves nearly every cell of a wide table. */
    if ((csv->decimal_mark != ',' && number_parse_real(csv->fields[place], &value)) ||
        rows_real(&parser->rows, place, &value))
        return value;
    parser->first_malformed_line = parser->malformed++ > 0 ? parser->first_malformed_line : parser->rows.csv.line;
    return NO_READING;
}

/* rocprofv2 writes a row for each XCD. Its channels are numbered after the previous XCD's, and its other columns are
 * repeats. */
static void take_later_xcd(struct parser *parser, uint32_t row, int64_t xcd)
{
    struct counters *counters = &parser->run->counters;
    for (const struct wide_column *wide = parser->wide; !counters->failed && wide < parser->wide + parser->wide_count;
         wide++) {
        const char *title = counters_name(counters, wide->column);
        const char *bracket = strchr(title, '[');
        char name[128];
        if (!bracket)
            continue;
        snprintf(name, sizeof name, "%.*s[%lld]", (int)(bracket - title), title,
                 (long long)xcd * CHANNELS_PER_XCD + (long long)(uint16_t)strtol(bracket + 1, NULL, 10));
        counters_set(counters, counters_column(counters, name), row, number_at(parser, wide->place));
    }
}

static void take_row(struct parser *parser)
{
    struct amd_run *run = parser->run;
    if (!*text(parser, FIELD_NAME) && parser->places[FIELD_ID] != NO_FIELD && integer(parser, FIELD_ID) == NO_VALUE) {
        rows_reject(&parser->rows); /* a remark, or a row of units or sums */
        return;
    }
    const uint32_t dispatch = find_dispatch(parser);
    if (run->is_trace || run->counters.failed)
        return;
    const uint32_t row = amd_run_row(run, dispatch);
    if (run->is_long) {
        const uint32_t column = counters_column(&run->counters, text(parser, FIELD_COUNTER));
        const double value = number_at(parser, parser->places[FIELD_VALUE]);
        if (parser->adds_repeats)
            amd_run_add_to_counter(run, column, row, value);
        else
            counters_set(&run->counters, column, row, value);
        return;
    }
    const int64_t xcd = integer(parser, FIELD_XCD);
    if (xcd > 0 && xcd <= UINT8_MAX) {
        take_later_xcd(parser, row, xcd);
        return;
    }
    for (const struct wide_column *wide = parser->wide; wide < parser->wide + parser->wide_count; wide++)
        counters_set(&run->counters, wide->column, row, number_at(parser, wide->place));
}

static bool probe(const struct input *input)
{
    return csv_has_heading(input->source, HEADING);
}

static bool read_table(const struct input *input, struct amd_run *run, struct error *err)
{
    struct parser parser = {.run = run};
    bool ok = rows_open(&parser.rows, input, HEADING, err) && read_heading(&parser, err);
    while (!run->counters.failed && rows_next(&parser.rows, &ok, err))
        take_row(&parser);
    if (parser.malformed > 0)
        amd_run_note(run, NOTE_WARNING, "left out %s counter value%s, the first on line %llu",
                     number_count((int64_t)parser.malformed).text,
                     parser.malformed == 1 ? " that is no number" : "s that are no numbers",
                     (unsigned long long)parser.first_malformed_line);
    amd_name_integrals(&run->counters);
    ok = rows_close(&parser.rows, run, err) && ok;
    interner_free(&parser.keys);
    free(parser.wide);
    return ok;
}

const struct amd_format amd_table_format = {probe, read_table};
