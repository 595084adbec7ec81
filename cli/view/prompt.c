#include "cli/view/prompt.h"
#include "cli/view/view.h"
#include <stdio.h>
#include <string.h>

void lp_prompt_open(lp_prompt *prompt, char sign)
{
    prompt->sign = sign;
    prompt->line[prompt->at = 0] = '\0';
    prompt->recalled = prompt->history.count;
}

void lp_prompt_release(lp_prompt *prompt)
{
    for (size_t i = 0; i < prompt->history.count; i++) free(prompt->history.items[i]);
    free(prompt->history.items);
    lp_names_free(&prompt->choices);
}

static void replace(lp_prompt *prompt, size_t from, size_t to, const char *text)
{
    size_t size = strlen(text), rest = strlen(prompt->line + to) + 1;
    if (from + size + rest > sizeof prompt->line) return;
    memmove(prompt->line + from + size, prompt->line + to, rest);
    memcpy(prompt->line + from, text, size);
    prompt->at = from + size;
}

static size_t character_before(const lp_prompt *prompt)
{
    size_t at = prompt->at;
    while (at && (prompt->line[--at] & 0xc0) == 0x80) {
    }
    return at;
}

static size_t character_after(const lp_prompt *prompt)
{
    size_t at = prompt->at;
    while (prompt->line[at] && (prompt->line[++at] & 0xc0) == 0x80) {
    }
    return at;
}

static size_t start_of_word(const lp_prompt *prompt, size_t at, const char *separators)
{
    while (at && !strchr(separators, prompt->line[at - 1])) at--;
    return at;
}

static void recall(lp_prompt *prompt, int direction)
{
    size_t index = prompt->recalled, count = prompt->history.count;
    do index += (size_t)direction;
    while (index < count && *prompt->history.items[index] != prompt->sign);
    if (index > count) return;
    prompt->recalled = index;
    replace(prompt, 0, strlen(prompt->line), index < count ? prompt->history.items[index] + 1 : "");
}

static void gather_choices(lp_prompt *prompt, lp_completer *complete, void *context)
{
    size_t start = prompt->word_start = start_of_word(prompt, prompt->at, " =,");
    char *before = lp_format("%.*s", (int)start, prompt->line);
    lp_names candidates = {0};
    complete(context, before, &candidates);
    for (size_t i = 0; i < candidates.texts.count; i++)
        if (!strncmp(candidates.texts.items[i], prompt->line + start, prompt->at - start))
            lp_names_number(&prompt->choices, candidates.texts.items[i]);
    lp_names_free(&candidates);
    free(before);
}

static void next_choice(lp_prompt *prompt, lp_completer *complete, void *context)
{
    prompt->choice = prompt->choices.texts.count > 1 ? prompt->choice + 1 : 0;
    if (!prompt->choices.texts.count) gather_choices(prompt, complete, context);
    size_t count = prompt->choices.texts.count;
    if (!count) return;
    prompt->choice %= count;
    replace(prompt, prompt->word_start, prompt->at, prompt->choices.texts.items[prompt->choice]);
    if (count == 1) lp_names_free(&prompt->choices);
}

bool lp_prompt_press(lp_prompt *prompt, int key, lp_completer *complete, void *context)
{
    size_t at = prompt->at, length = strlen(prompt->line);
    if (key != '\t') lp_names_free(&prompt->choices);
    switch (key) {
    case LP_KEY_ENTER:
        if (length) LP_PUSH(prompt->history, lp_format("%c%s", prompt->sign, prompt->line));
        prompt->sign = 0;
        return length > 0;
    case LP_KEY_ESCAPE:
    case LP_CTRL('c'): prompt->sign = 0; break;
    case '\t':
        if (prompt->sign == ':') next_choice(prompt, complete, context);
        break;
    case LP_KEY_UP:
    case LP_CTRL('p'): recall(prompt, -1); break;
    case LP_KEY_DOWN:
    case LP_CTRL('n'): recall(prompt, 1); break;
    case LP_KEY_LEFT: prompt->at = character_before(prompt); break;
    case LP_KEY_RIGHT: prompt->at = character_after(prompt); break;
    case LP_KEY_HOME:
    case LP_CTRL('a'): prompt->at = 0; break;
    case LP_KEY_END:
    case LP_CTRL('e'): prompt->at = length; break;
    case LP_KEY_DELETE: replace(prompt, at, character_after(prompt), ""); break;
    case LP_CTRL('u'): replace(prompt, 0, at, ""); break;
    case LP_CTRL('w'): replace(prompt, start_of_word(prompt, at - (at > 0), " "), at, ""); break;
    case LP_KEY_BACKSPACE:
        if (!length) prompt->sign = 0;
        replace(prompt, character_before(prompt), at, "");
        break;
    default:
        if (key >= ' ' && key < LP_KEY_LEFT) replace(prompt, at, at, (char[]){(char)key, '\0'});
    }
    return false;
}
