<?xml version="1.0"?>
<robot name="lifter">
  <link name="base">
    <inertial><origin xyz="0.02639 0 -0.05018"/><mass value="0.06"/><inertia ixx="0.0003" iyy="0.0003" izz="0.0003" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.1045" rpy="0 0 0"/><geometry><box size="0.12 0.085 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 -0.1045" rpy="0 0 0"/><geometry><box size="0.12 0.085 0.005"/></geometry></collision>
    <visual><origin xyz="-0.058 0 -0.0985" rpy="0 0 0"/><geometry><box size="0.004 0.085 0.007"/></geometry></visual>
    <collision><origin xyz="-0.058 0 -0.0985" rpy="0 0 0"/><geometry><box size="0.004 0.085 0.007"/></geometry></collision>
    <visual><origin xyz="0.058 0 -0.0985" rpy="0 0 0"/><geometry><box size="0.004 0.085 0.007"/></geometry></visual>
    <collision><origin xyz="0.058 0 -0.0985" rpy="0 0 0"/><geometry><box size="0.004 0.085 0.007"/></geometry></collision>
    <visual><origin xyz="0 -0.0405 -0.0985" rpy="0 0 0"/><geometry><box size="0.112 0.004 0.007"/></geometry></visual>
    <collision><origin xyz="0 -0.0405 -0.0985" rpy="0 0 0"/><geometry><box size="0.112 0.004 0.007"/></geometry></collision>
    <visual><origin xyz="0 0.0405 -0.0985" rpy="0 0 0"/><geometry><box size="0.112 0.004 0.007"/></geometry></visual>
    <collision><origin xyz="0 0.0405 -0.0985" rpy="0 0 0"/><geometry><box size="0.112 0.004 0.007"/></geometry></collision>
    <visual><origin xyz="0.0525 0 0.0025" rpy="0 0 0"/><geometry><box size="0.015 0.02 0.209"/></geometry></visual>
    <collision><origin xyz="0.0525 0 0.0025" rpy="0 0 0"/><geometry><box size="0.015 0.02 0.209"/></geometry></collision>
  </link>
</robot>
