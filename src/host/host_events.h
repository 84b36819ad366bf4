/* What the host did, as one file tells it: every call, range and Python frame, and which call launched which dispatch.
 * Start from {0}. Running out of memory sets `failed`, and later changes do nothing. */
#pragma once

#include "base/interner.h"
#include "base/number.h"
#include "host/call_kinds.h"

#define NO_TEXT UINT32_MAX

enum range_kind {
    RANGE_MARKED, /* by the program, on one thread */
    RANGE_OPERATOR,
    RANGE_OF_PROCESS, /* holds the launches of all its threads, as a PyTorch step does */
};

struct host_range {
    int64_t start, end; /* both included */
    uint32_t thread;
    uint32_t label, shapes; /* ids in `texts`; the second may be NO_TEXT */
    enum range_kind kind;
};

enum { CORRELATION_BITS = 40 };

/* Names a call. A correlation id is unique only within its `scope`, such as a process. */
static inline uint64_t call_key(int64_t scope, int64_t correlation)
{
    return (uint64_t)scope << CORRELATION_BITS | ((uint64_t)correlation & ((UINT64_C(1) << CORRELATION_BITS) - 1));
}

/* The key of a call that the file ties to nothing. It is only listed: no launch, wait or loss is inferred from it. */
#define NO_CALL_KEY UINT64_MAX

struct host_call {
    int64_t start, end;
    uint64_t key;
    uint32_t thread, name;
};

struct python_frame {
    int64_t start, end;
    uint32_t thread;
    uint32_t name; /* an id in `python_names` */
};

enum interruption_kind {
    INTERRUPTION_OF_PROFILER,
    INTERRUPTION_LOADING, /* of GPU code */
    INTERRUPTION_OS_CALL,
};

/* Time that went to something other than the program. The first two kinds hold up the thread's whole process, and every
 * process of the file if its own is negative. */
struct host_interruption {
    int64_t start, end;
    uint32_t thread, name;
    enum interruption_kind kind;
};

/* A dispatch that some call launched. It is found again by its times; the rest only tells twins apart. */
struct host_link {
    int64_t start, duration;
    int64_t stream, gpu; /* each may be NO_VALUE */
    uint64_t key;
    uint32_t name_hash; /* from link_name_hash, or 0 */
    uint32_t call;      /* set by host_events_match: its place in `calls`, or NO_CALL */
};

#define NO_CALL UINT32_MAX
#define NO_THREAD UINT32_MAX

/* A dispatch that says among which ranks it communicates. It needs no call. */
struct host_collective {
    struct host_link link;
    uint32_t process_group; /* an id in `texts`; the text is the same in the files of all its ranks */
};

/* A stream was told to wait for an event. */
struct host_wait {
    int64_t process, stream;
    int64_t time;
};

/* Ranges with one `instance` are pieces of one, which the file names anew for each launch. */
struct host_piece {
    uint32_t range, instance;
};

/* Autograd gives a forward operator and the backward node that it creates one number. Each thread counts its own. */
struct host_sequence {
    int64_t number;
    uint32_t range;
    uint32_t forward_thread; /* in a backward node, PyTorch's own id for the thread that created it; else 0 */
};

/* Until 2022 an operator carried its own Python stack. */
struct host_call_stack {
    uint32_t range;
    uint32_t frames; /* an id in `texts`: the innermost first, between semicolons */
};

/* The types and the constant values of an operator's arguments, which go with its shapes. */
struct host_operands {
    uint32_t range;
    uint32_t text; /* a line of types and a line of values, each with OPERAND_SEPARATOR between the arguments */
};

#define OPERAND_SEPARATOR "|"
#define NO_RANGE UINT32_MAX

/* What a collective moves. It belongs to the communication that is launched in `range`, or else to one dispatch. */
struct host_message {
    struct host_link link;
    uint32_t range;     /* or NO_RANGE */
    uint32_t name;      /* of the collective: an id in `texts` */
    int64_t bytes;      /* of the whole buffer, added over the GPUs that the range launches it on */
    int64_t group_size; /* may be NO_VALUE */
};

/* A block of a GPU's memory was allocated or, if `bytes` is negative, freed. */
struct host_allocation {
    int64_t time, gpu, bytes;
    int64_t address, allocated, reserved; /* each may be NO_VALUE; the last two are the totals after it */
    uint32_t thread;                      /* or NO_THREAD */
};

#define NO_SAMPLE UINT32_MAX

/* One sampled metric of one GPU. The metrics of a GPU share their times, which rise. */
struct host_metric {
    int64_t gpu;
    uint32_t name;                    /* an id in `texts` */
    uint32_t first_time, first_value; /* places in `sample_times` and `sample_values` */
    uint32_t count;
};

struct host_thread {
    int64_t process, thread;
};

/* The thread of calls that a reader made up to carry labels. Their times only give an order. */
#define INVENTED_THREAD NO_VALUE

/* See range_schedule.h. */
struct range_schedule {
    uint32_t *ranges; /* places in the events', by thread and start. Of those that start together, the outer is first */
    size_t *firsts;   /* by thread, and one more: where its ranges begin */
    size_t range_count, thread_count; /* of the events when it was made */
};

struct host_events {
    struct interner texts, threads, python_names;
    bool holds_by_start; /* a range holds a call that starts in it; otherwise the whole call has to be inside */
    bool is_matched;
    bool has_ambiguous_keys;
    /* NULL if the events are whole. An older library kept only the calls and ranges that concern launches, and no keys
     * or Python frames. This is then the file that was imported into it. */
    char *pruned_from;

    struct host_range *ranges;
    size_t range_count, range_capacity;
    struct host_range *cross_thread_ranges; /* ended by another thread than their own, so they hold no launches */
    size_t cross_thread_range_count, cross_thread_range_capacity;
    struct host_interruption *interruptions;
    size_t interruption_count, interruption_capacity;
    struct python_frame *python_frames;
    size_t python_frame_count, python_frame_capacity;
    /* Once matched, the first `launch_count` calls are those that launched recorded work, by thread and start. The
     * others follow in no order. */
    struct host_call *calls;
    size_t call_count, call_capacity, launch_count;
    struct host_call *blocking; /* copies of the calls that synchronise or make a stream wait */
    size_t blocking_count, blocking_capacity;
    struct host_call *lost; /* once matched: copies of the launches whose work was not recorded */
    size_t lost_count, lost_capacity;
    struct host_piece *pieces;
    size_t piece_count, piece_capacity;
    struct host_sequence *sequences;
    size_t sequence_count, sequence_capacity;
    struct host_call_stack *call_stacks;
    size_t call_stack_count, call_stack_capacity;
    uint32_t *autograd_threads; /* those that the file names so */
    size_t autograd_thread_count, autograd_thread_capacity;
    struct host_link *links;
    size_t link_count, link_capacity;
    struct host_wait *waits;
    size_t wait_count, wait_capacity;
    struct host_collective *collectives;
    size_t collective_count, collective_capacity;
    struct host_operands *operands;
    size_t operand_count, operand_capacity;
    struct host_message *messages;
    size_t message_count, message_capacity;
    struct host_allocation *allocations;
    size_t allocation_count, allocation_capacity;
    struct host_metric *metrics;
    size_t metric_count, metric_capacity;
    int64_t *sample_times;
    size_t sample_time_count, sample_time_capacity;
    uint32_t *sample_values; /* each may be NO_SAMPLE */
    size_t sample_value_count;

    /* Worked out by host_source_read, and never stored. */
    uint32_t *forms; /* by text: see label_forms.h */
    size_t form_count;
    struct range_schedule schedule;

    uint8_t *call_kinds; /* by text: what kind of call it names, plus one; 0 until that is asked */
    size_t call_kind_count, call_kind_capacity;
    uint64_t broken; /* rows that could not be read */
    bool failed;
};

uint32_t host_text(struct host_events *events, const char *text, size_t length);
uint32_t host_thread(struct host_events *events, int64_t process, int64_t thread);
void host_add_range(struct host_events *events, struct host_range range);
void host_add_cross_thread_range(struct host_events *events, struct host_range range);
void host_add_python_frame(struct host_events *events, int64_t start, int64_t end, uint32_t thread, const char *name,
                           size_t length);
void host_add_call(struct host_events *events, struct host_call call);
void host_add_interruption(struct host_events *events, struct host_interruption interruption);
/* For one of CUPTI's records of overhead, whose name says its kind. */
void host_add_overhead(struct host_events *events, int64_t start, int64_t end, uint32_t thread, uint32_t name);
void host_add_link(struct host_events *events, struct host_link link);
void host_add_wait(struct host_events *events, struct host_wait wait);
void host_add_collective(struct host_events *events, struct host_collective collective);
void host_add_piece(struct host_events *events, struct host_piece piece);
void host_add_sequence(struct host_events *events, struct host_sequence sequence);
void host_add_call_stack(struct host_events *events, struct host_call_stack call_stack);
void host_add_operands(struct host_events *events, struct host_operands operands);
void host_add_message(struct host_events *events, struct host_message message);
void host_add_allocation(struct host_events *events, struct host_allocation allocation);
void host_add_metric(struct host_events *events, struct host_metric metric);
void host_add_sample_time(struct host_events *events, int64_t time);
/* The same text among the texts of `events`. NO_TEXT stays. */
uint32_t host_copy_text(struct host_events *events, const struct host_events *from, uint32_t text);
/* Adds those of `from` that are open at some time from `first` to `last`. */
void host_copy_python_frames(struct host_events *events, const struct host_events *from, int64_t first, int64_t last);
void host_name_thread(struct host_events *events, int64_t process, int64_t thread, const char *name);
/* For a file that names a dispatch's ranges outright: `labels` run from the outermost. Sets the link's key. */
void host_add_labelled(struct host_events *events, struct host_link link, const uint32_t *labels, size_t count,
                       enum range_kind innermost);
enum call_kind host_call_kind(struct host_events *events, const struct host_call *call);
/* Joins links and calls. After it, only ranges and Python frames may be added. */
void host_events_match(struct host_events *events);
/* Once matched: whether some launch starts in that time on that thread. `hint` is
 * where the last search on that thread ended. */
bool host_has_launch(const struct host_events *events, uint32_t thread, int64_t start, int64_t end, size_t *hint);
/* A new array by thread, of the first thread of its process. NULL when memory runs out. */
uint32_t *host_group_threads(const struct host_events *events);
void host_events_free(struct host_events *events);

/* Stored in libraries, so it must not change. */
uint32_t link_name_hash(const char *kernel);

static inline const struct host_thread *host_thread_at(const struct host_events *events, uint32_t thread)
{
    return interner_key(&events->threads, thread);
}
