<?xml version="1.0"?>
<robot name="board">
  <link name="base">
    <inertial><origin xyz="-0.01034 0 -0.01871"/><mass value="0.2"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.02" rpy="0 0 0"/><geometry><box size="0.44 0.16 0.01"/></geometry></visual>
    <collision><origin xyz="0 0 -0.02" rpy="0 0 0"/><geometry><box size="0.44 0.16 0.01"/></geometry></collision>
    <visual><origin xyz="-0.2 0 0.005" rpy="0 0 0"/><geometry><box size="0.04 0.024 0.04"/></geometry></visual>
    <collision><origin xyz="-0.2 0 0.005" rpy="0 0 0"/><geometry><box size="0.04 0.024 0.04"/></geometry></collision>
  </link>
</robot>
