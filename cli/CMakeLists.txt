add_executable(kummer files.c installation.c main.c report.c
               doctor/absence.c doctor/doctor.c doctor/groups.c doctor/policy.c
               host/probe.c host/settings.c host/survey.c
               switch/compose.c switch/enable.c switch/lines.c switch/options.c switch/program.c
               switch/run.c switch/store.c)
target_link_libraries(kummer PRIVATE kummer_library OpenSSL::SSL ${CMAKE_DL_LIBS})
target_include_directories(kummer PRIVATE . "${KUMMER_KERNELS_DIR}/include")
target_compile_definitions(kummer PRIVATE _GNU_SOURCE)
set_target_properties(kummer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
add_dependencies(kummer kummer_provider)

add_subdirectory(key)
add_subdirectory(gain)

# The same program, under the name that makes it `kummer key`.
add_custom_target(kummer-key ALL
                  COMMAND "${CMAKE_COMMAND}" -E create_symlink kummer "${CMAKE_BINARY_DIR}/kummer-key")
add_dependencies(kummer-key kummer)
