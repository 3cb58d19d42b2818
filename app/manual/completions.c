/* Shell completions for bash, zsh and fish, from the commands' option tables. */
#include "app/commands/commands.h"
#include "app/manual/manual.h"
#include "app/options/groups.h"
#include "base/memory.h"
#include "scenes/staging/framing.h"

#include <stdio.h>
#include <string.h>

static void for_each_option(const app_command *command,
                            void (*print)(const app_command *command, const app_option *option))
{
    app_group group;
    for (size_t i = 0; (group = app_group_get(command, i)).title; i++)
        for (const app_option *option = group.options; option->name; option++)
            if (app_option_applies(command, option))
                print(command, option);
    print(command, &(app_option){.name = "help", .help = "Show the options."});
}

static bool has_choices(const app_option *option)
{
    return option->value && strchr(option->value, '|');
}

static bool takes_path(const app_option *option)
{
    return option->value && (strstr(option->value, "FILE") || strstr(option->value, "DIR"));
}

static void print_choices(const app_option *option)
{
    static const char *const sides[] = {GN_SIDE_NAMES};
    if (option->type == APP_VIEW)
        for (size_t i = 0; i < GN_COUNT(sides); i++)
            printf("%s%s", i ? " " : "", sides[i]);
    else
        for (const char *c = option->value; *c; c++)
            putchar(*c == '|' ? ' ' : *c);
}

static void print_example_names(const app_command *command)
{
    for (size_t i = 0; command->draws && gn_example_get(i); i++)
        printf("%s%s", i ? " " : "", gn_example_get(i)->name);
}

/* The first sentence, fit to stand between single quotes and zsh's brackets. */
static void print_hint(const char *text)
{
    for (; *text && !(text[0] == '.' && (text[1] == ' ' || !text[1])); text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else if (!strchr("[]\\", *text))
            putchar(*text);
    }
}

/* ---- bash ---- */

static void print_bash_name(const app_command *command, const app_option *option)
{
    (void)command;
    printf(" --%s", option->name);
}

static void print_bash_values(const app_command *command, const app_option *option)
{
    (void)command;
    if (!option->value)
        return;
    printf("        --%s", option->name);
    if (option->letter)
        printf("|-%c", option->letter);
    fputs(") words='", stdout);
    if (has_choices(option))
        print_choices(option);
    printf("' files=%s ;;\n", takes_path(option) ? "yes" : "");
}

void app_print_bash_completion(void)
{
    puts("_gnomon() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    local words='' options='--help --version' files=''\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    [[ $current == = ]] && current=''\n"
         "    case $COMP_CWORD:${COMP_WORDS[1]} in");
    fputs("    1:*) words='", stdout);
    for (const app_command *const *command = app_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("' ;;");
    for (const app_command *const *command = app_commands; *command; command++) {
        printf("    *:%s)\n        options='", (*command)->name);
        for_each_option(*command, print_bash_name);
        puts("'\n        case $previous in");
        for_each_option(*command, print_bash_values);
        fputs("        *) words='", stdout);
        print_example_names(*command);
        puts("' files=yes ;;\n        esac ;;");
    }
    puts("    esac\n"
         "    [[ $current == -* ]] && words=$options files=''\n"
         "    mapfile -t COMPREPLY < <(\n"
         "        compgen -W \"$words\" -- \"$current\"\n"
         "        [[ $files ]] && compgen -f -- \"$current\"\n"
         "    )\n"
         "}\n"
         "complete -o filenames -F _gnomon gnomon");
}

/* ---- zsh ---- */

static void print_zsh_spelling(const app_option *option, const char *spelling)
{
    printf("        '%s%s[", option->type == APP_LIST ? "*" : "", spelling);
    print_hint(option->help);
    putchar(']');
    if (option->value)
        printf(":%s:%s", option->value, takes_path(option) ? "_files" : "");
    if (has_choices(option)) {
        putchar('(');
        print_choices(option);
        putchar(')');
    }
    puts("' \\");
}

static void print_zsh_option(const app_command *command, const app_option *option)
{
    (void)command;
    char spelling[64];
    snprintf(spelling, sizeof spelling, "--%s%s", option->name, option->value ? "=" : "");
    print_zsh_spelling(option, spelling);
    if (option->letter)
        print_zsh_spelling(option, (char[]){'-', option->letter, '\0'});
}

void app_print_zsh_completion(void)
{
    puts("#compdef gnomon\n\nlocal -a verbs=(");
    for (const app_command *const *command = app_commands; *command; command++) {
        printf("    '%s:", (*command)->name);
        print_hint((*command)->summary);
        puts("'");
    }
    puts(")\nif ((CURRENT == 2)); then\n    _describe command verbs\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (const app_command *const *command = app_commands; *command; command++) {
        printf("%s)\n    _arguments -S \\\n", (*command)->name);
        for_each_option(*command, print_zsh_option);
        fputs("        '*:input:{_files; compadd -- ", stdout);
        print_example_names(*command);
        puts("}' ;;");
    }
    puts("esac");
}

/* ---- fish ---- */

static void print_fish_start(const app_command *command)
{
    printf("complete -c gnomon -n '__fish_seen_subcommand_from %s'", command->name);
}

static void print_fish_option(const app_command *command, const app_option *option)
{
    print_fish_start(command);
    printf(" -l %s", option->name);
    if (option->letter)
        printf(" -s %c", option->letter);
    if (option->value)
        fputs(takes_path(option) ? " -r" : " -x", stdout);
    if (has_choices(option)) {
        fputs(" -a '", stdout);
        print_choices(option);
        putchar('\'');
    }
    fputs(" -d '", stdout);
    print_hint(option->help);
    puts("'");
}

void app_print_fish_completion(void)
{
    for (const app_command *const *command = app_commands; *command; command++) {
        printf("complete -c gnomon -n __fish_use_subcommand -f -a %s -d '", (*command)->name);
        print_hint((*command)->summary);
        puts("'");
        for_each_option(*command, print_fish_option);
        print_fish_start(*command);
        fputs(" -a '", stdout);
        print_example_names(*command);
        puts("'");
    }
}
