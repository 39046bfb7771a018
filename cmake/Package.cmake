# The Debian package that `cpack` makes of what Install.cmake installs.

set(CPACK_GENERATOR DEB)
# With DESTDIR, the installed files name /usr and not the staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
# Debian requires an address and the project has none, so this is one that cannot exist (RFC 2606).
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The kummer project <no-address@kummer.invalid>")
set(CPACK_PACKAGE_CONTACT "" CACHE STRING "The Debian package's maintainer, as Name <address>")
if(CPACK_PACKAGE_CONTACT MATCHES "<.+@.+>")
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "${CPACK_PACKAGE_CONTACT}")
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "An OpenSSL provider and a C library: Kummer lines, Montgomery curves, FourQ,
qDSA and SchnorrQ, and a faster X25519, X448, Ed25519 and Ed448. The code is
unaudited and the new curves are not standardised. Installing it changes no
configuration: `kummer enable` does that.")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/triggers"
                                       "${CMAKE_CURRENT_LIST_DIR}/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianPolicy.cmake")
include(CPack)
