"""What the trainers' kernels share: compilation, SIMD, random numbers, threads and their schedule."""
