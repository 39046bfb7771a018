# The papers' kernels that no CPU would pick. They stay out of the product: the tests and the
# benchmark reach them through kummer_testable, by the lists that papers.c names.
kummer_generate_units(--family=papers.contest --family=papers.fourq_windows
                      --family=papers.mulx_ladders)
add_library(kummer_papers OBJECT EXCLUDE_FROM_ALL papers.c ${GENERATED})
target_link_libraries(kummer_papers PRIVATE kummer_headers)
add_dependencies(kummer_papers kummer_kernels)
target_sources(kummer_testable PRIVATE $<TARGET_OBJECTS:kummer_papers>)
