<?xml version="1.0"?>
<opencv_storage><imageSize>1280 1024</imageSize><cameraMatrix type_id="opencv-matrix"><rows>3</rows><cols>3</cols><data>2500. 0. 643.2 0. 2500. 509.4 0. 0. 1.</data></cameraMatrix><distCoeffs><_>-0.12</_><_>0.08</_><_>0</_><_>0</_></distCoeffs></opencv_storage>
