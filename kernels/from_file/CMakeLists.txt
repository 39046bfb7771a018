# The curves of the file KUMMER_CURVES: see docs/curves.md.
set(KUMMER_CURVES "" CACHE FILEPATH "A file of more curves to build")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${KUMMER_CURVES})

set(python "${CMAKE_COMMAND}" -E env "PYTHONPATH=${KUMMER_KERNELS_DIR}:${PROJECT_SOURCE_DIR}/test"
    "KUMMER_CURVES=${KUMMER_CURVES}" "${Python3_EXECUTABLE}" -B)
set(generate ${python} -m generator "--architecture=${KUMMER_ARCHITECTURE}"
    "--curves=${KUMMER_CURVES}" "${KUMMER_GENERATED_DIR}")
execute_process(COMMAND ${generate} table OUTPUT_VARIABLE curves ERROR_VARIABLE faults
                RESULT_VARIABLE failed)
if(failed)
  string(REPLACE "\n" "\n " faults "${faults}") # CMake does not refill indented lines
  message(FATAL_ERROR " ${faults}")
endif()
string(REGEX MATCHALL "[^\n]+" curves "${curves}")
set_property(GLOBAL PROPERTY KUMMER_FILE_CURVES "${curves}") # each is "symbol name oid"
if(NOT curves)
  if(KUMMER_CURVES)
    message(WARNING "${KUMMER_CURVES} has no curves")
  endif()
  return()
endif()

file(GLOB_RECURSE compiler CONFIGURE_DEPENDS ../generator/*.py ../generator/*.json)
file(GLOB model CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/test/model/*.py")
set(sources "")
set(parameters "")
foreach(curve IN LISTS curves)
  string(REGEX MATCH "^[^ ]+" symbol "${curve}")
  set(stem "${KUMMER_GENERATED_DIR}/${symbol}")
  set(outputs "${stem}_portable.c")
  if(KUMMER_ARCHITECTURE)
    set(outputs "${stem}_${KUMMER_ARCHITECTURE}.c"
                "${stem}_${KUMMER_ARCHITECTURE}.${KUMMER_ASSEMBLY_SUFFIX}")
  endif()
  add_custom_command(OUTPUT ${outputs} COMMAND ${generate} ${symbol}
                     DEPENDS "${stem}.parameters" ${compiler} VERBATIM)
  list(APPEND sources ${outputs})
  list(APPEND parameters "${stem}.parameters")
endforeach()
kummer_add_objects(from_file "kernels;library" ${sources})
kummer_add_lists(file_groups "${KUMMER_GENERATED_DIR}/file_table.c")

# Nothing that ships is linked until every new kernel that this CPU runs agrees with the model.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT answers.inc COMMAND ${python} -m model.answers answers.inc
                     DEPENDS ${parameters} "${KUMMER_GENERATED_DIR}/file_table.h" ${model} VERBATIM)
  add_executable(kummer_compare compare.c answers.inc $<TARGET_PROPERTY:kummer_library,SOURCES>)
  target_include_directories(kummer_compare PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(kummer_compare PRIVATE kummer_headers)
  add_custom_command(OUTPUT compared COMMAND kummer_compare
                     COMMAND "${CMAKE_COMMAND}" -E touch compared DEPENDS kummer_compare VERBATIM)
  add_custom_target(kummer_compared DEPENDS compared)
  add_dependencies(kummer_library kummer_compared)
else()
  message(WARNING "The kernels of ${KUMMER_CURVES} cannot run here, and are not compared with the "
                  "model. Set CMAKE_CROSSCOMPILING_EMULATOR.")
endif()
