find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)

target_sources(kummer PRIVATE jwk.c losses.c main.c openssh.c read.c read_bare.c read_encoded.c
               write.c)
target_include_directories(kummer PRIVATE "${JANSSON_INCLUDE_DIR}")
target_link_libraries(kummer PRIVATE "${JANSSON_LIBRARY}")
