#include "format/packing.h"

#include "base/array.h"

#include <endian.h>
#include <string.h>

enum {
    FRAME_VALUES = 1024, /* so that one outlier widens few others */
    WORD_BYTES = 8,
    ARE_DIFFERENCES = 0x80, /* beside the width, in a frame's first byte */
};

static uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static void store_word(uint8_t *bytes, uint64_t word)
{
    word = htole64(word);
    memcpy(bytes, &word, sizeof word);
}

size_t packed_bound(size_t count)
{
    return count * WORD_BYTES + (count / FRAME_VALUES + 1) * (1 + 2 * WORD_BYTES);
}

static void gather(struct strided values, size_t first, size_t count, uint64_t *frame)
{
    const uint8_t *item = (const uint8_t *)values.first + first * values.stride;
    uint32_t half = 0;
    for (size_t i = 0; values.size == sizeof *frame && i < count; i++)
        memcpy(&frame[i], item + i * values.stride, sizeof *frame);
    for (size_t i = 0; values.size == sizeof half && i < count; i++) {
        memcpy(&half, item + i * values.stride, sizeof half);
        frame[i] = half;
    }
    for (size_t i = 0; values.size == 1 && i < count; i++)
        frame[i] = item[i * values.stride];
}

struct spread {
    int64_t lowest, highest;
};

static uint8_t width_of(struct spread spread)
{
    const uint64_t range = (uint64_t)spread.highest - (uint64_t)spread.lowest;
    return range == 0 ? 0 : (uint8_t)(WORD_BYTES - __builtin_clzll(range) / 8);
}

/* All arithmetic wraps, so any 64 bits come back as they were. */
static uint8_t *pack_frame(const uint64_t *frame, size_t count, uint8_t *bytes)
{
    struct spread plain = {(int64_t)frame[0], (int64_t)frame[0]};
    struct spread differences = {INT64_MAX, INT64_MIN};
    for (size_t i = 1; i < count; i++) {
        const int64_t value = (int64_t)frame[i];
        const int64_t difference = (int64_t)(frame[i] - frame[i - 1]);
        plain = (struct spread){MIN(plain.lowest, value), MAX(plain.highest, value)};
        differences = (struct spread){MIN(differences.lowest, difference), MAX(differences.highest, difference)};
    }
    const bool by_difference = width_of(differences) < width_of(plain);
    const uint8_t width = width_of(by_difference ? differences : plain);
    const uint64_t base = (uint64_t)(by_difference ? differences : plain).lowest;
    uint64_t previous = by_difference ? frame[0] - base : 0;
    *bytes++ = by_difference ? width | ARE_DIFFERENCES : width;
    store_word(bytes, base);
    bytes += WORD_BYTES;
    if (by_difference) {
        store_word(bytes, previous);
        bytes += WORD_BYTES;
    }
    for (size_t i = 0; i < count; i++, bytes += width) {
        store_word(bytes, frame[i] - previous - base);
        previous = by_difference ? frame[i] : 0;
    }
    return bytes;
}

size_t pack(struct strided values, uint8_t *bytes)
{
    uint64_t frame[FRAME_VALUES] = {0};
    uint8_t *end = bytes;
    for (size_t first = 0; first < values.count; first += FRAME_VALUES) {
        const size_t count = MIN(FRAME_VALUES, values.count - first);
        gather(values, first, count, frame);
        end = pack_frame(frame, count, end);
    }
    return (size_t)(end - bytes);
}

struct frame {
    const uint8_t *bytes;
    size_t count, width;
    uint64_t base, previous;
    uint64_t carry; /* all ones if each value adds to the one before, else 0 */
};

/* Always inlined, so that each size gets a loop with a plain store. */
static inline __attribute__((always_inline)) void scatter(struct frame frame, uint8_t *item, size_t stride, size_t size)
{
    const uint64_t mask = frame.width == 0 ? 0 : UINT64_MAX >> (WORD_BYTES - frame.width) * 8;
    uint64_t value = frame.previous;
    for (size_t i = 0; i < frame.count; i++, item += stride) {
        value = (value & frame.carry) + ((load_word(frame.bytes + i * frame.width) & mask) + frame.base);
        const uint32_t half = (uint32_t)value;
        if (size == 1)
            *item = (uint8_t)value;
        else
            memcpy(item, size == sizeof half ? (const void *)&half : (const void *)&value, size);
    }
}

bool unpack(const uint8_t *bytes, size_t length, struct strided values)
{
    const uint8_t *const end = bytes + length;
    for (size_t first = 0; first < values.count; first += FRAME_VALUES) {
        if (bytes == end)
            return false;
        const bool by_difference = *bytes & ARE_DIFFERENCES;
        const size_t header = 1 + (by_difference ? 2 : 1) * (size_t)WORD_BYTES;
        struct frame frame = {.count = MIN(FRAME_VALUES, values.count - first),
                              .width = *bytes % ARE_DIFFERENCES,
                              .carry = by_difference ? UINT64_MAX : 0};
        if (frame.width > WORD_BYTES || (size_t)(end - bytes) < header + frame.count * frame.width)
            return false;
        frame.base = load_word(bytes + 1);
        frame.previous = by_difference ? load_word(bytes + 1 + WORD_BYTES) : 0;
        frame.bytes = bytes + header;
        uint8_t *item = (uint8_t *)values.first + first * values.stride;
        if (values.size == sizeof(uint64_t))
            scatter(frame, item, values.stride, sizeof(uint64_t));
        else if (values.size == sizeof(uint32_t))
            scatter(frame, item, values.stride, sizeof(uint32_t));
        else
            scatter(frame, item, values.stride, 1);
        bytes = frame.bytes + frame.count * frame.width;
    }
    return bytes == end;
}
