/* Simulated annealing of one loop's order, timed on this CPU. anneal.py says what it is given. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST = 2048, /* steps, and variables */
    REGISTERS = 32,
    OPERANDS = 3,
    MOVES = 4, /* at most, between two timings */
    TURNS = 16
};
#define NOISE 0.005 /* of one timing, as a share of it */

/* In EVEX, each bit of a register's number flips one bit of the first eight bytes. */
typedef struct instruction {
    uint64_t code[2], flips[OPERANDS][REGISTERS];
    int64_t length, operands, variables[OPERANDS];
} instruction;

/* A function that runs a copy of the loop so many times, and where in it that copy lies. */
typedef struct stopwatch {
    uint64_t (*ticks)(uint64_t rounds);
    uint8_t *body;
} stopwatch;

typedef struct loop {
    int64_t count, variables, homes, rounds;
    const instruction *steps;
    const instruction *fetches; /* for each variable; most have a length of 0 */
    const int64_t *leaving;
    const uint8_t *after; /* [i][j]: whether step i must follow step j */
} loop;

static uint8_t *write_instruction(uint8_t *to, const instruction *one, const int *registers)
{
    uint64_t code[] = {one->code[0], one->code[1]};

    for (int i = 0; i < one->operands; i++)
        code[0] ^= one->flips[i][registers[one->variables[i]]];
    memcpy(to, code, sizeof code);
    return to + one->length;
}

/* By the rule of Loop._registers() in reorder.py. False if the order needs too many registers. */
static bool write_loop(uint8_t *body, const loop *l, const int *order)
{
    static int start[MOST], end[MOST], registers[MOST], home[MOST];
    static uint8_t code[32 * MOST];
    int free_from[REGISTERS], free_until[REGISTERS];
    uint8_t *to = code;

    for (int v = 0; v < l->variables; v++)
        end[v] = -2, home[v] = -1, registers[v] = v < l->homes ? v : -1, start[v] = -1;
    for (int time = 0; time < l->count; time++)
        for (int i = 0; i < l->steps[order[time]].operands; i++) {
            const int64_t v = l->steps[order[time]].variables[i];

            if (end[v] < 0 && v >= l->homes)
                start[v] = 2 * time - (l->fetches[v].length > 0);
            end[v] = 2 * time;
        }
    for (int r = 0; r < REGISTERS; r++) {
        free_from[r] = r < l->homes ? end[r] : -1;
        free_until[r] = r < l->homes ? start[l->leaving[r]] : 2 * MOST;
        if (r < l->homes)
            home[l->leaving[r]] = r;
    }
    for (int time = -1; time < 2 * l->count - 1; time++) { /* odd for a step's fetches */
        const instruction *step = &l->steps[order[(time + 1) / 2]];

        for (int i = 0; i < step->operands; i++) {
            const int64_t v = step->variables[i];
            int r = home[v] < 0 ? 0 : home[v];

            if (registers[v] >= 0 || start[v] != time)
                continue;
            while (home[v] < 0 && r < REGISTERS && (free_from[r] > time || free_until[r] < end[v]))
                r++;
            if (r == REGISTERS || free_from[r] > time)
                return false;
            registers[v] = r, free_from[r] = end[v];
            to = write_instruction(to, &l->fetches[v], registers);
        }
        if (time % 2 == 0)
            to = write_instruction(to, step, registers);
    }
    memcpy(body, code, (size_t)(to - code));
    return true;
}

/* Moves one step some way up or down. It pushes along the steps that it may not pass. */
void vary(const loop *l, int *order)
{
    const int from = (int)(lrand48() % l->count), direction = lrand48() % 2 ? 1 : -1;
    int moving[MOST] = {order[from]}, count = 1, gap = from;
    int distance = 1 + (int)(lrand48() % (2 << lrand48() % 5));

    for (int at = from + direction; distance > 0 && at >= 0 && at < l->count; at += direction) {
        bool is_tied = false;

        for (int i = 0; i < count; i++)
            is_tied |= l->after[order[at] * l->count + moving[i]] |
                       l->after[moving[i] * l->count + order[at]];
        if (is_tied) {
            moving[count++] = order[at];
        } else {
            order[gap] = order[at];
            gap += direction, distance--;
        }
    }
    for (int i = 0; i < count; i++)
        order[gap + i * direction] = moving[i];
}

static double undisturbed; /* the holder's best time, slowly forgotten */

/*
 * Whether the challenger takes less than `limit` times as long, over TURNS turns. One that falls
 * well behind loses at once. A turn does not count if a neighbour on the core has slowed it.
 */
static bool wins(const loop *l, stopwatch challenger, stopwatch holder, double limit)
{
    double behind = 0;
    int disturbed = 0;

    challenger.ticks(4);
    for (int turn = 1; turn <= TURNS;) {
        const double ours = (double)challenger.ticks((uint64_t)l->rounds);
        const double theirs = (double)holder.ticks((uint64_t)l->rounds);

        undisturbed = fmin(undisturbed, theirs);
        if (theirs > (1 + 8 * NOISE) * undisturbed) {
            undisturbed *= 1.00001;
            if (++disturbed % 8 == 0)
                usleep(500);
            continue;
        }
        behind += fmax(ours / theirs - limit, -2 * NOISE);
        if (behind > NOISE * (TURNS - turn++) / TURNS)
            return false;
    }
    return true;
}

/*
 * The noise in the timings lets small losses through, as heat does in annealing. To cool, a
 * challenger must win by a margin that starts at `margin` and doubles.
 */
bool anneal(const loop *l, int *order, stopwatch *watches, double seconds, double margin)
{
    static int varied[MOST];
    const size_t size = (size_t)l->count * sizeof *order;
    const clock_t started = clock();
    double done = 0;
    int holder = 0;

    if (l->count > MOST || l->variables > MOST || !write_loop(watches[holder].body, l, order))
        return false;
    undisturbed = INFINITY;
    srand48(time(NULL));
    for (long tries = 0; done < 1; tries++) {
        memcpy(varied, order, size);
        for (long moves = lrand48() % MOVES; moves >= 0; moves--)
            vary(l, varied);
        if (write_loop(watches[!holder].body, l, varied) &&
            wins(l, watches[!holder], watches[holder], 1 - margin * (1 + done))) {
            memcpy(order, varied, size);
            holder = !holder;
        }
        if (tries % 64 == 0)
            done = (double)(clock() - started) / CLOCKS_PER_SEC / seconds;
    }
    return true;
}
