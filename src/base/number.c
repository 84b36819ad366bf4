#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool append_digit(int64_t *value, int digit)
{
    return !__builtin_mul_overflow(*value, 10, value) && !__builtin_add_overflow(*value, digit, value);
}

bool number_parse_integer(const char *text, int64_t *value)
{
    const bool negative = *text == '-';
    text += negative || *text == '+';
    int64_t magnitude = 0;
    do {
        if (!is_digit(*text) || !append_digit(&magnitude, *text - '0'))
            return false;
    } while (*++text);
    *value = negative ? -magnitude : magnitude;
    return true;
}

static const char *skip_digits(const char *text)
{
    while (is_digit(*text))
        text++;
    return text;
}

bool number_parse_scaled(const char *text, int scale, int64_t *value)
{
    const bool negative = *text == '-';
    text += negative || *text == '+';
    const char *point = skip_digits(text);
    const char *end = *point == '.' ? skip_digits(point + 1) : point;
    if (end - text == (*point == '.'))
        return false;
    int64_t exponent = 0;
    if (*end && !((*end == 'e' || *end == 'E') && number_parse_integer(end + 1, &exponent) && llabs(exponent) < 400))
        return false;

    /* Take digits up to the shifted decimal point; the next one decides the rounding. */
    int64_t magnitude = 0;
    for (int64_t wanted = (point - text) + scale + exponent; wanted >= 0; wanted--) {
        text += text < end && *text == '.';
        const int digit = text < end ? *text++ - '0' : 0;
        if (wanted > 0 ? !append_digit(&magnitude, digit) : __builtin_add_overflow(magnitude, digit >= 5, &magnitude))
            return false;
    }
    *value = negative ? -magnitude : magnitude;
    return true;
}

bool number_parse_real(const char *text, double *value)
{
    /* Counters are nearly all whole, and up to 15 digits a double holds them exactly. */
    uint64_t whole = 0;
    const char *at = text;
    for (; is_digit(*at); at++)
        whole = whole * 10 + (uint64_t)(*at - '0');
    const ptrdiff_t digits = at - text;
    for (at += *at == '.'; *at == '0';)
        at++;
    if (*at == '\0' && digits > 0 && digits <= 15) {
        *value = (double)whole;
        return true;
    }
    char *end = NULL;
    *value = strtod(text, &end);
    return end > text && *end == '\0' && isfinite(*value) && !strpbrk(text, "xX");
}

int64_t power_of_ten(int exponent)
{
    int64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

int prefix_exponent(char letter)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = letter ? strchr(prefixes, toupper((unsigned char)letter)) : NULL;
    return prefix ? 3 * (int)(prefix - prefixes + 1) : 0;
}

struct number_text number_scaled(int64_t value, int scale, int decimals)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (decimals == ALL_DECIMALS) {
        for (; scale > 0 && magnitude % 10 == 0; scale--)
            magnitude /= 10;
        decimals = scale;
    } else if (decimals < scale) {
        const uint64_t step = (uint64_t)power_of_ten(scale - decimals);
        magnitude = (magnitude + step / 2) / step;
        scale = decimals;
    }

    /* Digits come last first. Exports print tens of millions of these, which is why printf is not used. */
    char digits[sizeof(struct number_text)];
    char *const end = digits + sizeof digits;
    char *first = end;
    const bool negative = value < 0 && magnitude != 0;
    *--first = '\0';
    for (int place = decimals; place > 0; place--) {
        *--first = (char)('0' + (place > scale ? 0 : magnitude % 10));
        magnitude /= place > scale ? 1 : 10;
    }
    if (decimals > 0)
        *--first = '.';
    do {
        *--first = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude != 0);
    if (negative)
        *--first = '-';
    struct number_text number;
    memcpy(number.text, first, (size_t)(end - first));
    return number;
}

struct number_text number_real(double value, int decimals)
{
    struct number_text number;
    if (decimals != ALL_DECIMALS && fabs(value) < 1e30) {
        snprintf(number.text, sizeof number.text, "%.*f", decimals, value);
        return number;
    }
    int digits = 15;
    for (; digits < 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value)
            return number;
    }
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    return number;
}

struct number_text number_grouped(struct number_text number)
{
    const char *digits = number.text + (number.text[0] == '-');
    const char *point = skip_digits(digits);
    struct number_text grouped;
    size_t length = 0;
    for (const char *c = number.text; *c && length + 2 < sizeof grouped.text; c++) {
        if (c > digits && c < point && (point - c) % 3 == 0)
            grouped.text[length++] = ',';
        grouped.text[length++] = *c;
    }
    grouped.text[length] = '\0';
    return grouped;
}

struct number_text number_count(int64_t value)
{
    return number_grouped(number_scaled(value, 0, 0));
}

struct number_text number_percent(int64_t part, int64_t whole)
{
    if (part == NO_VALUE || whole <= 0)
        return (struct number_text){"-"};
    const struct number_text share = number_grouped(number_real((double)((long double)part * 100 / whole), 1));
    struct number_text percent;
    snprintf(percent.text, sizeof percent.text, "%s%%",
             part > 0 && strcmp(share.text, "0.0") == 0 ? "<0.1" : share.text);
    return percent;
}
