/* Each of these prints one file to standard output, from the commands' tables. */
#pragma once

void app_print_man_page(void);
void app_print_bash_completion(void);
void app_print_zsh_completion(void);
void app_print_fish_completion(void);
