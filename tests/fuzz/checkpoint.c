/* The layout and the reader of a system-call log with a checkpoint. */
#include "sim/guest/checkpoint.h"
#include "base/text.h"
#include "sim/guest/snapshot.h"
#include "sim/guest/state.h"
#include "tests/fuzz/layouts.h"
#include "tests/fuzz/readers.h"
#include <signal.h>
#include <string.h>
#include <xxhash.h>

#define LOG "system-calls"

enum { MAX_BLOCK_BYTES = 2 << 20, CHUNK_BYTES = 64 << 10, VERSION_OFFSET = 13 };

/* The input has the body alone, or its checksums would stop every mutation. */
static void write_log(lp_fuzz_bytes body)
{
    lp_text file = {0};
    if (body.size) lp_text_add_bytes(&file, body.at, body.size);
    for (size_t at = 0; at < body.size; at += CHUNK_BYTES) {
        uint64_t checksum = XXH3_64bits(body.at + at, LP_MIN(body.size - at, CHUNK_BYTES));
        lp_text_add_bytes(&file, &checksum, sizeof checksum);
    }
    lp_text_add_bytes(&file, &(uint64_t){body.size}, sizeof(uint64_t));
    lp_fuzz_write(LOG, (lp_fuzz_bytes){file.bytes, file.length});
    lp_text_free(&file);
}

void lp_lay_out_checkpoint(lp_fuzz_bytes input)
{
    lp_fuzz_bytes body = lp_fuzz_cut(&input, LP_FUZZ_PIECE);
    write_log(body);
    bool is_old = body.size > VERSION_OFFSET && body.at[VERSION_OFFSET] == '2';
    lp_error err;
    lp_snapshot snapshot = lp_snapshot_create("1.checkpoint", is_old ? 1 : 2, &err);
    while (input.at) {
        lp_fuzz_bytes piece = lp_fuzz_cut(&input, LP_FUZZ_PIECE);
        uint32_t size;
        if (piece.size < sizeof size) continue;
        memcpy(&size, piece.at, sizeof size);
        size = LP_MIN(size, MAX_BLOCK_BYTES);
        char *block = lp_alloc(size, 1);
        memcpy(block, piece.at + sizeof size, LP_MIN(size, piece.size - sizeof size));
        lp_snapshot_bytes(&snapshot, block, size);
        free(block);
    }
    if (lp_snapshot_finish(&snapshot) != LP_OK) abort();
}

lp_status lp_fuzz_checkpoint(lp_error *err)
{
    const lp_program program = {.argv = (char *[]){"./guest", NULL}};
    const lp_region region = {0};
    const lp_guest_options options = {.replay_log = LOG};
    lp_guest *guest = NULL;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    lp_status status = lp_guest_open(&program, &region, &options, &guest, err);
    if (status == LP_OK) status = lp_checkpoint_load("1.checkpoint", guest, err);
    lp_guest_close(guest);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    return status;
}
