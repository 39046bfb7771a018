/* Words of 64 and 128 bits, and what C needs to be told about them. */
#ifndef KUMMER_WORDS_H
#define KUMMER_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#include <endian.h>
#define LITTLE_ENDIAN_WORD(word) le64toh(word)
#else
#define LITTLE_ENDIAN_WORD(word) (word)
#endif

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 5")
#endif

#endif
