/* Several threads trace at once, blocking and then lossy, for ThreadSanitizer to watch. */
#include <longpole/microtracer.h>
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 3, FLOWS = 10000 };

static void *emit(void *key)
{
    lp_error err;
    for (uint64_t i = 0; i < FLOWS; i++) {
        MTRACE("begin", i, key);
        MTRACE("end", i, key);
        if (i % 1000) continue;
        mtrace_describe(mtrace_default, i, "nop");
        mtrace_dropped(mtrace_default);
        mtrace_status(mtrace_default, &err);
    }
    return NULL;
}

int main(int count, char **paths)
{
    for (int run = 1; run < count; run++) {
        lp_error err;
        pthread_t threads[THREADS];
        mtrace_options options = {.domain_text = "[flow f]\n"
                                                 "[event begin]\nparameters = f\nrule = ALLOC f\n"
                                                 "[event end]\nparameters = f\nrule = FREE f\n",
                                  .path = paths[run],
                                  .queue_bytes = 1,
                                  .lossy = run > 1,
                                  .threads = true};
        if (mtrace_start(&options, &err) != LP_OK) return fputs(err.message, stderr), 1;
        for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, emit, &threads[i]);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        if (mtrace_stop(&err) != LP_OK) return fputs(err.message, stderr), 1;
    }
    return 0;
}
