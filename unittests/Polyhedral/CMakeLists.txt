add_executable(PolyhedralTests ExprTest.cpp)
tenure_use_mlir(PolyhedralTests)
target_link_libraries(PolyhedralTests PRIVATE TenurePolyhedral GTest::gtest_main)
add_test(NAME Polyhedral COMMAND PolyhedralTests)
