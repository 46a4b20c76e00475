# A family is table/NAME.def, whose formulas are in kernels/math/NAME.h.
file(GLOB families RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/table CONFIGURE_DEPENDS table/*.def)
list(TRANSFORM families REPLACE "\\.def$" "")
set(LANEWISE_FAMILIES ${families} PARENT_SCOPE)

set(rows "")
foreach(family IN LISTS families ITEMS builtins)
  set(file table/${family}.def)
  if(family STREQUAL "builtins")
    set(file builtins.def)
  endif()
  string(APPEND rows "#define LANEWISE_FAMILY \"${family}\"\n"
                     "#include \"kernels/ops/${file}\"\n#undef LANEWISE_FAMILY\n")
endforeach()
file(CONFIGURE OUTPUT rows.inc CONTENT "${rows}")

lanewise_library(ops
  SOURCES table.cc
  PUBLIC lanewise::tensor
  PRIVATE absl::absl_check absl::flat_hash_map)
