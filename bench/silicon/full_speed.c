/* Watches the core for some seconds, and prints the most nops a cycle that it has run. */
#include "engine/calibrate/timer.h"
#include <stdio.h>
#include <unistd.h>

static void nothing(void *context)
{
    (void)context;
}

int main(void)
{
    lp_timer timer = {0};
    for (int i = 0; i < 1000; i++) {
        lp_timer_measure(&timer,
                         &(lp_timed_work){.run = nothing, .runs = 10, .patience_seconds = 0.002});
        usleep(3000);
    }
    printf("%.3f\n", timer.full_speed);
    return 0;
}
