#include "read/amd/sysinfo.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "format/csv.h"
#include "format/csv_number.h"
#include "os/folder.h"
#include "os/paths.h"
#include "profile/amd_specs.h"

enum { MOST_FACTS = 2000 };

static bool find_first_row(struct csv *csv, size_t width, struct error *err)
{
    if (width > MOST_FACTS)
        return error_set(err, "it has more than %d columns", MOST_FACTS);
    do {
        if (!csv_next_record(csv, err))
            return false;
    } while (csv->field_count > 0 && csv_record_is_blank(csv));
    if (csv->field_count <= 1)
        return error_set(err, "it has a heading and no row");
    return (csv->ending != CSV_INSIDE_QUOTES && (csv->ending == CSV_WHOLE || csv->field_count >= width)) ||
           error_set(err, "its row is incomplete");
}

/* Reads a heading and the first row under it. `suffix` follows each name; without one, names are those of sysinfo. */
static bool read_first_row(const char *path, const char *heading, const char *suffix, struct system_info *system,
                           struct error *err)
{
    struct csv csv = {0};
    struct text names = {0};
    bool ok = source_open(path, NULL, &csv.source, err) && csv_read_heading(&csv, heading, err);
    const size_t count = ok ? csv_filled_width(&csv) : 0;
    for (size_t i = 0; i < count; i++)
        text_add_terminated(&names, csv.fields[i]);
    ok = ok && find_first_row(&csv, count, err) && (!names.failed || error_no_memory(err));
    const char *name = names.data;
    for (size_t i = 0; ok && i < count; i++, name += strlen(name) + 1) {
        char full[128];
        snprintf(full, sizeof full, "%s%s", suffix ? name : amd_fact_name(name), suffix ? suffix : "");
        const bool is_bound = suffix && (name_find_ending(name, "Low") || name_find_ending(name, "High") ||
                                         strcasecmp(name, "device") == 0);
        struct number_text number;
        if (*name && !is_bound && !csv_is_missing(csv_field(&csv, i)))
            system_set(system, full, csv_respell(&csv, csv_field(&csv, i), &number), FACT_RECORDED);
    }
    if (!ok)
        error_prefix(err, "%s: ", path_base_name(path));
    text_free(&names);
    source_free(csv.source);
    csv_free(&csv);
    return ok;
}

bool amd_read_sysinfo(const char *path, struct system_info *system, struct error *err)
{
    return read_first_row(path, "gpu_arch|gpu_soc|gpu_model|cu_per_gpu", NULL, system, err);
}

bool amd_read_measured_peaks(const char *path, struct system_info *system, struct error *err)
{
    return read_first_row(path, "HBMBw", MEASURED_PEAK, system, err);
}
