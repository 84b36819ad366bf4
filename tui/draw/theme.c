#include "draw/theme.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "terminal/colors.h"

#define BLANKS " \t,"

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_TEXT] = "text",       [ROLE_FAINT] = "faint",   [ROLE_STRONG] = "strong",
    [ROLE_BRAND] = "brand",     [ROLE_BORDER] = "border", [ROLE_FOCUS] = "focus",
    [ROLE_HEADING] = "heading", [ROLE_CURSOR] = "cursor", [ROLE_RESTING_CURSOR] = "resting_cursor",
    [ROLE_KEY] = "key",         [ROLE_FILTER] = "filter", [ROLE_WARNING] = "warning",
    [ROLE_ERROR] = "error",     [ROLE_IDLE] = "idle",     [ROLE_RISE] = "rise",
    [ROLE_FALL] = "fall",
};
static const char *const color_names[] = {"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"};
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse"}; /* by bit */

static bool parse_color(const char *word, uint16_t *color, struct error *err)
{
    int64_t index = (int64_t)string_index(color_names, COUNT_OF(color_names), word);
    if (strcasecmp(word, "default") == 0) {
        *color = COLOR_TERMINAL;
        return true;
    }
    if (word[0] == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
        index = color_nearest((uint32_t)strtoul(word + 1, NULL, 16));
    else if (index == COUNT_OF(color_names) && (!number_parse_integer(word, &index) || index < 0 || index > UINT8_MAX))
        return error_set(err, "\"%s\" is no colour; write a name such as red, 0 to 255, #rrggbb or default", word);
    *color = (uint16_t)(COLOR_FIRST_INDEXED + index);
    return true;
}

static bool set_style(struct theme *theme, const char *key, char *words, struct error *err)
{
    const size_t role = string_index(role_names, ROLE_COUNT, key);
    if (role == ROLE_COUNT)
        return error_set(err, "there is no style \"%s\"", key);
    struct style style = PLAIN;
    uint16_t *color = &style.foreground;
    char *rest = NULL;
    for (const char *word = strtok_r(words, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        const size_t bit = string_index(attribute_names, COUNT_OF(attribute_names), word);
        if (bit < COUNT_OF(attribute_names))
            style.attributes |= (uint8_t)(1U << bit);
        else if (strcasecmp(word, "on") == 0)
            color = &style.background;
        else if (!parse_color(word, color, err))
            return false;
    }
    theme->styles[role] = style;
    return true;
}

static bool set_palette(struct theme *theme, char *words, struct error *err)
{
    char *rest = NULL;
    theme->palette_count = 0;
    for (const char *word = strtok_r(words, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        if (theme->palette_count == MAX_PALETTE)
            return error_set(err, "a palette has at most %d colours", MAX_PALETTE);
        if (!parse_color(word, &theme->palette[theme->palette_count++], err))
            return false;
    }
    return true;
}

static bool set_category(struct theme *theme, const char *name, const char *value, struct error *err)
{
    uint32_t id = 0;
    if (!array_reserve(&theme->category_colors, &theme->category_capacity, (size_t)theme->category_names.count + 1,
                       sizeof *theme->category_colors) ||
        !interner_add(&theme->category_names, name, strlen(name), &id))
        return error_no_memory(err);
    return parse_color(value, &theme->category_colors[id], err);
}

static bool take_entry(void *context, const struct ini_entry *entry, struct error *err)
{
    struct theme *theme = context;
    if (!*entry->section && strcmp(entry->key, "base") == 0) {
        /* Only a built-in one, so that bases cannot go round in a circle. */
        struct resource base = {0};
        const bool ok =
            resource_load_builtin("themes", entry->value, &base, err) && ini_file_parse(&base, take_entry, theme, err);
        resource_free(&base);
        return ok;
    }
    if (strcasecmp(entry->section, "categories") == 0)
        return set_category(theme, entry->key, entry->value, err);
    const bool is_palette = strcasecmp(entry->section, "palette") == 0 && strcmp(entry->key, "colors") == 0;
    if (!is_palette && strcasecmp(entry->section, "styles") != 0)
        return error_set(err, "a theme has `base`, then [styles], [categories], and [palette] with `colors`");
    char *words = string_copy(entry->value);
    if (!words)
        return error_no_memory(err);
    const bool ok = is_palette ? set_palette(theme, words, err) : set_style(theme, entry->key, words, err);
    free(words);
    return ok;
}

bool theme_load(const char *wanted, struct theme *theme, struct error *err)
{
    /* What a theme leaves out stays readable without colour. */
    *theme = (struct theme){0};
    struct resource file = {0};
    const bool ok = take_entry(theme, &(struct ini_entry){"", "base", COLORLESS_THEME, 0, false}, err) &&
                    resource_load("themes", wanted, &file, err) && ini_file_parse(&file, take_entry, theme, err);
    resource_free(&file);
    return ok;
}

void theme_free(struct theme *theme)
{
    interner_free(&theme->category_names);
    free(theme->category_colors);
    *theme = (struct theme){0};
}

struct style theme_category(const struct theme *theme, const char *name, uint32_t number)
{
    for (uint32_t id = 0; id < theme->category_names.count; id++) {
        if (strcasecmp(interner_key(&theme->category_names, id), name) == 0)
            return (struct style){.foreground = theme->category_colors[id]};
    }
    return theme->palette_count > 0 ? (struct style){.foreground = theme->palette[number % theme->palette_count]}
                                    : PLAIN;
}
