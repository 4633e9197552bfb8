# A relocatable tree, its CMake and pkg-config files, and the Debian package.
# `tenure` finds the runtime in ../lib.

add_library(TenurePasses INTERFACE)
target_link_libraries(TenurePasses INTERFACE TenureDriver)
target_compile_features(TenurePasses INTERFACE cxx_std_20)
set_target_properties(TenurePasses PROPERTIES EXPORT_NAME Passes)
set_target_properties(TenureRuntimeShared PROPERTIES EXPORT_NAME Runtime)
set_target_properties(TenureRuntimeStatic PROPERTIES EXPORT_NAME RuntimeStatic)
set_target_properties(TenureSupportStatic PROPERTIES EXPORT_NAME Support)
set_target_properties(tenure tenure-opt TenurePlugin PROPERTIES
  INSTALL_RPATH ${LLVM_LIBRARY_DIR})

get_property(libraries GLOBAL PROPERTY TENURE_LIBRARIES)
list(REMOVE_ITEM libraries TenureCommands)
install(TARGETS
    ${libraries} TenureMLIR TenurePasses TenureRuntimeShared TenureRuntimeStatic
    TenureSupportStatic tenure tenure-opt
  EXPORT TenureTargets
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib
  INCLUDES DESTINATION include)
install(TARGETS
    TenurePlugin TenureSupportShared tenure_runtime_address tenure_runtime_thread
  DESTINATION lib)
install(DIRECTORY include/tenure ${PROJECT_BINARY_DIR}/include/tenure
  DESTINATION include PATTERN *.d EXCLUDE)
install(DIRECTORY docs examples DESTINATION share/doc/tenure
  USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md DESTINATION share/doc/tenure)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TenureConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/TenureConfig.cmake.in TenureConfig.cmake @ONLY)
configure_file(cmake/tenure-runtime.pc.in tenure-runtime.pc @ONLY)
install(EXPORT TenureTargets NAMESPACE Tenure:: DESTINATION lib/cmake/Tenure)
install(FILES
    ${PROJECT_BINARY_DIR}/TenureConfig.cmake ${PROJECT_BINARY_DIR}/TenureConfigVersion.cmake
  DESTINATION lib/cmake/Tenure)
install(FILES ${PROJECT_BINARY_DIR}/tenure-runtime.pc DESTINATION lib/pkgconfig)

set(CPACK_PACKAGE_NAME tenure)
set(CPACK_PACKAGE_CONTACT "The Tenure project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler and runtime for MLIR loops, buffers and async tasks")
set(CPACK_PACKAGE_DESCRIPTION "Fuses loops, frees every buffer once, and runs tasks as coroutines.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `tenure build` links with cc, and generated code calls libmvec.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev (>= 2.35)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, libclang-rt-22-dev, libisl-dev, libmlir-22-dev, llvm-22-dev, mlir-22-tools")
include(CPack)
