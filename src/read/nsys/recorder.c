#include "read/nsys/recorder.h"

#include <string.h>

#include "base/array.h"
#include "host/range_labels.h"
#include "read/nsys/activities.h"

/* The eventClass of a row that repeats another call, with its backtrace. */
enum { BACKTRACE = 67 };

static int64_t process_of(int64_t global_id)
{
    return global_id == NO_VALUE ? 0 : process_in_global_id(global_id);
}

static uint32_t thread_of(struct recorder *recorder, int64_t global_tid)
{
    if (global_tid != recorder->last_global_tid || recorder->events->threads.count == 0)
        recorder->last_thread = host_thread(recorder->events, process_of(global_tid), global_tid & GLOBAL_ID_MASK);
    recorder->last_global_tid = global_tid;
    return recorder->last_thread;
}

static bool find_call_name(struct recorder *recorder, int64_t id, uint32_t *text, struct error *err)
{
    struct recent_name *recent = &recorder->recent_names[(uint64_t)id % RECENT_NAME_COUNT];
    *text = recent->text - 1;
    if (recent->text > 0 && recent->id == id)
        return true;
    uint32_t *known = KEYED_ITEM(&recorder->texts, uint32_t, id);
    if (!known)
        return error_no_memory(err);
    if (recorder->texts.is_new) {
        text_truncate(&recorder->label, 0);
        if (!recorder->find_string(recorder->file, id, &recorder->label, err))
            return false;
        const char *name = text_string(&recorder->label);
        *known = host_text(recorder->events, name, call_name_length(name));
    }
    *text = *known;
    *recent = (struct recent_name){id, *known + 1};
    return true;
}

bool recorder_take_calls(struct recorder *recorder, const struct call_row *rows, size_t count, struct error *err)
{
    bool ok = true;
    pthread_mutex_lock(&recorder->lock);
    for (const struct call_row *row = rows; ok && row < rows + count; row++) {
        struct host_call call = {row->start, row->end, call_key(process_of(row->global_tid), row->correlation),
                                 thread_of(recorder, row->global_tid), 0};
        call.key = row->correlation == NO_VALUE ? NO_CALL_KEY : call.key;
        ok = find_call_name(recorder, row->name, &call.name, err);
        if (ok && row->event_class != BACKTRACE)
            host_add_call(recorder->events, call);
    }
    pthread_mutex_unlock(&recorder->lock);
    return ok;
}

/* Most of the profiler's own rows are harmless bookkeeping, on any thread. These are the ones that `nsys analyze` takes
 * to hold a process up. */
static bool holds_up_process(const char *overhead)
{
    static const char *const names[] = {"CUDA profiling overhead", "CUDA profiling data flush overhead",
                                        "CUDA profiling stop overhead"};
    return string_index(names, COUNT_OF(names), overhead) < COUNT_OF(names);
}

bool recorder_take_interruptions(struct recorder *recorder, enum interruption_source source,
                                 const struct interruption_row *rows, size_t count, struct error *err)
{
    struct host_events *events = recorder->events;
    const bool is_os_call = source == FROM_OS;
    bool ok = true;
    pthread_mutex_lock(&recorder->lock);
    for (const struct interruption_row *row = rows; ok && row < rows + count; row++) {
        uint32_t name = 0;
        ok = find_call_name(recorder, row->name, &name, err) && (!events->failed || error_no_memory(err));
        if (ok && source == FROM_CUPTI)
            host_add_overhead(events, row->start, row->end, thread_of(recorder, row->global_tid), name);
        else if (ok && (is_os_call || holds_up_process(interner_key(&events->texts, name))))
            host_add_interruption(
                events, (struct host_interruption){row->start, row->end, thread_of(recorder, row->global_tid), name,
                                                   is_os_call ? INTERRUPTION_OS_CALL : INTERRUPTION_OF_PROFILER});
    }
    pthread_mutex_unlock(&recorder->lock);
    return ok;
}

void recorder_take_links(struct recorder *recorder, const struct link_row *rows, size_t count)
{
    pthread_mutex_lock(&recorder->lock);
    for (const struct link_row *row = rows; row < rows + count; row++) {
        const struct gpu_mapping *mapping = gpu_map_find(recorder->gpus, process_of(row->global_pid), row->device);
        struct host_link link = {row->start,
                                 0,
                                 row->stream,
                                 mapping ? mapping->number : row->device,
                                 call_key(process_of(row->global_pid), row->correlation),
                                 0,
                                 NO_CALL};
        if (row->correlation > 0 && !__builtin_sub_overflow(row->end, row->start, &link.duration))
            host_add_link(recorder->events, link);
    }
    pthread_mutex_unlock(&recorder->lock);
}

void recorder_take_wait(struct recorder *recorder, int64_t global_pid, int64_t stream, int64_t time)
{
    host_add_wait(recorder->events, (struct host_wait){process_of(global_pid), stream, time});
}

void recorder_name_thread(struct recorder *recorder, int64_t global_tid, const char *name)
{
    host_name_thread(recorder->events, process_of(global_tid), global_tid & GLOBAL_ID_MASK, name);
}

bool recorder_name_domain(struct recorder *recorder, const struct range_row *row, struct error *err)
{
    const int64_t key[] = {process_of(row->global_tid), row->domain};
    uint32_t *name = KEYED_ITEM(&recorder->texts, uint32_t, key);
    if (name)
        *name = host_text(recorder->events, row->label, row->length);
    return (name && !recorder->events->failed) || error_no_memory(err);
}

const char *recorder_domain_of(const struct recorder *recorder, const struct range_row *row)
{
    const int64_t key[] = {process_of(row->global_tid), row->domain};
    const uint32_t *name = row->domain != 0 ? KEYED_FIND(&recorder->texts, uint32_t, key) : NULL;
    return name ? interner_key(&recorder->events->texts, *name) : NULL;
}

bool recorder_take_range(struct recorder *recorder, const struct range_row *row, struct error *err)
{
    struct host_events *events = recorder->events;
    struct host_range range = {
        row->start,  row->end == NO_VALUE ? INT64_MAX : row->end, thread_of(recorder, row->global_tid), 0, NO_TEXT,
        RANGE_MARKED};
    if (events->failed)
        return error_no_memory(err);
    recorder->latest = row->crosses_threads ? recorder->latest : MAX(recorder->latest, MAX(row->start, row->end));
    recorder->has_open_range |= row->end == NO_VALUE;
    const char *label = row->label;
    size_t length = row->length;
    const char *domain = recorder_domain_of(recorder, row);
    if (domain) {
        text_truncate(&recorder->label, 0);
        text_add(&recorder->label, domain);
        text_add_char(&recorder->label, ':');
        text_append(&recorder->label, label, length);
        label = text_string(&recorder->label);
        length = recorder->label.length;
    }
    /* PyTorch numbers each of its millions of labels. */
    if (label_has_operator_id(label, length))
        events->failed |= !interner_append(&events->texts, label, length, &range.label);
    else
        range.label = host_text(events, label, length);
    (row->crosses_threads ? host_add_cross_thread_range : host_add_range)(events, range);
    return !(events->failed || recorder->label.failed) || error_no_memory(err);
}

void recorder_close_ranges(struct recorder *recorder)
{
    for (size_t i = 0; recorder->has_open_range && i < recorder->events->range_count; i++)
        recorder->events->ranges[i].end = MIN(recorder->events->ranges[i].end, recorder->latest);
}

void recorder_free(struct recorder *recorder)
{
    keyed_free(&recorder->texts);
    text_free(&recorder->label);
    pthread_mutex_destroy(&recorder->lock);
}
