#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/utf8.h"

/* Lengthens the text and returns the new part, for the caller to fill. */
static char *extend(struct text *text, size_t length)
{
    if (text->failed || !array_reserve(&text->data, &text->capacity, text->length + length + 1, 1)) {
        text->failed = true;
        return NULL;
    }
    char *added = text->data + text->length;
    text->length += length;
    added[length] = '\0';
    return added;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    char *added = extend(text, length);
    if (added)
        memcpy(added, bytes, length);
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_add_terminated(struct text *text, const char *string)
{
    text_append(text, string, strlen(string) + 1);
}

void text_add_char(struct text *text, char c)
{
    text_repeat(text, c, 1);
}

void text_repeat(struct text *text, char c, size_t count)
{
    char *added = extend(text, count);
    if (added)
        memset(added, c, count);
}

void text_printf(struct text *text, const char *format, ...)
{
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0) {
        memory_note_failure();
        text->failed = true;
        return;
    }
    text_append(text, formatted, (size_t)length);
    free(formatted);
}

/* The length of the first glyph of `word`, and whether it shows as what it is. */
static size_t measure_glyph(const char *word, bool *is_shown)
{
    const char *end = word;
    const uint32_t code = utf8_next_glyph(&end, false).code;
    *is_shown = code != UTF8_REPLACEMENT && (code != '?' || *word == '?');
    return (size_t)(end - word);
}

/* As $'...', in which any byte can be spelled. */
static void add_escaped_word(struct text *text, const char *word)
{
    text_add(text, "$'");
    for (bool is_shown = false; *word;) {
        for (const char *end = word + measure_glyph(word, &is_shown); word < end; word++) {
            if (is_shown && *word != '\'' && *word != '\\')
                text_add_char(text, *word);
            else
                text_printf(text, is_shown ? "\\%c" : "\\%03o", (unsigned char)*word);
        }
    }
    text_add_char(text, '\'');
}

void text_add_shell_word(struct text *text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=@%";
    /* zsh takes =NAME for the path of a program. */
    if (word[0] != '\0' && word[0] != '=' && word[strspn(word, plain)] == '\0') {
        text_add(text, word);
        return;
    }
    bool is_shown = true;
    for (const char *at = word; *at && is_shown;)
        at += measure_glyph(at, &is_shown);
    if (!is_shown) {
        add_escaped_word(text, word);
        return;
    }
    text_add_char(text, '\'');
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_add(text, "'\\''");
        else
            text_add_char(text, *c);
    }
    text_add_char(text, '\'');
}

void text_add_shell_option(struct text *text, const char *flag, const char *value)
{
    const bool is_joined = value[0] == '-' && value[1] != '\0';
    text_printf(text, " %s%s", flag, !is_joined ? " " : flag[1] == '-' ? "=" : "");
    text_add_shell_word(text, value);
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

char *text_take(struct text *text)
{
    char *string = NULL;
    if (extend(text, 0)) {
        string = text->data;
        text->data = NULL;
    }
    text_free(text);
    return string;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

char *string_copy(const char *string)
{
    return memory_checked(strdup(string));
}

char *string_copy_part(const char *string, size_t length)
{
    return memory_checked(strndup(string, length));
}

char *string_printf(const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return memory_checked(length < 0 ? NULL : string);
}

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool bytes_start_with(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

size_t string_index(const char *const *strings, size_t count, const char *string)
{
    size_t place = 0;
    while (place < count && strcasecmp(strings[place], string) != 0)
        place++;
    return place;
}

char *string_trim(char *string)
{
    static const char blanks[] = " \t\r\n";
    string += strspn(string, blanks);
    size_t length = strlen(string);
    while (length > 0 && strchr(blanks, string[length - 1]))
        length--;
    string[length] = '\0';
    return string;
}

char *string_next_line(char **rest)
{
    char *line = *rest;
    if (!line || !*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}
