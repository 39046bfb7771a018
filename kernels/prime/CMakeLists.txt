set(sources exchange.c legendre.c multiply.c qdsa.c)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../generator/table.py)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -B -c
          "from generator.curves.prime.routines import PRIMES; print(*PRIMES, sep=';', end='')"
  WORKING_DIRECTORY "${KUMMER_KERNELS_DIR}"
  OUTPUT_VARIABLE primes
  COMMAND_ERROR_IS_FATAL ANY)

foreach(prime ${primes})
  kummer_generate(MODULE curves.prime.curves ARGUMENTS ${prime} OUTPUT ${prime}.c
                  DEPENDS curves/prime/*.py ${KUMMER_COMPILER})
  list(APPEND sources ${GENERATED})
  kummer_generate_assembly(${prime} MODULE curves.prime.assembly ARGUMENTS ${prime}
                           DEPENDS curves/prime/*.py ${KUMMER_COMPILER})
  list(APPEND sources ${GENERATED})
endforeach()
kummer_add_family(prime ${sources})
