#include "base/memory.h"

#include <malloc.h>
#include <stdatomic.h>

static atomic_bool has_run_out;

void *memory_checked(void *memory)
{
    if (!memory)
        memory_note_failure();
    return memory;
}

void memory_note_failure(void)
{
    has_run_out = true;
}

bool memory_has_run_out(void)
{
    return has_run_out;
}

void memory_forget_failure(void)
{
    has_run_out = false;
}

void memory_give_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
