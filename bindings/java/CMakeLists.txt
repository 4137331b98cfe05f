find_package(JNI REQUIRED OPTIONAL_COMPONENTS JVM) # Only its headers.
find_package(SWIG 4.4 REQUIRED)

set(swig_dir ${PROJECT_SOURCE_DIR}/bindings/swig)
set(header_dir ${PROJECT_SOURCE_DIR}/capi/include)
set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/wrapper.cc)
add_custom_command(
  OUTPUT ${wrapper}
  COMMAND ${CMAKE_COMMAND} -E rm -rf swig
  COMMAND ${CMAKE_COMMAND} -E make_directory swig/pullback
  COMMAND ${SWIG_EXECUTABLE} -c++ -java -module Native -package pullback -noproxy -Werror
          -I${header_dir} -outdir swig/pullback -o ${wrapper} ${swig_dir}/pullback.i
  DEPENDS ${swig_dir}/pullback.i ${swig_dir}/java_typemaps.i ${swig_dir}/ops.i
          ${header_dir}/pullback/pullback.h
  VERBATIM)
add_custom_target(pullback_java_sources DEPENDS ${wrapper})

# The kernels are linked in, so there is one file to load, and two versions can share a JVM.
add_library(pullback_jni SHARED ${wrapper} native/arguments.cc native/runtime.cc)
add_dependencies(pullback_jni pullback_java_sources)
target_link_libraries(pullback_jni PRIVATE pullback_capi pullback_core JNI::JNI)
target_include_directories(pullback_jni PRIVATE native ${header_dir})
pullback_link_alone(pullback_jni Java_pullback_*)
target_link_options(pullback_jni PRIVATE -s)
set_target_properties(pullback_jni PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY resources/pullback/${PULLBACK_PLATFORM}
  RUNTIME_OUTPUT_DIRECTORY resources/pullback/${PULLBACK_PLATFORM}
  CXX_VISIBILITY_PRESET hidden)
if(PULLBACK_LINUX)
  # Conda's compilers add a search path into their environment, which CMake knows nothing of.
  file(GENERATE OUTPUT remove_rpath.cmake
       CONTENT "file(RPATH_REMOVE FILE \"$<TARGET_FILE:pullback_jni>\")")
  add_custom_command(TARGET pullback_jni POST_BUILD COMMAND ${CMAKE_COMMAND} -P remove_rpath.cmake)
endif()
if(CMAKE_CROSSCOMPILING)  # package.sh adds the library to the jar of a native build.
  return()
endif()

find_program(MAVEN_EXECUTABLE mvn REQUIRED)
set(maven ${MAVEN_EXECUTABLE} --batch-mode --quiet --file ${CMAKE_CURRENT_SOURCE_DIR}/pom.xml
          -Drevision=${PROJECT_VERSION} -Dpullback.build=${CMAKE_CURRENT_BINARY_DIR})
# Conda's JDK has its own list of authorities, without those that this machine was set up to trust.
find_file(JAVA_TRUST_STORE cacerts PATHS /etc/ssl/certs/java /etc/pki/java NO_DEFAULT_PATH)
if(JAVA_TRUST_STORE)
  list(APPEND maven -Djavax.net.ssl.trustStore=${JAVA_TRUST_STORE})
endif()
file(GLOB sources CONFIGURE_DEPENDS src/main/java/pullback/*.java)
add_custom_command(
  OUTPUT pullback.jar
  COMMAND ${maven} -Dmaven.test.skip package
  DEPENDS pullback_jni pom.xml ${sources}
  VERBATIM)
add_custom_target(pullback_java ALL DEPENDS pullback.jar)

if(PULLBACK_TESTS)
  # Only the tests' own goals, so that Maven leaves the jar and its classes alone.
  add_test(NAME java COMMAND ${maven} -Dpullback.cann=${PROJECT_BINARY_DIR}/tests/cann/home
                             -Dpullback.vectors=${PULLBACK_VECTORS}
                             compiler:testCompile surefire:test)
  set_tests_properties(java PROPERTIES FIXTURES_REQUIRED vectors)
endif()
