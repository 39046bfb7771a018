add_executable(kummer-key files.c key/main.c key/read_bare.c key/read_encoded.c report.c
               key/write.c doctor/absence.c doctor/doctor.c doctor/policy.c
               doctor/settings.c)
target_link_libraries(kummer-key PRIVATE kummer_library OpenSSL::Crypto ${CMAKE_DL_LIBS})
target_include_directories(kummer-key PRIVATE "${KUMMER_KERNELS_DIR}/include")
set_target_properties(kummer-key PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
add_dependencies(kummer-key kummer_provider)
