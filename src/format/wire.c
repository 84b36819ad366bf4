#include "format/wire.h"

#include <math.h>
#include <string.h>

static bool read_varint(struct wire *wire, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 70 && wire->at != wire->end; shift += 7) {
        const uint8_t byte = *wire->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

bool wire_next(struct wire *message, struct wire_field *field)
{
    struct wire rest = *message;
    uint64_t key = 0;
    uint64_t length = 0;
    if (!read_varint(&rest, &key) || key >> 3 == 0)
        return false;
    *field = (struct wire_field){.number = key >> 3, .type = (enum wire_type)(key & 7)};
    if (field->type == WIRE_EIGHT_BYTES || field->type == WIRE_FOUR_BYTES)
        length = field->type == WIRE_EIGHT_BYTES ? 8 : 4;
    else if ((field->type != WIRE_VARINT && field->type != WIRE_BYTES) ||
             !read_varint(&rest, field->type == WIRE_BYTES ? &length : &field->integer))
        return false;
    if (length > (uint64_t)(rest.end - rest.at))
        return false;
    if (field->type == WIRE_BYTES)
        field->bytes = (struct wire){rest.at, rest.at + length};
    for (uint64_t i = 0; field->type != WIRE_BYTES && i < length; i++)
        field->integer |= (uint64_t)rest.at[i] << (8 * i);
    message->at = rest.at + length;
    return true;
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
