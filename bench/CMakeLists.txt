add_executable(kummer-bench evp.c job.c kernels.c main.c report.c timer.c)
target_link_libraries(kummer-bench PRIVATE kummer_kernels OpenSSL::Crypto)
target_compile_definitions(kummer-bench PRIVATE BUILD_DIRECTORY="${CMAKE_BINARY_DIR}")
set_target_properties(kummer-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
