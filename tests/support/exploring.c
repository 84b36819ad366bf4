#include "support/exploring.h"

struct pty_session session;

int exploring_leave(void **state)
{
    pty_free(&session);
    return sandbox_leave(state);
}

void explore_words(const char *file, int line, int columns, int rows, const char *const *words)
{
    pty_free(&session);
    pty_start(&session, columns, rows, words);
    if (!pty_wait_for(&session, "q quit"))
        test_fail(file, line, "the explorer did not open:\n%s", text_string(&session.screen));
}

void click_on(const char *part, int button)
{
    int x = 0;
    int y = 0;
    see(part);
    pty_locate(&session, part, &x, &y);
    pty_click(&session, button, x, y);
}

VTermScreenCell cell_of(const char *part)
{
    int x = 0;
    int y = 0;
    see(part);
    pty_locate(&session, part, &x, &y);
    return pty_cell(&session, x, y);
}

const char *export_as(const char *name)
{
    press(formatted("e" CTRL_U "%s" ENTER, name));
    see(formatted(" to %s", name));
    return read_whole_file(name);
}

void quit(void)
{
    press("q");
    assert_int_equal(pty_wait_for_exit(&session), 0);
}
