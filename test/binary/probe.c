/* The portable field stages, on little-endian bytes. */
#include "operation.h"

void kummer_gf251_mul_portable(void *r, const void *a, const void *b);
void kummer_gf251_square_portable(void *r, const void *a, size_t count);
void kummer_gf251_reduce_portable(void *r, const void *a);

#define PROBE(name, statement)                                                                     \
    KUMMER_API void probe_##name(uint8_t *out, const uint8_t *first, const uint8_t *second);       \
    void probe_##name(uint8_t *out, const uint8_t *first, const uint8_t *second)                   \
    {                                                                                              \
        uint8_t a[32], b[32], r[32];                                                               \
                                                                                                   \
        read_words(a, 4, first, sizeof a);                                                         \
        read_words(b, 4, second, sizeof b);                                                        \
        statement;                                                                                 \
        kummer_gf251_reduce_portable(a, r);                                                        \
        write_words(out, sizeof a, a);                                                             \
    }

PROBE(multiply, kummer_gf251_mul_portable(r, a, b))
PROBE(square, kummer_gf251_square_portable(r, a, load_word(b)))
