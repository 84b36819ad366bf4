#define NCURSES_WIDECHAR 1

#include "terminal/events.h"

#include <curses.h>
#include <locale.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "terminal/keys.h"

enum { MAX_MOUSE_EVENTS = 8 };

/* Not yet handed on, newest first. */
static struct {
    struct event list[MAX_MOUSE_EVENTS];
    size_t count;
} waiting;

static struct event key_event(uint32_t key)
{
    return (struct event){.kind = EVENT_KEY, .key = key};
}

/* Curses announces mouse events that arrive together once, and hands them over newest first. */
static struct event mouse_event(void)
{
    for (MEVENT mouse; waiting.count < MAX_MOUSE_EVENTS && getmouse(&mouse) == OK;) {
        struct event event = {.x = mouse.x, .y = mouse.y};
        if (mouse.bstate & BUTTON1_PRESSED)
            event.kind = EVENT_CLICK;
        else if (mouse.bstate & BUTTON1_RELEASED)
            event.kind = EVENT_RELEASE;
        else if (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
            event.kind = mouse.bstate & BUTTON4_PRESSED ? EVENT_WHEEL_UP : EVENT_WHEEL_DOWN;
        if (event.kind != EVENT_NONE)
            waiting.list[waiting.count++] = event;
    }
    return waiting.count > 0 ? waiting.list[--waiting.count] : (struct event){.kind = EVENT_NONE};
}

static struct event function_key_event(wint_t code)
{
    static const struct {
        wint_t curses;
        uint32_t ours;
    } keys[] = {
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_ENTER, PRESS_ENTER},
        {KEY_F(1), PRESS_F1},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].curses == code)
            return key_event(keys[i].ours);
    }
    return code == KEY_MOUSE ? mouse_event() : (struct event){.kind = EVENT_NONE};
}

/* After an Escape that curses made nothing of. The terminal may not be what TERM says, so the common spellings of
 * cursor keys are taken here, and any other sequence is dropped whole: its letters must not act as commands. */
static struct event escape_event(void)
{
    static const struct {
        const char *tail;
        uint32_t key;
    } keys[] = {
        {"A", PRESS_UP},       {"B", PRESS_DOWN},       {"C", PRESS_RIGHT},   {"D", PRESS_LEFT},     {"H", PRESS_HOME},
        {"F", PRESS_END},      {"1~", PRESS_HOME},      {"7~", PRESS_HOME},   {"4~", PRESS_END},     {"8~", PRESS_END},
        {"5~", PRESS_PAGE_UP}, {"6~", PRESS_PAGE_DOWN}, {"3~", PRESS_DELETE}, {"Z", PRESS_BACK_TAB},
    };
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return key_event(PRESS_ESCAPE);
    }
    const int opener = next;
    char tail[24] = "";
    for (size_t length = 0; length + 1 < sizeof tail && (next = getch()) != ERR;) {
        tail[length++] = (char)next;
        if (next >= '@')
            break;
    }
    /* An old mouse report has three more bytes, and the Linux console's function keys have one. */
    int left = strcmp(tail, "[") == 0 ? 1 : 0;
    if (opener == '[' && strcmp(tail, "M") == 0)
        left = 3;
    for (; left > 0; left--)
        getch();
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(keys[i].tail, tail) == 0)
            return key_event(keys[i].key);
    }
    return (struct event){.kind = EVENT_NONE};
}

/* Like get_wch, which in the C locale drops all but ASCII. Names are UTF-8, so there keys are taken to be too. */
static int read_character(wint_t *code)
{
    if (strcmp(setlocale(LC_CTYPE, NULL), "C") != 0)
        return get_wch(code);
    const int first = getch();
    *code = (wint_t)first;
    if (first == ERR)
        return ERR;
    if (first < 0x80 || first > UINT8_MAX)
        return first > UINT8_MAX ? KEY_CODE_YES : OK;
    char bytes[UTF8_MAX_BYTES + 1] = {(char)first};
    for (int i = 1; i <= (first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0); i++)
        bytes[i] = (char)getch();
    *code = utf8_next(&(const char *){bytes});
    return OK;
}

bool events_read(struct event *event)
{
    if (waiting.count > 0) {
        *event = waiting.list[--waiting.count];
        return true;
    }
    wint_t code = 0;
    const int kind = read_character(&code);
    if (kind == KEY_CODE_YES)
        *event = function_key_event(code);
    else if (kind == OK && code == PRESS_ESCAPE)
        *event = escape_event();
    else if (kind == OK && code == '\r')
        *event = key_event(PRESS_ENTER);
    else if (kind == OK)
        *event = key_event(code == '\b' ? PRESS_BACKSPACE : code);
    return kind != ERR;
}

void events_forget(void)
{
    waiting.count = 0;
}
