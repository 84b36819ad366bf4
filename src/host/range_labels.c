#include "host/range_labels.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/list.h"
#include "base/number.h"

#define DIGITS "0123456789"
#define OPERATOR_ID ", op_id = "

/* After the value of ", key = value" at `at`, where the value is a number or in brackets; else NULL. */
static const char *end_of_field(const char *at, const char **value)
{
    const char *end = at + strlen(", ");
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (end == at + strlen(", ") || !string_starts_with(end, " = "))
        return NULL;
    end = *value = end + strlen(" = ");
    if (*end != '[') {
        end += *end == '-';
        return isdigit((unsigned char)*end) ? end + strspn(end, DIGITS) : NULL;
    }
    for (int depth = 0; *end; end++) {
        depth += (*end == '[') - (*end == ']');
        if (depth == 0)
            return end + 1;
    }
    return NULL;
}

static bool is_counter_key(const char *field, const char *value)
{
    const size_t length = (size_t)(value - field) - strlen(" = ");
    return string_starts_with(field, ", seq = ") || string_starts_with(field, ", input_op_ids = ") ||
           (length > 3 && strncmp(field + length - 3, "_id", 3) == 0 && *value != '[');
}

bool label_fold(const char *label, struct text *name, struct text *shapes)
{
    bool has_counter = false;
    text_truncate(name, 0);
    text_truncate(shapes, 0);
    for (const char *field = NULL; (field = strstr(label, ", "));) {
        const char *value = NULL;
        const char *end = end_of_field(field, &value);
        const bool is_shapes = end && string_starts_with(field, ", sizes = ");
        const bool goes = is_shapes || (end && (!*end || *end == ',') && is_counter_key(field, value));
        text_append(name, label, (size_t)(field - label) + (goes ? 0 : strlen(", ")));
        if (is_shapes)
            text_append(shapes, value, (size_t)(end - value));
        has_counter |= goes;
        label = goes ? end : field + strlen(", ");
    }
    text_add(name, label);
    return has_counter || string_starts_with(text_string(name), "aten::") || strstr(text_string(name), "hlo_op=");
}

/* `length` if the label does not end in the key and a number. */
static inline size_t before_counter(const char *label, size_t length, const char *key)
{
    size_t digits = length;
    while (digits > 0 && label[digits - 1] >= '0' && label[digits - 1] <= '9')
        digits--;
    const bool has_it =
        digits < length && digits >= strlen(key) && memcmp(label + digits - strlen(key), key, strlen(key)) == 0;
    return has_it ? digits - strlen(key) : length;
}

size_t label_before_counters(const char *label, size_t length)
{
    return before_counter(label, before_counter(label, length, OPERATOR_ID), ", seq = ");
}

bool label_has_operator_id(const char *label, size_t length)
{
    return before_counter(label, length, OPERATOR_ID) < length ||
           memmem(label, length, OPERATOR_ID, strlen(OPERATOR_ID));
}

bool label_is_of_backward(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return string_starts_with(name, "autograd::engine::evaluate_function") ||
           string_ends_with(name, "AccumulateGrad") ||
           (length >= strlen("Backward") && string_starts_with(name + length - strlen("Backward"), "Backward"));
}

const char *label_brief(const char *name)
{
    static const char prefix[] = "autograd::engine::evaluate_function: ";
    return name + (string_starts_with(name, prefix) && name[sizeof prefix - 1] ? sizeof prefix - 1 : 0);
}

void label_add_family(const char *name, size_t length, struct text *out)
{
    for (const char *end = name + length; name < end;) {
        const size_t plain = MIN(strcspn(name, DIGITS), (size_t)(end - name));
        text_append(out, name, plain);
        name += plain;
        if (name < end)
            text_add_char(out, 'N');
        name += strspn(name, DIGITS);
    }
}

/* Whether the first `length` bytes end in a word for a step. "timestep" and "Optimizer.step" do not. */
static bool ends_in_step(const char *label, size_t length, bool is_numbered)
{
    static const char *const words[] = {"step", "iteration", "iter", "batch"};
    /* Their last letters rule most labels out at once. A "batch" is a step only with a number. */
    if (length == 0 || !strchr("pnrhPNRH", label[length - 1]))
        return false;
    for (size_t i = 0; i < COUNT_OF(words) - !is_numbered; i++) {
        const size_t word = strlen(words[i]);
        if (length < word || strncasecmp(label + length - word, words[i], word) != 0)
            continue;
        const unsigned char before = length > word ? (unsigned char)label[length - word - 1] : ' ';
        return strchr(" _-:/", before) || (islower(before) && isupper((unsigned char)label[length - word]));
    }
    return false;
}

static size_t before_separators(const char *label, size_t length)
{
    while (length > 0 && strchr(" _-#:=", label[length - 1]))
        length--;
    return length;
}

size_t label_step_stem(const char *label)
{
    for (size_t at = strcspn(label, DIGITS); label[at]; at += strcspn(label + at, DIGITS)) {
        const size_t digits = at;
        at += strspn(label + at, DIGITS);
        /* After "batch" a number may as well be its size, unless it is one of so many. */
        const bool is_one_of_many = label[at] == '/' || string_starts_with(label + at, " of ");
        const bool is_whole =
            !isalpha((unsigned char)label[at]) && !(label[at] == '.' && isdigit((unsigned char)label[at + 1]));
        if (is_whole && at - digits <= NUMBER_MAX_DECIMALS &&
            ends_in_step(label, before_separators(label, digits), is_one_of_many))
            return digits;
    }
    return 0;
}

static bool is_of_server(const char *label)
{
    return string_starts_with(label, "step[") ||
           (string_starts_with(label, "execute_") &&
            ((strstr(label, "context_") && strstr(label, "generation_")) ||
             (string_starts_with(label, "execute_new_") && strstr(label, "_cached_"))));
}

static bool is_of_optimizer(const char *label)
{
    return strcasestr(label, "optim") || strcasestr(label, "scheduler");
}

enum step_style label_step_style(const char *label, size_t length, int64_t *number)
{
    size_t digits = length;
    while (digits > 0 && isdigit((unsigned char)label[digits - 1]))
        digits--;
    if (string_starts_with(label, "ProfilerStep#")) {
        *number = 0;
        for (const char *at = label + strlen("ProfilerStep#"); isdigit((unsigned char)*at) && *number < INT32_MAX; at++)
            *number = *number * 10 + (*at - '0');
        return STEP_OF_PROFILER;
    }
    const size_t stem = label_step_stem(label);
    /* Of "iteration 2, step 7" the last number counts, but in "step 3, batch 32" that is a size. */
    if (digits < length && ends_in_step(label, before_separators(label, digits), stem == 0) &&
        number_parse_integer(label + digits, number))
        return STEP_NUMBERED;
    if (is_of_server(label))
        return STEP_OF_SERVER;
    if (stem > 0) {
        *number = strtoll(label + stem, NULL, 10);
        return STEP_DESCRIBED;
    }
    return ends_in_step(label, length, false) && !is_of_optimizer(label) ? STEP_PLAIN : STEP_NONE;
}

bool label_numbers_a_step(const char *label)
{
    int64_t number = NO_VALUE;
    label_step_style(label, strlen(label), &number);
    return number != NO_VALUE;
}

char *shapes_brief(const char *shapes)
{
    struct text brief = {0};
    for (struct list_item operand = {.text = shapes}; list_next(&operand, "[]");) {
        const char *separator = brief.length > 0 ? " " : "";
        for (struct list_item axis = {.text = operand.text};
             list_next(&axis, "[], ") && axis.text < operand.text + operand.length; separator = "x")
            text_printf(&brief, "%s%.*s", separator, (int)axis.length, axis.text);
    }
    text_add(&brief, brief.length > 0 ? "" : shapes);
    return text_take(&brief);
}
