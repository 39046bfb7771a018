add_library(eddsa_probe MODULE probe.c)
set_target_properties(eddsa_probe PROPERTIES PREFIX "" OUTPUT_NAME probe)
target_link_libraries(eddsa_probe PRIVATE kummer_testable)
