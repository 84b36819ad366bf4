#include "metrics/overview.h"

#include <string.h>

#include "base/array.h"

#define STALL_PREFIX "Stall "

bool overview_find_sources(const struct metric_set *set, struct overview_sources *out, struct error *err)
{
    static const char *const names[OVERVIEW_COUNT] = {"verdict", "compute", "memory", "achieved", "stall"};
    out->list = array_new(set->count, sizeof *out->list);
    for (uint32_t place = 0; out->list && place < set->count; place++) {
        const struct metric *metric = &set->list[place];
        const char *name = metric->definition->texts[KEY_COLUMN];
        name = name || !metric->table ? name : metric->table->texts[KEY_COLUMN];
        const size_t column = name ? string_index(names, OVERVIEW_COUNT, name) : OVERVIEW_COUNT;
        if (column < OVERVIEW_COUNT && !series_is_missing(&metric->values))
            out->list[out->count++] = (struct overview_source){place, (enum overview_column)column};
    }
    return out->list || error_no_memory(err);
}

bool overview_read(const struct reading_request *request, const struct metric_set *set,
                   const struct overview_sources *sources, const struct sample *sample, struct overview *out,
                   struct error *err)
{
    *out = (struct overview){.values = {NO_READING, NO_READING, NO_READING, NO_READING, NO_READING}};
    for (const struct overview_source *source = sources->list; source < sources->list + sources->count; source++) {
        struct reading reading;
        if (!read_one(request, set, source->place, sample, &reading, err))
            return false;
        const char *name = set->list[source->place].name;
        if (source->column == OVERVIEW_VERDICT)
            out->verdict = reading.text;
        if (isnan(reading.value) || reading.value <= out->values[source->column])
            continue;
        out->values[source->column] = reading.value;
        if (source->column == OVERVIEW_STALL && reading.value > 0)
            out->stall = name + (string_starts_with(name, STALL_PREFIX) ? strlen(STALL_PREFIX) : 0);
    }
    return true;
}
