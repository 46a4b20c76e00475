"""A module for each header in kernels/math/fitted."""
