#include "cli/placeholders.h"

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
