<?xml version="1.0"?>
<robot name="kettlebell">
  <link name="base">
    <inertial><origin xyz="0 0 -0.02405"/><mass value="1.5"/><inertia ixx="0.0075" iyy="0.0075" izz="0.0075" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.029" rpy="0 0 0"/><geometry><cylinder radius="0.055" length="0.07"/></geometry></visual>
    <collision><origin xyz="0 0 -0.029" rpy="0 0 0"/><geometry><cylinder radius="0.055" length="0.07"/></geometry></collision>
    <visual><origin xyz="0 -0.035 0.026" rpy="0 0 0"/><geometry><box size="0.02 0.012 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.035 0.026" rpy="0 0 0"/><geometry><box size="0.02 0.012 0.04"/></geometry></collision>
    <visual><origin xyz="0 0.035 0.026" rpy="0 0 0"/><geometry><box size="0.02 0.012 0.04"/></geometry></visual>
    <collision><origin xyz="0 0.035 0.026" rpy="0 0 0"/><geometry><box size="0.02 0.012 0.04"/></geometry></collision>
    <visual><origin xyz="0 0 0.055" rpy="0 0 0"/><geometry><box size="0.02 0.082 0.018"/></geometry></visual>
    <collision><origin xyz="0 0 0.055" rpy="0 0 0"/><geometry><box size="0.02 0.082 0.018"/></geometry></collision>
  </link>
</robot>
