// convert INPUT FOLDER: the main job, through the library.
//
//     cc convert.c $(pkg-config --cflags --libs trowel) -o convert

#include <stdio.h>
#include <trowel.h>

static void on_output(void *user, const trowel_output *output)
{
    (void)user;
    printf("%s -> %s\n", output->source, output->file);
}

static void on_message(void *user, const trowel_message *message)
{
    (void)user;
    fprintf(stderr, "%s: %s\n", message->path, message->text);
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fputs("usage: convert INPUT FOLDER\n", stderr);
        return 2;
    }
    const char *input = arguments[1];
    trowel_listener listener = {.output = on_output, .message = on_message};
    trowel *session;
    trowel_status status = trowel_open(&session, (trowel_strings){&input, 1}, NULL, &listener);
    if (status == TROWEL_OK)
        status = trowel_convert(session, arguments[2], &listener);
    trowel_close(session);
    return status == TROWEL_OK ? 0 : 1;
}
