/* The description of a terminal that is built in, for a TERM that this machine does not know. */
#pragma once

#define FALLBACK_TERMINAL "gpuscope"

/* As the variable TERMINFO takes it. */
extern const char fallback_terminfo[];
