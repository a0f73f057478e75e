image_width: 320
image_height: 200
camera_name: narrow_stereo/left
camera_matrix:
  rows: 3
  cols: 3
  data: [ 210.5 ,    0.  ,  163.25,
            0.  ,  212.75,   97.5 ,
            0.  ,    0.  ,    1.  ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.280000, 0.070000, 0.001500, -0.000500, 0.010000]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  rows: 3
  cols: 4
  data: [170, 0, 164, 0, 0, 198, 97, 0, 0, 0, 1, 0]
