tenure_library(Ownership PASSES
  SOURCES Dealloc.cpp
  LINK TenureAnalysis TenureReport)
