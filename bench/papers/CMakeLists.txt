# The papers' kernels that no CPU would pick. They stay out of the product: the tests and the
# benchmark reach them through kummer_testable, by the lists that papers.c names.
function(add_paper name)
  add_library(kummer_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(kummer_${name} PRIVATE kummer_headers)
  add_dependencies(kummer_${name} kummer_kernels)
  target_sources(kummer_testable PRIVATE $<TARGET_OBJECTS:kummer_${name}>)
endfunction()

set(sources fourq_windows.c papers.c wide_slices.c)
if(KUMMER_X86)
  kummer_generate(PACKAGE papers MODULE contest OUTPUT contest.asm contest_tables.c
                  DEPENDS curves/binary/*.py ${KUMMER_COMPILER})
  list(APPEND sources contest.c ${GENERATED})
  kummer_generate_units(papers.mulx_ladders curves/prime)
  list(APPEND sources ${GENERATED})

  add_paper(bitsliced_256 "${KUMMER_KERNELS_DIR}/binary/bitsliced.c")
  target_compile_options(kummer_bitsliced_256 PRIVATE -DSLICE_BITS=256 -mavx2)
  add_paper(bitsliced_512 "${KUMMER_KERNELS_DIR}/binary/bitsliced.c")
  target_compile_options(kummer_bitsliced_512 PRIVATE -DSLICE_BITS=512 -mavx512f)
endif()
add_paper(papers ${sources})
