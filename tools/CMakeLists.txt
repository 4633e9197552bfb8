add_executable(tenure-opt tenure-opt.cpp)
tenure_use_mlir(tenure-opt)
target_link_libraries(tenure-opt PRIVATE TenureDriver)

add_executable(tenure tenure.cpp)
tenure_use_mlir(tenure)
target_link_libraries(tenure PRIVATE TenureCommands)
set_source_files_properties(tenure.cpp PROPERTIES
  COMPILE_DEFINITIONS TENURE_VERSION="${PROJECT_VERSION}")
add_dependencies(tenure
  TenureRuntimeShared TenureRuntimeStatic TenureSupportShared TenureSupportStatic)
