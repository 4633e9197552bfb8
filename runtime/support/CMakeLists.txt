# The functions of MLIR's runner libraries. It needs only libc, and is split
# into small objects so that a program links only what it calls.
add_library(TenureSupportObjects OBJECT
  Copy.cpp Float16.cpp Memory.cpp Print.cpp PrintMemRef.cpp Random.cpp Time.cpp
  Verify.cpp)
target_compile_options(TenureSupportObjects PRIVATE
  -fno-exceptions -fno-rtti -ffunction-sections)

add_library(TenureSupportStatic STATIC $<TARGET_OBJECTS:TenureSupportObjects>)
add_library(TenureSupportShared SHARED $<TARGET_OBJECTS:TenureSupportObjects>)
set_target_properties(TenureSupportStatic TenureSupportShared PROPERTIES
  OUTPUT_NAME tenure_support LINKER_LANGUAGE C)
target_link_libraries(TenureSupportShared PRIVATE m)
