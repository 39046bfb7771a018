# How the kernels' sources are generated, and join the library.

option(KUMMER_ASSEMBLY "Use the tuned kernels where the target is x86-64 or aarch64" ON)
option(KUMMER_EMULATE "For tests: run the IFMA level on AVX-512F, through x86/emulate.inc" OFF)
set(KUMMER_GENERATED_DIR "${CMAKE_BINARY_DIR}/generated" CACHE PATH
    "Where generated sources go; builds that run one after another may share it")

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(MAKE_DIRECTORY "${KUMMER_GENERATED_DIR}")
set(KUMMER_KERNELS_DIR "${PROJECT_SOURCE_DIR}/kernels")

if(KUMMER_ASSEMBLY AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(KUMMER_X86 ON)
  set(KUMMER_ARCHITECTURE x86)
  set(KUMMER_ASSEMBLY_SUFFIX asm)
  enable_language(ASM_NASM)
  # Unlike CMake's own rule, this one passes no C definitions. It writes no debug records either,
  # which take NASM longer than the code does. Local symbols go too: they hold the source's whole
  # path, and profilers would take each label for a function.
  set(CMAKE_ASM_NASM_COMPILE_OBJECT
      "<CMAKE_ASM_NASM_COMPILER> <INCLUDES> <FLAGS> -f elf64 -o <OBJECT> <SOURCE>"
      "\"${CMAKE_OBJCOPY}\" --strip-debug --discard-all <OBJECT>")
  set(CMAKE_ASM_NASM_FLAGS_DEBUG "")
  set(CMAKE_ASM_NASM_FLAGS_RELWITHDEBINFO "")
  if(KUMMER_WERROR)
    string(APPEND CMAKE_ASM_NASM_FLAGS " -Werror")
  endif()
  if(KUMMER_EMULATE)
    string(APPEND CMAKE_ASM_NASM_FLAGS " -Pemulate.inc")
  endif()
elseif(KUMMER_ASSEMBLY AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$"
       AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(KUMMER_AARCH64 ON)
  set(KUMMER_ARCHITECTURE aarch64)
  set(KUMMER_ASSEMBLY_SUFFIX S)
  enable_language(ASM)
endif()

set(KUMMER_GENERATOR "${CMAKE_COMMAND}" -E env
    "PYTHONPATH=${KUMMER_KERNELS_DIR}:${PROJECT_SOURCE_DIR}/bench" "${Python3_EXECUTABLE}" -B
    -m generator "--architecture=${KUMMER_ARCHITECTURE}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/generator/table.py)

# These two set GENERATED to the paths of the files that they arrange to be written.
function(kummer_generate_table)
  file(GLOB inputs CONFIGURE_DEPENDS "${KUMMER_KERNELS_DIR}/generator/*.py")
  set(outputs "${KUMMER_GENERATED_DIR}/table.h" "${KUMMER_GENERATED_DIR}/table.c")
  add_custom_command(OUTPUT ${outputs} COMMAND ${KUMMER_GENERATOR} "${KUMMER_GENERATED_DIR}" table
                     DEPENDS ${inputs} VERBATIM)
  set(GENERATED ${outputs} PARENT_SCOPE)
endfunction()

# kummer_generate_units([--family=module]...) is for the library's units, or for those modules'.
function(kummer_generate_units)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${KUMMER_KERNELS_DIR}/generator/*.py"
       "${KUMMER_KERNELS_DIR}/generator/*.json" *.py)
  set(command ${KUMMER_GENERATOR} ${ARGN} "${KUMMER_GENERATED_DIR}")
  execute_process(COMMAND ${command} --list OUTPUT_VARIABLE units COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^ \n]+" units "${units}")
  set(generated "")
  foreach(unit ${units})
    set(stem "${KUMMER_GENERATED_DIR}/${unit}_${KUMMER_ARCHITECTURE}")
    if(KUMMER_ARCHITECTURE)
      set(outputs "${stem}.c" "${stem}.${KUMMER_ASSEMBLY_SUFFIX}")
    else()
      set(outputs "${stem}portable.c")
    endif()
    add_custom_command(OUTPUT ${outputs} COMMAND ${command} ${unit} DEPENDS ${inputs} VERBATIM)
    list(APPEND generated ${outputs})
  endforeach()
  set(GENERATED ${generated} PARENT_SCOPE)
endfunction()

# kummer_add_objects(name libraries source...) leaves out assembly where it cannot run.
function(kummer_add_objects name libraries)
  set(sources ${ARGN})
  if(NOT KUMMER_X86)
    list(FILTER sources EXCLUDE REGEX "\\.(asm|inc)$")
  endif()
  if(NOT KUMMER_AARCH64)
    list(FILTER sources EXCLUDE REGEX "\\.S$")
  endif()
  add_library(kummer_${name} OBJECT ${sources})
  target_link_libraries(kummer_${name} PRIVATE kummer_headers)
  target_include_directories(kummer_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/")
  add_dependencies(kummer_${name} kummer_table)
  foreach(library ${libraries})
    target_sources(kummer_${library} PRIVATE $<TARGET_OBJECTS:kummer_${name}>)
  endforeach()
endfunction()

# For a source that names the lists of kernels, of which the module has its own: see algorithm.h.
function(kummer_add_lists name source)
  kummer_add_objects(${name} library "${source}")
  kummer_add_objects(${name}_of_module kernels "${source}")
  target_compile_definitions(kummer_${name}_of_module PRIVATE KUMMER_WITHOUT_BATCHES)
  add_dependencies(kummer_${name}_of_module kummer_${name}) # or both would generate the source
endfunction()
