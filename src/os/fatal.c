#include "os/fatal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "base/utf8.h"
#include "os/temporary.h"

static void (*_Atomic rescue_terminal)(void);

void fatal_set_rescue(void (*rescue)(void))
{
    rescue_terminal = rescue;
}

void fatal(const char *message)
{
    static pthread_mutex_t only_once = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&only_once);
    void (*const rescue)(void) = rescue_terminal;
    if (rescue)
        rescue();
    temporary_abandon_all();
    struct text line = {0};
    utf8_add_printable(&line, message, false);
    fprintf(stderr, "gpuscope: %s\n", text_string(&line));
    _exit(EXIT_FAILURE);
}
