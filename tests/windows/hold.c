// hold FILE: keeps a file open, as a viewer or an emulator does, until its input ends.

#include <stdio.h>

int main(int count, char **arguments)
{
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file)
        return 1;
    puts("held");
    fflush(stdout);
    getchar();
    return fclose(file);
}
