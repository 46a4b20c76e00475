# Each folder is a target that links only the folders that it may use.
add_subdirectory(tensor)
add_subdirectory(ops)
add_subdirectory(cpu)
