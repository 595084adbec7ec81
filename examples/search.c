/* Alpha-beta search of a deep, narrow game tree, in which a position is a random number.
 * Bottleneck: mispredicted branches, whose wrong paths run through calls and returns.
 * `fixed` scores a move both ways and picks one without a branch. */
#include "example.h"

enum { MOVES = 2, INFINITE_SCORE = 1 << 20 };

typedef struct {
    uint64_t nodes;
    bool branchless;
} game;

static uint64_t play(uint64_t position, unsigned move)
{
    position = (position + move + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return position ^ position >> 29;
}

static bool is_capture(uint64_t position)
{
    return position >> 63;
}

static int capture_gain(uint64_t position)
{
    return (int)(position & 31) + (int)(position >> 8 & 15);
}

static int quiet_gain(uint64_t position)
{
    return (int)(position >> 16 & 31) - (int)(position >> 24 & 7);
}

NOINLINE static int score_capture(uint64_t position)
{
    return capture_gain(position);
}

NOINLINE static int score_quiet(uint64_t position)
{
    return quiet_gain(position);
}

NOINLINE static int score_move(uint64_t position)
{
    if (is_capture(position)) return score_capture(position);
    return score_quiet(position);
}

NOINLINE static int score_move_without_branch(uint64_t position)
{
    int capture = -(int)is_capture(position);
    return (capture_gain(position) & capture) | (quiet_gain(position) & ~capture);
}

NOINLINE static int search(game *state, uint64_t position, unsigned depth, int alpha, int beta)
{
    state->nodes++;
    if (depth == 0) return 0;
    for (unsigned move = 0; move < MOVES; move++) {
        uint64_t next = play(position, move);
        int gain = state->branchless ? score_move_without_branch(next) : score_move(next);
        int score = gain - search(state, next, depth - 1, gain - beta, gain - alpha);
        if (score >= beta) return beta;
        if (score > alpha) alpha = score;
    }
    return alpha;
}

int main(int argc, char **argv)
{
    arguments given = read_arguments(argc, argv, "search [DEPTH] [fixed]", 22, 60);
    game state = {0, given.fixed};
    int score = search(&state, 1, (unsigned)given.size, -INFINITE_SCORE, INFINITE_SCORE);
    return print_checksum(state.nodes << 32 | (uint32_t)score);
}
