find_package(Threads REQUIRED)
add_executable(kummer-bench baseline.c ed25519_peers.c evp.c job.c kernels.c main.c options.c
               peers.c report.c threads.c timer.c tls.c)
target_link_libraries(kummer-bench PRIVATE kummer_evp_driver kummer_testable kummer_timing
                                           Threads::Threads m ${CMAKE_DL_LIBS})
set_target_properties(kummer-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
