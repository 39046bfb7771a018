if(KUMMER_KERNELS_ONLY)
  return()
endif()

add_executable(provider_bridge bridge.c)
set_target_properties(provider_bridge PROPERTIES OUTPUT_NAME bridge ENABLE_EXPORTS ON)
target_link_libraries(provider_bridge PRIVATE OpenSSL::Crypto ${CMAKE_DL_LIBS})
