# kummer_write_configurations(SOURCE GLOB FOLDER MODULE STAGE) copies the files that GLOB matches
# under SOURCE to STAGE/FOLDER, and sets WRITTEN to their paths. In a file whose name ends in .in,
# @KUMMER_MODULE@ becomes MODULE and @KUMMER_CONF_DIR@ becomes FOLDER.
function(kummer_write_configurations source glob folder module stage)
  # These characters mean something to OpenSSL's parser, in quotes or out of them.
  set(special "([\\\\$#\"'`])")
  string(REGEX REPLACE "${special}" "\\\\\\1" KUMMER_MODULE "${module}")
  string(REGEX REPLACE "${special}" "\\\\\\1" KUMMER_CONF_DIR "${folder}")
  file(GLOB names RELATIVE "${source}" "${source}/${glob}")
  set(written "")
  foreach(name IN LISTS names)
    string(REGEX REPLACE "\\.in$" "" target "${folder}/${name}")
    configure_file("${source}/${name}" "${stage}${target}" @ONLY NO_SOURCE_PERMISSIONS)
    list(APPEND written "${target}")
  endforeach()
  set(WRITTEN "${written}" PARENT_SCOPE)
endfunction()
