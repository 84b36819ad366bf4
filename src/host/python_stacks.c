#include "host/python_stacks.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/dispatch_phases.h"
#include "host/forward_operators.h"
#include "host/frame_names.h"
#include "host/recomputation.h"
#include "host/replayed_modules.h"
#include "host/stack_sweep.h"

#define NO_MOMENT UINT32_MAX

/* What a frame of the launch contexts has from its own range, or else from the nearest one around it. */
struct inherited {
    uint32_t call_stack;     /* an id in the events' texts, or NO_TEXT */
    uint32_t forward;        /* the range of the forward operator, or NO_RANGE */
    uint32_t forward_moment; /* or NO_MOMENT. The next moment is the start of the backward node */
};

/* The launch contexts number their threads and frames file by file, so each file has one stretch of them. */
struct file_part {
    struct python_stacks *stacks;
    const struct launch_contexts *contexts;
    const struct host_source *source;
    uint32_t first_thread, first_frame, end_frame;
    const uint32_t *rows; /* its dispatches */
    size_t row_count;

    uint32_t *call_stacks;       /* by range: an id in the events' texts, or NO_TEXT */
    struct inherited *inherited; /* by frame, from the first */
    struct moment *moments;      /* of the rows' launches, and then of forward operators and their nodes */
    size_t moment_count;
    struct stack_place *text_places; /* by text; zero until that call stack is added */
};

static void list_launches(struct file_part *part)
{
    for (size_t i = 0; i < part->row_count; i++) {
        const struct launch_context *launch = &part->contexts->of_dispatch[part->rows[i]];
        part->moments[part->moment_count++] =
            (struct moment){launch->launched - part->source->shift, launch->thread - part->first_thread,
                            launch->call_ns > 0, OUTSIDE_STACKS};
    }
}

static void add_start(struct file_part *part, const struct host_range *range)
{
    part->moments[part->moment_count++] =
        (struct moment){range->start, range->thread, range->end > range->start, OUTSIDE_STACKS};
}

static void inherit_from_ranges(struct file_part *part, const uint32_t *forwards)
{
    const struct host_events *events = &part->source->events;
    for (size_t i = 0; i < events->range_count; i++)
        part->call_stacks[i] = NO_TEXT;
    for (size_t i = 0; i < events->call_stack_count; i++)
        part->call_stacks[events->call_stacks[i].range] = events->call_stacks[i].frames;
    for (uint32_t place = part->first_frame; place < part->end_frame; place++) {
        const struct range_frame *frame = &part->contexts->frames[place];
        struct inherited *own = &part->inherited[place - part->first_frame];
        *own = frame->parent == NO_PARENT ? (struct inherited){NO_TEXT, NO_RANGE, NO_MOMENT}
                                          : part->inherited[frame->parent - part->first_frame];
        if (part->call_stacks[frame->range] != NO_TEXT)
            own->call_stack = part->call_stacks[frame->range];
        if (forwards[frame->range] == NO_RANGE)
            continue;
        own->forward = forwards[frame->range];
        own->forward_moment = (uint32_t)part->moment_count;
        add_start(part, &events->ranges[own->forward]);
        add_start(part, &events->ranges[frame->range]);
    }
}

/* An operator's own stack serves where no frames are open. */
static bool fall_back(const struct file_part *part, uint32_t call_stack, struct stack_place *place)
{
    if (call_stack == NO_TEXT || place->stack != NO_STACK || place->module_call != IN_NO_MODULE)
        return true;
    struct stack_place *known = &part->text_places[call_stack];
    const bool ok =
        known->module_call != UNATTRIBUTED ||
        stack_sweep_add_call_stack(part->stacks, interner_key(&part->source->events.texts, call_stack), known);
    *place = *known;
    return ok;
}

static bool set_origin(const struct file_part *part, const struct recomputations *recomputations, size_t place)
{
    const uint32_t row = part->rows[place];
    const uint32_t frame = part->contexts->of_dispatch[row].frame;
    struct stack_place own = part->moments[place].place;
    struct stack_place forward = OUTSIDE_STACKS;
    bool ok = true;
    if (frame >= FIRST_REAL_RANGE) {
        const struct inherited *inherited = &part->inherited[frame - part->first_frame];
        ok = fall_back(part, inherited->call_stack, &own);
        if (inherited->forward != NO_RANGE) {
            forward = part->moments[inherited->forward_moment].place;
            ok = ok && fall_back(part, part->call_stacks[inherited->forward], &forward);
            if (part->moments[inherited->forward_moment + 1].place.module_call == IN_NO_MODULE)
                recomputations_add(recomputations, own.module_call, forward.module_call);
        }
    }
    /* A recomputed module is not the gradient of the operator whose node happened to need it. */
    part->stacks->of_dispatch[row] = own.module_call != IN_NO_MODULE
                                         ? (struct dispatch_origin){own.stack, NO_STACK, own.module_call}
                                         : (struct dispatch_origin){own.stack, forward.stack, forward.module_call};
    return ok;
}

static bool add_file(struct file_part *part)
{
    const struct host_events *events = &part->source->events;
    const size_t frame_count = part->end_frame - part->first_frame;
    part->stacks->has_frames |= events->python_frame_count > 0 || events->call_stack_count > 0;
    if (events->call_stack_count == 0 && !stack_sweep_has_input(events))
        return true;
    const uint32_t first_call = (uint32_t)part->stacks->module_call_count;
    struct recomputations recomputations = {.stacks = part->stacks};
    uint32_t *forwards = forward_operators_find(events);
    part->call_stacks = array_new_bulk(events->range_count, sizeof *part->call_stacks);
    part->inherited = array_new(frame_count, sizeof *part->inherited);
    part->moments = array_new(part->row_count + 2 * frame_count, sizeof *part->moments);
    part->text_places = array_new(events->texts.count, sizeof *part->text_places);
    bool ok = forwards && part->call_stacks && part->inherited && part->moments && part->text_places &&
              part->row_count + 2 * frame_count < NO_MOMENT;
    if (ok) {
        list_launches(part);
        inherit_from_ranges(part, forwards);
    }
    ok = ok && stack_sweep(part->stacks, events, part->moments, part->moment_count) &&
         recomputations_begin(&recomputations, first_call);
    for (size_t i = 0; ok && i < part->row_count; i++)
        ok = set_origin(part, &recomputations, i);
    for (size_t i = 0; ok && i < part->row_count; i++)
        ok = recomputations_place(&recomputations, &part->stacks->of_dispatch[part->rows[i]].module_call);
    recomputations_free(&recomputations);
    free(forwards);
    free(part->call_stacks);
    free(part->inherited);
    free(part->moments);
    free(part->text_places);
    return ok;
}

static bool add_files(const struct profile *profile, const struct host_sources *host, struct progress *progress,
                      struct python_stacks *stacks, struct error *err)
{
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    uint64_t *files = array_new_bulk(profile->dispatch_count, sizeof *files);
    uint32_t *rows = array_new_bulk(profile->dispatch_count, sizeof *rows);
    size_t count = 0;
    bool ok = (files && rows) || error_no_memory(err);
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct launch_context *launch = &contexts->of_dispatch[row];
        stacks->of_dispatch[row] =
            (struct dispatch_origin){NO_STACK, NO_STACK, launch->frame == UNATTRIBUTED ? UNATTRIBUTED : IN_NO_MODULE};
        if (launch->launched == NO_VALUE)
            continue;
        files[count] = contexts->threads[launch->thread].source;
        rows[count++] = row;
    }
    ok = ok && radix_sort(files, rows, count, progress, err);
    uint32_t thread = 0;
    uint32_t frame = FIRST_REAL_RANGE;
    for (size_t file = 0, first = 0; ok && file < host->count; file++) {
        struct file_part part = {stacks, contexts, &host->list[file], thread, frame, .rows = rows + first};
        while (thread < contexts->thread_count && contexts->threads[thread].source == file)
            thread++;
        while (frame < contexts->frame_count && contexts->frames[frame].thread < thread)
            frame++;
        part.end_frame = frame;
        for (; first < count && files[first] == file; first++)
            part.row_count++;
        ok = progress_cancelled(progress) ? error_cancelled(err) : add_file(&part) || error_no_memory(err);
    }
    free(files);
    free(rows);
    return ok;
}

static bool build(const struct profile *profile, struct progress *progress, void *out, struct error *err)
{
    struct python_stacks *stacks = out;
    const struct host_sources *host = NULL;
    if (!profile_derive(profile, &dispatch_phases_derivation, progress, err) ||
        !profile_host(profile, progress, &host, err))
        return false;
    progress_begin(progress, "Finding modules", 0);
    host_explain_pruning(host, &stacks->pruning);
    stacks->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *stacks->of_dispatch);
    return ((stacks->of_dispatch && !stacks->pruning.failed && stack_sweep_begin(stacks)) || error_no_memory(err)) &&
           add_files(profile, host, progress, stacks, err) && stacks_add_replayed(profile, stacks, progress, err);
}

static void release(void *built)
{
    struct python_stacks *stacks = built;
    free(stacks->of_dispatch);
    interner_free(&stacks->texts);
    interner_free(&stacks->stack_nodes);
    interner_free(&stacks->module_nodes);
    free(stacks->module_calls);
    text_free(&stacks->pruning);
}

const struct derivation python_stacks_derivation = {sizeof(struct python_stacks), build, release, NULL, NULL};

bool stacks_explain_lack(const struct python_stacks *stacks, struct text *out)
{
    if (stacks->module_nodes.count > FIRST_REAL_MODULE)
        return false;
    if (stacks->pruning.length > 0)
        text_printf(out, "Modules need Python frames. %s", text_string(&stacks->pruning));
    else if (stacks->has_frames)
        text_add(out, "No launch lies in a call of an nn.Module. A replayed graph or a compiled model makes none, so "
                      "record it in eager mode; --shapes-from lends such a trace's modules to graphs");
    else
        text_add(out, "This profile names no modules. PyTorch records them with with_stack=True; for nsys or "
                      "rocprofv3, put a range such as \"nn.Module: Linear_3\" around each call");
    return true;
}

const char *stacks_own_line(const struct python_stacks *stacks, uint32_t stack)
{
    for (; stack != NO_STACK; stack = stacks_node(stacks, stack)->parent) {
        const char *name = stacks_text(stacks, stacks_node(stacks, stack)->name);
        if (frame_is_own_line(name))
            return name;
    }
    return NULL;
}

void stacks_add_module_path(const struct python_stacks *stacks, uint32_t node, enum module_naming naming,
                            struct text *out)
{
    uint32_t names[DEEPEST_STACK];
    size_t count = 0;
    for (; node != NO_PARENT && count < DEEPEST_STACK; node = stacks_module(stacks, node)->parent)
        names[count++] = module_name(stacks_module(stacks, node), naming);
    while (count-- > 0) {
        text_add(out, stacks_text(stacks, names[count]));
        text_add(out, count > 0 ? MODULE_PATH_SEPARATOR : "");
    }
}
