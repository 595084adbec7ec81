#include "mfir/container/chunk_writer.h"
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <xxhash.h>
#include <zstd.h>

enum { QUEUE_LENGTH = 4, COMPRESSION_LEVEL = 3 };

struct lp_chunk_writer {
    pthread_t thread;
    bool threaded; /* Until there is a thread, chunks are written as they are submitted. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t submitted, written;
    bool stopping;
    lp_draft drafts[QUEUE_LENGTH];

    _Atomic lp_status status; /* `error` is set before it. */
    lp_error error;

    /* The rest belongs to the thread. */
    FILE *stream;
    char *name;
    uint64_t offset, instructions;
    ZSTD_CCtx *zstd;
    lp_bytes body, index;
};

static void put(lp_chunk_writer *self, const void *bytes, size_t size)
{
    if (self->status == LP_OK && size && fwrite(bytes, size, 1, self->stream) != 1)
        self->status = lp_fail_errno(&self->error, "cannot write %s", self->name);
    self->offset += size;
}

static void flush(lp_chunk_writer *self)
{
    if (self->status == LP_OK && fflush(self->stream) != 0)
        self->status = lp_fail_errno(&self->error, "cannot write %s", self->name);
}

static lp_section_entry compress_section(lp_chunk_writer *self, const lp_bytes *section)
{
    if (section->size > LP_MAX_SECTION_BYTES && self->status == LP_OK)
        self->status = lp_fail(&self->error, LP_BAD_INPUT,
                               "%s: a section would be larger than 256 MiB", self->name);
    size_t room = ZSTD_compressBound(section->size);
    uint8_t *stored = lp_bytes_room(&self->body, room);
    size_t size = ZSTD_compressCCtx(self->zstd, stored, room, section->data, section->size,
                                    COMPRESSION_LEVEL);
    if (ZSTD_isError(size) || size >= section->size) {
        size = section->size;
        if (size) memcpy(stored, section->data, size);
    }
    self->body.size += size;
    return (lp_section_entry){(uint32_t)size, (uint32_t)section->size, XXH3_64bits(stored, size)};
}

static void write_draft(lp_chunk_writer *self, const lp_draft *draft)
{
    if (self->status != LP_OK) return;
    const lp_bytes *sections = draft->borrowed ? draft->borrowed : draft->sections;
    lp_chunk chunk = {.head = draft->head, .offset = self->offset};
    self->body.size = 0;
    for (size_t i = 0; i < chunk.head.section_count; i++)
        chunk.sections[i] = compress_section(self, &sections[i]);
    memcpy(chunk.head.magic, LP_CHUNK_MAGIC, sizeof chunk.head.magic);
    chunk.head.checksum = lp_chunk_checksum(&chunk);
    put(self, &chunk.head, sizeof chunk.head);
    put(self, chunk.sections, chunk.head.section_count * sizeof *chunk.sections);
    put(self, self->body.data, self->body.size);
    flush(self);
    if (chunk.head.type == LP_CHUNK_FLOWS && !chunk.head.subject)
        self->instructions += chunk.head.instructions;
    lp_bytes_add_varint(&self->index, chunk.head.type);
    lp_bytes_add_varint(&self->index, self->offset - chunk.offset);
}

static void *write_drafts(void *argument)
{
    lp_chunk_writer *self = argument;
    pthread_mutex_lock(&self->lock);
    for (;;) {
        while (self->written == self->submitted && !self->stopping)
            pthread_cond_wait(&self->changed, &self->lock);
        if (self->written == self->submitted) break;
        lp_draft *draft = &self->drafts[self->written % QUEUE_LENGTH];
        pthread_mutex_unlock(&self->lock);
        write_draft(self, draft);
        pthread_mutex_lock(&self->lock);
        self->written++;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* An interrupt should wake the caller's thread, which is the one that acts on it. */
static bool start_thread(lp_chunk_writer *self)
{
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    bool started = pthread_create(&self->thread, NULL, write_drafts, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

lp_chunk_writer *lp_chunk_writer_new(FILE *stream, const char *name)
{
    lp_chunk_writer *self = LP_NEW(lp_chunk_writer);
    self->stream = stream;
    self->name = lp_strdup(name);
    if (!(self->zstd = ZSTD_createCCtx())) lp_out_of_memory(sizeof *self);
    lp_preamble preamble = {.version = LP_MFIR_VERSION};
    memcpy(preamble.magic, LP_MFIR_MAGIC, sizeof preamble.magic);
    put(self, &preamble, sizeof preamble);
    flush(self);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    return self;
}

void lp_chunk_writer_free(lp_chunk_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    if (writer->threaded) pthread_join(writer->thread, NULL);
    for (size_t i = 0; i < QUEUE_LENGTH; i++)
        for (size_t j = 0; j < LP_MAX_SECTIONS; j++) free(writer->drafts[i].sections[j].data);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    ZSTD_freeCCtx(writer->zstd);
    free(writer->body.data);
    free(writer->index.data);
    free(writer->name);
    free(writer);
}

void lp_chunk_wait(lp_chunk_writer *writer, uint64_t ticket)
{
    pthread_mutex_lock(&writer->lock);
    while (writer->written < ticket) pthread_cond_wait(&writer->changed, &writer->lock);
    pthread_mutex_unlock(&writer->lock);
}

lp_draft *lp_chunk_begin(lp_chunk_writer *writer, lp_chunk_type type, size_t section_count)
{
    assert(section_count <= LP_MAX_SECTIONS);
    if (writer->submitted >= QUEUE_LENGTH)
        lp_chunk_wait(writer, writer->submitted - QUEUE_LENGTH + 1);
    lp_draft *draft = &writer->drafts[writer->submitted % QUEUE_LENGTH];
    draft->head = (lp_chunk_head){.type = type, .section_count = (uint16_t)section_count};
    draft->borrowed = NULL;
    for (size_t i = 0; i < section_count; i++) draft->sections[i].size = 0;
    return draft;
}

uint64_t lp_chunk_submit(lp_chunk_writer *writer)
{
    /* The thread starts with the bulk, and so after the fork of a program that is being recorded.
     * A thread that is starting holds locks of AddressSanitizer's, which a child would inherit. */
    const lp_chunk_type type = writer->drafts[writer->submitted % QUEUE_LENGTH].head.type;
    if (!writer->threaded && (type == LP_CHUNK_ROWS || type == LP_CHUNK_FLOWS))
        writer->threaded = start_thread(writer);
    if (!writer->threaded) write_draft(writer, &writer->drafts[writer->written++ % QUEUE_LENGTH]);
    pthread_mutex_lock(&writer->lock);
    uint64_t ticket = ++writer->submitted;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    return ticket;
}

lp_status lp_chunk_writer_status(lp_chunk_writer *writer, lp_error *err)
{
    lp_status status = writer->status;
    if (status != LP_OK) *err = writer->error;
    return status;
}

lp_status lp_chunk_writer_finish(lp_chunk_writer *writer, lp_error *err)
{
    lp_chunk_wait(writer, writer->submitted);
    lp_trailer trailer = {.index_offset = writer->offset};
    memcpy(trailer.magic, LP_MFIR_END_MAGIC, sizeof trailer.magic);
    lp_draft *draft = lp_chunk_begin(writer, LP_CHUNK_INDEX, 1);
    lp_bytes_add(&draft->sections[0], writer->index.data, writer->index.size);
    lp_chunk_wait(writer, lp_chunk_submit(writer));
    put(writer, &trailer, sizeof trailer);
    flush(writer);
    return lp_chunk_writer_status(writer, err);
}

uint64_t lp_chunk_writer_bytes(const lp_chunk_writer *writer)
{
    return writer->offset;
}

uint64_t lp_chunk_writer_instructions(const lp_chunk_writer *writer)
{
    return writer->instructions;
}
