<?xml version="1.0"?>
<robot name="staples">
  <link name="base">
    <inertial><origin xyz="0 0 0.00474"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.0225 0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></visual>
    <collision><origin xyz="-0.0225 0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></collision>
    <visual><origin xyz="0.0225 0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></visual>
    <collision><origin xyz="0.0225 0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></collision>
    <visual><origin xyz="0 0.045 0.023" rpy="0 0 0"/><geometry><box size="0.055 0.02 0.008"/></geometry></visual>
    <collision><origin xyz="0 0.045 0.023" rpy="0 0 0"/><geometry><box size="0.055 0.02 0.008"/></geometry></collision>
    <visual><origin xyz="-0.0225 -0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></visual>
    <collision><origin xyz="-0.0225 -0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></collision>
    <visual><origin xyz="0.0225 -0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></visual>
    <collision><origin xyz="0.0225 -0.045 -0.004" rpy="0 0 0"/><geometry><box size="0.01 0.02 0.046"/></geometry></collision>
    <visual><origin xyz="0 -0.045 0.023" rpy="0 0 0"/><geometry><box size="0.055 0.02 0.008"/></geometry></visual>
    <collision><origin xyz="0 -0.045 0.023" rpy="0 0 0"/><geometry><box size="0.055 0.02 0.008"/></geometry></collision>
  </link>
</robot>
