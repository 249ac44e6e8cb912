#include <stdio.h>

#include "console.h"

#define ROW "%-19s %-5s %-6s %-19s %-58s %s\n"

static void print_table(void)
{
    trowel_format format;
    printf(ROW, "FORMAT", "READ", "WRITE", "EVIDENCE", "WHAT IT IS", "GAME");
    for (size_t i = 0; trowel_get_format(i, &format); i++)
        printf(ROW, format.name, format.reads ? "yes" : "no", format.writes ? "yes" : "no",
               format.evidence, format.title, format.game);
    puts("\nWhat the evidence leaves out:");
    for (size_t i = 0; trowel_get_format(i, &format); i++) {
        if (format.caveat)
            printf("%-19s %s\n", format.name, format.caveat);
    }
}

static int run(invocation *call)
{
    console out;
    console_begin(&out, call);
    trowel_format format;
    for (size_t i = 0; out.is_json && trowel_get_format(i, &format); i++)
        lines_put_format(&out.lines, &format);
    if (!out.is_json)
        print_table();
    return console_end(&out);
}

const command formats_command = {
    .name = "formats",
    .usage = "",
    .summary = "List the formats, and the evidence that each is read rightly.",
    .example = "--json",
    .run = run,
};
