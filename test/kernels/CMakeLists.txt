add_library(kernel_probe MODULE probe.c)
set_target_properties(kernel_probe PROPERTIES PREFIX "" OUTPUT_NAME probe)
target_link_libraries(kernel_probe PRIVATE -Wl,--whole-archive kummer_testable
                                           -Wl,--no-whole-archive)
