<?xml version="1.0"?>
<robot name="hook">
  <link name="base">
    <inertial><origin xyz="0.04328 -0.04328 0"/><mass value="0.07"/><inertia ixx="0.00035" iyy="0.00035" izz="0.00035" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.055 0" rpy="0 0 0"/><geometry><box size="0.5 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="0 -0.055 0" rpy="0 0 0"/><geometry><box size="0.5 0.02 0.02"/></geometry></collision>
    <visual><origin xyz="0.24 0.01 0" rpy="0 0 0"/><geometry><box size="0.02 0.11 0.02"/></geometry></visual>
    <collision><origin xyz="0.24 0.01 0" rpy="0 0 0"/><geometry><box size="0.02 0.11 0.02"/></geometry></collision>
  </link>
</robot>
