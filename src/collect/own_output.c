#include "collect/own_output.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void write_pattern(const char *name, const char *end, struct text *out)
{
    for (const char *c = name; c < end; c++) {
        const bool is_placeholder = c[0] == '%' && c + 1 < end && c[1] != '%';
        c += c[0] == '%' && c + 1 < end;
        if (is_placeholder && c[0] == 'q' && c[1] == '{' && strchr(c, '}'))
            c = strchr(c, '}');
        if (!is_placeholder && strchr("*?[\\", *c))
            text_add_char(out, '\\');
        text_add_char(out, is_placeholder ? '*' : *c);
    }
}

/* Records the matching files, and returns the last new one as a new string, or NULL. It does not compare times with our
 * clock, since a file server has its own. */
static char *take_matches(struct own_output *output, const char *suffix)
{
    char *pattern = string_printf("%s%s", text_string(&output->stem), suffix);
    char *fresh = NULL;
    glob_t matches = {0};
    for (size_t i = 0, count = pattern && glob(pattern, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0; i < count;
         i++) {
        struct stat status;
        if (stat(matches.gl_pathv[i], &status) != 0 || status.st_size == 0)
            continue;
        const int64_t identity[] = {(int64_t)status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
        const uint32_t known = output->earlier.count;
        uint32_t id = 0;
        if (interner_add(&output->earlier, identity, sizeof identity, &id) && id == known) {
            free(fresh);
            fresh = string_copy(matches.gl_pathv[i]);
        }
    }
    globfree(&matches);
    free(pattern);
    return fresh;
}

void own_output_watch(const char *name, const char *const *suffixes, struct own_output *out)
{
    const char *end = name + strlen(name);
    for (const char *const *suffix = suffixes; *suffix; suffix++)
        end -= string_ends_with(name, *suffix) ? strlen(*suffix) : 0;
    out->suffixes = suffixes;
    write_pattern(name, end, &out->stem);
    for (const char *const *suffix = suffixes; *suffix; suffix++)
        free(take_matches(out, *suffix));
}

bool own_output_offer(struct own_output *output, struct invocation *opening)
{
    char *path = NULL;
    for (const char *const *suffix = output->suffixes; !path && *suffix; suffix++)
        path = take_matches(output, *suffix);
    if (!path)
        return false;
    invocation_add(opening, "%s%s", path[0] == '-' ? "./" : "", path);
    free(path);
    return true;
}

void own_output_free(struct own_output *output)
{
    text_free(&output->stem);
    interner_free(&output->earlier);
}
