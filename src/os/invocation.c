#include "os/invocation.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

/* Takes over `item`, which is NULL if memory ran out. */
static void append(struct invocation *command, struct string_list *list, char *item)
{
    if (!item || !array_reserve(&list->items, &list->capacity, list->count + 2, sizeof *list->items)) {
        command->failed = true;
        free(item);
        return;
    }
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

void invocation_add(struct invocation *command, const char *format, ...)
{
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&word, format, arguments);
    va_end(arguments);
    append(command, &command->words, length < 0 ? NULL : word);
}

void invocation_add_all(struct invocation *command, char *const *words)
{
    for (; words && *words; words++)
        append(command, &command->words, string_copy(*words));
}

void invocation_set(struct invocation *command, const char *name, const char *value)
{
    append(command, &command->variables, string_printf("%s=%s", name, value));
}

void invocation_spell(const struct invocation *command, struct text *out)
{
    for (size_t i = 0; i < command->variables.count; i++) {
        const char *variable = command->variables.items[i];
        const size_t length = strcspn(variable, "=") + 1;
        text_append(out, variable, length);
        text_add_shell_word(out, variable + length);
        text_add_char(out, ' ');
    }
    for (size_t i = 0; i < command->words.count; i++) {
        text_add(out, i > 0 ? " " : "");
        text_add_shell_word(out, command->words.items[i]);
    }
    out->failed |= command->failed;
}

/* A new array of borrowed strings. */
static char **environment_of(const struct invocation *command)
{
    const struct string_list *own = &command->variables;
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **all = array_new(own->count + inherited + 1, sizeof *all);
    size_t count = 0;
    for (; all && count < own->count; count++)
        all[count] = own->items[count];
    for (size_t i = 0; all && i < inherited; i++) {
        bool is_replaced = false;
        for (size_t k = 0; k < own->count; k++)
            is_replaced |= strncmp(environ[i], own->items[k], strcspn(own->items[k], "=") + 1) == 0;
        if (!is_replaced)
            all[count++] = environ[i];
    }
    return all;
}

static bool start(const struct invocation *command, const posix_spawn_file_actions_t *actions,
                  const posix_spawnattr_t *attributes, pid_t *child, struct error *err)
{
    char **environment = command->failed ? NULL : environment_of(command);
    if (!environment)
        return error_no_memory(err);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, there would be no status to wait for */
    char *const *words = command->words.items;
    const int failure = posix_spawnp(child, words[0], actions, attributes, words, environment);
    free(environment);
    return failure == 0 || error_set(err, "cannot run %s: %s", words[0], strerror(failure));
}

static int status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_OF_SIGNAL(WTERMSIG(wait_status)) : WEXITSTATUS(wait_status);
}

/* What nohup or the like had us ignore stays ignored. */
static void choose_signals(sigset_t *watched)
{
    static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    sigemptyset(watched);
    sigaddset(watched, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        struct sigaction action;
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(watched, passed_on[i]);
    }
}

static void supervise(pid_t child, const sigset_t *watched, struct invocation_ending *ending)
{
    int wait_status = 0;
    while (waitpid(child, &wait_status, WNOHANG) == 0) {
        siginfo_t info;
        const int number = sigwaitinfo(watched, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        /* The terminal's keys reach the child too, and a second Ctrl-C makes a collector drop its report. */
        if (info.si_code != SI_KERNEL || number == SIGHUP)
            kill(child, number);
        if (number != SIGUSR1 && number != SIGUSR2)
            ending->interruption = number;
    }
    /* A signal for the whole process group may have ended the child before we looked. */
    const struct timespec no_time = {0};
    for (int number = 0; (number = sigtimedwait(watched, NULL, &no_time)) > 0;) {
        if (number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2)
            ending->interruption = number;
    }
    ending->status = status_of(wait_status);
}

bool invocation_run(const struct invocation *command, struct invocation_ending *ending, struct error *err)
{
    *ending = (struct invocation_ending){0};
    sigset_t watched;
    sigset_t before;
    choose_signals(&watched);
    sigprocmask(SIG_BLOCK, &watched, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const bool ok = start(command, NULL, &attributes, &child, err);
    if (ok)
        supervise(child, &watched, ending);
    posix_spawnattr_destroy(&attributes);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool start_piped(const struct invocation *command, bool is_apart, pid_t *child, int *output_fd,
                        struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(err, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (is_apart)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, is_apart ? POSIX_SPAWN_SETPGROUP : 0);
    const bool ok = start(command, &actions, &attributes, child, err);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (ok)
        *output_fd = ends[0];
    else
        close(ends[0]);
    return ok;
}

/* Waits a moment for output, and says whether any came. At its end the descriptor becomes -1, which poll skips. The
 * program is then about to exit, so the wait is shorter. */
static bool gather_output(struct pollfd *pipe_end, size_t kept_bytes, struct text *output)
{
    enum { POLL_MS = 20, LAST_POLL_MS = 1 };
    if (poll(pipe_end, 1, pipe_end->fd < 0 ? LAST_POLL_MS : POLL_MS) <= 0)
        return false;
    char bytes[4096];
    const ssize_t count = read(pipe_end->fd, bytes, sizeof bytes);
    if (count == 0)
        pipe_end->fd = -1;
    if (count > 0 && output->length < kept_bytes)
        text_append(output, bytes, (size_t)count);
    return count > 0;
}

bool invocation_follow(const struct invocation *command, const struct invocation_watch *watch, struct text *output,
                       int *wait_status, struct error *err)
{
    pid_t child = 0;
    int fd = -1;
    if (!start_piped(command, watch->is_apart, &child, &fd, err))
        return false;
    struct pollfd pipe_end = {.fd = fd, .events = POLLIN};
    *wait_status = 0;
    while (waitpid(child, wait_status, WNOHANG) == 0) {
        if (progress_cancelled(watch->progress))
            kill(watch->is_apart ? -child : child, SIGKILL);
        gather_output(&pipe_end, watch->kept_bytes, output);
        if (watch->meanwhile)
            watch->meanwhile(watch->context);
    }
    /* A daemon that it started may hold the pipe open, so silence ends this too. */
    while (pipe_end.fd >= 0 && output->length < watch->kept_bytes && !progress_cancelled(watch->progress) &&
           gather_output(&pipe_end, watch->kept_bytes, output))
        continue;
    close(fd);
    return true;
}

bool invocation_capture(const struct invocation *command, const struct progress *progress, struct text *output,
                        struct error *err)
{
    int wait_status = 0;
    if (!invocation_follow(command, &(struct invocation_watch){progress, .kept_bytes = SIZE_MAX}, output, &wait_status,
                           err))
        return false;
    if (progress_cancelled(progress))
        return error_cancelled(err);
    if (wait_status != 0)
        return error_set(err, "%s exited with status %d", command->words.items[0], status_of(wait_status));
    return !output->failed || error_no_memory(err);
}

static void free_list(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

void invocation_free(struct invocation *command)
{
    free_list(&command->words);
    free_list(&command->variables);
    *command = (struct invocation){0};
}
