# Each folder is a target that links only the folders that it may use.
add_subdirectory(base)
add_subdirectory(tensor)
add_subdirectory(ops)
add_subdirectory(expr)
add_subdirectory(backend)
add_subdirectory(cpu)
add_subdirectory(cuda)
