/* For the rare failure that no caller can be told of, where going on would give wrong figures. */
#pragma once

/* `rescue` gives the terminal back, and may be NULL. */
void fatal_set_rescue(void (*rescue)(void));
/* From any thread. Removes the temporary files, prints the message, and ends the program with status 1. */
_Noreturn void fatal(const char *message);
