#include "support/pty_session.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/utf8.h"
#include "support/process.h"

#define PATIENCE_NS INT64_C(20000000000)

void pty_start(struct pty_session *session, int columns, int rows, const char *const *words)
{
    *session = (struct pty_session){.columns = columns, .rows = rows};
    const struct winsize size = {.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns};
    session->child = forkpty(&session->fd, NULL, NULL, &size);
    if (session->child == 0) {
        process_reset_signals();
        process_exec(words);
    }
    if (session->child < 0)
        harness_abort("forkpty");
    session->terminal = vterm_new(rows, columns);
    vterm_set_utf8(session->terminal, 1);
    vterm_screen_enable_altscreen(vterm_obtain_screen(session->terminal), 1);
    vterm_screen_reset(vterm_obtain_screen(session->terminal), 1);
}

void pty_send(struct pty_session *session, const char *keys)
{
    if (write(session->fd, keys, strlen(keys)) != (ssize_t)strlen(keys))
        harness_abort("write to the terminal");
}

void pty_click(struct pty_session *session, int button, int x, int y)
{
    /* libvterm encodes it in whichever way the program asked for. */
    char report[64] = "";
    vterm_output_read(session->terminal, report, sizeof report);
    vterm_mouse_move(session->terminal, y, x, VTERM_MOD_NONE);
    vterm_mouse_button(session->terminal, button, true, VTERM_MOD_NONE);
    if (button <= 3)
        vterm_mouse_button(session->terminal, button, false, VTERM_MOD_NONE);
    report[vterm_output_read(session->terminal, report, sizeof report - 1)] = '\0';
    pty_send(session, report);
}

void pty_hang_up(struct pty_session *session)
{
    close(session->fd);
    session->fd = -1;
}

void pty_resize(struct pty_session *session, int columns, int rows)
{
    session->columns = columns;
    session->rows = rows;
    vterm_set_size(session->terminal, rows, columns);
    const struct winsize size = {.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns};
    ioctl(session->fd, TIOCSWINSZ, &size);
}

VTermScreenCell pty_cell(const struct pty_session *session, int x, int y)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(vterm_obtain_screen(session->terminal), (VTermPos){y, x}, &cell);
    return cell;
}

static void read_screen(struct pty_session *session)
{
    text_truncate(&session->screen, 0);
    for (int y = 0; y < session->rows; y++) {
        char line[4096];
        const VTermRect row = {y, y + 1, 0, session->columns};
        text_append(&session->screen, line,
                    vterm_screen_get_text(vterm_obtain_screen(session->terminal), line, sizeof line, row));
        text_add_char(&session->screen, '\n');
    }
}

/* How much of the output is whole characters: libvterm 0.1 spoils one that arrives in two parts. */
static size_t whole_length(const struct text *received)
{
    size_t length = received->length;
    while (length > 0 && received->data[length - 1] & 0x80) {
        if ((received->data[--length] & 0xc0) == 0xc0) {
            const char *last = received->data + length;
            return utf8_next(&last) == UTF8_REPLACEMENT && last == received->data + length + 1 ? length
                                                                                               : received->length;
        }
    }
    return received->length;
}

bool pty_pump(struct pty_session *session, int timeout_ms)
{
    char bytes[65536];
    const size_t fed = whole_length(&session->received);
    const size_t before = session->received.length;
    struct pollfd waited = {session->fd, POLLIN, 0};
    for (ssize_t count = 0; poll(&waited, 1, timeout_ms) > 0 && (count = read(session->fd, bytes, sizeof bytes)) > 0;
         timeout_ms = 0)
        text_append(&session->received, bytes, (size_t)count);
    if (session->received.length == before)
        return false;
    vterm_input_write(session->terminal, session->received.data + fed, whole_length(&session->received) - fed);
    read_screen(session);
    return true;
}

static bool has_hung_up(const struct pty_session *session)
{
    struct pollfd waited = {session->fd, POLLIN, 0};
    return poll(&waited, 1, 0) > 0 && waited.revents & POLLHUP;
}

bool pty_wait_until(struct pty_session *session, screen_condition *holds, const void *context)
{
    const int64_t deadline = clock_now_ns() + PATIENCE_NS;
    while (!holds(text_string(&session->screen), context)) {
        const bool was_over = has_hung_up(session);
        if ((!pty_pump(session, 100) && was_over) || clock_now_ns() > deadline)
            return false;
    }
    return true;
}

static bool contains(const char *screen, const void *text)
{
    return strstr(screen, text) != NULL;
}

static bool lacks(const char *screen, const void *text)
{
    return !contains(screen, text);
}

bool pty_wait_for(struct pty_session *session, const char *text)
{
    return pty_wait_until(session, contains, text);
}

bool pty_wait_for_absence(struct pty_session *session, const char *text)
{
    return pty_wait_until(session, lacks, text);
}

static bool has_unread_keys(const struct pty_session *session)
{
    char name[64];
    if (ptsname_r(session->fd, name, sizeof name) != 0)
        harness_abort("ptsname");
    struct pollfd waited = {open(name, O_RDONLY | O_NOCTTY | O_CLOEXEC), POLLIN, 0};
    if (waited.fd < 0)
        harness_abort("open the terminal");
    const bool has_keys = poll(&waited, 1, 0) != 0;
    close(waited.fd);
    return has_keys;
}

/* False unless the thread sleeps. Adds its id and the number of times that it has gone to sleep to `trace`. */
static bool thread_sleeps(const char *status_path, struct text *trace)
{
    FILE *file = fopen(status_path, "r");
    if (!file)
        return false;
    bool sleeps = false;
    for (char line[256]; fgets(line, sizeof line, file);) {
        sleeps |= string_starts_with(line, "State:\tS");
        if (string_starts_with(line, "Pid:") || string_starts_with(line, "voluntary_ctxt_switches:"))
            text_add(trace, line);
    }
    fclose(file);
    return sleeps;
}

static bool all_threads_sleep(pid_t process, struct text *trace)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/status", (int)process);
    glob_t threads = {0};
    bool sleep = glob(pattern, 0, NULL, &threads) == 0;
    for (size_t i = 0; sleep && i < threads.gl_pathc; i++)
        sleep = thread_sleeps(threads.gl_pathv[i], trace);
    globfree(&threads);
    return sleep;
}

/* The threads are not all read at one instant, and one may wake another meanwhile. Two equal readings show that none
 * ran between them. */
static bool is_at_rest(struct pty_session *session)
{
    struct text before = {0};
    struct text after = {0};
    const bool rests = !has_unread_keys(session) && all_threads_sleep(session->child, &before) &&
                       !pty_pump(session, 0) && all_threads_sleep(session->child, &after) &&
                       strcmp(text_string(&before), text_string(&after)) == 0;
    text_free(&before);
    text_free(&after);
    return rests;
}

bool pty_wait_for_rest(struct pty_session *session)
{
    const int64_t deadline = clock_now_ns() + PATIENCE_NS;
    while (!is_at_rest(session)) {
        if ((!pty_pump(session, 1) && has_hung_up(session)) || clock_now_ns() > deadline)
            return false;
    }
    return true;
}

bool pty_locate(const struct pty_session *session, const char *text, int *x, int *y)
{
    const char *at = text_string(&session->screen);
    const char *found = strstr(at, text);
    for (*x = *y = 0; found && at < found;) {
        const bool ends_row = *at == '\n';
        *x += utf8_next_glyph(&at, false).width;
        *x = ends_row ? 0 : *x;
        *y += ends_row;
    }
    return found != NULL;
}

int pty_wait_for_exit(struct pty_session *session)
{
    const int64_t deadline = clock_now_ns() + PATIENCE_NS;
    int status = 0;
    while (waitpid(session->child, &status, WNOHANG) == 0) {
        if (clock_now_ns() > deadline)
            kill(session->child, SIGKILL);
        if (!pty_pump(session, 5))
            usleep(500);
    }
    session->child = 0;
    pty_pump(session, 0);
    return process_status(status);
}

void pty_free(struct pty_session *session)
{
    if (!session->terminal)
        return;
    if (session->child > 0) {
        kill(session->child, SIGKILL);
        waitpid(session->child, NULL, 0);
    }
    if (session->fd >= 0)
        close(session->fd);
    vterm_free(session->terminal);
    text_free(&session->received);
    text_free(&session->screen);
    *session = (struct pty_session){0};
}
