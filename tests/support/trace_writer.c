#include "support/trace_writer.h"

static void add_event(struct tracing *tracing, const char *category, const char *name, int pid, int tid, int64_t start,
                      int64_t duration, const char *arguments)
{
    text_printf(&tracing->events,
                "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":\"%s%s%d\",\"tid\":%d,\"ts\":%lld,\"dur\":%lld,"
                "\"args\":{%s}},\n",
                category, name, tracing->label ? tracing->label : "", tracing->label ? " " : "", pid, tid,
                (long long)start + tracing->offset, (long long)duration, arguments);
}

void trace_range(struct tracing *tracing, int thread, const char *name, int64_t start, int64_t duration)
{
    const bool is_operator = string_starts_with(name, "aten::") || string_starts_with(name, "autograd::");
    add_event(tracing, is_operator ? "cpu_op" : "user_annotation", name, tracing->process, thread, start, duration, "");
}

int trace_call(struct tracing *tracing, int thread, const char *name, int64_t start, int64_t duration)
{
    add_event(tracing, "cuda_runtime", name, tracing->process, thread, start, duration,
              formatted("\"correlation\":%d", ++tracing->launches));
    return tracing->launches;
}

void trace_kernel(struct tracing *tracing, int correlation, int stream, const char *name, int64_t start,
                  int64_t duration)
{
    add_event(tracing, "kernel", name, tracing->device, stream, start, duration,
              formatted("\"correlation\":%d", correlation));
}

void trace_launch(struct tracing *tracing, const char *name, int64_t launched, int64_t start, int64_t duration)
{
    trace_kernel(tracing, trace_call(tracing, tracing->process, "cudaLaunchKernel", launched, 2), 7, name, start,
                 duration);
}

const char *trace_events(struct tracing *tracing)
{
    text_add(&tracing->events, "\n");
    return kept(text_take(&tracing->events));
}

const char *as_rank(int rank, int world_size)
{
    return formatted(",\"distributedInfo\":{\"rank\":%d,\"world_size\":%d}", rank, world_size);
}
