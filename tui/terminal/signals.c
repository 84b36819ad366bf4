#include "terminal/signals.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/array.h"
#include "os/fatal.h"
#include "os/temporary.h"

enum { GRACE_SECONDS = 5, RESCUE_WAIT_MS = 200, SPARE_STACK_BYTES = 64 << 10 };

typedef void handler(int number, siginfo_t *info, void *context);
static handler note, note_ending, end_overdue, crash;

static const struct {
    int number;
    handler *handle;
} caught[] = {
    {SIGWINCH, note},       {SIGTSTP, note},        {SIGCONT, note},        {SIGINT, note_ending},
    {SIGTERM, note_ending}, {SIGHUP, note_ending},  {SIGQUIT, note_ending}, {SIGXCPU, note_ending},
    {SIGUSR1, note_ending}, {SIGUSR2, note_ending}, {SIGALRM, end_overdue}, {SIGSEGV, crash},
    {SIGBUS, crash},        {SIGABRT, crash},       {SIGFPE, crash},        {SIGILL, crash},
};

static struct {
    const struct rescue *rescue;
    void (*wake)(void);
    struct sigaction previous[NSIG];
    stack_t previous_stack;
    atomic_bool is_noted[NSIG];
    atomic_int ending;
} state;

static void note(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    state.is_noted[number] = true;
    state.wake();
}

static void note_ending(int number, siginfo_t *info, void *context)
{
    /* The event loop may never run again, because a hung connection blocks every write. */
    if (atomic_exchange(&state.ending, number) == 0)
        alarm(GRACE_SECONDS);
    note(number, info, context);
}

static void restore_terminal(void)
{
    temporary_abandon_all();
    tcsetattr(STDOUT_FILENO, TCSANOW, &state.rescue->modes);
    struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};
    if (poll(&output, 1, RESCUE_WAIT_MS) > 0 && write(STDOUT_FILENO, state.rescue->codes, state.rescue->length) < 0)
        return; /* it has gone */
}

static void end_overdue(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    restore_terminal();
    _exit(128 + (state.ending ? state.ending : number));
}

static void crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    restore_terminal();
    sigaction(number, &state.previous[number], NULL);
    /* A real fault happens again on return, so that the core dump shows where it was. */
    if (info->si_code <= 0)
        raise(number);
}

void signals_catch(const struct rescue *rescue, void (*wake)(void))
{
    static char spare_stack[SPARE_STACK_BYTES]; /* for when the crash is a full stack */
    state.rescue = rescue;
    state.wake = wake;
    fatal_set_rescue(restore_terminal);
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, &state.previous_stack);
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        action.sa_sigaction = caught[i].handle;
        sigaction(caught[i].number, &action, &state.previous[caught[i].number]);
    }
}

void signals_release(void)
{
    alarm(0);
    fatal_set_rescue(NULL);
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i].number, &state.previous[caught[i].number], NULL);
    sigaltstack(&state.previous_stack, NULL);
}

int signals_ending(void)
{
    return state.ending;
}

bool signals_take(int number)
{
    return atomic_exchange(&state.is_noted[number], false);
}
