<?xml version="1.0"?>
<robot name="washer">
  <link name="base">
    <visual><origin xyz="0.024 0 0.008"/><geometry><box size="0.012 0.06 0.016"/></geometry></visual>
    <collision><origin xyz="0.024 0 0.008"/><geometry><box size="0.012 0.06 0.016"/></geometry></collision>
    <visual><origin xyz="-0.024 0 0.008"/><geometry><box size="0.012 0.06 0.016"/></geometry></visual>
    <collision><origin xyz="-0.024 0 0.008"/><geometry><box size="0.012 0.06 0.016"/></geometry></collision>
    <visual><origin xyz="0 0.024 0.008"/><geometry><box size="0.036 0.012 0.016"/></geometry></visual>
    <collision><origin xyz="0 0.024 0.008"/><geometry><box size="0.036 0.012 0.016"/></geometry></collision>
    <visual><origin xyz="0 -0.024 0.008"/><geometry><box size="0.036 0.012 0.016"/></geometry></visual>
    <collision><origin xyz="0 -0.024 0.008"/><geometry><box size="0.036 0.012 0.016"/></geometry></collision>
  </link>
</robot>
