/* inih cuts lines at 199 bytes and ends values at " ;", and does both silently. So it is fed section lines and bare
 * keys only, while the value waits here. */
#include "config/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 49 }; /* what inih keeps of a section or key */

struct parser {
    char *rest; /* the text not yet read */
    uint32_t line;
    const char *held_value;
    bool section_is_new;
    ini_entry_handler *handle;
    void *context;
    struct error *err;
    bool failed;
};

static bool prepare_section(char *line, char *for_inih, size_t room, struct error *err)
{
    char *close = strchr(line, ']');
    if (!close)
        return error_set(err, "the section name lacks its closing ]");
    const char *after = string_trim(close + 1);
    if (*after && !strchr(";#", *after))
        return error_set(err, "text follows the section name; put it on a line of its own");
    *close = '\0';
    const char *name = string_trim(line + 1);
    if (!*name || strlen(name) > MAX_NAME_BYTES)
        return error_set(err, "a section name must have 1 to %d bytes", MAX_NAME_BYTES);
    snprintf(for_inih, room, "[%s]\n", name);
    return true;
}

static bool prepare_entry(struct parser *parser, char *line, char *for_inih, size_t room)
{
    char *separator = strpbrk(line, "=:");
    if (!separator || separator == line)
        return error_set(parser->err, "expected `key = value` or `[section]`");
    *separator = '\0';
    parser->held_value = string_trim(separator + 1);
    char *key = string_trim(line);
    if (strlen(key) > MAX_NAME_BYTES)
        return error_set(parser->err, "a key must have at most %d bytes", MAX_NAME_BYTES);
    for (char *c = key; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    snprintf(for_inih, room, "%s=\n", key);
    return true;
}

static char *next_line(char *for_inih, int room, void *stream)
{
    struct parser *parser = stream;
    char *line = parser->failed ? NULL : string_next_line(&parser->rest);
    if (!line)
        return NULL;
    parser->line++;

    line = string_trim(line);
    parser->section_is_new |= *line == '[';
    if (!*line || strchr(";#", *line))
        snprintf(for_inih, (size_t)room, "\n");
    else if (*line == '[')
        parser->failed = !prepare_section(line, for_inih, (size_t)room, parser->err);
    else
        parser->failed = !prepare_entry(parser, line, for_inih, (size_t)room);
    return parser->failed ? NULL : for_inih;
}

static int take_entry(void *stream, const char *section, const char *key, const char *empty_value)
{
    (void)empty_value;
    struct parser *parser = stream;
    const struct ini_entry entry = {section, key, parser->held_value, parser->line, parser->section_is_new};
    parser->section_is_new = false;
    parser->failed = !parser->handle(parser->context, &entry, parser->err);
    return !parser->failed;
}

bool ini_file_parse(const struct resource *file, ini_entry_handler *handle, void *context, struct error *err)
{
    char *copy = strdup(file->content);
    if (!copy)
        return error_no_memory(err);
    struct parser parser = {.rest = copy, .handle = handle, .context = context, .err = err};
    const int bad_line = ini_parse_stream(next_line, &parser, take_entry, &parser);
    free(copy);
    if (parser.failed) {
        error_prefix(err, "%s:%u: ", file->origin, parser.line);
        return false;
    }
    return bad_line == 0 || error_set(err, "%s:%d: expected `key = value` or `[section]`", file->origin, bad_line);
}
