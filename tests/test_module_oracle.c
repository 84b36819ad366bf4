/* Modules and phases of random traces, against an oracle that asks every event about every launch. */
#include <string.h>

#include "base/random.h"
#include "support/torch_fixtures.h"

enum { SEEDS = 24, PROCESSES = 2, THREADS = 3, SLOTS = 14, SLOT = 10, MOST_EVENTS = 1024, CLASSES = 3, LAYERS = 2 };

enum kind { FRAME, MODULE, RANGE, FORWARD_OPERATOR, NODE, LAUNCH_CALL };

struct event {
    enum kind kind;
    int process, thread, start, end;
    int number; /* of a module its class, of a range its label, of an operator its sequence number */
    int detail; /* of a module its layer, of a node its forward thread id, of a launch its kernel's duration */
};

struct world {
    struct random random;
    struct event events[MOST_EVENTS];
    size_t count;
    bool is_sloppy; /* its frames may outlast their callers */
};

enum label { OPTIMIZER_STEP, LOADER, SAYS_OPTIMIZER, SAYS_BACKWARD, PREFILL_STEP, DECODE_STEP, SAYS_FORWARD, PLAIN };

static const char *const labels[] = {
    "Optimizer.step#SGD.step", "enumerate(DataLoader)#next", "## optimizer ##", "runBackwardPass",
    "step[EXTEND bs=1]",       "step[DECODE bs=1]",          "forward",         "forward_backward"};
static const char *const classes[CLASSES] = {"Block", "Linear", "Norm_v2"};

static const struct event *end_of(const struct world *world)
{
    return world->events + world->count;
}

static int draw(struct world *world, int low, int high)
{
    return (int)random_between(&world->random, low, high);
}

static void add(struct world *world, struct event event)
{
    assert_true(world->count < MOST_EVENTS);
    world->events[world->count++] = event;
}

/* Each level splits its caller's time at few places, so that many frames start or end together. */
static void add_frames(struct world *world, struct event caller, int depth)
{
    for (int start = caller.start; depth < 4 && start < caller.end;) {
        struct event frame = caller;
        frame.kind = draw(world, 0, 2) == 0 ? FRAME : MODULE;
        frame.start = start;
        start += draw(world, 1, 16) * 5;
        frame.end = start = MIN(start, caller.end);
        frame.number = draw(world, 0, CLASSES - 1);
        frame.detail = draw(world, 0, LAYERS - 1);
        if (draw(world, 0, 3) == 0)
            continue;
        add(world, frame);
        world->events[world->count - 1].end += world->is_sloppy ? draw(world, 0, 1) * 7 : 0;
        add_frames(world, frame, depth + 1);
    }
}

static bool a_frame_starts(const struct world *world, int process, int thread, int time)
{
    for (const struct event *event = world->events; event < end_of(world); event++) {
        if (event->kind <= MODULE && event->process == process && event->thread == thread && event->start == time)
            return true;
    }
    return false;
}

static void add_thread(struct world *world, int process, int thread, bool trains)
{
    /* Inside a range of its own, no thread is taken to run another's backward pass. */
    add(world, (struct event){RANGE, process, thread, -1, SLOTS * SLOT + 1, PLAIN, 0});
    if (thread + 1 < THREADS)
        add_frames(world, (struct event){FRAME, process, thread, 0, SLOTS * SLOT, 0, 0}, 0);
    for (int slot = 0; slot < SLOTS; slot++) {
        const int start = slot * SLOT;
        const int label = draw(world, 0, 8 * PLAIN);
        if (label <= PLAIN && (trains || label != SAYS_BACKWARD))
            add(world, (struct event){RANGE, process, thread, start, start + SLOT * draw(world, 1, 4), label, 0});
        /* A module that starts inside a node is recomputed, which test_modules.c covers. */
        const bool is_node =
            trains && !a_frame_starts(world, process, thread, start + 5) && draw(world, 0, 2 * THREADS) <= 2 * thread;
        if (draw(world, 0, 4) > 0)
            add(world, (struct event){is_node ? NODE : FORWARD_OPERATOR, process, thread, start, start + SLOT,
                                      draw(world, 0, 5), is_node ? draw(world, 1, 2) : 0});
        const int launched = start + 5 * draw(world, 0, 1);
        const int length = launched == start ? 1 : draw(world, 0, 1);
        add(world, (struct event){LAUNCH_CALL, process, thread, launched, launched + length, 0, draw(world, 1, 90)});
    }
}

static void write_event(const struct event *event, size_t place, struct text *out)
{
    static const char *const categories[] = {"python_function", "python_function", "user_annotation",
                                             "cpu_op",          "cpu_op",          "cuda_runtime"};
    const char *names[] = {"model.py(1): forward",
                           formatted("nn.Module: %s_%d", classes[event->number % CLASSES], event->detail),
                           labels[event->number],
                           "aten::mm",
                           "autograd::engine::evaluate_function: MmBackward0",
                           "cudaLaunchKernel"};
    text_printf(out,
                "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"args\":{",
                categories[event->kind], names[event->kind], 50 + event->process, 1 + event->thread, 10 + event->start,
                event->end - event->start);
    if (event->kind == FORWARD_OPERATOR || event->kind == NODE)
        text_printf(out, "\"Sequence number\":%d,\"Fwd thread id\":%d", event->number, event->detail);
    if (event->kind == LAUNCH_CALL)
        text_printf(out,
                    "\"correlation\":%zu}},\n{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"pid\":%d,\"tid\":7,"
                    "\"ts\":%zu,\"dur\":%d,\"args\":{\"correlation\":%zu",
                    place, event->process, 1000 + 100 * place, event->detail, place);
    text_add(out, "}},\n");
}

/* The processes share a file, or each is a rank. */
static const char *write_world(const struct world *world, bool has_ranks)
{
    for (int file = 0; file < (has_ranks ? PROCESSES : 1); file++) {
        struct text events = {0};
        for (size_t i = 0; i < world->count; i++) {
            if (!has_ranks || world->events[i].process == file)
                write_event(&world->events[i], i, &events);
        }
        write_trace(has_ranks ? formatted("ranks/rank%d.json", file) : "one.json", kept(text_take(&events)), "");
    }
    return has_ranks ? "ranks" : "one.json";
}

static bool holds(const struct event *outer, const struct event *inner)
{
    return outer->process == inner->process && outer->thread == inner->thread && outer->start <= inner->start &&
           (inner->start < outer->end || (inner->start == outer->end && inner->end == inner->start));
}

static bool frame_holds(const struct world *world, const struct event *frame, const struct event *inner)
{
    return holds(frame, inner) &&
           (inner->start < frame->end || !a_frame_starts(world, inner->process, inner->thread, inner->start));
}

static const struct event *node_around(const struct world *world, const struct event *launch)
{
    for (const struct event *event = world->events; event < end_of(world); event++) {
        if (event->kind == NODE && holds(event, launch))
            return event;
    }
    return NULL;
}

static bool is_earlier(const struct event *a, const struct event *b)
{
    return a->start < b->start || (a->start == b->start && a < b);
}

static const struct event *latest_operator(const struct world *world, const struct event *node, int thread)
{
    const struct event *latest = NULL;
    for (const struct event *event = world->events; event < end_of(world); event++) {
        if (event->kind == FORWARD_OPERATOR && event->process == node->process && event->thread == thread &&
            event->number == node->number && is_earlier(event, node))
            latest = event;
    }
    return latest;
}

static const struct event *forward_of(const struct world *world, const struct event *node)
{
    const struct event *best = NULL;
    int most = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        const struct event *candidate = latest_operator(world, node, thread);
        int votes = 0;
        for (const struct event *other = world->events; other < end_of(world); other++)
            votes += other->kind == NODE && other->process == node->process && other->detail == node->detail &&
                     latest_operator(world, other, thread);
        if (candidate && (!best || votes > most || (votes == most && is_earlier(best, candidate)))) {
            best = candidate;
            most = votes;
        }
    }
    return best;
}

/* NULL outside all modules. */
static const struct event *innermost_module(const struct world *world, const struct event *moment)
{
    const struct event *inner = NULL;
    for (const struct event *event = world->events; event < end_of(world); event++) {
        if (event->kind == MODULE && frame_holds(world, event, moment) &&
            (!inner || event->start > inner->start || (event->start == inner->start && event->end <= inner->end)))
            inner = event;
    }
    return inner;
}

/* The event whose modules are the launch's. */
static const struct event *moment_of(const struct world *world, const struct event *launch)
{
    const struct event *node = innermost_module(world, launch) ? NULL : node_around(world, launch);
    const struct event *forward = node ? forward_of(world, node) : NULL;
    return forward ? forward : launch;
}

#define BIT(label) (1U << (label))
#define IN_NODE BIT(PLAIN + 1)

static unsigned clues_of(const struct world *world, const struct event *launch)
{
    unsigned own = node_around(world, launch) ? IN_NODE : 0;
    unsigned others = 0;
    for (const struct event *event = world->events; event < end_of(world); event++) {
        if (event->kind != RANGE || event->number == PLAIN || event->process != launch->process)
            continue;
        own |= holds(event, launch) ? BIT(event->number) : 0;
        if (event->number > LOADER && event->start <= launch->start && launch->start < event->end)
            others |= BIT(event->number);
    }
    return own ? own : others;
}

static const char *phase_of(unsigned clues, bool trains)
{
    static const struct {
        unsigned clues;
        const char *phase;
    } rules[] = {{BIT(OPTIMIZER_STEP), "optimizer"},
                 {IN_NODE, "backward"},
                 {BIT(LOADER), "data"},
                 {BIT(SAYS_OPTIMIZER), "optimizer"},
                 {BIT(SAYS_BACKWARD), "backward"},
                 {BIT(PREFILL_STEP) | BIT(DECODE_STEP), "mixed"},
                 {BIT(PREFILL_STEP), "prefill"},
                 {BIT(DECODE_STEP), "decode"},
                 {BIT(SAYS_FORWARD), "forward"}};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if ((clues & rules[i].clues) == rules[i].clues)
            return rules[i].phase;
    }
    return trains ? "forward" : "unattributed";
}

static void make_world(struct world *world, uint64_t seed)
{
    *world = (struct world){.random = {seed}, .is_sloppy = seed % 3 == 0};
    for (int i = 0; i < PROCESSES * THREADS; i++)
        add_thread(world, i / THREADS, i % THREADS, seed % 4 != 0);
}

static void each_dispatch_has_the_oracles_module_and_phase(void **state)
{
    (void)state;
    static struct world world;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        make_world(&world, seed);
        const struct sheet sheet =
            sheet_parse(gpuscope("analyze", write_world(&world, seed % 2), "--view", "dispatches", "--cols", "module",
                                 "phase", "--output-format", "csv")
                            .out);
        unsigned of_run = 0;
        size_t row = 0;
        for (const struct event *launch = world.events; launch < end_of(&world); launch++)
            of_run |= launch->kind == LAUNCH_CALL ? clues_of(&world, launch) : 0;
        for (const struct event *launch = world.events; launch < end_of(&world); launch++) {
            if (launch->kind != LAUNCH_CALL)
                continue;
            const struct event *module = innermost_module(&world, moment_of(&world, launch));
            const char *wanted = formatted("%s in %s", module ? classes[module->number] : "",
                                           phase_of(clues_of(&world, launch), of_run & (IN_NODE | BIT(SAYS_BACKWARD))));
            const char *got = formatted("%s in %s", sheet_text(sheet, row, "module"), sheet_text(sheet, row, "phase"));
            expect(strcmp(got, wanted) == 0, "seed %d, dispatch %zu: %s, not %s", (int)seed, row, got, wanted);
            row++;
        }
        assert_int_equal(row, sheet.row_count);
    }
}

struct figures {
    int64_t instances, calls, total, self;
};

static struct figures figures_of(const struct world *world, int class_number)
{
    struct figures figures = {0};
    bool is_used[MOST_EVENTS] = {false};
    for (const struct event *launch = world->events; launch < end_of(world); launch++) {
        const struct event *moment = launch->kind == LAUNCH_CALL ? moment_of(world, launch) : NULL;
        bool is_inside = false;
        for (size_t i = 0; moment && i < world->count; i++) {
            const struct event *module = &world->events[i];
            if (module->kind != MODULE || module->number != class_number || !frame_holds(world, module, moment))
                continue;
            figures.instances += !is_used[i];
            is_inside = is_used[i] = true;
        }
        figures.calls += is_inside;
        figures.total += is_inside ? 1000 * launch->detail : 0;
        figures.self +=
            is_inside && innermost_module(world, moment)->number == class_number ? 1000 * launch->detail : 0;
    }
    return figures;
}

static int64_t selected_total(const char *path, const char *option, const char *value)
{
    return sheet_sum(sheet_parse(gpuscope("analyze", path, option, value, "--output-format", "csv").out), "total_ns");
}

static void the_sums_and_the_filter_agree_with_the_oracle(void **state)
{
    (void)state;
    static struct world world;
    for (uint64_t seed = 100; seed < 100 + SEEDS / 2; seed++) {
        make_world(&world, seed);
        const char *path = write_world(&world, seed % 2);
        const struct sheet flat =
            sheet_parse(gpuscope("analyze", path, "--view", "modules", "--output-format", "csv").out);
        for (int class_number = 0; class_number < CLASSES; class_number++) {
            const struct figures figures = figures_of(&world, class_number);
            const size_t row = sheet_find(flat, "module", classes[class_number]);
            assert_int_equal(sheet_integer(flat, row, "calls"), figures.calls);
            assert_int_equal(sheet_integer(flat, row, "total_ns"), figures.total);
            assert_int_equal(sheet_integer(flat, row, "self_ns"), figures.self);
            assert_true(world.is_sloppy || sheet_integer(flat, row, "instances") == figures.instances);
            assert_int_equal(selected_total(path, "--module", formatted("^%s$", classes[class_number])), figures.total);
        }
        assert_int_equal(sheet_sum(flat, "self_ns"), selected_total(path, "--view", "phases"));
        /* The path of any row of the tree selects that row's work. */
        const struct sheet tree =
            sheet_parse(gpuscope("analyze", path, "--view", "modules", "--tree", "--output-format", "csv").out);
        for (size_t row = seed % 7; row < tree.row_count; row += tree.row_count / 3 + 1) {
            if (*sheet_text(tree, row, "module") != '[')
                assert_int_equal(selected_total(path, "--module", formatted("^> %s$", sheet_text(tree, row, "path"))),
                                 sheet_integer(tree, row, "total_ns"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_dispatch_has_the_oracles_module_and_phase),
        SANDBOXED(the_sums_and_the_filter_agree_with_the_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
