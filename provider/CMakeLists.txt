# Each layer sees the headers of those below it only: the module, asn1, the key object, the kernels.
add_library(kummer_key_object STATIC key/bytes.c key/errors.c key/hash.c key/host.c key/key.c
                                     key/random.c key/transfer.c)
target_include_directories(kummer_key_object PUBLIC key)
target_link_libraries(kummer_key_object PUBLIC kummer_kernels OpenSSL::Crypto)
# Errors name their source file, without the directory of the checkout.
target_compile_options(kummer_key_object PUBLIC "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")

add_subdirectory(../asn1 "${PROJECT_BINARY_DIR}/asn1")

find_package(Threads REQUIRED)
add_library(kummer_provider MODULE capabilities.c dhkem.c entry.c exchange.c hybrid_kem.c
            hybrid_key.c hybrid_keymgmt.c kem.c keygen.c keymgmt.c message.c objects.c selection.c
            signature.c)
target_link_libraries(kummer_provider PRIVATE kummer_asn1 Threads::Threads)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(kummer_provider PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(kummer_provider PROPERTIES PREFIX "" OUTPUT_NAME kummer
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" LINK_DEPENDS "${exports}")

set(KUMMER_MODULE "${PROJECT_BINARY_DIR}/kummer${CMAKE_SHARED_MODULE_SUFFIX}")
foreach(name kummer kummer-dropin)
  configure_file(../conf/${name}.cnf.in "${PROJECT_BINARY_DIR}/conf/${name}.cnf" @ONLY)
endforeach()
