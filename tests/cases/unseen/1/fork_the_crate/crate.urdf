<?xml version="1.0"?>
<robot name="crate">
  <link name="base">
    <inertial><origin xyz="0 0 0.00881"/><mass value="0.08"/><inertia ixx="0.0004" iyy="0.0004" izz="0.0004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.0125" rpy="0 0 0"/><geometry><box size="0.11 0.11 0.05"/></geometry></visual>
    <collision><origin xyz="0 0 0.0125" rpy="0 0 0"/><geometry><box size="0.11 0.11 0.05"/></geometry></collision>
    <visual><origin xyz="0 -0.049 -0.025" rpy="0 0 0"/><geometry><box size="0.11 0.012 0.025"/></geometry></visual>
    <collision><origin xyz="0 -0.049 -0.025" rpy="0 0 0"/><geometry><box size="0.11 0.012 0.025"/></geometry></collision>
    <visual><origin xyz="0 0.049 -0.025" rpy="0 0 0"/><geometry><box size="0.11 0.012 0.025"/></geometry></visual>
    <collision><origin xyz="0 0.049 -0.025" rpy="0 0 0"/><geometry><box size="0.11 0.012 0.025"/></geometry></collision>
  </link>
</robot>
