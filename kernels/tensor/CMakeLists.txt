lanewise_library(tensor
  SOURCES layout.cc number.cc promotion.cc shape.cc tensor.cc text.cc
  PUBLIC absl::inlined_vector absl::status absl::status_macros absl::statusor absl::strings)
