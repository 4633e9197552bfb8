#include "tenure/Dialect/Tenure.h"

#include "tenure/Dialect/Dialect.cpp.inc"

void tenure::TenureDialect::initialize() {}
