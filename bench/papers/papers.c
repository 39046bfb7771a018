/* Every list of kernels in this folder. */
#include "isolate.h"

extern const kernel_list kummer_binary_contest[], kummer_fourq_windows[], kummer_mulx_ladders[];

const kernel_list *const kummer_papers[] = {kummer_binary_contest, kummer_fourq_windows,
#ifdef KUMMER_X86
                                            kummer_mulx_ladders,
#endif
                                            NULL};
