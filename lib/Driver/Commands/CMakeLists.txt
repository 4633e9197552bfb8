tenure_library(Commands
  SOURCES Arguments.cpp Array.cpp Benchmark.cpp Build.cpp Call.cpp CapturedOutput.cpp
    Check.cpp Explain.cpp Explanation.cpp Header.cpp HeapProfile.cpp Html.cpp Input.cpp
    Npy.cpp Output.cpp Program.cpp Run.cpp SampleSizes.cpp Verify.cpp
  LINK TenureDriver)
