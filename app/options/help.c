#include "app/options/help.h"

#include "app/options/groups.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 80, HELP_COLUMN = 27 };

/* Fills lines from the cursor, which is at `indent`. A newline starts a paragraph. */
static void print_wrapped(const char *text, int indent)
{
    int column = indent;
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = printf("\n\n%*s", indent, "") - 2;
        text += *text != '\0';
    }
    putchar('\n');
}

static void print_option(const app_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(option->help, HELP_COLUMN);
}

void app_print_help(const app_command *command)
{
    printf("Usage: gnomon %s [OPTION...]%s%s\n\n%s\n", command->name, *command->operands ? " " : "",
           command->operands, command->summary);
    if (command->details) {
        putchar('\n');
        print_wrapped(command->details, 0);
    }
    app_group group;
    for (size_t i = 0; (group = app_group_get(command, i)).title; i++) {
        printf("\n%s:\n", group.title);
        for (const app_option *option = group.options; option->name; option++)
            if (app_option_applies(command, option))
                print_option(option);
    }
}
