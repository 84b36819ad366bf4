/* Protocol Buffers' wire format: numbered fields, read in order. Nothing is allocated, and no length is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/number.h"
#include "base/text.h"

/* The bytes of a message, or of a string, that are yet to be read. */
struct wire {
    const uint8_t *at, *end;
};

enum wire_type { WIRE_VARINT = 0, WIRE_EIGHT_BYTES = 1, WIRE_BYTES = 2, WIRE_FOUR_BYTES = 5 };

struct wire_field {
    uint64_t number;
    enum wire_type type;
    uint64_t integer;  /* a varint, or the bits of a fixed-size value; else 0 */
    struct wire bytes; /* of WIRE_BYTES; else empty */
};

/* False at the end, and at a malformed field, which leaves the message unfinished. */
bool wire_next(struct wire *message, struct wire_field *field);
bool wire_is_finished(struct wire message);

/* The last field with that number; all zero and empty if there is none, which is how absent fields count. */
struct wire_field wire_find(struct wire message, uint64_t number);

/* Reads a varint that stands alone, such as the length before a message. */
bool wire_varint(struct wire *wire, uint64_t *value);

enum { WIRE_RECORD_FIELDS = 64 };
#define WIRE_BIT(number) (UINT64_C(1) << (number))

/* A message whose fields are wanted by number. Of a repeated field it has the last. */
struct wire_record {
    uint64_t integers, strings, reals;    /* a bit for each low number that is there with that type */
    uint64_t integer[WIRE_RECORD_FIELDS]; /* or the bits of a real */
    struct wire string[WIRE_RECORD_FIELDS];
    struct wire_field high; /* the last with a higher number */
    size_t high_count;
};

/* One pass, which is far quicker than a search for each field. If the message is malformed, it is false and
 * leaves the record empty. */
bool wire_read_record(struct wire message, struct wire_record *out);

/* NO_VALUE if it is absent. */
static inline int64_t record_integer(const struct wire_record *record, unsigned number)
{
    return record->integers & WIRE_BIT(number) ? (int64_t)record->integer[number] : NO_VALUE;
}

/* Empty if it is absent. */
static inline struct wire record_bytes(const struct wire_record *record, unsigned number)
{
    return record->strings & WIRE_BIT(number) ? record->string[number] : (struct wire){0};
}

static inline size_t wire_length(struct wire bytes)
{
    return (size_t)(bytes.end - bytes.at);
}

/* Never NULL, and not terminated. */
static inline const char *wire_characters(struct wire bytes)
{
    return bytes.at ? (const char *)bytes.at : "";
}

bool wire_equals(struct wire bytes, const char *string);
/* Valid until `scratch` is used again. */
const char *wire_string(struct text *scratch, struct wire bytes);
/* A new string. NULL when memory runs out. */
char *wire_copy(struct wire bytes);

/* A float, a double or an unsigned integer; NaN for bytes. */
double wire_real(struct wire_field field);
