# What a file's curves ask of the parts that use OpenSSL. kernels/from_file/ has the rest.
if(TARGET kummer_compared)
  add_dependencies(kummer_provider kummer_compared)

  get_property(curves GLOBAL PROPERTY KUMMER_FILE_CURVES)
  list(TRANSFORM curves REPLACE "^[^ ]+ ([^ ]+) " "\\1;")
  try_run(failed compiled "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_LIST_DIR}/taken_names.c"
          LINK_LIBRARIES OpenSSL::SSL COMPILE_OUTPUT_VARIABLE faults RUN_OUTPUT_VARIABLE taken
          ARGS ${curves})
  if(NOT compiled)
    message(FATAL_ERROR "${faults}")
  elseif(failed)
    message(FATAL_ERROR " ${KUMMER_CURVES}:\n${taken}")
  endif()
endif()
