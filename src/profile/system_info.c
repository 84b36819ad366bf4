#include "profile/system_info.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/utf8.h"

static size_t place_of(const struct system_info *system, const char *name)
{
    size_t place = 0;
    while (place < system->count && strcasecmp(system->facts[place].name, name) != 0)
        place++;
    return place;
}

void system_set(struct system_info *system, const char *name, const char *value, enum fact_origin origin)
{
    if (!*name || !*value)
        return;
    const size_t place = place_of(system, name);
    const struct fact fact = {utf8_valid_copy(name), utf8_valid_copy(value), origin};
    if (!fact.name || !fact.value || !array_reserve(&system->facts, &system->capacity, place + 1, sizeof fact)) {
        free(fact.name);
        free(fact.value);
        system->failed = true;
        return;
    }
    if (place < system->count) {
        free(system->facts[place].name);
        free(system->facts[place].value);
    }
    system->facts[place] = fact;
    system->count = MAX(system->count, place + 1);
}

void system_assume(struct system_info *system, const char *name, double value)
{
    if (isfinite(value) && isnan(system_number(system, name)))
        system_set(system, name, number_real(value, ALL_DECIMALS).text, FACT_ASSUMED);
}

void system_supply_all(struct system_info *system, const struct system_info *other)
{
    if (other->metric_definitions && !system->metric_definitions) {
        system->metric_definitions = string_copy(other->metric_definitions);
        system->failed |= !system->metric_definitions;
    }
    for (size_t i = 0; i < other->count; i++) {
        if (place_of(system, other->facts[i].name) == system->count)
            system_set(system, other->facts[i].name, other->facts[i].value, other->facts[i].origin);
    }
    system->failed |= other->failed;
}

const struct fact *system_find(const struct system_info *system, const char *name)
{
    const size_t place = place_of(system, name);
    return place < system->count ? &system->facts[place] : NULL;
}

const char *system_text(const struct system_info *system, const char *name)
{
    const struct fact *fact = system_find(system, name);
    return fact ? fact->value : "";
}

double system_number(const struct system_info *system, const char *name)
{
    double value = 0;
    return number_parse_real(system_text(system, name), &value) ? value : (double)NAN;
}

void system_free(struct system_info *system)
{
    free(system->metric_definitions);
    for (size_t i = 0; i < system->count; i++) {
        free(system->facts[i].name);
        free(system->facts[i].value);
    }
    free(system->facts);
    *system = (struct system_info){0};
}
