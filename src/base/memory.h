/* Whether an allocation has failed, in any thread. A function that can fail says so itself. Others, such as a format's
 * probe or one that words a note, can only come back with less; so whatever hands a result to the user asks here. */
#pragma once

#include <stdbool.h>

/* Returns `memory`, and remembers it if that is NULL. */
void *memory_checked(void *memory);
void memory_note_failure(void);
bool memory_has_run_out(void);
/* For whoever has told the user. */
void memory_forget_failure(void);
