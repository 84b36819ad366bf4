/* The progress of a long task, shared with whoever displays or cancels it. Safe from any thread. Every function accepts
 * NULL. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    atomic_bool cancelled;       /* set by the watcher, or by a signal handler */
    _Atomic(const char *) stage; /* a string literal */
    _Atomic uint64_t done;
    _Atomic uint64_t total; /* 0 when unknown; `done` then counts bytes */
    atomic_bool is_held;    /* see progress_hold */
};

void progress_begin(struct progress *progress, const char *stage, uint64_t total);
void progress_advance(struct progress *progress, uint64_t amount);
/* For tasks that run in parallel. Until progress_release, progress_begin and progress_advance are ignored, and only
 * progress_step counts. Returns false if it was already held, in which case the caller must not step or release it. */
bool progress_hold(struct progress *progress, const char *stage, uint64_t total);
void progress_step(struct progress *progress, uint64_t amount);
void progress_release(struct progress *progress);
bool progress_cancelled(const struct progress *progress);

/* Monotonic. */
int64_t clock_now_ns(void);
