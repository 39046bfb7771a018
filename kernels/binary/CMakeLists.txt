kummer_generate(MODULE binary OUTPUT binary_constants.h binary_constants.inc binary_tables.c
                DEPENDS binary/*.py)
set(sources kernels.c exchange.c portable.c ${GENERATED})

if(KUMMER_X86)
  set(assembly avx2.asm avx512.asm ifma.asm)
  list(APPEND sources x86.c ${assembly})
  set(includes "${CMAKE_CURRENT_SOURCE_DIR}/field.inc" "${CMAKE_CURRENT_SOURCE_DIR}/curve.inc"
               "${KUMMER_GENERATED_DIR}/binary_constants.inc")
  set_source_files_properties(${assembly} PROPERTIES OBJECT_DEPENDS "${includes}")
  set_source_files_properties(x86.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

kummer_add_family(binary ${sources})
