add_executable(AsyncTests AsyncTest.cpp)
tenure_use_mlir(AsyncTests)
target_link_libraries(AsyncTests PRIVATE TenureAsync GTest::gtest_main)
add_test(NAME AsyncTests COMMAND AsyncTests)
