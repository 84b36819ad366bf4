#include "table/cell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

struct cell cell_integer(int64_t value)
{
    return value == NO_VALUE ? ABSENT_CELL : (struct cell){.kind = CELL_INTEGER, .integer = value};
}

struct cell cell_ratio(int64_t numerator, int64_t divisor)
{
    if (numerator == NO_VALUE || divisor <= 0)
        return ABSENT_CELL;
    return (struct cell){.kind = CELL_RATIO, .integer = numerator, .divisor = divisor};
}

struct cell cell_real(double value)
{
    return isfinite(value) ? (struct cell){.kind = CELL_REAL, .real = value} : ABSENT_CELL;
}

struct cell cell_text(const char *text, int64_t rank)
{
    return text ? (struct cell){.kind = CELL_TEXT, .integer = rank, .text = text, .brief = text} : ABSENT_CELL;
}

struct cell cell_of_words(const char *text)
{
    return cell_text(text && *text ? text : NULL, RANK_BY_SPELLING);
}

double cell_number(struct cell cell)
{
    if (cell.kind == CELL_INTEGER)
        return (double)cell.integer;
    if (cell.kind == CELL_RATIO)
        return (double)cell.integer / (double)cell.divisor;
    return cell.kind == CELL_REAL ? cell.real : (double)NAN;
}

uint64_t cell_sort_key(struct cell cell)
{
    const uint64_t sign = UINT64_C(1) << 63;
    if (cell.kind != CELL_RATIO && cell.kind != CELL_REAL)
        return (uint64_t)cell.integer ^ sign;
    const double value = cell_number(cell);
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

bool quantity_is_time(enum quantity quantity)
{
    return quantity == QUANTITY_DURATION || quantity == QUANTITY_INSTANT;
}

static struct number_text spell(struct cell cell, enum quantity quantity, int scale, int decimals)
{
    if (cell.kind == CELL_INTEGER)
        return number_scaled(cell.integer, scale, scale > 0 ? decimals : 0);
    if (cell.kind == CELL_REAL)
        return number_real(cell.real / (double)power_of_ten(scale), decimals);
    const long double numerator = (long double)cell.integer * (quantity == QUANTITY_PERCENT ? 100 : 1);
    return number_real((double)(numerator / ((long double)cell.divisor * (long double)power_of_ten(scale))), decimals);
}

struct number_text cell_exact(struct cell cell, enum quantity quantity, const struct format *format)
{
    return spell(cell, quantity, quantity_is_time(quantity) ? time_unit_scale(format->unit) : 0, format->decimals);
}

static enum time_unit shown_unit(struct cell cell, enum quantity quantity, const struct format *format)
{
    if (!quantity_is_time(quantity))
        return TIME_NS;
    if (format->unit != TIME_AUTO)
        return format->unit;
    if (cell.kind == CELL_REAL)
        return time_unit_fitting((int64_t)fmin(fabs(cell.real), 9e18));
    if (quantity == QUANTITY_INSTANT)
        return TIME_S;
    return time_unit_fitting(llabs(cell.integer) / (cell.kind == CELL_RATIO ? cell.divisor : 1));
}

static int decimals_of_measurement(double value)
{
    if (value == floor(value) || fabs(value) >= 1e6)
        return 0;
    return fabs(value) < 0.1 ? 4 : 2;
}

static int shown_decimals(struct cell cell, enum quantity quantity, enum time_unit unit, const struct format *format)
{
    if (format->decimals != ALL_DECIMALS)
        return format->decimals;
    if (cell.kind == CELL_REAL && quantity != QUANTITY_PERCENT && !quantity_is_time(quantity))
        return decimals_of_measurement(cell.real);
    if (quantity == QUANTITY_PERCENT || (quantity == QUANTITY_COUNT && cell.kind == CELL_RATIO))
        return 1;
    if (unit == TIME_NS)
        return 0;
    if (format->unit == TIME_AUTO && quantity == QUANTITY_DURATION)
        return 2;
    return unit == TIME_S ? 6 : 3;
}

struct shown_number cell_shown(struct cell cell, enum quantity quantity, const struct format *format)
{
    struct shown_number shown = {{"-"}, ""};
    if (cell.kind == CELL_ABSENT)
        return shown;
    const enum time_unit unit = shown_unit(cell, quantity, format);
    const struct number_text number =
        spell(cell, quantity, time_unit_scale(unit), shown_decimals(cell, quantity, unit, format));
    shown.digits = quantity == QUANTITY_ID ? number : number_grouped(number);
    shown.unit = quantity_is_time(quantity) && format->unit == TIME_AUTO ? time_unit_name(unit) : "";

    /* Something that is not nothing should not read as 0. */
    const char *digits = number.text + (number.text[0] == '-');
    const size_t length = strlen(digits);
    const double value = cell_number(cell);
    if ((value > 0 || value < 0) && strspn(digits, "0.") == length)
        snprintf(shown.digits.text, sizeof shown.digits.text, "%s%.*s1", value > 0 ? "<" : ">-", (int)length - 1,
                 digits);
    return shown;
}

const char *cell_shown_text(struct cell cell, const struct format *format)
{
    if (cell.kind == CELL_ABSENT)
        return "-";
    return format->full_names ? cell.text : cell.brief;
}

static struct number_text with_suffix(struct number_text number, const char *space, const char *suffix)
{
    const size_t length = strlen(number.text);
    snprintf(number.text + length, sizeof number.text - length, "%s%s", space, suffix);
    return number;
}

struct number_text format_time(struct cell time, const struct format *format)
{
    const struct number_text digits = cell_shown(time, QUANTITY_DURATION, format).digits;
    if (time.kind == CELL_ABSENT)
        return digits;
    return with_suffix(digits, " ", time_unit_name(shown_unit(time, QUANTITY_DURATION, format)));
}

struct number_text format_measure(double value, const char *unit, const struct format *format)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    static const char *const symbols[][2] = {
        {"byte", "B"}, {"byte/s", "B/s"}, {"Bytes/s", "B/s"}, {"hz", "Hz"}, {"FLOP/s", "FLOP/s"}};
    unit = unit ? unit : "";
    if (!isfinite(value))
        return (struct number_text){"-"};
    /* AMD's rates come in billions. */
    if (strcasecmp(unit, "GB/s") == 0 || strcasecmp(unit, "GFLOP/s") == 0)
        return format_measure(value * 1e9, strlen(unit) == strlen("GB/s") ? "byte/s" : "FLOP/s", format);
    unit = strcasecmp(unit, "Pct") == 0 || strcasecmp(unit, "Percent") == 0 ? "%" : unit;
    if (strcmp(unit, "ns") == 0 && fabs(value) < 9e18)
        return format_time(cell_integer(llround(value)), format);
    const char *symbol = NULL;
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        symbol = strcmp(unit, symbols[i][0]) == 0 ? symbols[i][1] : symbol;

    /* A count stays whole for as long as it is easy to read. */
    size_t prefix = 0;
    for (const bool scales = symbol || fabs(value) >= 1e6;
         scales && fabs(value) >= 1000 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        value /= 1000;
    const bool is_percent = strcmp(unit, "%") == 0;
    int decimals = is_percent || fabs(value) >= 100 ? 1 : 2;
    decimals = value == floor(value) || fabs(value) >= 1000 ? 0 : decimals;
    const struct number_text digits =
        number_grouped(number_real(value, format->decimals != ALL_DECIMALS ? format->decimals : decimals));
    if (symbol)
        return with_suffix(with_suffix(digits, " ", prefixes[prefix]), "", symbol);
    return with_suffix(with_suffix(digits, "", prefixes[prefix]), is_percent || !*unit ? "" : " ", unit);
}
