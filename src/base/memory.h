/* Records whether any allocation has failed, in any thread. Some functions cannot report a failure, such as a format's
 * probe or one that writes a note, and just return less. So check here before giving a result to the user. */
#pragma once

#include <stdbool.h>

/* Returns `memory`, and remembers it if that is NULL. */
void *memory_checked(void *memory);
void memory_note_failure(void);
/* Returns freed memory to the system. Small pieces are otherwise kept, and large arrays cannot use them. */
void memory_give_back(void);
bool memory_has_run_out(void);
/* Clears the record. Call it once the user has been told. */
void memory_forget_failure(void);
