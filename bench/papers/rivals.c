/* Which algorithm each of this folder's lists of kernels belongs to. */
#include "isolate.h"

extern const kummer_kernel kummer_bkl251_rivals[], kummer_fourq_rivals[], kummer_bkl251_contest[],
    kummer_bed251_contest[];
#ifdef KUMMER_X86
#include "prime_rivals.h"
#define DECLARE(symbol) extern const kummer_kernel kummer_##symbol##_rivals[];
#define ROW(symbol) {&kummer_##symbol, kummer_##symbol##_rivals},
MULX_CURVES(DECLARE)
#endif

const rival_list kummer_rivals[] = {{&kummer_bkl251, kummer_bkl251_rivals},
                                    {&kummer_fourq, kummer_fourq_rivals},
#ifdef KUMMER_X86
                                    {&kummer_bkl251, kummer_bkl251_contest},
                                    {&kummer_bed251, kummer_bed251_contest},
                                    MULX_CURVES(ROW)
#endif
                                        {NULL, NULL}};
