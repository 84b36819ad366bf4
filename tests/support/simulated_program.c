#include "support/simulated_program.h"

#include "support/torch_fixtures.h"

void program_launch(struct program *program, const char *name, int64_t duration)
{
    const int64_t start = MAX(program->host + 2, program->gpu) + 1;
    trace_launch(&program->tracing, name, program->host, start, duration);
    program->host += 2;
    program->gpu = start + duration;
}

void program_launch_many(struct program *program, int count, const char *name, int64_t duration)
{
    for (int i = 0; i < count; i++)
        program_launch(program, name, duration);
}

void program_work(struct program *program, const char *range, int64_t duration)
{
    if (range)
        trace_range(&program->tracing, program->tracing.process, range, program->host, duration);
    program->host += duration;
}

void program_call(struct program *program, const char *call, int64_t duration)
{
    if (call)
        trace_call(&program->tracing, program->tracing.process, call, program->host, duration);
    program->host += duration;
}

void program_wait(struct program *program, const char *call)
{
    program_call(program, call, MAX(program->gpu - program->host, 0) + 1);
}

void program_end_step(struct program *program)
{
    trace_range(&program->tracing, program->tracing.process, formatted("ProfilerStep#%d", program->steps++),
                program->step_start, program->host - program->step_start);
    program->step_start = ++program->host;
}

const char *program_write(struct program *program, const char *path, const char *members)
{
    return write_trace(path, trace_events(&program->tracing),
                       formatted(",\"deviceProperties\":[{\"id\":%d,\"name\":\"NVIDIA A100-SXM4-80GB\","
                                 "\"computeMajor\":8,\"computeMinor\":0,\"numSms\":108}]%s",
                                 program->tracing.device, members));
}
