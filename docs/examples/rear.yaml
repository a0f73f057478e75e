# A made-up wide lens, as ROS writes a calibration.
image_width: 1280
image_height: 720
camera_name: rear
camera_matrix:
  rows: 3
  cols: 3
  data: [800, 0, 639.5, 0, 800, 359.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.06, 0, 0, 0]
