#pragma once

/* A new string: the C++ name that `name` encodes, or a copy if it encodes none. NULL when memory runs out. */
char *demangle(const char *name);
