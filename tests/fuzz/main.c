/* libFuzzer's entry points. scripts/fuzz names the target in FUZZ_TARGET, and starts this in an empty folder. */
#include <stdlib.h>

#include "base/paths.h"
#include "base/utf8.h"
#include "fuzz/fuzz.h"

// NOLINTBEGIN(readability-identifier-naming): the name is libFuzzer's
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
// NOLINTEND(readability-identifier-naming)
