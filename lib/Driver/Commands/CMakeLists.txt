tenure_library(Commands
  SOURCES Arguments.cpp Array.cpp Benchmark.cpp Build.cpp Call.cpp CapturedOutput.cpp
    Check.cpp Explain.cpp Explanation.cpp Header.cpp Html.cpp Input.cpp Npy.cpp Output.cpp
    Program.cpp Run.cpp Verify.cpp
  LINK TenureDriver)
