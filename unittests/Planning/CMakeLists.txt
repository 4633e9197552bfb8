add_executable(PlanningTests PackingTest.cpp GroupingTest.cpp)
tenure_use_mlir(PlanningTests)
target_link_libraries(PlanningTests PRIVATE TenurePlanning GTest::gtest_main)
add_test(NAME Planning COMMAND PlanningTests)
