add_library(kummer_headers INTERFACE)
target_include_directories(kummer_headers INTERFACE include/ ./ x86/ "${KUMMER_GENERATED_DIR}/")
target_compile_definitions(kummer_headers INTERFACE $<$<BOOL:${KUMMER_X86}>:KUMMER_X86>
                                                    $<$<BOOL:${KUMMER_AARCH64}>:KUMMER_AARCH64>
                                                    $<$<BOOL:${KUMMER_EMULATE}>:KUMMER_EMULATE>)
target_compile_options(kummer_headers INTERFACE
                       "$<$<COMPILE_LANGUAGE:C>:-ffunction-sections;-fdata-sections>")

# The archive for the provider, which sees include/ alone. It has no batches.
add_library(kummer_kernels STATIC)
target_include_directories(kummer_kernels PUBLIC include/ "${KUMMER_GENERATED_DIR}/")

# The archive for the tests and the benchmark, which see every header. It holds the library,
# isolate.c and bench/papers/.
add_library(kummer_testable STATIC EXCLUDE_FROM_ALL isolate.c
            $<TARGET_PROPERTY:kummer_library,SOURCES>)
target_link_libraries(kummer_testable PUBLIC kummer_headers)
add_dependencies(kummer_testable kummer_table)

# libkummer.so, which exports kummer.h alone.
add_library(kummer_library SHARED)
set_target_properties(kummer_library PROPERTIES OUTPUT_NAME kummer SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
set_target_properties(kummer_kernels kummer_library PROPERTIES LINKER_LANGUAGE C)
# tools/prove starts from these too, so the linker must keep them.
target_link_options(kummer_kernels INTERFACE LINKER:-u,kummer_find)
target_link_options(kummer_library PRIVATE LINKER:-u,kummer_respond)

kummer_generate_table()
add_custom_target(kummer_table DEPENDS ${GENERATED})
kummer_add_lists(algorithms "${KUMMER_GENERATED_DIR}/table.c")
kummer_generate_units()
kummer_add_objects(generated "kernels;library" ${GENERATED})
kummer_add_objects(batches library batch.c verify_batch.c)
kummer_add_objects(core "kernels;library" algorithm.c backend.c choice.c cpu.c declassify.c
                   dispatch.c wipe.c x86/wipe.asm aarch64/wipe.S eddsa/combs.c eddsa/domain.c
                   eddsa/fraction.c eddsa/verify.c)

add_subdirectory(from_file)
add_subdirectory(gauge)
