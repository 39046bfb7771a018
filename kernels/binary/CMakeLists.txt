kummer_generate(MODULE curves.binary OUTPUT binary_constants.h binary_tables.c binary_portable.c
                DEPENDS curves/binary/*.py ${KUMMER_COMPILER})
set(sources kernels.c exchange.c multiply.c points.c portable.c ${GENERATED})
kummer_generate_assembly(binary MODULE curves.binary DEPENDS curves/binary/*.py ${KUMMER_COMPILER})
list(APPEND sources ${GENERATED})

if(KUMMER_X86)
  list(APPEND sources x86.c)
  set_source_files_properties(x86.c PROPERTIES COMPILE_OPTIONS -mavx2)
elseif(KUMMER_AARCH64)
  list(APPEND sources aarch64.c)
endif()

kummer_add_family(binary ${sources})

# bitsliced.c is compiled for each width of vector, and only the narrowest ever wins.
kummer_add_family(bitsliced_128 bitsliced.c)
add_dependencies(kummer_bitsliced_128 kummer_binary)
target_compile_definitions(kummer_bitsliced_128 PRIVATE SLICE_BITS=128)
