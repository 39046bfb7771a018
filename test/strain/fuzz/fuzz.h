/* What the libFuzzer targets share. seeds.py writes inputs in the form that they read. */
#ifndef STRAIN_FUZZ_H
#define STRAIN_FUZZ_H

#include "harness.h"

/* With the provider linked in, so that the fuzzer sees its branches. */
extern library fuzzed;

/* Each target defines this. */
void fuzz(kummer_span *input);

/* An input that has run out gives zeros and empty pieces. */
uint8_t take_byte(kummer_span *input);
void take_bytes(kummer_span *input, uint8_t *out, size_t size);
/* Two bytes of length and then the bytes, in a block that ends where they do, for ASan's sake. */
kummer_span take_piece(kummer_span *input);
/* Such a block, full of UNWRITTEN. It lasts until fuzz() returns. */
uint8_t *new_block(size_t size);

#define UNWRITTEN 0xA5
bool is_unwritten(const uint8_t *block, size_t size);

/* A key of name_at(index). Unless it is a hybrid, it is the same in every run. */
EVP_PKEY *fixed_key(size_t index);

#endif
