if(KUMMER_KERNELS_ONLY)
  return()
endif()

add_executable(provider_bridge bridge.c)
set_target_properties(provider_bridge PROPERTIES OUTPUT_NAME bridge ENABLE_EXPORTS ON)
target_link_libraries(provider_bridge PRIVATE OpenSSL::Crypto ${CMAKE_DL_LIBS})

add_executable(provider_sequences sequences/arguments.c sequences/files.c sequences/keys.c
               sequences/main.c sequences/uses.c)
set_target_properties(provider_sequences PROPERTIES OUTPUT_NAME run-sequences)
target_link_libraries(provider_sequences PRIVATE OpenSSL::Crypto)
