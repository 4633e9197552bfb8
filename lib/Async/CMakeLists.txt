tenure_library(Async PASSES
  SOURCES AsyncToCoro.cpp RefCount.cpp AsyncToLLVM.cpp
  LINK TenureAnalysis TenureReport)
