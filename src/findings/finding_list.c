/* The list that holds findings. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "findings/findings.h"

struct finding *findings_add(struct findings *findings, const char *id, int64_t stake)
{
    char *own_id = string_copy_part(id, strcspn(id, " "));
    if (!own_id || !array_reserve(&findings->list, &findings->capacity, findings->count + 1, sizeof *findings->list)) {
        free(own_id);
        return NULL;
    }
    struct finding *finding = &findings->list[findings->count++];
    *finding = (struct finding){{own_id}, stake, WHEN_UNKNOWN, NO_SUBJECT, NO_SUBJECT};
    return finding;
}

void finding_set(struct finding *finding, enum finding_text which, const char *text)
{
    char *copy = text ? string_copy(text) : NULL;
    free(finding->texts[which]);
    finding->texts[which] = copy;
}

void finding_take(struct finding *finding, enum finding_text which, struct text *text)
{
    finding_set(finding, which, text->length > 0 ? text->data : NULL);
    text_free(text);
}

bool findings_copy(const struct findings *findings, struct findings *copy)
{
    *copy = *findings;
    copy->list = array_new(findings->count, sizeof *copy->list);
    copy->count = copy->capacity = copy->list ? findings->count : 0;
    bool ok = copy->list != NULL;
    for (size_t i = 0; i < copy->count; i++) {
        copy->list[i] = findings->list[i];
        for (char **text = copy->list[i].texts; text < copy->list[i].texts + FINDING_TEXT_COUNT; text++)
            ok &= !*text || (*text = string_copy(*text));
    }
    return ok;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; findings->list && i < findings->count; i++) {
        for (size_t text = 0; text < FINDING_TEXT_COUNT; text++)
            free(findings->list[i].texts[text]);
    }
    free(findings->list);
    *findings = (struct findings){0};
}

const char *finding_when_name(enum finding_when when)
{
    static const char *const names[] = {NULL, "start", "recurring", "end", "once"};
    return names[when];
}

bool finding_narrow(const struct finding *finding, struct filter *filter, struct error *err)
{
    bool ok = true;
    for (enum filter_kind kind = 0; ok && kind < FILTER_KIND_COUNT; kind++) {
        const char *value = finding->texts[FINDING_FILTERS + kind];
        ok = !value || filter_set(filter, kind, value, err);
    }
    return ok;
}
