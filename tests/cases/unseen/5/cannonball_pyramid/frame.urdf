<?xml version="1.0"?>
<robot name="frame">
  <link name="base">
    <visual><origin xyz="0.054 0 0.008"/><geometry><box size="0.008 0.116 0.016"/></geometry></visual>
    <collision><origin xyz="0.054 0 0.008"/><geometry><box size="0.008 0.116 0.016"/></geometry></collision>
    <visual><origin xyz="-0.054 0 0.008"/><geometry><box size="0.008 0.116 0.016"/></geometry></visual>
    <collision><origin xyz="-0.054 0 0.008"/><geometry><box size="0.008 0.116 0.016"/></geometry></collision>
    <visual><origin xyz="0 0.054 0.008"/><geometry><box size="0.1 0.008 0.016"/></geometry></visual>
    <collision><origin xyz="0 0.054 0.008"/><geometry><box size="0.1 0.008 0.016"/></geometry></collision>
    <visual><origin xyz="0 -0.054 0.008"/><geometry><box size="0.1 0.008 0.016"/></geometry></visual>
    <collision><origin xyz="0 -0.054 0.008"/><geometry><box size="0.1 0.008 0.016"/></geometry></collision>
  </link>
</robot>
