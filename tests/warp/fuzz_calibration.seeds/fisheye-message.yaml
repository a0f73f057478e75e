header:
  stamp:
    sec: 1772532902
    nanosec: 120000000
  frame_id: 'rear: left'
height: 200
width: 320
distortion_model: "equidistant"
d:
- -0.28
- 0.07
- 0.0015
- -5.0e-04
k: [210.5, 0.0, 163.25, 0.0, 212.75, 97.5, 0.0, 0.0, 1.0]
r: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
binning_x: 0
binning_y: 0
roi:
  x_offset: 0
  y_offset: 0
  height: 0
  width: 0
  do_rectify: false
---
