/* A program on one host thread and one GPU, as PyTorch's profiler would record it. Times are microseconds. */
#pragma once

#include "support/trace_writer.h"

#define FAST_GEMM "ampere_bf16_s16816gemm_bf16_128x128"

/* Start from {0}. */
struct program {
    struct tracing tracing;
    int64_t host, gpu; /* when each is free */
    int64_t step_start;
    int steps;
};

/* The call takes 2, and the kernel starts 1 after that or after the one before it. */
void program_launch(struct program *program, const char *name, int64_t duration);
void program_launch_many(struct program *program, int count, const char *name, int64_t duration);
/* The host spends that long in a range, in a call, or with NULL in nothing that is recorded. */
void program_work(struct program *program, const char *range, int64_t duration);
void program_call(struct program *program, const char *call, int64_t duration);
/* The host waits for the GPU, in that call or with NULL unseen. */
void program_wait(struct program *program, const char *call);
/* Marks all since the last step as one. */
void program_end_step(struct program *program);
/* On an A100. `members` is as for write_trace. Returns `path`. */
const char *program_write(struct program *program, const char *path, const char *members);
