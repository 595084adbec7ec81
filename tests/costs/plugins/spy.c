/* A prefetcher and a replacement policy that note what they are told, by cache level. A test sets
 * VERSION to be an older plug-in, for which the last members here are only bytes that follow. */
#include "spy.h"

#ifndef VERSION
#define VERSION LP_PLUGIN_VERSION
#endif

spy_notes notes[3];

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    lp_plugin_setup *self = malloc(sizeof *self);
    if (self) *self = *setup;
    return self;
}

static spy_notes *notes_of(const lp_plugin_setup *self)
{
    return &notes[self->level - 1];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the interface's. */
static size_t observe(void *context, const lp_plugin_access *access, uint64_t *addresses)
{
    (void)addresses;
    const lp_plugin_setup *self = context;
    spy_notes *own = notes_of(self);
    own->seen = *access;
    if (own->wanted.address) own->was_accepted = self->prefetch(self->host, &own->wanted);
    own->wanted.address = 0;
    return 0;
}

static void fill(void *self, const lp_plugin_access *access, uint64_t evicted)
{
    (void)evicted;
    notes_of(self)->filled = *access;
    notes_of(self)->fills++;
}

static void branch(void *self, const lp_plugin_branch *predicted, uint64_t cycle)
{
    (void)cycle;
    notes_of(self)->branch = *predicted;
}

static void touch(void *self, uint32_t set, uint32_t way, const lp_plugin_access *access)
{
    (void)self, (void)set, (void)way, (void)access;
}

static uint32_t victim(void *self, uint32_t set, const lp_plugin_access *access)
{
    (void)set, (void)access;
    return notes_of(self)->victim;
}

const lp_plugin longpole_plugin = {.version = VERSION,
                                   .flags = LP_PLUGIN_READS_CLOCK,
                                   .create = create,
                                   .destroy = free,
                                   .prefetcher = &(lp_plugin_prefetcher){observe, fill, branch},
                                   .replacement = &(lp_plugin_replacement){touch, victim}};
