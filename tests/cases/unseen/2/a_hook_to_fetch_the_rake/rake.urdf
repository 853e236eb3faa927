<?xml version="1.0"?>
<robot name="rake">
  <link name="base">
    <inertial><origin xyz="0 0.05526 0"/><mass value="0.07"/><inertia ixx="0.00035" iyy="0.00035" izz="0.00035" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.02 0.62 0.02"/></geometry></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.02 0.62 0.02"/></geometry></collision>
    <visual><origin xyz="0 0.3 0" rpy="0 0 0"/><geometry><box size="0.14 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="0 0.3 0" rpy="0 0 0"/><geometry><box size="0.14 0.02 0.02"/></geometry></collision>
  </link>
</robot>
