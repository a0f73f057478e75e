camera_matrix:  # from yaml.dump
- - 210.5
  - 0.0
  - 163.25
- - 0.0
  - 212.75
  - 97.5
- - 0.0
  - 0.0
  - 1.0
camera_model: fisheye
dist_coeff:
- [-0.28, 0.07, 0.0015, -0.0005]
