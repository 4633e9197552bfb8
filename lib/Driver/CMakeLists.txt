tenure_library(Driver
  SOURCES Registration.cpp
  LINK TenureFusion TenureSchedule TenureOwnership TenurePlanning TenureAsync)
