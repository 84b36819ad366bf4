#include "read/nsys/heading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const struct {
    bool is_time;
    const char *spellings[4];
} fields[FIELD_COUNT] = {
    [FIELD_NAME] = {false, {"Name", "Kernel Name"}},
    [FIELD_START] = {true, {"Start"}},
    [FIELD_DURATION] = {true, {"Duration"}},
    [FIELD_DEVICE] = {false, {"Device"}},
    [FIELD_STREAM] = {false, {"Strm", "Stream"}},
    [FIELD_GRID_X] = {false, {"GrdX"}},
    [FIELD_GRID_Y] = {false, {"GrdY"}},
    [FIELD_GRID_Z] = {false, {"GrdZ"}},
    [FIELD_BLOCK_X] = {false, {"BlkX"}},
    [FIELD_BLOCK_Y] = {false, {"BlkY"}},
    [FIELD_BLOCK_Z] = {false, {"BlkZ"}},
    [FIELD_REGISTERS] = {false, {"Reg/Trd"}},
    [FIELD_STATIC_SHARED] = {false, {"StcSMem"}},
    [FIELD_DYNAMIC_SHARED] = {false, {"DymSMem"}},
    [FIELD_BYTES] = {false, {"Bytes"}},
    [FIELD_SOURCE_KIND] = {false, {"SrcMemKd"}},
    [FIELD_DESTINATION_KIND] = {false, {"DstMemKd"}},
    [FIELD_TOTAL] = {true, {"Total Time"}},
    [FIELD_CALLS] = {false, {"Instances", "Kern Inst"}},
    [FIELD_MEAN] = {true, {"Avg", "Average"}},
    [FIELD_SHORTEST] = {true, {"Min", "Minimum"}},
    [FIELD_LONGEST] = {true, {"Max", "Maximum"}},
    [FIELD_RANGE] = {false, {"NVTX Range"}},
    [FIELD_THREAD] = {false, {"TID"}},
    [FIELD_HOST_SOURCE] = {false, {"Source"}},
};

const char *nsys_field_title(enum nsys_field field)
{
    return fields[field].spellings[0];
}

/* "Start (ns)", "Start(sec)", "start_ns" */
struct title {
    char storage[64];
    const char *name, *unit; /* `unit` is NULL without one */
};

static void split_title(const char *text, struct title *title)
{
    snprintf(title->storage, sizeof title->storage, "%s", text);
    char *open = strpbrk(title->storage, "([");
    char *underscore = strrchr(title->storage, '_');
    enum time_unit unit = TIME_AUTO;
    if (!open && underscore && time_unit_parse(underscore + 1, &unit))
        open = underscore;
    title->unit = NULL;
    if (open) {
        *open++ = '\0';
        open[strcspn(open, ")]")] = '\0';
        title->unit = string_trim(open);
    }
    for (char *c = strchr(title->storage, '_'); c; c = strchr(c, '_'))
        *c = ' ';
    title->name = string_trim(title->storage);
}

static enum nsys_field find_field(const char *name)
{
    for (enum nsys_field field = 0; field < FIELD_COUNT; field++) {
        for (const char *const *spelling = fields[field].spellings; *spelling; spelling++) {
            if (strcasecmp(name, *spelling) == 0)
                return field;
        }
    }
    return FIELD_COUNT;
}

static enum nsys_report identify(const struct nsys_column *columns, size_t titles_with_units)
{
    /* Traces of API calls and of ranges have a start, a duration and a name too, but on a thread and no GPU. */
    const bool on_host =
        columns[FIELD_THREAD].present && !columns[FIELD_DEVICE].present && !columns[FIELD_STREAM].present;
    if (columns[FIELD_NAME].present && columns[FIELD_START].present && columns[FIELD_DURATION].present && !on_host)
        return NSYS_TRACE;
    if (columns[FIELD_NAME].present && columns[FIELD_TOTAL].present && columns[FIELD_CALLS].present &&
        !columns[FIELD_HOST_SOURCE].present)
        return NSYS_SUMMARY;
    return titles_with_units > 0 ? NSYS_OTHER_REPORT : NSYS_NO_HEADER;
}

static bool is_report_unit(const char *unit)
{
    enum time_unit ignored = TIME_AUTO;
    return unit && (time_unit_parse(unit, &ignored) || strcmp(unit, "%") == 0 || strcmp(unit, "MB") == 0 ||
                    strcmp(unit, "B") == 0);
}

void nsys_heading_parse(const struct csv *csv, struct nsys_heading *heading)
{
    *heading = (struct nsys_heading){0};
    size_t titles_with_units = 0;
    for (size_t place = 0; place < csv->field_count; place++) {
        const char first = csv->fields[place][0];
        if (first >= '0' && first <= '9') {
            *heading = (struct nsys_heading){0}; /* a row of data, whatever else it holds */
            return;
        }
        struct title title;
        split_title(csv->fields[place], &title);
        /* nsys puts units in brackets. A title with "_ns" may come from gpuscope's own export. */
        titles_with_units += csv->field_count > 1 && is_report_unit(title.unit) && strpbrk(csv->fields[place], "([");
        const enum nsys_field field = find_field(title.name);
        if (field == FIELD_COUNT || heading->columns[field].present)
            continue;
        struct nsys_column *column = &heading->columns[field];
        *column = (struct nsys_column){.present = true, .place = place};
        column->unit_is_unknown = fields[field].is_time && title.unit && !time_unit_parse(title.unit, &column->unit);
        column->is_megabytes = title.unit && strcasecmp(title.unit, "B") != 0;
        column->is_other_size = column->is_megabytes && strcasecmp(title.unit, "MB") != 0;
        heading->width = place + 1;
    }
    heading->title_count = csv->field_count;
    heading->report = identify(heading->columns, titles_with_units);
}

bool nsys_heading_detect(struct csv *csv, const char *line, struct nsys_heading *heading, struct error *err)
{
    *heading = (struct nsys_heading){0};
    for (const char *separator = ",\t;|"; *separator && heading->report == NSYS_NO_HEADER; separator++) {
        if (!strchr(line, *separator))
            continue;
        char *copy = string_copy(line);
        csv->separator = *separator;
        const bool ok = copy ? csv_split(csv, copy, err) : error_no_memory(err);
        if (ok)
            nsys_heading_parse(csv, heading);
        csv->field_count = 0;
        free(copy);
        if (!ok)
            return false;
    }
    return true;
}

bool nsys_heading_equal(const struct nsys_heading *a, const struct nsys_heading *b)
{
    for (enum nsys_field field = 0; field < FIELD_COUNT; field++) {
        if (a->columns[field].place != b->columns[field].place || a->columns[field].unit != b->columns[field].unit)
            return false;
    }
    return a->report == b->report && a->title_count == b->title_count;
}
