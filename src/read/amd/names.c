#include "read/amd/names.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "names/demangle.h"

const char *amd_copy_name(const char *spelling)
{
    static const char *const names[][2] = {
        {"copyhosttodevice", "[HIP memcpy Host-to-Device]"},
        {"copydevicetohost", "[HIP memcpy Device-to-Host]"},
        {"copydevicetodevice", "[HIP memcpy Device-to-Device]"},
        {"copyhosttohost", "[HIP memcpy Host-to-Host]"},
        {"copynone", "[HIP memcpy]"},
        {"async-copy", "[HIP memcpy]"},
        {"fillbuffer", "[HIP memset]"},
    };
    /* Only the runtime uses these spellings. A kernel of such a name would have parameters, or a different letter
     * case. */
    if (string_starts_with(spelling, "MEMORY_COPY_"))
        spelling += strlen("MEMORY_");
    else if (!string_starts_with(spelling, "Copy") && !string_starts_with(spelling, "Fill") && spelling[0] != 'a')
        return NULL;
    char plain[32];
    size_t length = 0;
    for (; *spelling && length + 1 < sizeof plain; spelling++) {
        if (*spelling != '_')
            plain[length++] = (char)tolower((unsigned char)*spelling);
    }
    const bool has_dimensions = length > 2 && plain[length - 1] == 'd' && isdigit((unsigned char)plain[length - 2]);
    plain[has_dimensions ? length - strlen("2d") : length] = '\0';
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(plain, names[i][0]) == 0)
            return names[i][1];
    }
    return NULL;
}

const char *amd_any_copy_name(const char *spelling)
{
    char prefixed[48];
    snprintf(prefixed, sizeof prefixed, "Copy%s", spelling);
    const char *name = amd_copy_name(spelling) ? amd_copy_name(spelling) : amd_copy_name(prefixed);
    return name ? name : "[HIP memcpy]";
}

char *amd_plain_name(const char *spelling)
{
    static const char *const suffixes[] = {" [clone .kd]", " (.kd)", " (kd)", ".kd"};
    char *copy = string_copy(amd_copy_name(spelling) ? amd_copy_name(spelling) : spelling);
    if (!copy)
        return NULL;
    char *name = string_trim(copy);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (string_ends_with(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
    }
    char *plain = demangle_kernel(name);
    free(copy);
    return plain;
}
