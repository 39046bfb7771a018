# Sets `variable` to parts/NAME.part, filled in.
function(kummer_read_part variable source name)
  file(READ "${source}/parts/${name}.part" text)
  string(STRIP "${text}" text)
  string(CONFIGURE "${text}" text @ONLY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# kummer_write_configurations(SOURCE FOLDER MODULE SYSTEM_CONF STAGE) fills in the templates under
# SOURCE, writes them to STAGE/FOLDER, and sets WRITTEN to their paths.
function(kummer_write_configurations source folder module system_conf stage)
  # These characters mean something to OpenSSL's parser, in quotes or out of them.
  set(special "([\\\\$#\"'`])")
  string(REGEX REPLACE "${special}" "\\\\\\1" KUMMER_MODULE "${module}")
  string(REGEX REPLACE "${special}" "\\\\\\1" KUMMER_CONF_DIR "${folder}")
  string(REGEX REPLACE "${special}" "\\\\\\1" KUMMER_SYSTEM_CONF "${system_conf}")

  # A list of groups replaces OpenSSL's, which from 3.5 opens with a post-quantum hybrid. There, a
  # "/" has a server ask for a new key share sooner than settle for a group after it. Earlier
  # releases read all this as one name, which provider/capabilities.c gives to KL2519.
  set(KUMMER_FIRST_GROUPS "?KL2519MLKEM768/X25519MLKEM768/SecP256r1MLKEM768/?KL2519")
  set(KUMMER_GROUPS_NOTE
      "Keep all before the first colon as it is: hybrids from OpenSSL 3.5, and KL2519 on any.")

  kummer_read_part(KUMMER_PROVIDER "${source}" provider)
  kummer_read_part(KUMMER_PREFERENCE "${source}" preference)
  set(KUMMER_BASE kummer.cnf)
  kummer_read_part(KUMMER_GROUPS_OVER_ALL "${source}" groups)
  set(KUMMER_BASE kummer-tls.cnf)
  kummer_read_part(KUMMER_GROUPS_OVER_TLS "${source}" groups)

  file(GLOB_RECURSE names RELATIVE "${source}" "${source}/*.in")
  set(written "")
  foreach(name IN LISTS names)
    string(REGEX REPLACE "\\.in$" "" target "${folder}/${name}")
    configure_file("${source}/${name}" "${stage}${target}" @ONLY NO_SOURCE_PERMISSIONS)
    list(APPEND written "${target}")
  endforeach()
  set(WRITTEN "${written}" PARENT_SCOPE)
endfunction()
