/* Identifies, by its content, the file that an export would overwrite. */
#pragma once

/* Starts the result.csv of `gpuscope report`. */
#define REPORT_HEADING "Model_Engine,Category,Instances,Name,Elapsed Time (sec)\n"

enum occupant {
    OCCUPANT_OTHER, /* an earlier export, or any other text */
    OCCUPANT_LIBRARY,
    OCCUPANT_PROFILE,
    OCCUPANT_PART,   /* of a profile that is a folder */
    OCCUPANT_OPAQUE, /* unreadable, or binary and of no known format: it may be a profile */
};

/* `path` is a regular file, which may be compressed. */
enum occupant occupant_of(const char *path);
