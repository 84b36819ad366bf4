/* A pull parser for JSON, which needs only as much memory as the longest string. It accepts what profilers really
 * write: stray commas, missing values, bare words such as inf, unknown escapes, and any byte in a string.
 *
 * A failure, or the end of the file inside a value, sets `state`. Every later call returns false, so loops end by
 * themselves. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "format/source.h"

enum { JSON_MAX_STRING_BYTES = 64 << 20, JSON_MAX_DEPTH = 10000, JSON_LOOK_AHEAD = 128 };

enum json_state { JSON_READING, JSON_CUT_SHORT, JSON_MALFORMED, JSON_FAILED };

struct json {
    enum json_state state;
    struct error *err; /* set for the last two states */
    /* Set it for files whose strings may be unescaped. A string must then be followed by punctuation, so that a stray
     * quote gives JSON_MALFORMED at once instead of swapping strings and structure for the rest of the file. A string
     * may also end in a backslash. */
    bool doubts_quotes;

    /* The last key or scalar, without quotes or escapes. Not NUL-terminated, and valid until the next call. */
    const char *text;
    size_t length;

    struct source *source; /* NULL for a string in memory */
    const char *at, *end;
    uint64_t passed; /* bytes before the source's window */
    struct text unescaped;
};

/* The length of the text before the first line that opens an object or a list of them; 0 if there is none. */
size_t json_preamble_length(const char *head);

void json_open(struct json *json, struct source *source, struct error *err);
void json_open_string(struct json *json, const char *string, struct error *err);
void json_free(struct json *json);

/* The first byte of the next value, such as '{'; 0 at the end of the file. */
char json_peek(struct json *json);

/* Each enters the next value if it is of that kind, and otherwise skips it and is false. */
bool json_enter_object(struct json *json);
bool json_enter_array(struct json *json);

/* Each moves to the next member or item, which must then be read or skipped. False once it has left the container. */
bool json_next_key(struct json *json);
bool json_next_item(struct json *json);

/* Reads a string, number or word into `text`. False for null, a missing value, or a container, which is skipped. */
bool json_scalar(struct json *json);

/* The same for a string that may hold unescaped quotes. A quote ends it only if a key or a brace follows. */
bool json_loose_string(struct json *json);
void json_skip(struct json *json);
/* Skips the rest of the object or array that was entered last. */
void json_leave(struct json *json);

/* Looks for a place to resume after damage. It gets the text from a brace on: at least JSON_LOOK_AHEAD bytes, unless
 * the file ends. Returns where to resume, or NULL. */
typedef const char *json_landmark(const char *brace, const char *end);
/* After JSON_MALFORMED: reads on from the next landmark. Without one, it is false and the state stays. */
bool json_resume(struct json *json, json_landmark *find);
/* For looking ahead. Skips blanks and `token`, and returns what follows. NULL if `token` is not there or `at` is
 * NULL. */
const char *json_past(const char *at, const char *end, const char *token);

static inline bool json_is(const struct json *json, const char *word)
{
    return json->length == strlen(word) && memcmp(json->text, word, strlen(word)) == 0;
}

/* The place of the last key among `keys`; `count` if it is not there. */
static inline size_t json_key_index(const struct json *json, const char *const *keys, size_t count)
{
    size_t place = 0;
    while (place < count && !(json->length > 0 && json->text[0] == keys[place][0] && json_is(json, keys[place])))
        place++;
    return place;
}

/* Each reads the next value, which may be quoted, and gives NO_VALUE or NaN for what is no number. */
int64_t json_scaled(struct json *json, int scale);
double json_real(struct json *json);

/* Reads the next value into `out`, which is empty unless it was a scalar. */
void json_copy(struct json *json, struct text *out);

/* Calls `take` for each scalar in the next value, with its keys joined by dots: "grid_size.x". Arrays are skipped. */
typedef void json_leaf_handler(void *context, const char *path, const char *value);
void json_each_leaf(struct json *json, json_leaf_handler *take, void *context);
