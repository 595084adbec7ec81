#include "base/file.h"
#include "tests/support/scratch.h"
#include <sys/wait.h>
#include <unistd.h>

static const char *open_output_folder(const char *name)
{
    lp_error err;
    const char *path = lp_test_path(name);
    assert_ok(lp_output_folder_open(path, false, &err), &err);
    assert_true(lp_test_exists(path));
    return path;
}

static void only_a_new_and_empty_output_folder_is_removed(LP_UNUSED_STATE)
{
    lp_test_folder("earlier");
    const char *earlier = open_output_folder("earlier"), *unused = open_output_folder("unused"),
               *used = open_output_folder("used");
    const char *result = lp_test_write("used/result", "kept");
    lp_output_folder_close(earlier);
    lp_output_folder_close(unused);
    lp_output_folder_close(used);
    assert_true(lp_test_exists(earlier));
    assert_false(lp_test_exists(unused));
    assert_true(lp_test_exists(result));
}

static void a_dying_process_leaves_no_folder_that_held_only_a_draft(LP_UNUSED_STATE)
{
    const char *drafted = lp_test_path("drafted"), *finished = lp_test_path("finished");
    pid_t child = fork();
    if (child == 0) {
        char *draft = NULL;
        lp_error err;
        bool failed = lp_output_folder_open(drafted, false, &err) != LP_OK ||
                      lp_temporary_folder_at(lp_test_path("drafted/x"), &draft, &err) != LP_OK ||
                      lp_output_folder_open(finished, false, &err) != LP_OK;
        lp_test_write("finished/result", "kept");
        lp_remove_temporary_folders();
        _exit(failed);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_false(lp_test_exists(drafted));
    assert_true(lp_test_exists(lp_test_path("finished/result")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_new_and_empty_output_folder_is_removed),
        cmocka_unit_test(a_dying_process_leaves_no_folder_that_held_only_a_draft)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
