# The fuzzers and the ThreadSanitizer build, which need clang whatever built the rest. The provider
# and the kernels' written C are compiled again; generated code and assembly come from KERNELS.
cmake_minimum_required(VERSION 3.22)
project(instrumented C)

find_package(OpenSSL 3.0 REQUIRED)
get_filename_component(root ../../.. ABSOLUTE)
set(strain "${root}/test/strain")
include("${strain}/planted.cmake")

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(${KERNEL_DEFINITIONS})
include_directories("${root}/provider" "${root}/asn1" "${root}/kernels" "${root}/kernels/include"
                    "${root}/tools/evp" "${GENERATED_DIR}" "${strain}")
set(harness "${strain}/harness.c" "${root}/tools/evp/driver.c")
link_libraries(OpenSSL::Crypto)
file(GLOB_RECURSE provider CONFIGURE_DEPENDS "${root}/provider/*.c" "${root}/asn1/*.c")

# sanitize(target list) builds a target, and whatever links to it, under those sanitizers.
function(sanitize target list)
  target_compile_options(${target} PUBLIC -fsanitize=${list} -fno-sanitize-recover=all)
  target_link_options(${target} PUBLIC -fsanitize=${list})
endfunction()

file(GLOB kernels "${root}/kernels/*batch.c" "${root}/kernels/choice.c" "${root}/kernels/dispatch.c"
     "${root}/kernels/eddsa/*.c")
add_library(fuzzed STATIC ${provider} ${kernels} ${harness} "${strain}/fuzz/fuzz.c")
target_link_libraries(fuzzed PUBLIC "${KERNELS}")
sanitize(fuzzed fuzzer,address,undefined)
foreach(name backends decapsulate decoders decrypt import parameters verify)
  add_executable(fuzz-${name} "${strain}/fuzz/${name}.c")
  target_link_libraries(fuzz-${name} PRIVATE -Wl,--start-group fuzzed "${KERNELS}" -Wl,--end-group)
  kummer_plant_faults(fuzz-${name})
endforeach()

add_library(raced MODULE ${provider} "${root}/kernels/backend.c")
set_target_properties(raced PROPERTIES PREFIX "")
target_link_libraries(raced PRIVATE "${KERNELS}")
target_link_options(raced PRIVATE "LINKER:--version-script=${root}/provider/exports.map")
kummer_plant_faults(raced)
add_executable(threads "${strain}/threads.c" ${harness} "${strain}/steps.c")
target_link_libraries(threads PRIVATE "${KERNELS}")
foreach(target raced threads)
  sanitize(${target} thread)
endforeach()
