/* libFuzzer's entry points. scripts/fuzz names the target in FUZZ_TARGET, and starts this in an empty folder. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "base/utf8.h"
#include "fuzz/fuzz.h"
#include "os/paths.h"

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_target *target;
    if (!target) {
        const char *name = getenv("FUZZ_TARGET");
        target = fuzz_find_target(name ? name : "");
        insist(target);
        utf8_use_locale();
        /* Left by a run that found something. */
        path_remove_flat_folder("folder");
        path_remove_flat_folder("panels");
    }
    target(data, size);
    return 0;
}

/* A number at the edge of its type reaches no new code, so libFuzzer would seldom arrive at one by itself. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const extremes[] = {"0",
                                           "-1",
                                           "4294967295",
                                           "4294967296",
                                           "9223372036854775",
                                           "-9223372036854775",
                                           "4611686018427387904",
                                           "9223372036854775807",
                                           "-9223372036854775807",
                                           "-9223372036854775808",
                                           "1e308",
                                           "1e-308"};
    struct random random = {seed};
    size_t first = size > 0 && random_next(&random) % 3 == 0 ? random_next(&random) % size : size;
    while (first < size &&
           (!isdigit(data[first]) || (first > 0 && (isalnum(data[first - 1]) || data[first - 1] == '_'))))
        first++;
    size_t end = first;
    while (end < size && (isdigit(data[end]) || data[end] == '.'))
        end++;
    const char *extreme = extremes[random_next(&random) % COUNT_OF(extremes)];
    const size_t length = strlen(extreme);
    if (first == size || size - (end - first) + length > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + first + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[first + i] = (uint8_t)extreme[i];
    return size - (end - first) + length;
}
// NOLINTEND(readability-identifier-naming)
