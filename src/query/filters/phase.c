/* Keeps the work of the named phases. */
#include <strings.h>

#include "base/list.h"
#include "host/dispatch_phases.h"
#include "query/filters/common.h"

#define PHASE_NAMES "forward|backward|optimizer|data|prefill|decode|mixed|unattributed"

struct marks {
    const struct dispatch_phases *phases;
    bool by_phase[PHASE_COUNT];
};

static bool mark_phases(const char *value, struct marks *marks, struct error *err)
{
    for (struct list_item item = {.text = value}; list_next(&item, ", \t");) {
        enum phase phase = 0;
        while (phase < PHASE_COUNT && (strlen(phase_name(phase)) != item.length ||
                                       strncasecmp(phase_name(phase), item.text, item.length) != 0))
            phase++;
        if (phase == PHASE_COUNT)
            return error_set(err, "\"%.*s\" is no phase; use " PHASE_NAMES, (int)item.length, item.text);
        marks->by_phase[phase] = true;
    }
    return true;
}

static bool check_form(const char *value, struct error *err)
{
    return mark_phases(value, &(struct marks){0}, err);
}

/* One of the phases is enough, so that "prefill mixed" serves for any run of a server. */
static bool check_names(const struct filter_check *check, struct error *err)
{
    const char *value = check->filter->values[check->kind];
    struct marks marks = {.phases = profile_derived(check->profile, &dispatch_phases_derivation)};
    if (!marks.phases || !mark_phases(value, &marks, err))
        return !marks.phases;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (marks.by_phase[phase] && marks.phases->counts[phase] > 0)
            return true;
    }
    if (marks.phases->counts[PHASE_UNATTRIBUTED] == check->profile->dispatch_count)
        return error_set(err, "this run has no phases. " HOW_TO_RECORD_PHASES);
    error_write(err, "this run has no phase %s", value);
    const char *separator = "; it has ";
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (marks.phases->counts[phase] > 0) {
            error_append(err, "%s%s", separator, phase_name(phase));
            separator = ", ";
        }
    }
    return false;
}

static bool is_marked(const void *context, uint32_t row)
{
    const struct marks *marks = context;
    return marks->by_phase[marks->phases->of_dispatch[row]];
}

static bool keep_rows(const char *value, struct selection *selection, const struct progress *progress,
                      struct error *err)
{
    struct marks marks = {.phases = profile_derived(selection->profile, &dispatch_phases_derivation)};
    return mark_phases(value, &marks, err) && keep_rows_where(selection, is_marked, &marks, progress, err);
}

const struct filter_type phase_filter = {
    .option = "phase",
    .argument = "NAME...",
    .help = "phases, such as backward or decode",
    .choices = PHASE_NAMES,
    .label = "phase",
    .binding = {'~', .help = "Phases"},
    .prompt = "Phases",
    .hint = "such as forward backward, or decode",
    .traits = FILTER_NEEDS_HOST,
    .needs = &dispatch_phases_derivation,
    .check_form = check_form,
    .check_names = check_names,
    .keep_rows = keep_rows,
};
