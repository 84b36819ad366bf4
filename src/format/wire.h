/* Protocol Buffers' wire format: numbered fields, read in order. Nothing is allocated, and no length is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* A float, a double or an unsigned integer; NaN for bytes. */
double wire_real(struct wire_field field);
