<?xml version="1.0"?>
<robot name="sleeve">
  <link name="base">
    <inertial><origin xyz="0 0 0.00989"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.071 0 -0.0025" rpy="0 0 0"/><geometry><box size="0.008 0.12 0.042"/></geometry></visual>
    <collision><origin xyz="-0.071 0 -0.0025" rpy="0 0 0"/><geometry><box size="0.008 0.12 0.042"/></geometry></collision>
    <visual><origin xyz="0.071 0 -0.0025" rpy="0 0 0"/><geometry><box size="0.008 0.12 0.042"/></geometry></visual>
    <collision><origin xyz="0.071 0 -0.0025" rpy="0 0 0"/><geometry><box size="0.008 0.12 0.042"/></geometry></collision>
    <visual><origin xyz="0 0 0.021" rpy="0 0 0"/><geometry><box size="0.15 0.12 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 0.021" rpy="0 0 0"/><geometry><box size="0.15 0.12 0.005"/></geometry></collision>
  </link>
</robot>
