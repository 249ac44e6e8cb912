// Without stdio, libbz2 leaves it to us what a failed assertion of its own does.

#include <stdlib.h>

void bz_internal_error(int code);

void bz_internal_error(int code)
{
    (void)code;
    abort();
}
