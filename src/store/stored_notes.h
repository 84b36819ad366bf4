/* A profile's notes in a library. */
#pragma once

#include "profile/notes.h"
#include "store/archive.h"

/* Writes them, or reads them into an empty list. */
void archive_notes(struct archive *archive, struct notes *notes);
