tenure_library(Report SOURCES Report.cpp)
