# What is installed besides the program, and how it is linked and packed for other machines.
include(GNUInstallDirs)

file(GLOB manual_sources CONFIGURE_DEPENDS tui/manual/*.c)
add_executable(make_manual ${manual_sources})
target_link_libraries(make_manual PRIVATE gpuscope_tui)

set(manual ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual})
function(generate output)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/tui/manual/ OUTPUT_VARIABLE templates)
  add_custom_command(OUTPUT ${manual}/${output} COMMAND make_manual ${manual}/${output} ${templates}
                     DEPENDS make_manual ${templates} VERBATIM)
endfunction()
generate(gpuscope.1 gpuscope.1)
generate(gpuscope.bash completion.sh completion.bash)
generate(_gpuscope completion.sh completion.zsh)
add_custom_target(gpuscope_manual ALL DEPENDS ${manual}/gpuscope.1 ${manual}/gpuscope.bash ${manual}/_gpuscope)

install(TARGETS gpuscope RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES ${manual}/gpuscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/gpuscope.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gpuscope)
# Under /usr, Debian's zsh looks only in a folder of its own. The prefix is not known before the install.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr$" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()]])
install(FILES ${manual}/_gpuscope DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}")
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(NOT GPUSCOPE_STATIC)
  return()
endif()

# Only the link changes, so a folder that was built the usual way is not compiled again.
foreach(libraries CORE_LIBRARIES CURSES)
  set_target_properties(PkgConfig::${libraries} PROPERTIES INTERFACE_LINK_LIBRARIES "${${libraries}_STATIC_LDFLAGS}")
endforeach()
get_filename_component(unistring_folder ${UNISTRING_LIBRARY} DIRECTORY)
set_target_properties(unistring PROPERTIES INTERFACE_LINK_LIBRARIES ${unistring_folder}/libunistring.a)
# glibc warns of each function that would load a shared library after all.
target_link_options(gpuscope PRIVATE -static -s LINKER:--fatal-warnings,--gc-sections,-Map=gpuscope.map
                    LINKER:--undefined=no_dlopen)
foreach(loader dlopen __libc_dlopen_mode)
  target_link_options(gpuscope PRIVATE LINKER:--wrap=${loader},--defsym=__wrap_${loader}=no_dlopen)
endforeach()

# The notices come from dpkg's records, and there is no package without them.
find_program(DPKG_QUERY dpkg-query)
if(NOT DPKG_QUERY)
  return()
endif()
add_custom_command(
  OUTPUT THIRD-PARTY-NOTICES
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/write-notices gpuscope.map THIRD-PARTY-NOTICES
  DEPENDS gpuscope scripts/write-notices
  VERBATIM)
add_custom_target(gpuscope_notices ALL DEPENDS THIRD-PARTY-NOTICES)
install(FILES ${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME gpuscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpuscope authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explorer of GPU profiles for the terminal")
set(CPACK_PACKAGE_DESCRIPTION "Shows GPU time by kernel category, and why a kernel is slow, from the profiles
of NVIDIA's and AMD's tools, PyTorch and JAX.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Whatever the umask of whoever packs.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
include(CPack)
