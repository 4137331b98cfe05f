file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(pullback_capi OBJECT ${sources})
target_link_libraries(pullback_capi PRIVATE pullback_core)
target_precompile_headers(pullback_capi PRIVATE ${PULLBACK_COMMON_HEADERS})
target_compile_definitions(pullback_capi PRIVATE PULLBACK_VERSION="${PROJECT_VERSION}"
                           "$<$<PLATFORM_ID:Windows>:PBK_API=__declspec(dllexport)>")

function(add_public_library name kind)
  add_library(${name} ${kind} ${ARGN})
  add_library(pullback::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${DLPACK_INCLUDE_DIR}>)
  set(folder ${PROJECT_BINARY_DIR}/lib)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME pullback ARCHIVE_OUTPUT_DIRECTORY ${folder}
                        LIBRARY_OUTPUT_DIRECTORY ${folder} RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

add_public_library(pullback SHARED)
target_link_libraries(pullback PRIVATE pullback_capi pullback_core)
set_target_properties(pullback PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
pullback_link_alone(pullback pbk_*)

if(PULLBACK_STATIC)
  set(objects $<TARGET_OBJECTS:pullback_capi> $<TARGET_OBJECTS:pullback_core>)
  set(objects "$<FILTER:${objects},EXCLUDE,cmake_pch>")
  set(arguments "${CMAKE_CXX_COMPILER_ARG1}")  # As in CXX="ccache g++".
  if(CMAKE_CXX_COMPILER_TARGET)
    string(APPEND arguments " --target=${CMAKE_CXX_COMPILER_TARGET}")
  endif()
  if(CMAKE_SYSROOT)
    string(APPEND arguments " --sysroot=${CMAKE_SYSROOT}")
  endif()
  set(prelink ${CMAKE_CURRENT_SOURCE_DIR}/prelink.sh)
  add_custom_command(
    OUTPUT pullback.o
    COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} CXX_ARGUMENTS=${arguments}
            NM=${CMAKE_NM} OBJCOPY=${CMAKE_OBJCOPY}
            ${prelink} pullback.o ${CMAKE_CURRENT_SOURCE_DIR}/include/pullback/pullback.h "${objects}"
    DEPENDS ${prelink} pullback_capi pullback_core "${objects}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_public_library(pullback_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/pullback.o)
  set_target_properties(pullback_static PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(pullback_static INTERFACE m dl pthread)
  add_dependencies(pullback pullback_static)  # So that one target builds all that is installed.
endif()
