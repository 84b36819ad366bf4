/* What the events of a JAX trace are. They have no categories, so their rows and names must tell. */
#include <ctype.h>
#include <stdlib.h>

#include "base/array.h"
#include "host/range_labels.h"
#include "read/torch/trace.h"

struct launch_call {
    struct host_call call;
    bool is_labelled;
};

struct launch_calls {
    struct interner correlations;
    struct launch_call *list; /* like `correlations` */
    size_t capacity;
};

enum jax_role jax_role_of(const struct torch_trace *trace, int64_t pid, int64_t tid)
{
    const struct torch_lane *process = torch_find_lane(trace, pid, NO_VALUE);
    if (!process || process->number == NO_VALUE)
        return process ? JAX_HOST : JAX_UNNAMED;
    const struct torch_lane *thread = tid == NO_VALUE ? NULL : torch_find_lane(trace, pid, tid);
    return !thread ? JAX_UNNAMED : thread->number == NO_VALUE ? JAX_REPEATS : JAX_STREAM;
}

static bool is_api_name(const char *name)
{
    static const char *const prefixes[] = {"cu", "cuda", "hip"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (string_starts_with(name, prefixes[i]) && isupper((unsigned char)name[strlen(prefixes[i])]))
            return true;
    }
    return false;
}

/* "train" or "train 3" becomes "train step 3", which reads as a step. */
static uint32_t step_label(struct torch_trace *trace, const char *name, int64_t step)
{
    struct text *label = &trace->scratch;
    const char *blank = strrchr(name, ' ');
    const char *last_word = blank ? blank + 1 : name;
    const bool is_numbered = last_word[strspn(last_word, "0123456789")] == '\0';
    const size_t length = !is_numbered ? strlen(name) : blank ? (size_t)(blank - name) : 0;
    int64_t ignored = 0;
    text_truncate(label, 0);
    text_printf(label, "%.*s %lld", (int)length, name, (long long)step);
    if (length == 0 || label_step_style(text_string(label), label->length, &ignored) != STEP_NUMBERED) {
        text_truncate(label, 0);
        text_printf(label, "%.*s%sstep %lld", (int)length, name, length > 0 ? " " : "", (long long)step);
    }
    return host_text(&trace->host, text_string(label), label->length);
}

static void remember_call(struct torch_trace *trace, struct launch_calls *calls, int64_t correlation,
                          struct host_call call)
{
    const uint32_t known = calls->correlations.count;
    uint32_t id = 0;
    trace->host.failed = trace->host.failed ||
                         !array_reserve(&calls->list, &calls->capacity, (size_t)known + 1, sizeof *calls->list) ||
                         !interner_add(&calls->correlations, &correlation, sizeof correlation, &id);
    if (!trace->host.failed && (id == known || call.start < calls->list[id].call.start))
        calls->list[id] = (struct launch_call){call, false};
}

static void take_host_event(struct torch_trace *trace, struct launch_calls *calls, const struct jax_event *event)
{
    struct host_events *host = &trace->host;
    const struct torch_work *work = &event->work;
    const struct torch_launch *row = interner_key(&trace->launches, work->launch);
    const char *name = interner_key(&trace->names, row->name);
    const uint32_t thread = host_thread(host, row->pid, row->tid == NO_VALUE ? 0 : row->tid);
    const int64_t end = work->start + work->duration;
    if (work->correlation == NO_VALUE && !is_api_name(name)) {
        const bool is_step = event->step >= 0;
        const uint32_t label = is_step ? step_label(trace, name, event->step) : host_text(host, name, strlen(name));
        host_add_range(host, (struct host_range){work->start, end, thread, label, NO_TEXT,
                                                 is_step ? RANGE_OF_PROCESS : RANGE_MARKED});
        return;
    }
    /* A launch may bear the name of its kernel, which must not be taken for that of a function. */
    name = is_api_name(name) ? name : "launch";
    const struct host_call call = {work->start, end, torch_call_key(work->correlation), thread,
                                   host_text(host, name, strlen(name))};
    host_add_call(host, call);
    if (work->correlation != NO_VALUE)
        remember_call(trace, calls, work->correlation, call);
}

/* The run of a module that one GPU is in. The file marks none, so a new one begins where its first kernel comes again.
 */
struct module_run {
    uint32_t first_instruction, first_kernel, instance;
    uint32_t last_instruction, last_kernel, instruction_instance;
};

struct module_runs {
    struct interner keys; /* a GPU and a module */
    struct module_run *list;
    size_t capacity;
    uint32_t instance_count;
};

static void find_instances(struct torch_trace *trace, struct module_runs *runs, struct torch_work *work)
{
    const struct torch_launch *row = interner_key(&trace->launches, work->launch);
    const int64_t key[] = {row->pid, work->labels[0]};
    const uint32_t known = runs->keys.count;
    uint32_t id = 0;
    if (!array_reserve(&runs->list, &runs->capacity, (size_t)known + 1, sizeof *runs->list) ||
        !interner_add(&runs->keys, key, sizeof key, &id)) {
        trace->host.failed = true;
        return;
    }
    struct module_run *run = &runs->list[id];
    const uint32_t instruction = work->labels[1];
    if (id == known || (run->first_instruction == instruction && run->first_kernel == row->name))
        *run = (struct module_run){instruction, row->name, runs->instance_count++, NO_TEXT, NO_TEXT, 0};
    /* One instruction may run several kernels. */
    if (run->last_instruction != instruction || run->last_kernel == row->name || instruction == NO_TEXT)
        run->instruction_instance = runs->instance_count++;
    run->last_instruction = instruction;
    run->last_kernel = row->name;
    work->instances[0] = run->instance;
    work->instances[1] = run->instruction_instance;
}

void jax_add_pieces(struct host_events *host, const struct torch_work *work, size_t first)
{
    for (size_t i = 0; i < COUNT_OF(work->labels) && first < host->range_count; i++) {
        if (work->labels[i] != NO_TEXT)
            host_add_piece(host, (struct host_piece){(uint32_t)first++, work->instances[i]});
    }
}

/* Where its launch is known, a kernel's module and instruction become the innermost ranges around that. */
static void take_stream_event(struct torch_trace *trace, const struct launch_calls *calls, struct torch_work work)
{
    uint32_t id = 0;
    if (calls->list && interner_find(&calls->correlations, &work.correlation, sizeof work.correlation, &id)) {
        struct launch_call *launch = &calls->list[id];
        const size_t first_range = trace->host.range_count;
        for (size_t i = 0; i < COUNT_OF(work.labels); i++) {
            if (!launch->is_labelled && work.labels[i] != NO_TEXT)
                host_add_range(&trace->host,
                               (struct host_range){launch->call.start, launch->call.end, launch->call.thread,
                                                   work.labels[i], NO_TEXT, i == 0 ? RANGE_MARKED : RANGE_OPERATOR});
        }
        jax_add_pieces(&trace->host, &work, first_range);
        work.labels[0] = work.labels[1] = NO_TEXT;
        launch->is_labelled = true;
    }
    torch_add_work(trace, &trace->timed, work);
}

static enum jax_role role_of_event(const struct torch_trace *trace, const struct jax_event *event)
{
    const struct torch_launch *row = interner_key(&trace->launches, event->work.launch);
    return jax_role_of(trace, row->pid, row->tid);
}

static int compare_starts(const void *first, const void *second)
{
    const struct jax_event *a = first;
    const struct jax_event *b = second;
    return a->work.start != b->work.start ? COMPARE(a->work.start, b->work.start) : COMPARE(a->work.row, b->work.row);
}

void jax_settle_events(struct torch_trace *trace)
{
    if (trace->has_categories)
        return;
    struct launch_calls calls = {0};
    for (size_t i = 0; !trace->host.failed && i < trace->jax_count; i++) {
        if (role_of_event(trace, &trace->jax_events[i]) == JAX_HOST)
            take_host_event(trace, &calls, &trace->jax_events[i]);
    }
    size_t count = 0;
    for (size_t i = 0; i < trace->jax_count; i++) {
        trace->jax_events[i].work.row = (uint32_t)i; /* keeps the file's order on a tie */
        if (role_of_event(trace, &trace->jax_events[i]) == JAX_STREAM)
            trace->jax_events[count++] = trace->jax_events[i];
    }
    if (count > 0)
        qsort(trace->jax_events, count, sizeof *trace->jax_events, compare_starts);
    struct module_runs runs = {0};
    for (size_t i = 0; !trace->host.failed && i < count; i++) {
        find_instances(trace, &runs, &trace->jax_events[i].work);
        take_stream_event(trace, &calls, trace->jax_events[i].work);
    }
    interner_free(&runs.keys);
    free(runs.list);
    interner_free(&calls.correlations);
    free(calls.list);
}
