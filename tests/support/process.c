#include "support/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/progress.h"

enum { MAX_WORDS = 64 };

void harness_abort(const char *what)
{
    perror(what);
    abort();
}

void process_reset_signals(void)
{
    for (int number = 1; number < SIGSYS; number++)
        signal(number, SIG_DFL);
}

void process_exec(const char *const *words)
{
    char *arguments[MAX_WORDS + 1] = {strdup(words[0])};
    for (size_t i = 1; i < MAX_WORDS && words[i]; i++)
        arguments[i] = strdup(words[i]);
    if (arguments[0])
        execvp(arguments[0], arguments);
    perror(words[0]);
    _exit(127);
}

int process_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

static void drain(FILE *file, struct text *out)
{
    char bytes[65536];
    rewind(file);
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
        text_append(out, bytes, count);
    fclose(file);
}

struct outcome process_run(const char *const *words, const char *input)
{
    FILE *const streams[] = {tmpfile(), tmpfile(), tmpfile()};
    if (!streams[0] || !streams[1] || !streams[2])
        harness_abort("tmpfile");
    fputs(input ? input : "", streams[0]);
    rewind(streams[0]);
    const int64_t began = clock_now_ns();
    const pid_t child = fork();
    if (child == 0) {
        for (int fd = 0; fd < 3; fd++)
            dup2(fileno(streams[fd]), fd);
        process_exec(words);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child)
        harness_abort("fork");
    struct outcome outcome = {process_status(status), .wall_ns = clock_now_ns() - began,
                              .peak_bytes = usage.ru_maxrss * 1024};
    fclose(streams[0]);
    drain(streams[1], &outcome.out);
    drain(streams[2], &outcome.err);
    return outcome;
}

void outcome_free(struct outcome *outcome)
{
    text_free(&outcome->out);
    text_free(&outcome->err);
}
