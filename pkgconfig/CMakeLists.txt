# Installs what a C program needs, as the component "pullback". The tree can be moved afterwards.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library goes, relative to the prefix")
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME pullback)

install(TARGETS pullback)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/capi/include/pullback TYPE INCLUDE)
# pullback.h needs DLPack 1.0, which is newer than what many systems ship.
install(FILES ${DLPACK_INCLUDE_DIR}/dlpack/dlpack.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/dlpack)

# Conda's compiler adds an RPATH into its environment, unknown to CMake. The library needs none.
set(library "${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:pullback>")
install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${library}\")")

set(pc_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
string(REGEX REPLACE "[^/]+" ".." prefix_from_pc_dir ${pc_dir})
configure_file(pullback.pc.in pullback.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pullback.pc DESTINATION ${pc_dir})
