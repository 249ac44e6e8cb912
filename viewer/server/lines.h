// What the library tells a listener, as the JSON Lines that `--json` prints too.

#ifndef VIEWER_LINES_H
#define VIEWER_LINES_H

#include "reply.h"

// Fills in the reply's listener.
void listen_for_lines(reply *out);

#endif
