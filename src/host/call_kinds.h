/* What a call of CUDA or HIP does, by its name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum call_kind {
    CALL_OTHER,  /* may launch work */
    CALL_LAUNCH, /* of a kernel */
    CALL_GRAPH_LAUNCH,
    CALL_IDLE, /* surely launches none, and waits for none */
    CALL_SYNCHRONISING,
    CALL_ASYNC_COPY, /* synchronises all the same if the host's memory is pageable */
    CALL_STREAM_WAIT,
    CALL_BEGIN_CAPTURE, /* from here on, launches only go into a graph */
    CALL_END_CAPTURE,
};

enum call_kind call_kind_of(const char *name);
/* The length of the name without the versions that may end it, as in cuMemcpyHtoD_v2_v3020. */
size_t call_name_length(const char *name);
/* For users: "sync", "copy", "memset", "allocation", "launch", "loading", "event" or "other". */
const char *call_purpose(const char *name);

static inline bool call_may_launch(enum call_kind kind)
{
    return kind != CALL_IDLE && kind != CALL_STREAM_WAIT;
}
