# The depth of each wipe is measured on the objects that ship. So this comes after every kernel,
# and the linker may not compile them again.
target_compile_options(kummer_headers INTERFACE $<$<COMPILE_LANGUAGE:C>:-fno-lto>)
option(KUMMER_GAUGE "Measure how much stack to wipe; OFF wipes more, whatever CPU builds it" ON)

set(depths unmeasured.c)
if(KUMMER_GAUGE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
   AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize" AND NOT KUMMER_EMULATE)
  get_target_property(objects kummer_library SOURCES)
  add_executable(kummer_gauge gauge.c unmeasured.c ${objects})
  target_link_libraries(kummer_gauge PRIVATE kummer_headers)
  add_dependencies(kummer_gauge kummer_table)
  set(depths "${CMAKE_CURRENT_BINARY_DIR}/depths.c")
  add_custom_command(OUTPUT "${depths}" COMMAND kummer_gauge "${depths}" DEPENDS kummer_gauge VERBATIM)
endif()
kummer_add_lists(depths "${depths}")
