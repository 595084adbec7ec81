#include "tests/support/scratch.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 30 };

/* cmocka leaves a failed test by longjmp, so what tests borrow is released at exit. */
static struct {
    LP_ARRAY(void *) memory;
    char *folder;
    pid_t owner; /* A forked child must leave the folder alone. */
} borrowed;

__attribute__((destructor)) static void release(void)
{
    if (borrowed.owner == getpid()) lp_remove_tree(borrowed.folder);
    for (size_t i = 0; i < borrowed.memory.count; i++) free(borrowed.memory.items[i]);
    free(borrowed.memory.items);
    free(borrowed.folder);
}

void *lp_test_keep(void *memory)
{
    LP_PUSH(borrowed.memory, memory);
    return memory;
}

const char *lp_test_format(const char *format, ...)
{
    lp_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return lp_test_keep(lp_text_take(&text));
}

const char *lp_test_path(const char *name)
{
    if (!borrowed.folder) {
        lp_error err;
        assert_ok(lp_temporary_folder(&borrowed.folder, &err), &err);
        borrowed.owner = getpid();
    }
    return lp_test_format("%s/%s", borrowed.folder, name);
}

const char *lp_test_folder(const char *name)
{
    const char *path = lp_test_path(name);
    assert_true(mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST);
    return path;
}

const char *lp_test_write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = lp_test_path(name);
    lp_error err;
    assert_ok(lp_write_file(path, bytes, size, &err), &err);
    return path;
}

const char *lp_test_write(const char *name, const char *text)
{
    return lp_test_write_bytes(name, text, strlen(text));
}

const char *lp_test_read(const char *path, size_t *size)
{
    char *bytes = NULL;
    lp_error err;
    assert_ok(lp_read_file(path, MAX_FILE_BYTES, &bytes, size, &err), &err);
    return lp_test_keep(bytes);
}

bool lp_test_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

size_t lp_test_count_entries(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    assert_true(count >= 2);
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    return (size_t)count - 2; /* . and .. */
}

const char *lp_test_shared(const char *name)
{
    const char *path = lp_test_format(LP_SOURCE_DIR "/../shared/%s", name);
    if (!lp_test_exists(path)) {
        print_message("skipped: %s is absent\n", path);
        skip();
    }
    return path;
}
