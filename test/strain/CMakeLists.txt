if(KUMMER_KERNELS_ONLY)
  return()
endif()

find_package(Threads REQUIRED)

include(planted.cmake)
add_library(planted_module MODULE $<TARGET_OBJECTS:kummer_provider>)
set_target_properties(planted_module PROPERTIES PREFIX "" OUTPUT_NAME planted)
target_link_libraries(planted_module PRIVATE kummer_asn1 kummer_kernels kummer_headers
                                             ${CMAKE_DL_LIBS})
kummer_plant_faults(planted_module)

add_library(strain_harness STATIC harness.c heap.c steps.c)
target_link_libraries(strain_harness PUBLIC kummer_evp_driver kummer_testable Threads::Threads
                                            ${CMAKE_DL_LIBS})
foreach(name allocations handshakes lifetimes randomness residue room stack)
  add_executable(strain_${name} ${name}.c)
  set_target_properties(strain_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(strain_${name} PRIVATE strain_harness)
endforeach()
target_link_libraries(strain_handshakes PRIVATE OpenSSL::SSL)
set_target_properties(strain_randomness PROPERTIES ENABLE_EXPORTS ON)

# Built on demand, by the tests and by tools/fuzz.
include(ExternalProject)
ExternalProject_Add(instrumented
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/instrumented"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/instrumented"
  CMAKE_ARGS -DCMAKE_C_COMPILER=clang "-DOPENSSL_ROOT_DIR=${OPENSSL_INCLUDE_DIR}/.."
             "-DGENERATED_DIR=${KUMMER_GENERATED_DIR}" "-DKERNELS=$<TARGET_FILE:kummer_testable>"
             "-DKERNEL_DEFINITIONS=$<$<BOOL:${KUMMER_X86}>:KUMMER_X86>$<$<BOOL:${KUMMER_AARCH64}>:KUMMER_AARCH64>"
  INSTALL_COMMAND ""
  DEPENDS kummer_testable
  BUILD_ALWAYS ON
  EXCLUDE_FROM_ALL ON)
