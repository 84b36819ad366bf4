#include "config/resource.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/interner.h"
#include "base/list.h"
#include "base/text.h"
#include "format/source.h"
#include "os/folder.h"
#include "os/paths.h"

#define SUFFIX ".ini"
#define NO_WHOLE_SETS "metrics/ parts/ operators/ gpus/ findings/" /* folders under rules */

static bool fill(struct resource *out, struct resource loaded, struct error *err)
{
    if (!loaded.origin || !loaded.content) {
        resource_free(&loaded);
        return error_no_memory(err);
    }
    *out = loaded;
    return true;
}

/* Rules are read more than once, and `--rules <(...)` can be read only once. The first reading is on the main thread,
 * before there are others. */
static struct resource piped;

static bool load_file(const char *path, struct resource *out, struct error *err)
{
    if (piped.origin && strcmp(piped.origin, path) == 0)
        return fill(out, (struct resource){string_copy(path), string_copy(piped.content), false}, err);
    char *content = NULL;
    if (!source_read_text(path, &content, err)) {
        error_prefix(err, "%s: ", path);
        return false;
    }
    struct error ignored;
    if (!piped.origin && !path_can_be_reread(path))
        fill(&piped, (struct resource){string_copy(path), string_copy(content), false}, &ignored);
    return fill(out, (struct resource){string_copy(path), content, false}, err);
}

struct name {
    char text[128];
};

/* "default" or "vllm/llama"; "" for a file of another kind. */
static struct name name_of(const struct builtin_file *file, const char *kind)
{
    struct name name = {""};
    const char *group = string_starts_with(file->kind, kind) ? file->kind + strlen(kind) : NULL;
    if (group && (!*group || *group == '/'))
        snprintf(name.text, sizeof name.text, "%s%s%s", group + (*group == '/'), *group ? "/" : "", file->name);
    return name;
}

static const struct builtin_file *find_builtin(const char *kind, const char *name)
{
    for (const struct builtin_file *file = builtin_files; *name && file->kind; file++) {
        if (strcasecmp(name_of(file, kind).text, name) == 0)
            return file;
    }
    return NULL;
}

/* A new string: the user's own file of that name. NULL if there is none. */
static char *find_users(const char *kind, const char *name)
{
    char *folder = path_in_user_folder(FOLDER_CONFIG, kind);
    char *path = folder ? string_printf("%s/%s" SUFFIX, folder, name) : NULL;
    free(folder);
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

bool resource_exists(const char *kind, const char *wanted)
{
    char *path = find_users(kind, wanted);
    const bool exists = path || find_builtin(kind, wanted) || access(wanted, F_OK) == 0;
    free(path);
    return exists;
}

bool resource_load_builtin(const char *kind, const char *name, struct resource *out, struct error *err)
{
    const struct builtin_file *file = find_builtin(kind, name);
    if (file)
        return fill(
            out,
            (struct resource){string_printf("%s" SUFFIX, name_of(file, kind).text), string_copy(file->content), true},
            err);
    struct text known = {0};
    resource_list(kind, ", ", &known);
    error_write(err, "%s: no such file, and not among the %s (%s)", name, kind, text_string(&known));
    text_free(&known);
    return false;
}

bool resource_is_path(const char *wanted)
{
    const char *slash = strchr(wanted, '/');
    const bool is_of_a_group =
        slash && isalnum((unsigned char)*wanted) && slash[1] && !strchr(slash + 1, '/') && access(wanted, F_OK) != 0;
    return (slash && !is_of_a_group) || name_find_ending(wanted, SUFFIX);
}

bool resource_load(const char *kind, const char *wanted, struct resource *out, struct error *err)
{
    if (resource_is_path(wanted))
        return load_file(wanted, out, err);
    char *path = find_users(kind, wanted);
    bool ok = false;
    if (path)
        ok = load_file(path, out, err);
    else if (strpbrk(wanted, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") && path_can_be_reread(wanted))
        ok = load_file(wanted, out, err); /* a file called Default is not the built-in set */
    else
        ok =
            resource_load_builtin(kind, wanted, out, err) || (access(wanted, F_OK) == 0 && load_file(wanted, out, err));
    free(path);
    return ok;
}

void resource_free(struct resource *resource)
{
    free(resource->origin);
    free(resource->content);
    *resource = (struct resource){0};
}

static bool add_users_names(const char *kind, struct interner *names)
{
    bool ok = true;
    uint32_t id = 0;
    char *path = path_in_user_folder(FOLDER_CONFIG, kind);
    DIR *folder = path ? opendir(path) : NULL;
    free(path);
    if (!folder)
        return ok;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (entry->d_name[0] != '.' && string_ends_with(entry->d_name, SUFFIX))
            ok = ok && interner_add(names, entry->d_name, strlen(entry->d_name) - strlen(SUFFIX), &id);
    }
    closedir(folder);
    return ok;
}

bool resource_has_users_files(const char *kind)
{
    struct interner names = {0};
    const bool has_any = !add_users_names(kind, &names) || names.count > 0;
    interner_free(&names);
    return has_any;
}

bool resource_names(const char *kind, struct interner *names)
{
    bool ok = true;
    uint32_t id = 0;
    for (const struct builtin_file *file = builtin_files; file->kind; file++) {
        const struct name name = name_of(file, kind);
        if (*name.text && !list_has(NO_WHOLE_SETS, " ", name.text, strcspn(name.text, "/") + 1))
            ok = ok && interner_add(names, name.text, strlen(name.text), &id);
    }
    return ok && add_users_names(kind, names);
}

void resource_join_names(const struct interner *names, const char *separator, struct text *out)
{
    uint32_t *sorted = interner_sorted(names);
    out->failed |= !sorted;
    for (uint32_t i = 0; sorted && i < names->count; i++) {
        text_add(out, i > 0 ? separator : "");
        text_add(out, interner_key(names, sorted[i]));
    }
    free(sorted);
}

void resource_list(const char *kind, const char *separator, struct text *out)
{
    struct interner names = {0};
    out->failed |= !resource_names(kind, &names);
    resource_join_names(&names, separator, out);
    interner_free(&names);
}

bool resource_each(const char *kind, enum resource_order order, resource_visitor *visit, void *context,
                   struct error *err)
{
    struct interner names = {0};
    uint32_t *sorted = resource_names(kind, &names) ? interner_sorted(&names) : NULL;
    bool ok = sorted || error_no_memory(err);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; ok && i < names.count; i++) {
            const char *name = interner_key(&names, sorted[i]);
            struct resource file = {0};
            if ((find_builtin(kind, name) != NULL) == (pass == (order == BUILT_IN_FIRST ? 0 : 1)))
                ok = resource_load(kind, name, &file, err) && visit(context, name, &file, err);
            resource_free(&file);
        }
    }
    free(sorted);
    interner_free(&names);
    return ok;
}
