#include "host/host_events.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "base/text.h"
#include "host/launch_join.h"
#include "host/lost_launches.h"

enum { BLOCKED_COPY_NS = 100000 }; /* queueing a copy takes a tenth of this */

#define APPEND(events, list, stem, item)                                                                             \
    do {                                                                                                             \
        (events)->failed =                                                                                           \
            (events)->failed || (events)->stem##_count + 1 >= UINT32_MAX ||                                          \
            ((events)->stem##_count >= (events)->stem##_capacity &&                                                  \
             !array_reserve(&(events)->list, &(events)->stem##_capacity, (events)->stem##_count + 1, sizeof(item))); \
        if (!(events)->failed)                                                                                       \
            (events)->list[(events)->stem##_count++] = (item);                                                       \
    } while (false)

uint32_t host_text(struct host_events *events, const char *text, size_t length)
{
    uint32_t id = 0;
    events->failed = events->failed || !interner_add(&events->texts, text, length, &id);
    return id;
}

uint32_t host_thread(struct host_events *events, int64_t process, int64_t thread)
{
    const struct host_thread key = {process, thread};
    uint32_t id = 0;
    events->failed = events->failed || !interner_add(&events->threads, &key, sizeof key, &id);
    return id;
}

void host_add_range(struct host_events *events, struct host_range range)
{
    APPEND(events, ranges, range, range);
}

void host_add_cross_thread_range(struct host_events *events, struct host_range range)
{
    APPEND(events, cross_thread_ranges, cross_thread_range, range);
}

void host_add_python_frame(struct host_events *events, int64_t start, int64_t end, uint32_t thread, const char *name,
                           size_t length)
{
    struct python_frame frame = {start, end, thread, 0};
    events->failed = events->failed || !interner_add(&events->python_names, name, length, &frame.name);
    APPEND(events, python_frames, python_frame, frame);
}

void host_add_interruption(struct host_events *events, struct host_interruption interruption)
{
    if (interruption.start != NO_VALUE && interruption.start < interruption.end)
        APPEND(events, interruptions, interruption, interruption);
}

/* A full command buffer holds up one launch call, whose own time says so. */
void host_add_overhead(struct host_events *events, int64_t start, int64_t end, uint32_t thread, uint32_t name)
{
    const char *text = events->failed ? "" : interner_key(&events->texts, name);
    const bool is_loading = strstr(text, "Loading") || strstr(text, "Compiler") || strstr(text, "JIT");
    if (!strstr(text, "Command Buffer Full"))
        host_add_interruption(events,
                              (struct host_interruption){start, end, thread, name,
                                                         is_loading ? INTERRUPTION_LOADING : INTERRUPTION_OF_PROFILER});
}

void host_add_link(struct host_events *events, struct host_link link)
{
    APPEND(events, links, link, link);
}

void host_add_wait(struct host_events *events, struct host_wait wait)
{
    APPEND(events, waits, wait, wait);
}

void host_add_collective(struct host_events *events, struct host_collective collective)
{
    APPEND(events, collectives, collective, collective);
}

void host_add_piece(struct host_events *events, struct host_piece piece)
{
    APPEND(events, pieces, piece, piece);
}

void host_add_sequence(struct host_events *events, struct host_sequence sequence)
{
    APPEND(events, sequences, sequence, sequence);
}

void host_add_call_stack(struct host_events *events, struct host_call_stack call_stack)
{
    APPEND(events, call_stacks, call_stack, call_stack);
}

void host_add_operands(struct host_events *events, struct host_operands operands)
{
    APPEND(events, operands, operand, operands);
}

void host_add_message(struct host_events *events, struct host_message message)
{
    APPEND(events, messages, message, message);
}

void host_add_allocation(struct host_events *events, struct host_allocation allocation)
{
    APPEND(events, allocations, allocation, allocation);
}

void host_add_metric(struct host_events *events, struct host_metric metric)
{
    APPEND(events, metrics, metric, metric);
}

void host_add_sample_time(struct host_events *events, int64_t time)
{
    APPEND(events, sample_times, sample_time, time);
}

uint32_t host_copy_text(struct host_events *events, const struct host_events *from, uint32_t text)
{
    if (text == NO_TEXT || events == from || from->failed)
        return text;
    const char *own = interner_key(&from->texts, text);
    return host_text(events, own, strlen(own));
}

void host_copy_python_frames(struct host_events *events, const struct host_events *from, int64_t first, int64_t last)
{
    for (size_t i = 0; i < from->python_frame_count; i++) {
        const struct python_frame *frame = &from->python_frames[i];
        const struct host_thread *thread = host_thread_at(from, frame->thread);
        const char *name = interner_key(&from->python_names, frame->name);
        if (frame->end >= first && frame->start <= last)
            host_add_python_frame(events, frame->start, frame->end,
                                  host_thread(events, thread->process, thread->thread), name, strlen(name));
    }
}

void host_name_thread(struct host_events *events, int64_t process, int64_t thread, const char *name)
{
    if (!strstr(name, "pt_autograd_"))
        return;
    const uint32_t id = host_thread(events, process, thread);
    APPEND(events, autograd_threads, autograd_thread, id);
}

enum call_kind host_call_kind(struct host_events *events, const struct host_call *call)
{
    const uint32_t name = call->name;
    if (call->key == NO_CALL_KEY)
        return CALL_IDLE;
    if (name >= events->call_kind_count) {
        events->failed =
            events->failed || !array_reserve(&events->call_kinds, &events->call_kind_capacity, (size_t)name + 1, 1);
        if (events->failed)
            return CALL_IDLE;
        memset(events->call_kinds + events->call_kind_count, 0, (size_t)name + 1 - events->call_kind_count);
        events->call_kind_count = (size_t)name + 1;
    }
    if (events->call_kinds[name] == 0)
        events->call_kinds[name] = (uint8_t)(call_kind_of(interner_key(&events->texts, name)) + 1);
    return (enum call_kind)(events->call_kinds[name] - 1);
}

void host_add_call(struct host_events *events, struct host_call call)
{
    if (events->failed || call.start == NO_VALUE)
        return;
    const enum call_kind kind = host_call_kind(events, &call);
    call.end = MAX(call.end, call.start);
    const bool is_blocked_copy =
        kind == CALL_ASYNC_COPY && (uint64_t)call.end - (uint64_t)call.start >= BLOCKED_COPY_NS;
    if (kind == CALL_SYNCHRONISING || kind == CALL_STREAM_WAIT || is_blocked_copy)
        APPEND(events, blocking, blocking, call);
    APPEND(events, calls, call, call);
}

void host_add_labelled(struct host_events *events, struct host_link link, const uint32_t *labels, size_t count,
                       enum range_kind innermost)
{
    const uint32_t thread = host_thread(events, 0, INVENTED_THREAD);
    const int64_t time = (int64_t)events->link_count;
    link.key = call_key(1, time);
    host_add_link(events, link);
    host_add_call(events, (struct host_call){time, time, link.key, thread, host_text(events, "", 0)});
    for (size_t i = 0; i < count; i++)
        host_add_range(events, (struct host_range){time, time, thread, labels[i], NO_TEXT,
                                                   i + 1 == count ? innermost : RANGE_MARKED});
}

uint32_t link_name_hash(const char *kernel)
{
    return (uint32_t)crc32_z(0, (const Bytef *)kernel, strlen(kernel)) | 1;
}

void host_events_match(struct host_events *events)
{
    if (events->is_matched)
        return;
    events->failed = events->failed || !(launches_join(events) && lost_launches_find(events));
    events->is_matched = true;
}

static bool comes_before(const struct host_call *call, uint32_t thread, int64_t start)
{
    return call->thread < thread || (call->thread == thread && call->start < start);
}

bool host_has_launch(const struct host_events *events, uint32_t thread, int64_t start, int64_t end, size_t *hint)
{
    enum { NEARBY = 4 };
    const struct host_call *calls = events->calls;
    const bool is_near = *hint > 0 && *hint + NEARBY < events->launch_count &&
                         comes_before(&calls[*hint - 1], thread, start) &&
                         !comes_before(&calls[*hint + NEARBY], thread, start);
    size_t place = is_near ? *hint : 0;
    BISECT(place, is_near ? *hint + NEARBY : events->launch_count, comes_before(&calls[place], thread, start));
    *hint = place;
    return place < events->launch_count && calls[place].thread == thread && calls[place].start <= end;
}

uint32_t *host_group_threads(const struct host_events *events)
{
    struct interner processes = {0};
    uint32_t *by_process = array_new(events->threads.count, sizeof *by_process);
    uint32_t *by_thread = array_new(events->threads.count, sizeof *by_thread);
    bool ok = by_process && by_thread;
    for (uint32_t thread = 0; ok && thread < events->threads.count; thread++) {
        const uint32_t known = processes.count;
        uint32_t id = 0;
        ok = interner_add(&processes, &host_thread_at(events, thread)->process, sizeof(int64_t), &id);
        by_thread[thread] = by_process[id] = id == known ? thread : by_process[id];
    }
    interner_free(&processes);
    free(by_process);
    if (!ok)
        free(by_thread);
    return ok ? by_thread : NULL;
}

void host_events_free(struct host_events *events)
{
    interner_free(&events->texts);
    interner_free(&events->threads);
    interner_free(&events->python_names);
    free(events->pruned_from);
    free(events->ranges);
    free(events->cross_thread_ranges);
    free(events->interruptions);
    free(events->python_frames);
    free(events->calls);
    free(events->blocking);
    free(events->lost);
    free(events->pieces);
    free(events->sequences);
    free(events->call_stacks);
    free(events->autograd_threads);
    free(events->links);
    free(events->waits);
    free(events->collectives);
    free(events->operands);
    free(events->messages);
    free(events->allocations);
    free(events->metrics);
    free(events->sample_times);
    free(events->sample_values);
    free(events->call_kinds);
    free(events->forms);
    free(events->schedule.ranges);
    free(events->schedule.firsts);
    *events = (struct host_events){0};
}
