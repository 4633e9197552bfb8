tenure_library(Planning PASSES
  SOURCES PlanMemory.cpp
  LINK TenureAnalysis TenureReport)
