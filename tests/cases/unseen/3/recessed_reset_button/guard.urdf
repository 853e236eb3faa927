<?xml version="1.0"?>
<robot name="guard">
  <link name="base">
    <inertial><origin xyz="0 0 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.038 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.082 0.13"/></geometry></visual>
    <collision><origin xyz="-0.038 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.082 0.13"/></geometry></collision>
    <visual><origin xyz="0.038 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.082 0.13"/></geometry></visual>
    <collision><origin xyz="0.038 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.082 0.13"/></geometry></collision>
    <visual><origin xyz="0 -0.038 0" rpy="0 0 0"/><geometry><box size="0.07 0.006 0.13"/></geometry></visual>
    <collision><origin xyz="0 -0.038 0" rpy="0 0 0"/><geometry><box size="0.07 0.006 0.13"/></geometry></collision>
    <visual><origin xyz="0 0.038 0" rpy="0 0 0"/><geometry><box size="0.07 0.006 0.13"/></geometry></visual>
    <collision><origin xyz="0 0.038 0" rpy="0 0 0"/><geometry><box size="0.07 0.006 0.13"/></geometry></collision>
  </link>
</robot>
