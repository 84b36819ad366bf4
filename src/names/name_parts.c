#include "names/name_parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "names/kernel.h"

static const struct {
    const char *spelling, *brief;
} data_types[] = {
    {"float", "f32"},
    {"double", "f64"},
    {"half", "f16"},
    {"Half", "f16"},
    {"__half", "f16"},
    {"half_t", "f16"},
    {"_Float16", "f16"},
    {"BFloat16", "bf16"},
    {"__nv_bfloat16", "bf16"},
    {"bfloat16_t", "bf16"},
    {"__hip_bfloat16", "bf16"},
    {"hip_bfloat16", "bf16"},
    {"__bf16", "bf16"},
    {"tfloat32_t", "tf32"},
    {"Float8_e4m3fn", "e4m3"},
    {"__nv_fp8_e4m3", "e4m3"},
    {"float_e4m3_t", "e4m3"},
    {"Float8_e4m3fnuz", "e4m3"},
    {"Float8_e5m2", "e5m2"},
    {"__nv_fp8_e5m2", "e5m2"},
    {"float_e5m2_t", "e5m2"},
    {"float_e2m1_t", "e2m1"},
    {"long", "i64"},
    {"__int64", "i64"},
    {"int", "i32"},
    {"short", "i16"},
    {"bool", "bool"},
};

static const char *const plumbing[] = {
    "void",
    "const",
    "unsigned",
    "signed",
    "char",
    "lambda",
    "instance",
    "operator",
    "array",
    "Array",
    "tuple",
    "pair",
    "C",
    "Int",
    "integral_constant",
    "enable_if",
    "type",
    "Tensor",
    "TensorBase",
    "TensorIterator",
    "TensorIteratorBase",
    "Scalar",
    "ScalarType",
    "OffsetCalculator",
    "TrivialOffsetCalculator",
    "LoadWithCast",
    "LoadWithoutCast",
    "StoreWithCast",
    "StoreWithoutCast",
    "gpu_kernel_impl",
    "gpu_kernel_impl_nocast",
    "BinaryFunctor",
    "AUnaryFunctor",
    "BUnaryFunctor",
    "ReduceOp",
    "func_wrapper_t",
    "OpaqueType",
    "TensorListMetadata",
    "TensorListScalarListMetadata",
    "FusedOptimizerTensorListMetadata",
    "enable_sm90_or_later",
    "enable_sm90",
    "enable_sm80_to_sm89",
    "Layout",
    "apply",
    "distribution_nullary_kernel",
};

static const char *const anonymous_scopes[] = {"(anonymous namespace)::", "<unnamed>::"};

bool word_is(struct word word, const char *text)
{
    return strncmp(word.text, text, word.length) == 0 && text[word.length] == '\0';
}

bool word_is_among(struct word word, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (word_is(word, texts[i]))
            return true;
    }
    return false;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_byte(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80);
}

static struct word word_at(const char *at)
{
    size_t length = 0;
    while (is_word_byte(at[length]))
        length++;
    return (struct word){at, length, WORD_NAME};
}

static struct word literal(const char *text, enum word_kind kind)
{
    return (struct word){text, strlen(text), kind};
}

static const char *skip_anonymous_scope(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(anonymous_scopes); i++) {
        if (string_starts_with(at, anonymous_scopes[i]))
            return at + strlen(anonymous_scopes[i]);
    }
    return at;
}

/* Just past the bracket that closes the one at `open`; the end of the name if it was cut short. Comparisons inside
 * parentheses are not angle brackets. */
static const char *skip_brackets(const char *open)
{
    int parentheses = 0;
    int angles = 0;
    const char *at = open;
    do {
        parentheses += (*at == '(') - (*at == ')');
        if (parentheses == 0)
            angles += (*at == '<') - (*at == '>');
    } while (*++at && (parentheses > 0 || angles > 0));
    return at;
}

static struct word classify(struct word word)
{
    if (is_digit(word.text[0])) {
        while (word.length > 1 && strchr("ulUL", word.text[word.length - 1]))
            word.length--;
        word.kind = WORD_NUMBER;
        return word;
    }
    for (size_t i = 0; i < COUNT_OF(data_types); i++) {
        if (word_is(word, data_types[i].spelling))
            return literal(data_types[i].brief, WORD_DATA_TYPE);
    }
    const bool is_placeholder = word.text[0] == 'T' && word.length <= 3 && is_digit(word.text[1]); /* NVIDIA's T1 */
    if (word_is(word, "true") || word_is(word, "false"))
        word.kind = WORD_FLAG;
    else if (is_placeholder || word_is_among(word, plumbing, COUNT_OF(plumbing)))
        word.kind = WORD_PLUMBING;
    return word;
}

static bool add_word(struct name_parts *parts, struct word word)
{
    if (!array_reserve(&parts->words, &parts->capacity, parts->word_count + 1, sizeof *parts->words))
        return false;
    parts->words[parts->word_count++] = word;
    return true;
}

/* The value of a cast such as "(int)128" at `at`, or NULL if there is none. */
static const char *skip_cast(const char *at)
{
    const char *close = *at == '(' ? at + 1 + strcspn(at + 1, "()") : at;
    return *close == ')' && close > at + 1 && (is_digit(close[1]) || close[1] == '-') ? close + 1 : NULL;
}

static bool add_words(struct name_parts *parts, const char *at, const char *end)
{
    bool ok = true;
    for (at = skip_anonymous_scope(at); ok && at < end; at = skip_anonymous_scope(at)) {
        const char *value = skip_cast(at);
        const struct word word = word_at(value ? value : at);
        const char *after = word.text + MAX(word.length, 1);
        if (value && string_starts_with(at, "(bool)"))
            ok = add_word(parts, literal(*value == '0' ? "false" : "true", WORD_FLAG));
        else if (word.length > 0 && !string_starts_with(after, "::"))
            ok = add_word(parts, classify(word));
        at = after;
    }
    return ok;
}

/* Finds the last identifier before the parameter list, and where its namespaces start. Returns the text after it, or
 * NULL if this is not C++. */
static const char *find_function(const char *name, struct name_parts *parts, const char **start)
{
    const char *after_function = NULL;
    bool follows_return_type = false;
    *start = name;
    for (const char *at = skip_anonymous_scope(name); *at && *at != '('; at = skip_anonymous_scope(at)) {
        const struct word word = word_at(at);
        if (word.length > 0) {
            const bool is_scoped = after_function && at > name && at[-1] == ':';
            parts->scope = is_scoped ? parts->function : literal("", WORD_NAME);
            parts->function = word;
            *start = is_scoped && !follows_return_type ? *start : at;
            follows_return_type = false;
            at = after_function = at + word.length;
        } else if (*at == '<') {
            at = skip_brackets(at);
        } else if (strchr(" :*&", *at)) {
            follows_return_type |= *at++ != ':';
        } else {
            return NULL;
        }
    }
    const bool has_arguments = after_function && (*after_function == '<' || *after_function == '(');
    const bool is_qualified = after_function && !*after_function && parts->scope.length > 0;
    return has_arguments || is_qualified ? after_function : NULL;
}

bool name_parts_parse(const char *name, struct name_parts *parts)
{
    *parts = (struct name_parts){0};
    const char *start = NULL;
    const char *arguments = find_function(name, parts, &start);
    parts->is_cpp = arguments != NULL;
    if (!arguments) {
        parts->scope = literal("", WORD_NAME);
        parts->function = literal(name, WORD_NAME);
        return true;
    }
    const char *parameters = *arguments == '<' ? skip_brackets(arguments) : arguments;
    const bool ok = add_words(parts, arguments, parameters);
    parts->template_word_count = parts->word_count;
    return ok && add_words(parts, parameters, parameters + strlen(parameters));
}

/* A mangled name starts with its namespaces and its function, each after its length: _ZN5aiter4gemmI... */
static size_t mangled_own_name_end(const char *name, size_t length, struct name_parts *parts)
{
    size_t end = strspn(name, "_ZNL");
    while (is_digit(name[end])) {
        char *word = NULL;
        const size_t word_length = strtoul(name + end, &word, 10);
        end = (size_t)(word - name);
        parts->scope = parts->function;
        parts->function = (struct word){word, word_length, WORD_NAME};
        end += MIN(word_length, length - end);
        end += name[end] == 'L'; /* marks a static function */
        if (name[2] != 'N')
            break; /* what follows is a parameter's type */
    }
    return end;
}

void name_parts_of_mangled(const char *name, struct name_parts *parts)
{
    if (!string_starts_with(name, "_Z"))
        return;
    /* What marks a name as cut short is no part of it. */
    const size_t length = strcspn(name, "." CUT_MARK);
    struct name_parts found = {.function = literal("", WORD_NAME)};
    const size_t end = mangled_own_name_end(name, strlen(name), &found);
    /* Until its list ends, the last word may be a namespace. */
    const bool is_last = name[2] != 'N' || (end < length && strchr("IEB", name[end]));
    if (is_last && found.function.length > 0 && end <= length &&
        found.function.length <= end - (size_t)(found.function.text - name)) {
        parts->scope = found.scope;
        parts->function = found.function;
    }
}

struct own_name own_name_find(const char *name)
{
    const size_t length = strlen(name);
    struct name_parts parts = {0};
    if (string_starts_with(name, "_Z"))
        return (struct own_name){0, mangled_own_name_end(name, length, &parts), length};
    const char *start = NULL;
    const char *arguments = find_function(name, &parts, &start);
    if (arguments) {
        const char *parameters = *arguments == '<' ? skip_brackets(arguments) : arguments;
        return (struct own_name){(size_t)(start - name), (size_t)(arguments - name), (size_t)(parameters - name)};
    }
    /* Numba adds a hash in square brackets, and AMD's code objects add ".kd". */
    size_t end = length > 0 ? 1 + strcspn(name + 1, "[(<") : 0;
    if (end > strlen(".kd") && strcmp(name + end - strlen(".kd"), ".kd") == 0)
        end -= strlen(".kd");
    return (struct own_name){0, end, end};
}
