#include "collect/request.h"

bool collect_run(const struct collect_request *request, struct invocation *command, struct invocation_ending *ending,
                 struct error *err)
{
    *ending = (struct invocation_ending){0};
    struct text line = {0};
    if (request->is_dry_run)
        invocation_spell(command, &line);
    const bool ok = request->is_dry_run ? !line.failed || error_no_memory(err) : invocation_run(command, ending, err);
    if (ok && request->is_dry_run)
        request->show(text_string(&line));
    text_free(&line);
    invocation_free(command);
    return ok;
}

void collect_join_kernels(const struct collect_request *request, char separator, struct text *out)
{
    for (char *const *pattern = request->kernels; pattern && *pattern; pattern++) {
        if (pattern > request->kernels)
            text_add_char(out, separator);
        text_add(out, *pattern);
    }
}

void collect_spell_program(const struct collect_request *request, struct text *out)
{
    struct invocation program = {0};
    invocation_add_all(&program, request->program);
    invocation_spell(&program, out);
    invocation_free(&program);
}

int collect_status(struct invocation_ending ending)
{
    return ending.status == 0 && ending.interruption != 0 ? STATUS_OF_SIGNAL(ending.interruption) : ending.status;
}
