/* Each key and command. What its screen must hold follows from tests/cli/view/pipeline.h, and is
 * checked without a terminal. The real binary must then show that very screen in tmux. */
#include "tests/cli/view/pipeline.h"
#include "tests/cli/view/tmux.h"
#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *keys;
    const char *shows[4]; /* One that begins with ! must be absent. */
} step;

static const char *plain, *slow;

static void check(const char *screen, const step *done)
{
    for (size_t i = 0; i < LP_COUNT_OF(done->shows) && done->shows[i]; i++) {
        bool absent = *done->shows[i] == '!';
        if (!strstr(screen, done->shows[i] + absent) == absent) continue;
        fprintf(stderr, "%sAfter the keys %s\n", screen, done->keys);
        fail_msg("expected \"%s\"", done->shows[i]);
    }
}

static void play(const char *first, const char *second, const step *steps)
{
    lp_viewer *view = lp_test_open_view(first, second);
    lp_canvas canvas = {.unicode = true, .colour = true};
    lp_tmux_start(lp_test_format("$LONGPOLE view %s %s", first, second ? second : ""));
    lp_tmux_await_screen(lp_test_screen(view, "", &canvas));
    for (const step *next = steps; next->keys; next++) {
        const char *screen = lp_test_screen(view, next->keys, &canvas);
        check(screen, next);
        lp_tmux_type(next->keys);
        lp_tmux_await_screen(screen);
    }
    lp_tmux_type("\033:q\r");
    lp_tmux_await("exit 0\nmodes restored");
    lp_canvas_free(&canvas);
    lp_view_free(view);
}

#define PLAY(first, second, ...) play(first, second, (const step[]){__VA_ARGS__, {0}})

static void the_details_give_fields_assembly_and_source(LP_UNUSED_STATE)
{
    PLAY(plain, NULL,
         {"",
          {"core.fetch at cycle 0 of flow 1", "class=load  address=0x8000", "0x1000  ld r1, [r2]"}},
         {"l", {"at cycle 1 of flow 2", "0x1004  add r3, r1", "kernel  kernel.c:2  b += a;"}},
         {"i", {"!kernel.c", "cache.probe"}});
}

static void a_file_that_is_not_the_recorded_source_is_not_quoted(LP_UNUSED_STATE)
{
    const char *source = lp_test_path("kernel.c"), *recorded = lp_test_read(source, NULL);
    lp_test_write("kernel.c", "secret\nsecret\n");
    PLAY(plain, NULL, {"l", {"kernel.c:2  (not the recorded file", "!secret"}});
    lp_test_write("kernel.c", recorded);
}

static void vim_keys_move_and_zoom(LP_UNUSED_STATE)
{
    /* The plot is 56 columns wide. */
    PLAY(plain, NULL, {"12l2h", {"core.fetch at cycle 10 of flow 11"}},
         {"j", {"core.dispatch at cycle 10 of flow 9", "▸core.dispatch"}},
         {"2jk", {"core.issue at cycle 10 of flow 8"}}, {"L", {"cycle 28 of 2004", "!│20"}},
         {"G", {"cycle 2004 of 2004", "core.issue has no event"}},
         {"\r", {"core.issue at cycle 2002 of flow 2000"}}, {"l", {"no later event in core.issue"}},
         {"gg++", {"4:1", " ld  add mul bne ld  add"}}, {"=", {"1:64", "│1000"}}, {"-", {"1:64"}},
         {"\004", {"▸cache.probe"}}, {"\025\025", {"▸critical_path"}});
}

static void the_end_of_the_transactions_fills_the_screen(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {"tG", {"cycle 2004 of 2004", "\n 1991", "!\n\n"}});
}

static void jumps_take_cycles_times_and_globs(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {":1400\r", {"at cycle 1400 of flow 1401", "700ns"}},
         {":7500ps\r", {"at cycle 15 of flow 16"}}, {":0.25us\r", {"at cycle 500 of"}},
         {":50%\r", {"at cycle 1002 of"}},
         {":*.commit\r", {"core.commit at cycle 1002 of flow 998"}},
         {":cache.*\r", {"▸cache.miss"}}, {":cache.*\r", {"▸cache.fill"}},
         {":flow 77\r", {"at cycle 76 of flow 77"}});
}

static void marks_are_shown_revisited_and_zoomed_to(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {":100\rma:300\rmb", {"'b", "!'a"}}, {"'a", {"at cycle 100 of", "'a"}},
         {":zoom marks a b\r", {"1:4", "'a", "'b"}}, {":marks\r", {"cycle 300", "+200"}},
         {"\033'c", {"there is no mark c"}}, {"=:zoom marks\r", {"1:4"}});
}

static void pinned_rows_are_condensed_and_stay(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {":70\r++:pin *.probe\r", {"\n·cache.probe          3 ", "▆▆▆▆"}},
         {"t", {"·cache.probe", "!core.issue"}}, {":unpin cache.*\r", {"!cache.probe"}},
         {"t:*.issue\rp:rows cache.*\r", {"▸core.issue", "cache.miss", "!core.commit"}},
         {":rows\r", {"core.commit"}});
}

static void transactions_nest_under_their_parents(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {"t", {"transactions", "ld r1, [r2]", "F─DICR"}},
         {":flow 41\rzz", {"▸  41", " 2001  └ request", " 2002    └ request", "m──────f"}},
         {"jj", {"▸2002", "cache.miss at cycle 45 of flow 2002", "reason=demand"}},
         {"l", {"cache.fill at cycle 48"}}, {"j", {"▸  42"}}, {"k", {"▸2002"}},
         {":flow 2000\r", {" 2003  bad"}}, {"x", {"!bad", "correct path"}},
         {":view resources\r", {"▸core.fetch"}});
}

static void a_family_is_highlighted_and_zoomed_to(LP_UNUSED_STATE)
{
    /* Flow 41 lasts from cycle 40 to 45, and its descendants until 50. */
    PLAY(plain, NULL, {":flow 41\r*", {"1 transaction highlighted"}},
         {":zoom highlights\r", {"8:1"}}, {"d", {"3 transactions"}},
         {":zoom highlights\r", {"4:1"}}, {"c:flow 2001\ra", {"2 transactions"}},
         {":clear\r:flow 2002\r:highlight ancestors\r", {"3 transactions"}},
         {"c:zoom highlights\r", {"nothing is highlighted"}});
}

static void searches_take_rows_fields_masks_and_a_minimum(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {"/mul\r", {"2,500 matches", "core.fetch at cycle 2 of flow 3"}},
         {":search \"^(ld|bne) r\" rows=*.commit\r", {"1,000 matches", "at cycle 5 of flow 1"}},
         {"n", {"at cycle 8 of flow 4"}}, {"2n", {"at cycle 12 of flow 8"}},
         {"N", {"at cycle 9 of flow 5"}}, {"2N", {"at cycle 5 of"}},
         {"N", {"at cycle 2004 of flow 2000", "went round the start"}},
         /* Loads are 16 bytes apart, so four share the line of 0x8400, the first being i = 256. */
         {":search 0x8423 rows=*.issue fields=*.address mask=0xffc0\r",
          {" 4 matches", "core.issue at cycle 259 of flow 257"}},
         {":zoom search\r", {"4:1"}}, {":search 0x1004 fields=address\r", {"no event matches"}},
         {":search 0x1004 fields=pc rows=*.fetch\r", {" 500 matches"}},
         {":flow 3\r:same asm rows=*.commit\r", {" 500 matches", "at cycle 7 of flow 3"}},
         {":flow 1\r:same address mask=0xffe0\r", {" 10 matches"}},
         {":flow 1\r:same asm rows=core.*\r", {"2,500 matches"}},
         {":same port\r", {"has no field port"}},
         {":search snoop\r", {" 3 matches", "reason=snoop"}},
         {":search rows=*.probe min=3\r", {" 3 matches", "at cycle 70"}},
         {":search snoop min=2\r", {" 2 matches"}},
         {":search snoop min=3\r", {"no event matches"}});
}

static void a_summary_counts_between_marks(LP_UNUSED_STATE)
{
    PLAY(plain, NULL,
         {":100\rma:109\rmb:summarize a b\r",
          {"core.fetch: 10 in cycles 100 to 109 (9 apart)", "ld             3  30.0%",
           "mul            2  20.0%"}},
         {"\033ggma:summarize a b rows=*.probe fields=*.reason\r",
          {"snoop             3  60.0%", "demand            2  40.0%"}});
}

static void the_prompt_has_history_and_completion(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {":s\t", {" search  same  summarize  sync", "\n:search"}},
         {"\t\t", {"\n:summarize"}}, {" rows=cache.p\t", {":summarize rows=cache.probe"}},
         {"\027\025wo\t rob_d\t", {":worst rob_drain"}}, {"\003:111\r:222\r:\020\020", {"\n:111"}},
         {"\177\r", {"at cycle 11 of"}}, {"?", {"Help", "what the event waited for"}},
         {"G", {":debounce"}});
}

static void a_bad_command_gets_one_line(LP_UNUSED_STATE)
{
    PLAY(plain, NULL, {":serach\r", {"\nserach is not a command, a time or a row; try :search\n"}},
         {":zoom\r", {"\nuse :zoom search|highlights|all|marks [A B]\n"}},
         {":9999\r", {"\n9999 is outside the trace, which runs from cycle 0 to 2004\n"}},
         {"/(\r", {"\n( is not a regular expression"}},
         {":search ld rows=core.fech\r", {"the nearest is core.fetch\n"}},
         {":search ld mask=3\r", {"mask= needs a number"}},
         {":search \"ld\r", {"quote is not closed"}}, {":summarize y z\r", {"there is no mark y"}},
         {":worst rob\r", {"is not a symptom"}}, {":flow 0\r", {"they run from 1 to 2003"}},
         {":sync off\r", {"needs two traces"}}, {"Q", {"Q does nothing"}});
}

static void steps_lead_to_what_an_event_waited_for(LP_UNUSED_STATE)
{
    /* Flow 1001 issues at cycle 1003, and takes 101 cycles. */
    PLAY(slow, NULL, {":*.commit\r:flow 1002\r", {"core.commit at cycle 1106"}},
         {"w", {"core.complete at cycle 1105 of flow 1002"}},
         {"ww", {"core.complete at cycle 1104 of flow 1001", "waits for an operand"}},
         {"w",
          {"core.issue at cycle 1003 of flow 1001", "1001 waits for its line (101 cycles from"}},
         {"4b", {"core.commit at cycle 1106 of flow 1002"}}, {"b", {"no step to take back"}},
         {":flow 2002\rw", {"cache.miss at cycle 43 of flow 2001", "started by its parent"}});
}

static void the_worst_stall_is_on_the_critical_path(LP_UNUSED_STATE)
{
    PLAY(slow, NULL,
         {":worst data_cache_stall\r", {"101 cycles", "of flow 1001", "critical_path", "memory"}},
         {"t", {"▸1001◆", "I━━━━━━━━━━━━━━━━━━━━━━━━━C"}},
         {"[", {"worst operand_wait, 101 cycles"}},
         {":summarize rows=critical_path\r", {"miss", " 101 "}});
}

static void push_out_names_the_planted_delay(LP_UNUSED_STATE)
{
    PLAY(plain, slow, {":*.commit\r:1500\r", {"cycle 1500 of 2004", "cycle 1600 of 2104"}},
         {"\t:500\r", {"cycle 500 of 2004", "cycle 500 of 2104"}},
         {":sync off\r:1800\r", {"cycle 500 of 2004", "out of step"}},
         {":sync on\r\t:worst pushout\r",
          {"worst push-out, 100 cycles: instruction 1,001, ld r1, [r2]", "cycles=100"}},
         {":*.debounced\r\r", {"pushout.debounced at cycle 1038 of flow 1001", "cycles=68"}},
         {":debounce 10\r\r", {"cycles=90"}});
}

static int write_traces(LP_UNUSED_STATE)
{
    plain = lp_test_pipeline("plain.mfir", (lp_test_plan){.instructions = 2000});
    slow = lp_test_pipeline("slow.mfir", (lp_test_plan){2000, .slow = 1000, .delay = 100});
    return !setlocale(LC_CTYPE, "C.UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_details_give_fields_assembly_and_source),
        cmocka_unit_test(a_file_that_is_not_the_recorded_source_is_not_quoted),
        cmocka_unit_test(vim_keys_move_and_zoom),
        cmocka_unit_test(the_end_of_the_transactions_fills_the_screen),
        cmocka_unit_test(jumps_take_cycles_times_and_globs),
        cmocka_unit_test(marks_are_shown_revisited_and_zoomed_to),
        cmocka_unit_test(pinned_rows_are_condensed_and_stay),
        cmocka_unit_test(transactions_nest_under_their_parents),
        cmocka_unit_test(a_family_is_highlighted_and_zoomed_to),
        cmocka_unit_test(searches_take_rows_fields_masks_and_a_minimum),
        cmocka_unit_test(a_summary_counts_between_marks),
        cmocka_unit_test(the_prompt_has_history_and_completion),
        cmocka_unit_test(a_bad_command_gets_one_line),
        cmocka_unit_test(steps_lead_to_what_an_event_waited_for),
        cmocka_unit_test(the_worst_stall_is_on_the_critical_path),
        cmocka_unit_test(push_out_names_the_planted_delay)};
    return cmocka_run_group_tests(tests, write_traces, lp_tmux_stop);
}
