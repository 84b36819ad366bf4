#include "cli/placeholders.h"

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE_START "%env{"
#define VARIABLE_END "}%"

static int64_t task_rank(void)
{
    /* Slurm's comes last: under mpirun or torchrun in a batch job, all the tasks of a node inherit the same value of
     * it. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        int64_t rank = 0;
        if (value && number_parse_integer(value, &rank) && rank >= 0)
            return rank;
    }
    return NO_VALUE;
}

bool placeholders_fill(const char *pattern, char **out, int64_t *rank, struct error *err)
{
    struct text filled = {0};
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    bool ok = true;
    for (const char *at = pattern; ok && *at; at++) {
        const bool is_placeholder = at[0] == '%' && at[1] && strchr("rh%", at[1]);
        at += is_placeholder;
        if (is_placeholder && *at == 'r') {
            *rank = task_rank();
            ok = *rank != NO_VALUE || error_set(err,
                                                "%s: %%r is a task's rank, and this is no task; run it under "
                                                "srun or mpirun, or write %%%%r for the letters",
                                                pattern);
            text_add(&filled, number_scaled(*rank, 0, 0).text);
        } else if (is_placeholder && *at == 'h') {
            text_add(&filled, host);
        } else {
            text_add_char(&filled, *at);
        }
    }
    *out = text_take(&filled);
    return ok && (*out || error_no_memory(err));
}

static bool add_variable(const char *name, size_t length, struct text *out, struct error *err)
{
    char *variable = string_copy_part(name, length);
    const char *value = variable ? getenv(variable) : NULL;
    const bool ok = (value && *value) || error_set(err, "the variable %.*s is not set", (int)length, name);
    if (value)
        text_add(out, value);
    free(variable);
    return ok;
}

bool placeholders_fill_named(const char *pattern, const char *gpu_model, struct text *out, struct error *err)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const struct number_text rank =
        task_rank() == NO_VALUE ? (struct number_text){""} : number_scaled(task_rank(), 0, 0);
    const struct {
        const char *word, *value, *if_empty;
    } names[] = {
        {"%hostname%", host, "is unknown"},
        {"%gpumodel%", gpu_model, "is known only for AMD's GPUs"},
        {RANK_PLACEHOLDER, rank.text, "is a task's rank, and this is no task; run it under srun or mpirun"},
    };
    for (const char *at = pattern; *at;) {
        size_t i = 0;
        while (i < COUNT_OF(names) && !string_starts_with(at, names[i].word))
            i++;
        if (i < COUNT_OF(names)) {
            if (!*names[i].value)
                return error_set(err, "%s %s", names[i].word, names[i].if_empty);
            text_add(out, names[i].value);
            at += strlen(names[i].word);
        } else if (string_starts_with(at, VARIABLE_START)) {
            const char *name = at + strlen(VARIABLE_START);
            const char *end = strstr(name, VARIABLE_END);
            if (!end)
                return error_set(err, "%s lacks its %s", at, VARIABLE_END);
            if (!add_variable(name, (size_t)(end - name), out, err))
                return false;
            at = end + strlen(VARIABLE_END);
        } else {
            text_add_char(out, *at++);
        }
    }
    return true;
}

int64_t rank_among_several(void)
{
    /* Slurm's is of the step, since a batch script is a single process however many tasks its job has. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        int64_t size = 0;
        if (value && number_parse_integer(value, &size))
            return size > 1 ? task_rank() : NO_VALUE;
    }
    return NO_VALUE;
}
