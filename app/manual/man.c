/* The manual page, from the commands' option tables. */
#include "app/commands/commands.h"
#include "app/manual/manual.h"
#include "app/options/groups.h"

#include <stdio.h>

/* As roff text, in which a newline starts a paragraph. */
static void print_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n.PP\n\\&", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else
            putchar(*text);
    }
}

static void print_options(const app_option *options)
{
    for (const app_option *option = options; option->name; option++) {
        fputs(".TP\n\\fB", stdout);
        if (option->letter)
            printf("\\-%c\\fR, \\fB", option->letter);
        fputs("\\-\\-", stdout);
        print_text(option->name);
        printf("\\fR \\fI%s\\fR\n", option->value ? option->value : "");
        print_text(option->help);
        putchar('\n');
    }
}

static void print_command(const app_command *command)
{
    printf(".SS gnomon %s\n", command->name);
    print_text(command->summary);
    if (command->details) {
        fputs("\n.PP\n", stdout);
        print_text(command->details);
    }
    if (command->draws)
        printf("\n.PP\nIt takes the DRAWING OPTIONS below%s.",
               command->unlit ? ", except those of shadows, light, background, shading and lines"
                              : "");
    putchar('\n');
    if (command->options)
        print_options(command->options);
}

void app_print_man_page(void)
{
    printf(".TH GNOMON 1 \"\" \"gnomon %s\"\n.nh\n.ad l\n"
           ".SH NAME\ngnomon \\- " APP_SUMMARY "\n.SH SYNOPSIS\n.nf\n",
           gn_version());
    for (const app_command *const *command = app_commands; *command; command++) {
        printf("\\fBgnomon %s\\fR [OPTION...] ", (*command)->name);
        print_text((*command)->operands);
        putchar('\n');
    }
    puts("\\fBgnomon\\fR [COMMAND] \\-\\-help\n\\fBgnomon\\fR \\-\\-version\n.fi\n.SH COMMANDS");
    for (const app_command *const *command = app_commands; *command; command++)
        print_command(*command);

    puts(".SH DRAWING OPTIONS");
    app_group group;
    for (size_t i = 0; (group = app_group_get(&(app_command){.draws = true}, i)).title; i++) {
        printf(".SS %s\n", group.title);
        print_options(group.options);
    }

    puts(".SH BUILT-IN SCENES");
    for (size_t i = 0; gn_example_get(i); i++) {
        fputs(".TP\n\\fB", stdout);
        print_text(gn_example_get(i)->name);
        fputs("\\fR\n", stdout);
        print_text(gn_example_get(i)->summary);
        putchar('\n');
    }
    puts(".SH EXIT STATUS\n"
         ".TP\n0\nDone.\n"
         ".TP\n1\nThe pictures differ.\n"
         ".TP\n2\nA mistake in the options, or a missing or broken input.\n"
         ".TP\n3\nAny other failure, such as a full disk or too little memory.\n"
         ".SH EXAMPLES\n.nf\n"
         "gnomon render model.glb \\-o model.png\n"
         "gnomon render *.stl \\-\\-up z \\-o \\(aqthumbnails/{name}.png\\(aq\n"
         "gnomon render showcase \\-\\-aov depth=depth.npy \\-\\-metadata frame.json\n"
         "gnomon render part.3mf \\-\\-view top \\-\\-edges \\-\\-section 0,0,1,5 \\-o plan.png\n"
         "gnomon sun house.glb \\-\\-place 48.14,11.58 \\-\\-date 2026\\-12\\-21 \\-o hours.png\n"
         "gnomon explain spot \\-o sheet.png\n.fi");
}
