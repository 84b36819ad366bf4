/* rocprofv3's memory_copy_trace.csv. */
#include <string.h>

#include "read/amd/agents.h"
#include "read/amd/formats.h"
#include "read/amd/names.h"
#include "read/amd/rows.h"

#define HEADING "Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp"

enum field { DIRECTION, SOURCE, DESTINATION, START, END, STREAM, BYTES, FIELD_COUNT };

static bool probe(const struct input *input)
{
    return csv_has_heading(input->source, HEADING);
}

static bool read_copies(const struct input *input, struct amd_run *run, struct error *err)
{
    static const char *const spellings[FIELD_COUNT] = {"Direction",       "Source_Agent_Id", "Destination_Agent_Id",
                                                       "Start_Timestamp", "End_Timestamp",   "Stream_Id",
                                                       "Bytes|Size"};
    struct rows rows;
    size_t places[FIELD_COUNT];
    bool ok = rows_open(&rows, input, HEADING, err);
    csv_find_fields(&rows.csv, spellings, FIELD_COUNT, places);
    run->format = FORMAT_ROCPROFV3_COPIES;
    run->is_trace = true;
    while (!run->counters.failed && rows_next(&rows, &ok, err)) {
        const char *name = amd_any_copy_name(csv_field(&rows.csv, places[DIRECTION]));
        struct amd_launch launch = UNKNOWN_AMD_LAUNCH;
        launch.name = amd_run_name(run, name);
        launch.stream = rows_integer(&rows, places[STREAM]);
        launch.shape.bytes = rows_integer(&rows, places[BYTES]);
        if (!strstr(name, "Host-to-Host"))
            amd_parse_agent(csv_field(&rows.csv, places[amd_copy_is_on_source(name) ? SOURCE : DESTINATION]), &launch);
        amd_run_add(run, NO_VALUE, rows_time(&rows, places[START]), rows_time(&rows, places[END]), &launch);
    }
    return rows_close(&rows, run, err) && ok;
}

const struct amd_format amd_copies_format = {probe, read_copies};
