# These checkers look at the optimised code that ships. A sanitizer would change it.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

# safety_program(name source... [WRAP symbol...] [LIBRARIES library...])
# The linker sends each call of a wrapped symbol to the program's __wrap_symbol.
function(safety_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WRAP;LIBRARIES")
  add_executable(safety_${name} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(safety_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(safety_${name} PRIVATE ${arg_LIBRARIES})
  list(TRANSFORM arg_WRAP PREPEND "LINKER:--wrap=")
  target_link_options(safety_${name} PRIVATE ${arg_WRAP})
  add_dependencies(safety safety_${name})
endfunction()
add_custom_target(safety)

add_library(safety_subject STATIC kernels/subject.c kernels/planted.c)
target_link_libraries(safety_subject PUBLIC kummer_kernels)
target_include_directories(safety_subject PUBLIC kernels)

safety_program(buffers kernels/buffers.c LIBRARIES safety_subject)
safety_program(timing kernels/timing.c LIBRARIES safety_subject m)

find_path(VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
set(under_valgrind kernels/valgrind.c WRAP kummer_declassify kummer_active_backend)
if(VALGRIND_INCLUDE_DIR)
  safety_program(taint kernels/taint.c ${under_valgrind} LIBRARIES safety_subject)
endif()

if(KUMMER_X86)
  target_sources(safety_subject PRIVATE kernels/planted.asm kernels/machine.asm kernels/machine.c)
  set_source_files_properties(kernels/machine.c kernels/stepper.c kernels/decode.c PROPERTIES
                              COMPILE_OPTIONS "-mgeneral-regs-only;-fno-builtin")
  safety_program(residue kernels/residue.c WRAP kummer_wipe_traces LIBRARIES safety_subject)
  safety_program(trace kernels/trace.c kernels/stepper.c kernels/decode.c kernels/unwinding.c
                 LIBRARIES safety_subject -static)
endif()
