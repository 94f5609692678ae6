%YAML:1.0
Camera.type: "KannalaBrandt8"
Camera1.fx: 400
Camera1.fy: 401
Camera1.cx: 640.5
Camera1.cy: 480.5
Camera1.k1: -0.03
Camera1.k2: 0.004
Camera1.k3: 0
Camera1.k4: 0
Camera.width: 1280
Camera.height: 960
