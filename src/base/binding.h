/* A key of the explorer, as a view or a filter declares it. */
#pragma once

struct binding {
    char key;          /* 0 for none */
    const char *help;  /* NULL to share the line of the key before it in the help */
    const char *brief; /* a word for the bottom line, or NULL */
    int brief_rank;    /* on a narrow screen, the highest rank is dropped first */
};
