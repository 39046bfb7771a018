# What `cmake --install` puts where. It does not touch OpenSSL's own configuration.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(KUMMER_INSTALL_MODULEDIR "${CMAKE_INSTALL_LIBDIR}/ossl-modules")
set(KUMMER_INSTALL_CONFDIR "${CMAKE_INSTALL_DATADIR}/kummer")

# kummer finds the rest from its own place, whatever the prefix turns out to be.
file(RELATIVE_PATH to_LIBDIR "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(kummer PRIVATE INSTALLED_MODULE="${to_LIBDIR}/ossl-modules/kummer.so")
# Each major version of OpenSSL needs its own module: see provider/other_major.c.
string(REGEX MATCH "^[0-9]+" openssl_major "${OPENSSL_VERSION}")
# An OpenSSL outside the system's folders needs a search path.
cmake_path(GET OPENSSL_CRYPTO_LIBRARY PARENT_PATH openssl_library_dir)
if(NOT openssl_library_dir IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  set_target_properties(kummer_provider kummer PROPERTIES INSTALL_RPATH "${openssl_library_dir}")
endif()
# One search path serves the build too. CMake would pad a separate one with empty entries, which
# stand for the working directory.
set_property(TARGET kummer APPEND PROPERTY INSTALL_RPATH "$ORIGIN" "$ORIGIN/${to_LIBDIR}")
set_target_properties(kummer_provider kummer PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS kummer_provider LIBRARY DESTINATION "${KUMMER_INSTALL_MODULEDIR}")
install(TARGETS kummer)
install(FILES "${CMAKE_BINARY_DIR}/kummer-key" TYPE BIN)
install(TARGETS kummer_library EXPORT kummer INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES kernels/include/kummer.h TYPE INCLUDE)
foreach(page kummer.1 kummer-key.1 libkummer.3 kummer.7)
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES docs/man/${page} DESTINATION "${CMAKE_INSTALL_MANDIR}/man${section}")
endforeach()
install(FILES README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN man EXCLUDE)

set_target_properties(kummer_library PROPERTIES EXPORT_NAME kummer)
install(EXPORT kummer NAMESPACE kummer:: FILE kummer-config.cmake
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/kummer")
write_basic_package_version_file(kummer-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_BINARY_DIR}/kummer-config-version.cmake"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/kummer")

# The shipped configurations include the one that this OpenSSL reads by default.
file(STRINGS "${OPENSSL_CRYPTO_LIBRARY}" openssl_dir ENCODING UTF-8 REGEX "^OPENSSLDIR: \".*\"$")
if(NOT openssl_dir MATCHES "\"(.*)\"")
  message(FATAL_ERROR "${OPENSSL_CRYPTO_LIBRARY} does not say where its openssl.cnf is.")
endif()
set(system_conf "${CMAKE_MATCH_1}/openssl.cnf")

# OpenSSL's configuration takes only absolute paths, and the prefix is known only on installing.
configure_file(cmake/InstallPaths.cmake.in InstallPaths.cmake @ONLY)
install(SCRIPT "${CMAKE_BINARY_DIR}/InstallPaths.cmake")

# The configurations work from the build directory too.
include(cmake/Configurations.cmake)
file(REMOVE_RECURSE "${CMAKE_BINARY_DIR}/conf/recipes") # so that none outlives its template
kummer_write_configurations("${PROJECT_SOURCE_DIR}/conf" "${CMAKE_BINARY_DIR}/conf"
                            "${CMAKE_BINARY_DIR}/kummer.so" "${system_conf}" "")
file(GLOB parts conf/parts/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
