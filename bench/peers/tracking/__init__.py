"""Each peer's ways to take a step of ICP.

A function takes a frame's vertices and normals, the model's, and a 4×3 pose. It returns the 7×7
sums of products of the rows (p × n, n, residual), and then how many pairs there were.
"""
