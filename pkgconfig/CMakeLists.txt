# Installs what a C program needs, as the component "pullback". The tree can be moved afterwards.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library goes, relative to the prefix")
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME pullback)

set(libraries pullback)
if(PULLBACK_STATIC)
  list(APPEND libraries pullback_static)
  set(static_needs "-lm -ldl -lpthread")
endif()
install(TARGETS ${libraries} EXPORT pullback INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/capi/include/pullback TYPE INCLUDE)
# pullback.h needs DLPack 1.0, which is newer than what many systems ship.
install(FILES ${DLPACK_INCLUDE_DIR}/dlpack/dlpack.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/dlpack)

if(PULLBACK_LINUX)
  # Conda's compiler adds an RPATH into its environment, unknown to CMake. The library needs none.
  set(library "${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:pullback>")
  install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${library}\")")
endif()

set(pc_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
string(REGEX REPLACE "[^/]+" ".." prefix_from_pc_dir ${pc_dir})
configure_file(pullback.pc.in pullback.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pullback.pc DESTINATION ${pc_dir})

# The library depends on no other package, so its exported targets are the whole CMake package.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pullback)
install(EXPORT pullback FILE pullbackConfig.cmake NAMESPACE pullback:: DESTINATION ${package_dir})
write_basic_package_version_file(pullbackConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pullbackConfigVersion.cmake DESTINATION ${package_dir})

# cpack makes a tarball of the same tree.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${PULLBACK_PLATFORM})
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} pullback /)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
