/* Linked into a copy of gpuscope, in front of everything that allocates, so that test_memory can make any one
 * allocation fail. STARVE_LOG names a file that gets a line "NUMBER ADDRESS..." for the first allocation under each
 * call stack. STARVE_AT is the number of one that fails; with STARVE_STAYS, so do all after it. */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sched.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/interner.h"

enum { OWN_FRAMES = 6, ALL_FRAMES = 32, STACK_SLOTS = 1 << 20 };

static _Atomic uint64_t allocations;
static uint64_t failing = UINT64_MAX;
static bool stays;
static int log_fd = -1;

/* The program is not position-independent, so its own addresses are low, and the same in every run. */
static void log_new_stack(uint64_t number)
{
    static atomic_bool is_known[STACK_SLOTS];
    void *frames[ALL_FRAMES];
    const int count = backtrace(frames, ALL_FRAMES);
    size_t own = 0;
    for (int i = 0; i < count && own < OWN_FRAMES; i++) {
        if ((uintptr_t)frames[i] <= UINT32_MAX)
            frames[own++] = frames[i];
    }
    if (atomic_exchange(&is_known[hash_bytes(frames, own * sizeof *frames) % STACK_SLOTS], true))
        return;
    dprintf(log_fd, "%llu", (unsigned long long)number);
    for (size_t i = 0; i < own; i++)
        dprintf(log_fd, " %p", frames[i]);
    dprintf(log_fd, "\n");
}

static bool fails(void)
{
    const uint64_t number = allocations++;
    if (log_fd >= 0)
        log_new_stack(number);
    if (number < failing || (number > failing && !stays))
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
#define WRAP(type, name, parameters, arguments, failure)      \
    type __real_##name parameters;                            \
    type __wrap_##name parameters;                            \
    type __wrap_##name parameters                             \
    {                                                         \
        return fails() ? (failure) : __real_##name arguments; \
    }
// NOLINTEND(bugprone-macro-parentheses)

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size), ENOMEM)
WRAP(char *, strdup, (const char *string), (string), NULL)
WRAP(char *, strndup, (const char *string, size_t length), (string, length), NULL)
WRAP(int, vasprintf, (char **out, const char *format, va_list list), (out, format, list), -1)
WRAP(int, __vasprintf_chk, (char **out, int flag, const char *format, va_list list), (out, flag, format, list), -1)

static sqlite3_mem_methods sqlite_own;

static void *sqlite_allocate(int size)
{
    return fails() ? NULL : sqlite_own.xMalloc(size);
}

__attribute__((constructor)) static void begin(void)
{
    const char *at = getenv("STARVE_AT");
    const char *log = getenv("STARVE_LOG");
    failing = at ? strtoull(at, NULL, 10) : UINT64_MAX;
    stays = getenv("STARVE_STAYS") != NULL;
    log_fd = log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;

    /* On one core there are no workers, so the allocations come in one order. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);

    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own);
    sqlite3_mem_methods ours = sqlite_own;
    ours.xMalloc = sqlite_allocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &ours);
}
