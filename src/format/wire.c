#include "format/wire.h"

#include <math.h>
#include <string.h>

#include "base/little_endian.h"
#include "base/text.h"

enum { LONGEST_VARINT = 10 };

static inline __attribute__((always_inline)) bool read_varint(struct wire *wire, uint64_t *value)
{
    const uint8_t *at = wire->at;
    const ptrdiff_t room = wire->end - at;
    if (room > 0 && *at < 0x80) {
        *value = *wire->at++;
        return true;
    }
    uint64_t sum = 0;
#pragma GCC unroll 10
    for (int place = 0; place < LONGEST_VARINT; place++) {
        if (place == room)
            return false;
        sum |= (uint64_t)(at[place] & 0x7f) << 7 * place;
        if (at[place] < 0x80) {
            wire->at += place + 1;
            *value = sum;
            return true;
        }
    }
    return false;
}

bool wire_varint(struct wire *wire, uint64_t *value)
{
    return read_varint(wire, value);
}

/* What follows a field's key. */
static inline __attribute__((always_inline)) bool read_value(struct wire *rest, enum wire_type type, uint64_t *integer,
                                                             struct wire *bytes)
{
    uint64_t length = type == WIRE_EIGHT_BYTES ? 8 : 4;
    if (type == WIRE_VARINT)
        return read_varint(rest, integer);
    if ((type == WIRE_BYTES ? !read_varint(rest, &length) : type != WIRE_EIGHT_BYTES && type != WIRE_FOUR_BYTES) ||
        length > wire_length(*rest))
        return false;
    if (type == WIRE_BYTES)
        *bytes = (struct wire){rest->at, rest->at + length};
    else
        *integer = little_endian(rest->at, length);
    rest->at += length;
    return true;
}

bool wire_next(struct wire *message, struct wire_field *field)
{
    struct wire rest = *message;
    uint64_t key = 0;
    if (!read_varint(&rest, &key) || key >> 3 == 0)
        return false;
    *field = (struct wire_field){.number = key >> 3, .type = (enum wire_type)(key & 7)};
    if (!read_value(&rest, field->type, &field->integer, &field->bytes))
        return false;
    *message = rest;
    return true;
}

static bool clear_record(struct wire_record *record)
{
    record->integers = record->strings = record->reals = record->high_count = 0;
    return false;
}

bool wire_read_record(struct wire message, struct wire_record *out)
{
    uint64_t integers = 0;
    clear_record(out);
    for (uint64_t key = 0; message.at != message.end;) {
        if (!read_varint(&message, &key) || key >> 3 == 0)
            return clear_record(out);
        const uint64_t number = key >> 3;
        const enum wire_type type = (enum wire_type)(key & 7);
        bool ok = false;
        if (number >= WIRE_RECORD_FIELDS) {
            out->high = (struct wire_field){.number = number, .type = type};
            out->high_count++;
            ok = read_value(&message, type, &out->high.integer, &out->high.bytes);
        } else if (type == WIRE_VARINT) {
            integers |= WIRE_BIT(number);
            ok = read_varint(&message, &out->integer[number]);
        } else {
            *(type == WIRE_BYTES ? &out->strings : &out->reals) |= WIRE_BIT(number);
            ok = read_value(&message, type, &out->integer[number], &out->string[number]);
        }
        if (!ok)
            return clear_record(out);
    }
    out->integers = integers;
    return true;
}

bool wire_equals(struct wire bytes, const char *string)
{
    return wire_length(bytes) == strlen(string) && memcmp(wire_characters(bytes), string, wire_length(bytes)) == 0;
}

const char *wire_string(struct text *scratch, struct wire bytes)
{
    text_truncate(scratch, 0);
    text_append(scratch, wire_characters(bytes), wire_length(bytes));
    return text_string(scratch);
}

char *wire_copy(struct wire bytes)
{
    return string_copy_part(wire_characters(bytes), wire_length(bytes));
}

bool wire_is_finished(struct wire message)
{
    return message.at == message.end;
}

struct wire_field wire_find(struct wire message, uint64_t number)
{
    struct wire_field found = {0};
    for (struct wire_field field; wire_next(&message, &field);) {
        if (field.number == number)
            found = field;
    }
    return found;
}

double wire_real(struct wire_field field)
{
    const uint32_t low = (uint32_t)field.integer;
    float single = 0;
    double real = 0;
    memcpy(&single, &low, sizeof single);
    memcpy(&real, &field.integer, sizeof real);
    if (field.type == WIRE_VARINT)
        return (double)field.integer;
    if (field.type == WIRE_BYTES)
        return (double)NAN;
    return field.type == WIRE_FOUR_BYTES ? (double)single : real;
}
