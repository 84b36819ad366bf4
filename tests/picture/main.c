/* Writes the demo's first screen to the standard output as SVG. See scripts/picture. */
#include <stdio.h>
#include <stdlib.h>

#include "picture/svg.h"
#include "support/process.h"
#include "support/pty_session.h"

enum { COLUMNS = 110, ROWS = 34, QUIET_MS = 1000, MOST_CHANGES = 100 };

/* Background jobs fill in parts of the screen, and one that waits on a timer seems to rest. */
static bool wait_until_still(struct pty_session *session)
{
    for (int changes = 0; changes < MOST_CHANGES && pty_wait_for_rest(session); changes++) {
        if (!pty_pump(session, QUIET_MS))
            return true;
    }
    return false;
}

int main(void)
{
    struct pty_session session;
    struct text svg = {0};
    pty_start(&session, COLUMNS, ROWS, WORDS(GPUSCOPE_BINARY, "--demo"));
    const bool is_still = pty_wait_for(&session, "q quit") && wait_until_still(&session);
    if (is_still)
        svg_of_terminal(session.terminal, "gpuscope --demo", &svg);
    else
        fprintf(stderr, "The explorer did not come to rest:\n%s", text_string(&session.screen));
    const bool ok = is_still && !svg.failed && fputs(text_string(&svg), stdout) >= 0 && fflush(stdout) == 0;
    text_free(&svg);
    pty_free(&session);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
