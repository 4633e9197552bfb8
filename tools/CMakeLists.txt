add_executable(tenure-opt tenure-opt.cpp)
tenure_use_mlir(tenure-opt)
target_link_libraries(tenure-opt PRIVATE TenureDriver)
