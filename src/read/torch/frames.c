/* Python frames. They are most of a trace that has them and the first screen needs none, so the first reading skips
 * them wherever the file can be read again. */
#include "os/paths.h"
#include "read/reader.h"
#include "read/torch/trace.h"

bool torch_can_skip_frames(const struct input *input)
{
    return !input->copy.path && path_can_be_reread(input->original->path);
}

static bool copy_frames(const struct host_events *from, struct host_events *to)
{
    for (size_t i = 0; i < from->python_frame_count; i++) {
        const struct python_frame *frame = &from->python_frames[i];
        const struct host_thread *thread = host_thread_at(from, frame->thread);
        const char *name = interner_key(&from->python_names, frame->name);
        host_add_python_frame(to, frame->start, frame->end, host_thread(to, thread->process, thread->thread), name,
                              strlen(name));
    }
    return !to->failed;
}

bool torch_read_frames(struct host_source *sources, size_t count, struct progress *progress, struct error *err)
{
    const struct load_options options = {.progress = progress};
    struct torch_trace trace = {.keeps_frames = true};
    struct input input;
    progress_begin(progress, "Reading Python frames", (uint64_t)sources->frames.identity.st_size);
    bool ok = input_open(sources->frames.path, &options, &input, err);
    if (ok) {
        json_open(&trace.json, input.source, err);
        torch_read_trace(&trace, sources->frames.trace);
        ok = trace.json.state != JSON_FAILED && (torch_has_memory(&trace) || error_no_memory(err));
        json_free(&trace.json);
    }
    for (struct host_source *source = sources; ok && source < sources + count; source++) {
        const char *label = source->frames.rank_label;
        uint32_t rank = 0;
        ok = !interner_find(&trace.rank_labels, label, strlen(label), &rank) ||
             (!trace.ranks[rank].host->failed && copy_frames(trace.ranks[rank].host, &source->events)) ||
             error_no_memory(err);
    }
    torch_free_trace(&trace);
    input_close(&input);
    return ok;
}
