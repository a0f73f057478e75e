<?xml version="1.0"?>
<opencv_storage>
<image_width>320</image_width>
<image_height>200</image_height>
<fisheye_model>0</fisheye_model>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <dt>d</dt>
  <data>
    2.1050000000000000e+02 0. 1.6325000000000000e+02 0.
    2.1275000000000000e+02 9.7500000000000000e+01 0. 0. 1.</data></camera_matrix>
<distortion_coefficients type_id="opencv-matrix">
  <rows>5</rows>
  <cols>1</cols>
  <dt>d</dt>
  <data>
    -2.8000000000000003e-01 7.0000000000000007e-02
    1.5000000000000000e-03 -5.0000000000000001e-04
    1.0000000000000000e-02</data></distortion_coefficients>
</opencv_storage>
