<?xml version="1.0"?>
<robot name="hook">
  <link name="base">
    <inertial><origin xyz="0.03091 -0.03091 0"/><mass value="0.05"/><inertia ixx="0.00025" iyy="0.00025" izz="0.00025" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.04 0" rpy="0 0 0"/><geometry><box size="0.36 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="0 -0.04 0" rpy="0 0 0"/><geometry><box size="0.36 0.02 0.02"/></geometry></collision>
    <visual><origin xyz="0.17 0.01 0" rpy="0 0 0"/><geometry><box size="0.02 0.08 0.02"/></geometry></visual>
    <collision><origin xyz="0.17 0.01 0" rpy="0 0 0"/><geometry><box size="0.02 0.08 0.02"/></geometry></collision>
  </link>
</robot>
