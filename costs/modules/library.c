#include "costs/modules/library.h"
#include "base/alloc.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static lp_status load(const char *path, lp_module_instance *instance, lp_error *err)
{
    instance->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!instance->library) return lp_fail(err, LP_BAD_INPUT, "cannot load it: %s", dlerror());
    const lp_plugin *plugin = dlsym(instance->library, "longpole_plugin");
    if (!plugin)
        return lp_fail(err, LP_BAD_INPUT,
                       "it has no symbol longpole_plugin; define it as longpole/plugin.h shows");
    if (plugin->version < 1 || plugin->version > LP_PLUGIN_VERSION)
        return lp_fail(err, LP_BAD_INPUT,
                       "it was built for interface version %u, and this is version %d; "
                       "rebuild it with this Longpole's plugin.h",
                       plugin->version, LP_PLUGIN_VERSION);
    instance->plugin = plugin;
    return LP_OK;
}

/* The dynamic loader maps one file only once, so fresh globals need a fresh file. It also knows a
 * library by its path, which is why the descriptor stays open: no other copy can take its name. */
static lp_status load_copy(int file, off_t size, lp_module_instance *instance, lp_error *err)
{
    lp_library_close(instance);
    int memory = memfd_create("longpole-plugin", MFD_CLOEXEC);
    if (memory < 0) return lp_fail_errno(err, "cannot make a private copy of it");
    instance->copy_file = memory;
    for (off_t copied = 0; copied < size;)
        if (sendfile(memory, file, &copied, (size_t)(size - copied)) <= 0)
            return lp_fail_errno(err, "cannot make a private copy of it");
    char *path = lp_format("/proc/self/fd/%d", memory);
    lp_status status = load(path, instance, err);
    free(path);
    return status;
}

lp_status lp_library_open(const char *path, lp_module_instance *instance, lp_error *err)
{
    /* Without a slash, dlopen() would search the system's folders and not the current one. */
    char *explicit_path = lp_format("%s%s", strchr(path, '/') ? "" : "./", path);
    int file = open(explicit_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts = {0};
    lp_status status;
    if (file < 0 || fstat(file, &facts) != 0)
        status = lp_fail_errno(err, "cannot open %s", path);
    else if (!S_ISREG(facts.st_mode))
        status = lp_fail(err, LP_BAD_INPUT, "%s is not a regular file", path);
    else
        status = load(explicit_path, instance, err);
    if (status == LP_OK && instance->plugin->flags & LP_PLUGIN_USES_GLOBALS)
        status = load_copy(file, facts.st_size, instance, err);
    if (file >= 0) close(file);
    free(explicit_path);
    return status;
}

static bool is_still_loaded(int copy_file)
{
    char *path = lp_format("/proc/self/fd/%d", copy_file);
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (library) dlclose(library);
    free(path);
    return library != NULL;
}

void lp_library_close(lp_module_instance *instance)
{
    if (instance->library) dlclose(instance->library);
    /* Some C++ libraries cannot be unloaded. Such a copy keeps its name for good. */
    if (instance->copy_file && !is_still_loaded(instance->copy_file)) close(instance->copy_file);
    instance->plugin = NULL;
    instance->library = NULL;
    instance->copy_file = 0;
}
