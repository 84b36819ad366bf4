#include "analysis/instruction_costs.h"

#include "base/array.h"
#include "base/list.h"
#include "base/time_unit.h"
#include "format/csv_number.h"
#include "host/launch_context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARKER "hlo_op="
#define XLA_DOMAIN "XLA:"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define AUTOTUNER "XlaAutotuner"
#define RANGE_TITLES "NVTX Range|Range"
#define MEAN_TITLES "Avg (ns)|Average (ns)|Average|Avg|Avg (us)|Avg (\u00b5s)|Avg (\xb5s)|Avg (ms)|Avg (s)|Avg (sec)"

/* Thunk:#name=jit(f)/dot,hlo_op=NAME,unique_hlo_op_id=7# */
static struct list_item name_in_fields(const char *label)
{
    for (const char *key = strstr(label, MARKER); key; key = strstr(key + 1, MARKER)) {
        const char *name = key + strlen(MARKER);
        if (key > label && strchr("#,", key[-1]) && strchr(name, '#'))
            return (struct list_item){name, strcspn(name, ",#")};
    }
    return (struct list_item){0};
}

/* As in dot.3, loop_add_fusion and all-reduce. */
static bool is_spelled_as_by_xla(const char *name)
{
    const char *dot = strrchr(name, '.');
    const bool is_numbered = dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];
    return name[0] >= 'a' && name[0] <= 'z' && (is_numbered || strstr(name, "fusion") || strchr(name, '-'));
}

/* XLA:NAME, or NAME in the default domain, which the program's own ranges share. */
static struct list_item name_after_domain(const char *label)
{
    const bool is_of_xla = string_starts_with(label, XLA_DOMAIN);
    const char *name = label + (is_of_xla ? strlen(XLA_DOMAIN) : label[0] == ':');
    const size_t length = strspn(name, NAME_CHARACTERS);
    const bool counts = !name[length] && (is_of_xla ? !string_starts_with(name, "Xla") : is_spelled_as_by_xla(name));
    return (struct list_item){name, counts ? length : 0};
}

/* Empty if the range is not an instruction's. That includes command buffers, which run many instructions and which the
 * estimator does not know by name. */
static struct list_item instruction_of(const char *label)
{
    const struct list_item name = strchr(label, '#') ? name_in_fields(label) : name_after_domain(label);
    return bytes_start_with(name.text, name.length, "command_buffer") ? (struct list_item){0} : name;
}

static bool add_cost(struct instruction_costs *costs, const char *label, double microseconds)
{
    const struct list_item name = instruction_of(label);
    const uint32_t known = costs->names.count;
    uint32_t id = 0;
    if (!array_reserve(&costs->microseconds, &costs->capacity, (size_t)known + 1, sizeof microseconds) ||
        !interner_add(&costs->names, name.text, name.length, &id))
        return false;
    double *cost = &costs->microseconds[id];
    if (id == known)
        *cost = microseconds;
    else if (costs->reduction == REDUCE_SUM)
        *cost += microseconds;
    else
        *cost = costs->reduction == REDUCE_MAX ? fmax(*cost, microseconds) : fmin(*cost, microseconds);
    return true;
}

/* A row of nvtx_kern_sum. */
struct row {
    const char *label;
    uint32_t thread, kernel;
    int64_t calls, total;
    uint32_t last_dispatch; /* so that a range nested in one of the same name counts once */
};

struct summer {
    struct instruction_costs *costs;
    const struct profile *profile;
    const struct launch_contexts *contexts;
    struct interner labels, keys;
    uint32_t *frame_labels; /* an id in `labels`, or NO_TEXT for no instruction's */
    bool *frame_is_tuning;
    struct row *rows; /* indexed like `keys` */
    size_t capacity;
};

static bool mark_frames(struct summer *summer)
{
    const struct launch_contexts *contexts = summer->contexts;
    summer->frame_labels = array_new(contexts->frame_count, sizeof *summer->frame_labels);
    summer->frame_is_tuning = array_new(contexts->frame_count, sizeof *summer->frame_is_tuning);
    const bool is_of_xla = summer->profile->format == FORMAT_JAX || summer->profile->format == FORMAT_XPLANE;
    struct text spelled = {0};
    bool ok = summer->frame_labels && summer->frame_is_tuning;
    for (uint32_t frame = 0; ok && frame < contexts->frame_count; frame++) {
        const char *label = frame_label(contexts, frame);
        const uint32_t parent = contexts->frames[frame].parent;
        summer->frame_is_tuning[frame] =
            strstr(label, AUTOTUNER) || (parent != NO_PARENT && summer->frame_is_tuning[parent]);
        summer->frame_labels[frame] = NO_TEXT;
        /* XLA's own profiles say which ranges are instructions, however those are spelled. */
        text_truncate(&spelled, 0);
        text_add(&spelled, is_of_xla && contexts->frames[frame].operator_frame == frame ? XLA_DOMAIN : "");
        text_add(&spelled, label);
        ok = !spelled.failed &&
             (instruction_of(text_string(&spelled)).length == 0 ||
              interner_add(&summer->labels, spelled.data, spelled.length, &summer->frame_labels[frame]));
    }
    text_free(&spelled);
    return ok;
}

static bool add_dispatch(struct summer *summer, uint32_t dispatch)
{
    const struct launch_context *launch_context = &summer->contexts->of_dispatch[dispatch];
    const uint32_t kernel = profile_group_of(summer->profile, dispatch)->kernel;
    /* Copies, memsets and whole graphs, which nsys leaves out too. */
    if (summer->profile->kernels[kernel].name[0] == '[')
        return true;
    if (summer->costs->skips_autotuning && summer->frame_is_tuning[launch_context->frame]) {
        summer->costs->skipped++;
        return true;
    }
    for (uint32_t frame = launch_context->frame; frame != NO_PARENT; frame = summer->contexts->frames[frame].parent) {
        const uint32_t key[] = {summer->frame_labels[frame], launch_context->thread, kernel};
        const uint32_t known = summer->keys.count;
        uint32_t id = 0;
        if (key[0] == NO_TEXT)
            continue;
        if (!array_reserve(&summer->rows, &summer->capacity, (size_t)known + 1, sizeof *summer->rows) ||
            !interner_add(&summer->keys, key, sizeof key, &id))
            return false;
        struct row *row = &summer->rows[id];
        if (id == known)
            *row = (struct row){interner_key(&summer->labels, key[0]), launch_context->thread, kernel,
                                .last_dispatch = UINT32_MAX};
        row->calls += row->last_dispatch != dispatch;
        row->total += row->last_dispatch != dispatch ? dispatch_duration(summer->profile, dispatch) : 0;
        row->last_dispatch = dispatch;
    }
    return true;
}

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first;
    const struct row *b = second;
    if (a->label != b->label)
        return strcmp(a->label, b->label);
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return COMPARE(b->total, a->total);
}

bool costs_read_profile(struct instruction_costs *costs, const struct profile *profile, struct progress *progress,
                        struct error *err)
{
    struct summer summer = {.costs = costs, .profile = profile};
    if (!profile_launch_contexts(profile, progress, &summer.contexts, err))
        return false;
    bool ok = mark_frames(&summer);
    for (uint32_t dispatch = 0; ok && dispatch < profile->dispatch_count; dispatch++)
        ok = add_dispatch(&summer, dispatch);
    if (ok && summer.rows)
        qsort(summer.rows, summer.keys.count, sizeof *summer.rows, compare_rows);
    for (uint32_t i = 0; ok && summer.rows && i < summer.keys.count; i++) {
        /* Rounded as nsys prints it, so that an export and its CSV give one file. */
        char mean[64];
        snprintf(mean, sizeof mean, "%.1f", (double)summer.rows[i].total / (double)summer.rows[i].calls);
        ok = add_cost(costs, summer.rows[i].label, strtod(mean, NULL) / 1000);
    }
    interner_free(&summer.labels);
    interner_free(&summer.keys);
    free(summer.frame_labels);
    free(summer.frame_is_tuning);
    free(summer.rows);
    return ok || error_no_memory(err);
}

bool costs_probe_csv(const struct source *source)
{
    return csv_has_heading(source, RANGE_TITLES "," MEAN_TITLES ",Kernel Name");
}

static double to_microseconds(double value, const char *title)
{
    char word[8] = "";
    enum time_unit unit = TIME_NS;
    sscanf(title, "%*[^(](%7[^)]", word);
    time_unit_parse(word, &unit);
    return unit == TIME_NS ? value / 1000
                           : value * (double)power_of_ten(time_unit_scale(unit) - time_unit_scale(TIME_US));
}

bool costs_read_csv(struct instruction_costs *costs, struct source *source, struct error *err)
{
    struct csv csv = {.source = source};
    bool ok = csv_read_heading(&csv, RANGE_TITLES "," MEAN_TITLES ",Kernel Name", err);
    const size_t range = csv_find_field(&csv, RANGE_TITLES);
    const size_t mean = csv_find_field(&csv, MEAN_TITLES);
    const size_t width = csv_filled_width(&csv);
    char title[32];
    snprintf(title, sizeof title, "%s", csv_field(&csv, mean));
    while (ok && (ok = csv_next_record(&csv, err)) && csv.field_count > 0) {
        const char *label = csv_field(&csv, range);
        double value = 0;
        /* Whatever it was about, rows are missing after it. */
        const bool is_cut = csv.ending == CSV_INSIDE_QUOTES ||
                            (csv.ending == CSV_NO_NEWLINE && csv.field_count < width && !csv_record_is_blank(&csv));
        if (!is_cut && instruction_of(label).length == 0)
            continue;
        const enum csv_number kind = csv_parse_real(&csv, csv_field(&csv, mean), &value);
        if (!is_cut && kind == CSV_NUMBER_AMBIGUOUS)
            ok =
                error_set(err, "line %llu: " CSV_AMBIGUOUS, (unsigned long long)csv.line, title, csv_field(&csv, mean));
        else if (is_cut || csv.field_count < width || !(value >= 0))
            ok = error_set(err, "line %llu is cut short, or its %s is no time", (unsigned long long)csv.line, title);
        else if (costs->skips_autotuning && strstr(label, AUTOTUNER))
            costs->skipped++;
        else
            ok = add_cost(costs, label, to_microseconds(value, title)) || error_no_memory(err);
    }
    csv_free(&csv);
    return ok;
}

void costs_write(const struct instruction_costs *costs, struct text *out)
{
    for (uint32_t id = 0; id < costs->names.count; id++) {
        text_add(out, "costs { name: \"");
        for (const unsigned char *c = interner_key(&costs->names, id); *c; c++)
            text_printf(out, *c == '"' || *c == '\\' ? "\\%c" : *c < ' ' || *c > '~' ? "\\%03o" : "%c", *c);
        const struct number_text cost = number_real(costs->microseconds[id], ALL_DECIMALS);
        text_printf(out, "\" cost_us: %s%s }\n", cost.text, strpbrk(cost.text, ".e") ? "" : ".0");
    }
}

void costs_free(struct instruction_costs *costs)
{
    interner_free(&costs->names);
    free(costs->microseconds);
}
