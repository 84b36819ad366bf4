#include "host/call_kinds.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

static bool has_any(const char *name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strstr(name, words[i]))
            return true;
    }
    return false;
}

enum call_kind call_kind_of(const char *name)
{
    static const char *const idle[] = {"Get",       "Query", "Capturing",         "Occupancy",  "SetAttribute",
                                       "SetDevice", "Peek",  "CallConfiguration", "EventRecord"};
    static const char *const launches[] = {"LaunchKernel", "LaunchCooperativeKernel"};
    if (strstr(name, "StreamWaitEvent"))
        return CALL_STREAM_WAIT;
    /* Freeing device memory waits for the GPU too, as does a copy that is not asked to run later. */
    const bool may_block = strstr(name, "Memcpy") || string_starts_with(name, "cudaFree") ||
                           string_starts_with(name, "hipFree") || string_starts_with(name, "cuMemFree");
    if (strstr(name, "Synchronize") || (may_block && !strstr(name, "Async")))
        return CALL_SYNCHRONISING;
    if (strstr(name, "Memcpy"))
        return CALL_ASYNC_COPY;
    if (strstr(name, "BeginCapture") || strstr(name, "EndCapture"))
        return strstr(name, "Begin") ? CALL_BEGIN_CAPTURE : CALL_END_CAPTURE;
    if (has_any(name, idle, COUNT_OF(idle)))
        return CALL_IDLE;
    if (strstr(name, "GraphLaunch"))
        return CALL_GRAPH_LAUNCH;
    return has_any(name, launches, COUNT_OF(launches)) ? CALL_LAUNCH : CALL_OTHER;
}
