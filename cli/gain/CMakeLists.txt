# The benchmark links this too.
add_library(kummer_timing STATIC timing/handshake.c timing/job.c)
target_include_directories(kummer_timing INTERFACE .)
target_link_libraries(kummer_timing PUBLIC OpenSSL::SSL)

target_sources(kummer PRIVATE credentials.c main.c trial.c verdict.c worker.c)
target_link_libraries(kummer PRIVATE kummer_timing)
