add_library(kummer_asn1 STATIC decoder.c encoder.c read.c write.c)
target_include_directories(kummer_asn1 PUBLIC .)
target_link_libraries(kummer_asn1 PUBLIC kummer_key_object)
