tenure_library(Schedule PASSES
  SOURCES Schedule.cpp
  LINK TenureAnalysis TenureReport)
