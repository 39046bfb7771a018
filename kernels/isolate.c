/* How the tests and the benchmark reach each kernel. The product does not link this file. */
#include "isolate.h"
#include "backend.h"
#include "choice.h"

#define NAME(constant, member) [constant] = #member,
const char *const kummer_operation_names[KUMMER_OPERATIONS] = {KUMMER_EACH_OPERATION(NAME)};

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

    for (const kernel_list *const *paper = kummer_papers; *paper != NULL; paper++)
        for (const kernel_list *list = *paper; kernel == NULL && list->algorithm != NULL; list++)
            if (list->algorithm == algorithm)
                kernel = kernel_at(list->kernels, &index);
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
