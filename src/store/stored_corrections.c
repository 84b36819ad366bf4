#include "store/stored_corrections.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/amd_chips.h"
#include "profile/amd_levels.h"
#include "profile/amd_vgprs.h"
#include "profile/counter_names.h"
#include "profile/launch_counters.h"
#include "profile/speedup.h"

/* An old workload does not say which speedup estimates are time saved. */
static void doubt_speedups(struct counters *counters)
{
    struct text text = {0};
    for (struct advice *advice = counters->advice; advice < counters->advice + counters->advice_count; advice++) {
        text_truncate(&text, 0);
        text_add(&text, counters_text(counters, advice->text));
        advice->speedup_pct = speedup_settle((struct speedup){SPEEDUP_UNKNOWN, advice->speedup_pct}, &text);
        counters->failed |= text.failed || !interner_add_valid(&counters->texts, text_string(&text), &advice->text);
    }
    text_free(&text);
}

static int64_t count_in(const struct counters *counters, const char *name, uint32_t row)
{
    const double value = counters_number(counters, name, row);
    return value >= 0 && value < LARGEST_WHOLE ? (int64_t)value : NO_VALUE;
}

/* Works from the counter rows, which have the registers even if a joined trace has none in its shapes. */
static void restore_vgprs(struct profile *profile)
{
    struct counters *counters = &profile->counters;
    struct vgpr_evidence launched = {0};
    for (uint32_t row = 0; row < counters->row_count; row++) {
        if (count_in(counters, AMD_GFX, row) == GFX_MI350)
            vgpr_evidence_add(&launched, count_in(counters, AMD_VGPRS, row), count_in(counters, AMD_AGPRS, row),
                              counters_number(counters, AMD_WORKGROUP_SIZE, row));
    }
    if (!vgprs_are_halved(&launched, &(struct vgpr_evidence){0}, &profile->system, &profile->notes))
        return;
    for (struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count; launch++) {
        if (profile->gpus[profile->groups[launch->group].gpu].limits.gfx == GFX_MI350)
            vgprs_restore(&launch->shape);
    }
    for (uint32_t row = 0; row < counters->row_count; row++) {
        if (count_in(counters, AMD_GFX, row) != GFX_MI350 || count_in(counters, AMD_AGPRS, row) != 0)
            continue;
        counters_set(counters, counters_find(counters, AMD_VGPRS), row, 2 * counters_number(counters, AMD_VGPRS, row));
        counters->columns[counters_find(counters, AMD_AGPRS)].values[row] = NO_READING;
    }
}

/* Recognises outdated notes by the wording that the old readers used. */
static bool is_outdated(const struct note *note, const struct counters *counters)
{
    const char *ending = strstr(note->text, ".csv is missing, and with it the counters of perfmon/");
    char *level = ending ? string_copy_part(note->text, (size_t)(ending - note->text)) : NULL;
    const bool is_found = level && note->kind == NOTE_REMARK && amd_has_integral(counters, level);
    free(level);
    return is_found || strstr(note->text, "sysinfo gives ");
}

static void drop_outdated_notes(struct profile *profile)
{
    struct notes *notes = &profile->notes;
    size_t kept = 0;
    for (size_t i = 0; i < notes->count; i++) {
        if (is_outdated(&notes->list[i], &profile->counters))
            free(notes->list[i].text);
        else
            notes->list[kept++] = notes->list[i];
    }
    notes->count = kept;
}

bool stored_profile_correct(struct profile *profile)
{
    struct counters *counters = &profile->counters;
    if (profile_is_of_amd(profile)) {
        amd_name_integrals(counters);
        drop_outdated_notes(profile);
        amd_specs_settle(&profile->system, profile_is_measured(profile), &profile->notes);
        restore_vgprs(profile);
    }
    doubt_speedups(counters);
    launch_counters_derive_occupancy(profile, counters);
    return !counters->failed && !profile->system.failed && !profile->notes.failed;
}
