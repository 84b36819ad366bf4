#include "format/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/array.h"
#include "base/number.h"
#include "base/utf8.h"

enum { LONGEST_NUMBER = 96, LONGEST_PATH = 128, BLOCK = 16 };

static bool opens_json(const char *at)
{
    const char next = *at ? at[1 + strspn(at + 1, " \t\r\n,")] : '\0';
    return (*at == '{' && next == '"') || (*at == '[' && next == '{');
}

size_t json_preamble_length(const char *head)
{
    if (opens_json(head + strspn(head, " \t\r\n")))
        return 0;
    for (const char *end = strchr(head, '\n'); end; end = strchr(end + 1, '\n')) {
        if ((end[1] == '{' || end[1] == '[') && opens_json(end + 1))
            return (size_t)(end + 1 - head);
    }
    return 0;
}

void json_open(struct json *json, struct source *source, struct error *err)
{
    *json = (struct json){.err = err, .source = source, .at = source->data, .end = source->data + source->length};
}

void json_open_string(struct json *json, const char *string, struct error *err)
{
    *json = (struct json){.err = err, .at = string, .end = string + strlen(string)};
}

void json_free(struct json *json)
{
    text_free(&json->unescaped);
}

static bool stop(struct json *json, enum json_state state)
{
    json->state = json->state == JSON_READING ? state : json->state;
    json->length = 0;
    return false;
}

static bool run_out_of_memory(struct json *json)
{
    stop(json, JSON_FAILED);
    return error_no_memory(json->err);
}

static bool malformed(struct json *json, const char *expected)
{
    const uint64_t offset = json->passed + (uint64_t)(json->source ? json->at - json->source->data : 0);
    if (json->state == JSON_READING)
        error_write(json->err, "the JSON is malformed at byte %s: expected %s", number_count((int64_t)offset).text,
                    expected);
    return stop(json, JSON_MALFORMED);
}

/* Makes the window longer, keeping what is from `at` on. False at the end of the file. */
static bool read_more(struct json *json)
{
    struct source *source = json->source;
    if (!source || source->at_end || json->state == JSON_FAILED)
        return false;
    json->passed += (uint64_t)(json->at - source->data);
    source_consume(source, (size_t)(json->at - source->data));
    const size_t had = source->length;
    const bool ok = had <= JSON_MAX_STRING_BYTES
                        ? source_fill(source, MIN(had + had / 2, JSON_MAX_STRING_BYTES) + 1, json->err)
                        : error_set(json->err, "a JSON string is longer than %d MB", JSON_MAX_STRING_BYTES >> 20);
    json->at = source->data;
    json->end = source->data + source->length;
    json->state = ok ? json->state : JSON_FAILED;
    return ok && source->length > had;
}

static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

/* Passes blanks, and `also` too. */
static inline char peek_past(struct json *json, char also)
{
    do {
        for (const char *at = json->at; at < json->end; at++) {
            if (!is_blank(*at) && *at != also) {
                json->at = at;
                return json->state == JSON_READING ? *at : '\0';
            }
        }
        json->at = json->end;
    } while (read_more(json));
    return '\0';
}

char json_peek(struct json *json)
{
    return peek_past(json, ' ');
}

/* The first quote or backslash, or `end`. */
static inline const char *find_quote(const char *at, const char *end)
{
#ifdef __SSE2__
    for (; end - at >= BLOCK; at += BLOCK) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        const int found = _mm_movemask_epi8(
            _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
        if (found)
            return at + __builtin_ctz((unsigned)found);
    }
#endif
    while (at < end && *at != '"' && *at != '\\')
        at++;
    return at;
}

static const char *past_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

const char *json_past(const char *at, const char *end, const char *token)
{
    const size_t length = strlen(token);
    at = at ? past_blanks(at, end) : NULL;
    return at && (size_t)(end - at) >= length && memcmp(at, token, length) == 0 ? at + length : NULL;
}

/* Whether some key follows: after a comma, or as the first of the next object. */
static bool precedes_key(const char *at, const char *end)
{
    bool is_closed = false;
    for (const char *next = NULL; (next = json_past(at, end, "}")); at = next)
        is_closed = true;
    at = json_past(at, end, ",");
    at = json_past(is_closed ? json_past(at, end, "{") : at, end, "\"");
    const char *quote = at && at < end && isalpha((unsigned char)*at) ? find_quote(at, end) : NULL;
    return json_past(json_past(quote, end, "\""), end, ":") != NULL;
}

static inline bool precedes_punctuation(const char *at, const char *end)
{
    at = past_blanks(at, end);
    return at == end || *at == ':' || *at == ',' || *at == '}' || *at == ']';
}

/* Whether one of an event's own keys opens at this quote. A name that ran on past it would swallow the next event. */
static bool opens_event_key(const char *at, const char *end)
{
    static const char *const keys[] = {"\"ph\"", "\"cat\"", "\"pid\"", "\"tid\"", "\"ts\"", "\"dur\""};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (json_past(json_past(at, end, keys[i]), end, ":"))
            return true;
    }
    return false;
}

/* Whether what follows a quote is the end of an object, or the next key with its colon. */
static bool ends_member(const char *at, const char *end)
{
    at = past_blanks(at, end);
    if (at < end && *at == '}') {
        at = past_blanks(at + 1, end);
        at = at < end && *at == ',' ? past_blanks(at + 1, end) : at;
        return at == end || *at == '{' || *at == ']' || *at == '}';
    }
    if (at == end || *at != ',')
        return at == end;
    static const char *const keys[] = {"\"pid\"", "\"tid\"", "\"ts\"", "\"dur\"", "\"args\"",  "\"cat\"",
                                       "\"ph\"",  "\"id\"",  "\"s\"",  "\"bp\"",  "\"cname\"", "\"tts\""};
    at = past_blanks(at + 1, end);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if ((size_t)(end - at) >= strlen(keys[i]) && memcmp(at, keys[i], strlen(keys[i])) == 0)
            return true;
    }
    return at == end;
}

static bool read_hex(const char *at, const char *end, uint16_t *unit)
{
    char digits[5] = "";
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return false;
    memcpy(digits, at + 2, 4);
    *unit = (uint16_t)strtoul(digits, NULL, 16);
    return strspn(digits, "0123456789abcdefABCDEF") == 4;
}

/* Appends the escape at `at`, and returns what follows it. An unknown one stays as it is, as in a Windows path. */
static const char *add_escape(struct text *out, const char *at, const char *end)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = at + 1 < end && at[1] ? strchr(letters, at[1]) : NULL;
    uint16_t units[2] = {0};
    if (!read_hex(at, end, &units[0])) {
        text_add_char(out, letter ? meanings[letter - letters] : '\\');
        return at + (letter ? 2 : 1);
    }
    /* The escapes are UTF-16, so a character may take two. */
    ucs4_t code = 0;
    const ptrdiff_t used = u16_mbtouc(&code, units, read_hex(at + 6, end, &units[1]) ? 2 : 1);
    char bytes[UTF8_MAX_BYTES];
    text_append(out, bytes, utf8_encode(code == 0 ? UTF8_REPLACEMENT : code, bytes));
    return at + 6 * used;
}

static bool unescape(struct json *json)
{
    struct text *out = &json->unescaped;
    const char *const end = json->text + json->length;
    text_truncate(out, 0);
    for (const char *at = json->text; at < end;) {
        const char *escape = memchr(at, '\\', (size_t)(end - at));
        text_append(out, at, (size_t)((escape ? escape : end) - at));
        at = escape ? add_escape(out, escape, end) : end;
    }
    json->text = text_string(out);
    json->length = out->length;
    return !out->failed || run_out_of_memory(json);
}

/* Starts at the opening quote. It also buffers some bytes after the string, so that a key stays valid while its colon
 * is read. */
static bool take_any_string(struct json *json, bool is_loose, bool is_wanted)
{
    bool has_escapes = false;
    bool has_stray_quote = false;
    for (size_t offset = 1;;) {
        const char *found = find_quote(MIN(json->at + offset, json->end), json->end);
        offset = MAX(offset, (size_t)(found - json->at));
        if (json->end - found < JSON_LOOK_AHEAD && read_more(json))
            continue;
        if (json->at + offset >= json->end)
            return stop(json, JSON_CUT_SHORT);
        found = json->at + offset;
        if (*found == '\\') {
            /* No valid string has a bare key after an escaped quote, so that is a path such as "C:\dir\". */
            const bool is_last = json->doubts_quotes && found[1] == '"' && precedes_key(found + 2, json->end);
            has_escapes = true;
            offset += is_last ? 1 : 2;
            continue;
        }
        if (is_loose && !ends_member(found + 1, json->end) &&
            (has_stray_quote || !precedes_key(found + 1, json->end))) {
            if (opens_event_key(found, json->end))
                return malformed(json, "the end of a name");
            has_stray_quote = true;
            offset++;
            continue;
        }
        if (json->doubts_quotes && !precedes_punctuation(found + 1, json->end))
            return malformed(json, "a string without stray quotes");
        json->text = json->at + 1;
        json->length = offset - 1;
        json->at = found + 1;
        return !has_escapes || !is_wanted || unescape(json);
    }
}

/* Nearly all strings have no escapes, and a colon or a comma right after them. */
static inline bool take_string(struct json *json, bool is_wanted)
{
    const char *found = find_quote(json->at + 1, json->end);
    if (json->end - found < JSON_LOOK_AHEAD || *found != '"' || (found[1] != ':' && found[1] != ','))
        return take_any_string(json, false, is_wanted);
    json->text = json->at + 1;
    json->length = (size_t)(found - json->text);
    json->at = found + 1;
    return true;
}

static inline bool ends_word(char c)
{
    return is_blank(c) || c == ',' || c == '}' || c == ']';
}

static inline bool take_word(struct json *json)
{
    size_t length = 0;
    do {
        while (json->at + length < json->end && !ends_word(json->at[length]))
            length++;
    } while (json->at + length == json->end && read_more(json));
    if (json->at + length == json->end && json->source)
        return stop(json, JSON_CUT_SHORT); /* it may have lost digits */
    json->text = json->at;
    json->length = length;
    json->at += length;
    return length > 0 && !json_is(json, "null");
}

/* The first quote or bracket of either kind, or `end`. */
static inline const char *find_structure(const char *at, const char *end)
{
#ifdef __SSE2__
    for (; end - at >= BLOCK; at += BLOCK) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        const __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(0x20)); /* square brackets become braces */
        const int found = _mm_movemask_epi8(_mm_or_si128(
            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
            _mm_or_si128(_mm_cmpeq_epi8(folded, _mm_set1_epi8('{')), _mm_cmpeq_epi8(folded, _mm_set1_epi8('}')))));
        if (found)
            return at + __builtin_ctz((unsigned)found);
    }
#endif
    while (at < end && *at != '"' && (*at | 0x20) != '{' && (*at | 0x20) != '}')
        at++;
    return at;
}

static void skip_container(struct json *json, size_t depth)
{
    while (json->state == JSON_READING) {
        json->at = find_structure(json->at, json->end);
        if (json->at == json->end) {
            if (!read_more(json))
                stop(json, JSON_CUT_SHORT);
        } else if (*json->at == '"') {
            take_string(json, false);
        } else if ((*json->at++ | 0x20) == '{') {
            if (++depth > JSON_MAX_DEPTH) {
                error_write(json->err, "its JSON is nested more than %s deep", number_count(JSON_MAX_DEPTH).text);
                stop(json, JSON_FAILED);
            }
        } else if (--depth == 0) {
            return;
        }
    }
}

static inline bool take_value(struct json *json, bool is_wanted)
{
    const char first = json_peek(json);
    json->length = 0;
    if (first == '"')
        return take_string(json, is_wanted);
    if (first != '{' && first != '[')
        return first ? take_word(json) : stop(json, JSON_CUT_SHORT);
    skip_container(json, 0);
    json->length = 0;
    return false;
}

bool json_scalar(struct json *json)
{
    return take_value(json, true);
}

bool json_loose_string(struct json *json)
{
    return json_peek(json) == '"' ? take_any_string(json, true, true) : json_scalar(json);
}

void json_skip(struct json *json)
{
    take_value(json, false);
}

void json_leave(struct json *json)
{
    skip_container(json, 1);
}

static bool enter(struct json *json, char bracket)
{
    if (json_peek(json) != bracket) {
        json_skip(json);
        return false;
    }
    json->at++;
    return true;
}

bool json_enter_object(struct json *json)
{
    return enter(json, '{');
}

bool json_enter_array(struct json *json)
{
    return enter(json, '[');
}

bool json_next_key(struct json *json)
{
    const char first = peek_past(json, ',');
    if (first == '}') {
        json->at++;
        return false;
    }
    if (first != '"')
        return first ? malformed(json, "a key") : stop(json, JSON_CUT_SHORT);
    if (!take_string(json, true))
        return false;
    json->at = past_blanks(json->at, json->end);
    if (json->at == json->end || *json->at != ':')
        return json->at == json->end ? stop(json, JSON_CUT_SHORT) : malformed(json, "a colon");
    json->at++;
    return true;
}

bool json_next_item(struct json *json)
{
    const char first = peek_past(json, ',');
    json->at += first == ']';
    if (first == '}')
        return malformed(json, "the end of an array");
    return first ? first != ']' : stop(json, JSON_CUT_SHORT);
}

bool json_resume(struct json *json, json_landmark *find)
{
    while (json->state == JSON_MALFORMED) {
        while (json->at < json->end && *json->at != '{' && *json->at != '}')
            json->at++;
        if (json->end - json->at < JSON_LOOK_AHEAD && read_more(json))
            continue;
        if (json->at == json->end || json->state == JSON_FAILED)
            break;
        const char *landmark = find(json->at, json->end);
        json->at = landmark ? landmark : json->at + 1;
        json->state = landmark ? JSON_READING : JSON_MALFORMED;
    }
    return json->state == JSON_READING;
}

/* The usual form of a number: digits, and no more decimals than `scale`. */
static inline bool read_plain_number(const struct json *json, int scale, int64_t *value)
{
    uint64_t digits = 0;
    size_t point = json->length;
    for (size_t i = 0; i < json->length; i++) {
        const unsigned digit = (unsigned)(json->text[i] - '0');
        if (digit < 10)
            digits = digits * 10 + digit;
        else if (json->text[i] == '.' && point == json->length && i > 0)
            point = i;
        else
            return false;
    }
    const size_t decimals = point < json->length ? json->length - point - 1 : 0;
    if (json->length == 0 || decimals > (size_t)scale || point + (size_t)scale > NUMBER_MAX_DECIMALS + 1)
        return false;
    for (size_t i = decimals; i < (size_t)scale; i++)
        digits *= 10;
    *value = (int64_t)digits;
    return digits <= INT64_MAX;
}

static bool copy_number(const struct json *json, char *digits)
{
    if (json->length >= LONGEST_NUMBER)
        return false;
    memcpy(digits, json->text, json->length);
    digits[json->length] = '\0';
    return true;
}

int64_t json_scaled(struct json *json, int scale)
{
    char digits[LONGEST_NUMBER];
    int64_t value = NO_VALUE;
    return json_scalar(json) && (read_plain_number(json, scale, &value) ||
                                 (copy_number(json, digits) && number_parse_scaled(digits, scale, &value)))
               ? value
               : NO_VALUE;
}

double json_real(struct json *json)
{
    char digits[LONGEST_NUMBER];
    double value = 0;
    return json_scalar(json) && copy_number(json, digits) && number_parse_real(digits, &value) ? value : (double)NAN;
}

void json_copy(struct json *json, struct text *out)
{
    text_truncate(out, 0);
    if (json_scalar(json))
        text_append(out, json->text, json->length);
}

struct leaf_walk {
    json_leaf_handler *take;
    void *context;
    char path[LONGEST_PATH];
    struct text value;
};

/* The length of the path bounds the depth. */
static void walk_leaves(struct json *json, struct leaf_walk *walk, size_t length)
{
    if (json_peek(json) != '{') {
        json_copy(json, &walk->value);
        walk->path[length] = '\0';
        if (walk->value.length > 0)
            walk->take(walk->context, walk->path + (length > 0), text_string(&walk->value));
        return;
    }
    json->at++;
    while (json_next_key(json)) {
        if (length + 1 + json->length >= sizeof walk->path) {
            json_skip(json);
            continue;
        }
        walk->path[length] = '.';
        memcpy(walk->path + length + 1, json->text, json->length);
        walk_leaves(json, walk, length + 1 + json->length);
    }
}

void json_each_leaf(struct json *json, json_leaf_handler *take, void *context)
{
    struct leaf_walk walk = {.take = take, .context = context};
    walk_leaves(json, &walk, 0);
    if (walk.value.failed)
        run_out_of_memory(json);
    text_free(&walk.value);
}
