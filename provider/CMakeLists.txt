add_subdirectory(../asn1 "${PROJECT_BINARY_DIR}/asn1")

find_package(Threads REQUIRED)
add_library(kummer_provider MODULE capabilities.c entry.c objects.c other_major.c settings.c
            core/bytes.c core/command.c core/copies.c core/errors.c core/hash.c core/host.c
            core/key.c core/params.c core/prepared.c core/random.c core/trace.c core/transfer.c
            operations/cipher.c operations/decoder.c operations/dhkem.c operations/eddsa.c
            operations/encoder.c operations/exchange.c operations/hkdf.c operations/hpke.c
            operations/kem.c operations/keygen.c operations/keymgmt.c operations/message.c
            operations/signature.c operations/signer.c operations/standard_decoder.c
            hybrid/kem.c hybrid/key.c hybrid/keymgmt.c)
target_include_directories(kummer_provider PRIVATE .)
target_link_libraries(kummer_provider PRIVATE kummer_asn1 kummer_kernels Threads::Threads
                                              ${CMAKE_DL_LIBS})
# Errors name their source file, without the directory of the checkout.
target_compile_options(kummer_provider PRIVATE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(kummer_provider PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(kummer_provider PROPERTIES PREFIX "" OUTPUT_NAME kummer
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" LINK_DEPENDS "${exports}")
