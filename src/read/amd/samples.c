#include "read/amd/samples.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "read/amd/formats.h"
#include "read/amd/rows.h"

#define HEADING "Sample_Timestamp,Dispatch_Id,Instruction"
#define REASON_PREFIX "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_"
#define UNKNOWN_KERNEL "[unknown kernel]"

uint32_t amd_sample_text(struct amd_run *run, const char *text)
{
    uint32_t id = 0;
    run->counters.failed |= !pc_samples_add_text(
        &run->pc_samples, text + (string_starts_with(text, REASON_PREFIX) ? strlen(REASON_PREFIX) : 0), &id);
    return id;
}

void amd_add_sample(struct amd_run *run, const struct amd_site *site, int64_t count)
{
    const uint32_t known = run->sites.count;
    uint32_t id = 0;
    run->counters.failed = run->counters.failed ||
                           !array_reserve(&run->site_counts, &run->site_capacity, (size_t)known + 1, sizeof count) ||
                           !interner_add(&run->sites, site, sizeof *site, &id);
    if (!run->counters.failed)
        run->site_counts[id] = count + (id == known ? 0 : run->site_counts[id]);
}

static void invent_dispatches(struct amd_run *run)
{
    struct interner ids = {0};
    struct amd_launch launch = UNKNOWN_AMD_LAUNCH;
    launch.name = amd_run_name(run, UNKNOWN_KERNEL);
    for (uint32_t i = 0; !run->counters.failed && i < run->sites.count; i++) {
        const struct amd_site *site = interner_key(&run->sites, i);
        uint32_t place = 0;
        run->counters.failed = !interner_add(&ids, &site->dispatch_id, sizeof site->dispatch_id, &place);
        if (place == run->dispatch_count)
            amd_run_add(run, site->dispatch_id, NO_VALUE, NO_VALUE, &launch);
    }
    interner_free(&ids);
}

void amd_name_samples(struct amd_run *run, const struct amd_run *trace)
{
    if (run->sites.count == 0)
        return;
    if (trace == run && run->dispatch_count == 0)
        invent_dispatches(run);
    struct interner ids = {0};
    uint32_t *names = array_new(trace->dispatch_count, sizeof *names);
    bool ok = names && !run->counters.failed;
    for (size_t i = 0; ok && i < trace->dispatch_count; i++) {
        uint32_t id = 0;
        ok = interner_add(&ids, &trace->dispatches[i].id, sizeof(int64_t), &id);
        names[id] = (uint32_t)amd_launch_of(trace, &trace->dispatches[i])->name;
    }
    for (uint32_t i = 0; ok && i < run->sites.count; i++) {
        const struct amd_site *site = interner_key(&run->sites, i);
        const int64_t count = run->site_counts[i];
        uint32_t id = 0;
        const bool is_known =
            site->dispatch_id != NO_VALUE && interner_find(&ids, &site->dispatch_id, sizeof(int64_t), &id);
        ok = pc_samples_add(
            &run->pc_samples,
            (struct pc_sample){amd_sample_text(run, is_known ? interner_key(&trace->names, names[id]) : UNKNOWN_KERNEL),
                               (uint32_t)site->source, (uint32_t)site->instruction, (uint32_t)site->reason,
                               site->code_object, site->offset, count,
                               site->issued == NO_VALUE ? NO_VALUE
                               : site->issued           ? count
                                                        : 0});
    }
    run->counters.failed |= !ok;
    free(names);
    interner_free(&ids);
    interner_free(&run->sites);
}

static bool probe(const struct input *input)
{
    return csv_has_heading(input->source, HEADING);
}

enum field { DISPATCH, INSTRUCTION, SOURCE, ISSUED, REASON, FIELD_COUNT };

static bool read_samples(const struct input *input, struct amd_run *run, struct error *err)
{
    static const char *const spellings[FIELD_COUNT] = {"Dispatch_Id", "Instruction", "Instruction_Comment",
                                                       "Wave_Issued_Instruction", "Stall_Reason"};
    struct rows rows;
    size_t places[FIELD_COUNT];
    bool ok = rows_open(&rows, input, HEADING, err);
    csv_find_fields(&rows.csv, spellings, FIELD_COUNT, places);
    run->format = FORMAT_ROCPROFV3_SAMPLES;
    while (!run->counters.failed && rows_next(&rows, &ok, err)) {
        const struct amd_site site = {
            .dispatch_id = rows_integer(&rows, places[DISPATCH]),
            .code_object = NO_VALUE,
            .offset = NO_VALUE,
            .issued = rows_integer(&rows, places[ISSUED]),
            .source = amd_sample_text(run, csv_field(&rows.csv, places[SOURCE])),
            .instruction = amd_sample_text(run, csv_field(&rows.csv, places[INSTRUCTION])),
            .reason = amd_sample_text(run, csv_field(&rows.csv, places[REASON])),
        };
        amd_add_sample(run, &site, 1);
    }
    return rows_close(&rows, run, err) && ok;
}

const struct amd_format amd_samples_format = {probe, read_samples};
