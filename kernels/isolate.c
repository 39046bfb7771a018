/* How the tests and the benchmark reach each kernel. The product does not link this file. */
#include "algorithm.h"
#include "backend.h"
#include "choice.h"

#define NAME(constant, member) [constant] = #member,
const char *const kummer_operation_names[KUMMER_OPERATIONS] = {KUMMER_EACH_OPERATION(NAME)};

/* Rivals are kernels that no CPU would pick, kept for comparison. See kummer_add_rivals(). */
extern const kummer_kernel kummer_bkl251_rivals[], kummer_fourq_rivals[], kummer_bkl251_contest[],
    kummer_bed251_contest[];
#ifdef KUMMER_X86
#include "prime_rivals.h"
#define DECLARE(symbol) extern const kummer_kernel kummer_##symbol##_rivals[];
#define ROW(symbol) {&kummer_##symbol, kummer_##symbol##_rivals},
MULX_CURVES(DECLARE)
#endif

static const struct {
    const kummer_algorithm *algorithm;
    const kummer_kernel *kernels;
} rivals[] = {{&kummer_bkl251, kummer_bkl251_rivals},
              {&kummer_fourq, kummer_fourq_rivals},
#ifdef KUMMER_X86
              {&kummer_bkl251, kummer_bkl251_contest},
              {&kummer_bed251, kummer_bed251_contest},
              MULX_CURVES(ROW)
#endif
};

/* If the list is too short, takes its length from the index, and returns NULL. */
static const kummer_kernel *kernel_at(const kummer_kernel *list, size_t *index)
{
    for (; list->name != NULL; list++, --*index)
        if (*index == 0)
            return list;
    return NULL;
}

bool kummer_isolate(kummer_isolated *result, const kummer_algorithm *algorithm, size_t index)
{
    const cpu_features features = cpu_with_every_trait(kummer_active_features());
    const kummer_kernel *kernel = kernel_at(algorithm->kernels, &index);

    for (size_t i = 0; kernel == NULL && i < sizeof rivals / sizeof rivals[0]; i++)
        if (rivals[i].algorithm == algorithm)
            kernel = kernel_at(rivals[i].kernels, &index);
    if (kernel == NULL)
        return false;

    *result = (kummer_isolated){.algorithm = *algorithm,
                                .name = kernel->name,
                                .backend = kummer_backend_for(kernel->needs),
                                .batch_maximum = kernel->batch_maximum,
                                .runs_here = cpu_has(features, kernel->needs)};
    result->algorithm.isolated = kernel;
    for (kummer_operation operation = 0; operation < KUMMER_OPERATIONS; operation++)
        result->has[operation] = kummer_kernel_has(kernel, operation);
    return true;
}
