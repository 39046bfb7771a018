/* kummer.h's promises: no alignment, no access beyond a buffer, and outputs that overlap inputs. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "subject.h"

enum {
    REGION = 1 << 16 /* a multiple of every page size */
};

/* Three regions, each between two that fault. */
static uint8_t *region(size_t index)
{
    static uint8_t *memory;

    if (memory == NULL) {
        memory = mmap(NULL, 7 * REGION, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 1; i < 7; i += 2)
            if (memory == MAP_FAILED ||
                mprotect(memory + i * REGION, REGION, PROT_READ | PROT_WRITE))
                abort();
    }
    return memory + (2 * index + 1) * REGION;
}

static void move(buffer *moved, uint8_t *place)
{
    if (moved->is_key)
        place -= (uintptr_t)place % _Alignof(kummer_signing_key);
    moved->bytes = memmove(place, moved->bytes, moved->size);
}

/* A prepared key has padding, so only its public key counts. */
static bool gives_the_same(subject *moved, const subject *reference)
{
    const bool is_key = reference->output.is_key;
    const size_t start = is_key ? offsetof(kummer_signing_key, public_key) : 0;
    const size_t size = is_key ? reference->algorithm.public_size : reference->output.size;

    subject_run(moved);
    return moved->succeeded &&
           memcmp(moved->output.bytes + start, reference->output.bytes + start, size) == 0;
}

/* Puts each buffer `gap` bytes from the start of its region, or from the end. */
static bool works_at(const subject *self, size_t gap, bool from_end)
{
    subject moved = *self;
    buffer *buffers[] = {&moved.output, &moved.secret, &moved.known};

    for (size_t i = 0; i < 3; i++)
        move(buffers[i], region(i) + (from_end ? REGION - gap - buffers[i]->size : gap));
    memset(moved.output.bytes, 0, moved.output.size);
    return gives_the_same(&moved, self);
}

/* The output starts `shift` bytes after an input. */
static bool works_over(const subject *self, bool over_secret, ptrdiff_t shift)
{
    subject moved = *self;
    buffer *input = over_secret ? &moved.secret : &moved.known;

    if (input->size == 0)
        return true;
    move(&moved.output, region(0) + REGION / 2);
    memset(moved.output.bytes, 0, moved.output.size);
    move(input, moved.output.bytes - shift);
    return gives_the_same(&moved, self);
}

bool check(subject *self)
{
    static const ptrdiff_t shifts[] = {0, 1, -1, 17, -17};

    subject_run(self);
    for (size_t gap = 0; gap < 2; gap++)
        if (!works_at(self, gap, false) || !works_at(self, gap, true))
            return verdict(false, "another result, %zu bytes from a page's edge", gap);
    for (size_t i = 0; i < sizeof shifts / sizeof *shifts && self->count == 1; i++)
        if (!works_over(self, true, shifts[i]) || !works_over(self, false, shifts[i]))
            return verdict(false, "another result, with the output at input%+td", shifts[i]);
    return verdict(true, "the same result everywhere");
}
