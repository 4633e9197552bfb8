add_executable(AnalysisTests ReleasePointsTest.cpp)
tenure_use_mlir(AnalysisTests)
target_link_libraries(AnalysisTests PRIVATE TenureAnalysis GTest::gtest_main)
add_test(NAME Analysis COMMAND AnalysisTests)
