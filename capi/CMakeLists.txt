file(GLOB sources CONFIGURE_DEPENDS *.cc)

add_library(pullback SHARED ${sources})
add_library(pullback::pullback ALIAS pullback)
target_link_libraries(pullback PRIVATE pullback_core)
target_compile_definitions(pullback PRIVATE PULLBACK_VERSION="${PROJECT_VERSION}")
target_include_directories(pullback PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(pullback SYSTEM PUBLIC $<BUILD_INTERFACE:${DLPACK_INCLUDE_DIR}>)
set_target_properties(pullback PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The C++ runtime is linked in and hidden, so that it cannot clash with the host's; but a sanitiser
# has to intercept it.
if(NOT PULLBACK_SANITIZE)
  target_link_options(pullback PRIVATE -static-libstdc++ -static-libgcc)
endif()
# It stays mapped after dlclose, because the deleters of exported tensors may outlive every handle.
target_link_options(pullback PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--exclude-libs,ALL,--gc-sections,--as-needed,-z,nodelete)
