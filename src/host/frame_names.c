#include "host/frame_names.h"

#include <ctype.h>
#include <string.h>

#define MODULE_PREFIX "nn.Module: "
/* The hooks of vLLM and SGLang label a range with a dictionary, which starts with the module's dotted name. */
#define HOOK_PREFIX "{'Module': '"

bool frame_is_module(const char *name)
{
    return (string_starts_with(name, MODULE_PREFIX) && name[strlen(MODULE_PREFIX)]) ||
           (string_starts_with(name, HOOK_PREFIX) && strcspn(name + strlen(HOOK_PREFIX), "'") > 0);
}

/* From "layers.3.fc1" to "layers.N.fc1". */
static void fold_indexes(const char *name, const char *end, struct text *out)
{
    while (name < end) {
        const size_t length = strcspn(name, ".'");
        if (length > 0 && strspn(name, "0123456789") == length)
            text_add_char(out, 'N');
        else
            text_append(out, name, length);
        name += length;
        if (name < end)
            text_add_char(out, *name++);
    }
}

void frame_name_module(const char *name, struct text *layer, struct text *class_name)
{
    text_truncate(layer, 0);
    text_truncate(class_name, 0);
    if (string_starts_with(name, HOOK_PREFIX)) {
        name += strlen(HOOK_PREFIX);
        text_append(layer, name, strcspn(name, "'"));
        fold_indexes(name, name + strcspn(name, "'"), class_name);
        return;
    }
    name += strlen(MODULE_PREFIX);
    const size_t length = strlen(name);
    size_t digits = length;
    while (digits > 0 && isdigit((unsigned char)name[digits - 1]))
        digits--;
    text_add(layer, name);
    text_append(class_name, name, digits > 1 && digits < length && name[digits - 1] == '_' ? digits - 1 : length);
}

bool frame_name_forward_file(const char *name, const char *caller, struct text *out)
{
    if (!string_ends_with(name, "): forward") || !strstr(caller, "module.py(") ||
        !(string_ends_with(caller, "): _call_impl") || string_ends_with(caller, "): __call__")))
        return false;
    const char *end = strrchr(name, '(');
    const char *file = end;
    while (file && file > name && file[-1] != '/' && file[-1] != '\\')
        file--;
    if (file != end)
        text_append(out, file, (size_t)(end - file));
    return file != end;
}

/* PyTorch cuts the folders of sys.path off a file's name, but its stacks of 2021 have them. */
static bool is_in_package(const char *name, const char *package)
{
    for (const char *at = name; (at = strstr(at, package)); at++) {
        const bool is_installed =
            at - name >= (ptrdiff_t)strlen("-packages/") && string_starts_with(at - strlen("-packages/"), "-packages/");
        if (at == name || is_installed)
            return true;
    }
    return false;
}

bool frame_is_own_line(const char *name)
{
    /* JAX writes "file.py:12 function". */
    return (strstr(name, "): ") || strstr(name, ".py:")) && !string_starts_with(name, "<built-in") &&
           !string_starts_with(name, "<frozen ") && !is_in_package(name, "torch/") && !is_in_package(name, "triton/");
}
