set_source_files_properties(tenure.cpp tenure-opt.cpp TenurePlugin.cpp PROPERTIES
  COMPILE_DEFINITIONS TENURE_VERSION="${PROJECT_VERSION}")

add_executable(tenure tenure.cpp)
tenure_use_mlir(tenure)
target_link_libraries(tenure PRIVATE TenureCommands)
add_dependencies(tenure
  TenureRuntimeShared TenureRuntimeStatic TenureSupportShared TenureSupportStatic)

add_executable(tenure-opt tenure-opt.cpp)
tenure_use_mlir(tenure-opt)
target_link_libraries(tenure-opt PRIVATE TenureCommands)

add_library(TenurePlugin MODULE TenurePlugin.cpp)
tenure_use_mlir(TenurePlugin)
target_link_libraries(TenurePlugin PRIVATE TenureDriver)
set_target_properties(TenurePlugin PROPERTIES PREFIX "")

# `--sanitize` links a runtime that is instrumented like the program: ThreadSanitizer
# has to see how tasks synchronise.
foreach(sanitizer address thread)
  set(library tenure_runtime_${sanitizer})
  add_library(${library} STATIC)
  target_link_libraries(${library} PRIVATE TenureRuntimeSources)
  target_compile_options(${library} PRIVATE
    -fno-sanitize=all -fsanitize=${sanitizer} -fno-exceptions -fno-rtti -fvisibility=hidden)
  set_target_properties(${library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_dependencies(tenure ${library})
endforeach()
