find_package(Threads REQUIRED)

# The runtime's sources and settings. The sanitized unit tests compile them too.
add_library(TenureRuntimeSources INTERFACE)
target_sources(TenureRuntimeSources INTERFACE
  Failure.cpp Group.cpp Handle.cpp Hold.cpp Monitor.cpp ParallelFor.cpp Pool.cpp
  Scheduler.cpp Shutdown.cpp StockABI.cpp Task.cpp Thread.cpp Trace.cpp Waiting.cpp)
target_include_directories(TenureRuntimeSources INTERFACE ${PROJECT_SOURCE_DIR}/include)

# One translation unit: the hot paths inline across files, and a static link
# cannot leave out the shutdown hooks.
add_library(TenureRuntimeObjects OBJECT)
target_link_libraries(TenureRuntimeObjects PRIVATE TenureRuntimeSources)
target_compile_options(TenureRuntimeObjects PRIVATE
  -fno-exceptions -fno-rtti -fvisibility=hidden -fno-semantic-interposition)
set_target_properties(TenureRuntimeObjects PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(TenureRuntimeStatic STATIC $<TARGET_OBJECTS:TenureRuntimeObjects>)
add_library(TenureRuntimeShared SHARED $<TARGET_OBJECTS:TenureRuntimeObjects> RunnerHooks.cpp)
foreach(library TenureRuntimeStatic TenureRuntimeShared)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PUBLIC Threads::Threads)
  # Linking as C proves that no C++ library is needed.
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tenure_runtime LINKER_LANGUAGE C)
endforeach()
target_link_options(TenureRuntimeShared PRIVATE LINKER:--no-undefined LINKER:--as-needed)
