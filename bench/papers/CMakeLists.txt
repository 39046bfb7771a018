# The papers' kernels that no CPU would pick. They stay out of the product: the tests and the
# benchmark reach them through kummer_testable, by the lists that papers.c names.
function(add_paper name)
  add_library(kummer_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(kummer_${name} PRIVATE kummer_headers)
  add_dependencies(kummer_${name} kummer_kernels)
  target_sources(kummer_testable PRIVATE $<TARGET_OBJECTS:kummer_${name}>)
endfunction()

kummer_generate_units(papers.contest curves/binary)
set(sources papers.c ${GENERATED})
kummer_generate_units(papers.fourq_windows curves/fourq)
list(APPEND sources ${GENERATED})
if(KUMMER_X86)
  kummer_generate_units(papers.mulx_ladders curves/prime)
  list(APPEND sources ${GENERATED})
endif()
add_paper(papers ${sources})
