<?xml version="1.0"?>
<!-- A Kinova Gen3 with a Robotiq 2F-85, as KinDER mounts them: the makers' kinematic figures, and a box
     about each part. The root is level with KinDER's table top, 80.2 mm above the arm's own base.
     The speed limits are below the 0.2 rad a step that KinDER allows. -->
<robot name="gen3">
  <link name="link0"/>
  <joint name="joint1" type="continuous"><parent link="link0"/><child link="link1"/><origin xyz="0 0 0.07623" rpy="3.1416 0 0"/><axis xyz="0 0 1"/><limit effort="39" velocity="3"/></joint>
  <link name="link1">
    <collision><origin xyz="0 0 -0.088"/><geometry><box size="0.092 0.098 0.172"/></geometry></collision>
  </link>
  <joint name="joint2" type="revolute"><parent link="link1"/><child link="link2"/><origin xyz="0 0.005375 -0.12838" rpy="1.5708 0 0"/><axis xyz="0 0 1"/><limit lower="-2.41" upper="2.41" effort="39" velocity="3"/></joint>
  <link name="link2">
    <collision><origin xyz="0 -0.09 -0.0075"/><geometry><box size="0.092 0.271 0.095"/></geometry></collision>
  </link>
  <joint name="joint3" type="continuous"><parent link="link2"/><child link="link3"/><origin xyz="0 -0.21038 -0.006375" rpy="-1.5708 0 0"/><axis xyz="0 0 1"/><limit effort="39" velocity="3"/></joint>
  <link name="link3">
    <collision><origin xyz="0 0 -0.129"/><geometry><box size="0.092 0.098 0.254"/></geometry></collision>
  </link>
  <joint name="joint4" type="revolute"><parent link="link3"/><child link="link4"/><origin xyz="0 0.006375 -0.21038" rpy="1.5708 0 0"/><axis xyz="0 0 1"/><limit lower="-2.66" upper="2.66" effort="39" velocity="3"/></joint>
  <link name="link4">
    <collision><origin xyz="0 -0.0875 -0.0135"/><geometry><box size="0.092 0.267 0.085"/></geometry></collision>
  </link>
  <joint name="joint5" type="continuous"><parent link="link4"/><child link="link5"/><origin xyz="0 -0.20843 -0.006375" rpy="-1.5708 0 0"/><axis xyz="0 0 1"/><limit effort="39" velocity="3"/></joint>
  <link name="link5">
    <collision><origin xyz="0 -0.009 -0.0715"/><geometry><box size="0.07 0.088 0.139"/></geometry></collision>
  </link>
  <joint name="joint6" type="revolute"><parent link="link5"/><child link="link6"/><origin xyz="0 0.00017505 -0.10593" rpy="1.5708 0 0"/><axis xyz="0 0 1"/><limit lower="-2.23" upper="2.23" effort="39" velocity="3"/></joint>
  <link name="link6">
    <collision><origin xyz="0 -0.0415 -0.009"/><geometry><box size="0.07 0.153 0.088"/></geometry></collision>
  </link>
  <joint name="joint7" type="continuous"><parent link="link6"/><child link="link7"/><origin xyz="0 -0.10593 -0.00017505" rpy="-1.5708 0 0"/><axis xyz="0 0 1"/><limit effort="39" velocity="3"/></joint>
  <link name="link7">
    <collision><origin xyz="0 0 -0.032"/><geometry><box size="0.076 0.076 0.064"/></geometry></collision>
  </link>

  <!-- The hand's frame is at the tips of the shut fingers, which close along its x. -->
  <joint name="flange" type="fixed"><parent link="link7"/><child link="hand"/><origin xyz="0 0 -0.224525" rpy="3.14159265 0 0"/></joint>
  <link name="hand">
    <collision><origin xyz="0 0.012 -0.12"/><geometry><box size="0.09 0.101 0.095"/></geometry></collision>
    <collision><origin xyz="0 0 -0.079"/><geometry><box size="0.151 0.041 0.082"/></geometry></collision>
    <!-- KinDER's empty hand is always wide open, whatever opening is asked for, so the open fingers are
         part of the palm. The linkage holds them 14 mm further back than the shut ones. -->
    <collision><origin xyz="0.0462 0 -0.0327"/><geometry><box size="0.0064 0.022 0.0375"/></geometry></collision>
    <collision><origin xyz="0.0606 0 -0.0438" rpy="0 -0.433 0"/><geometry><box size="0.01 0.017 0.047"/></geometry></collision>
    <collision><origin xyz="-0.0462 0 -0.0327"/><geometry><box size="0.0064 0.022 0.0375"/></geometry></collision>
    <collision><origin xyz="-0.0606 0 -0.0438" rpy="0 0.433 0"/><geometry><box size="0.01 0.017 0.047"/></geometry></collision>
  </link>
  <!-- The sliding fingers stand for where the linkage puts them once they have closed on something. -->
  <joint name="left_finger_joint" type="prismatic"><parent link="hand"/><child link="left_finger"/><axis xyz="1 0 0"/><limit lower="0" upper="0.043" effort="20" velocity="1"/></joint>
  <link name="left_finger">
    <collision><origin xyz="0.0032 0 -0.01875"/><geometry><box size="0.0064 0.022 0.0375"/></geometry></collision>
    <collision><origin xyz="0.0176 0 -0.0299" rpy="0 -0.433 0"/><geometry><box size="0.01 0.017 0.047"/></geometry></collision>
  </link>
  <joint name="right_finger_joint" type="prismatic"><parent link="hand"/><child link="right_finger"/><axis xyz="-1 0 0"/><limit lower="0" upper="0.043" effort="20" velocity="1"/></joint>
  <link name="right_finger">
    <collision><origin xyz="-0.0032 0 -0.01875"/><geometry><box size="0.0064 0.022 0.0375"/></geometry></collision>
    <collision><origin xyz="-0.0176 0 -0.0299" rpy="0 0.433 0"/><geometry><box size="0.01 0.017 0.047"/></geometry></collision>
  </link>
  <joint name="tool_joint" type="fixed"><parent link="hand"/><child link="tool"/><origin rpy="0 0 1.57079633"/></joint>
  <link name="tool"/>
</robot>
