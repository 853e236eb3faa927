<?xml version="1.0"?>
<robot name="trailer">
  <link name="base">
    <visual><origin xyz="0.017 0 0.038"/><geometry><box size="0.008 0.042 0.008"/></geometry></visual>
    <collision><origin xyz="0.017 0 0.038"/><geometry><box size="0.008 0.042 0.008"/></geometry></collision>
    <visual><origin xyz="-0.017 0 0.038"/><geometry><box size="0.008 0.042 0.008"/></geometry></visual>
    <collision><origin xyz="-0.017 0 0.038"/><geometry><box size="0.008 0.042 0.008"/></geometry></collision>
    <visual><origin xyz="0 0.017 0.038"/><geometry><box size="0.026 0.008 0.008"/></geometry></visual>
    <collision><origin xyz="0 0.017 0.038"/><geometry><box size="0.026 0.008 0.008"/></geometry></collision>
    <visual><origin xyz="0 -0.017 0.038"/><geometry><box size="0.026 0.008 0.008"/></geometry></visual>
    <collision><origin xyz="0 -0.017 0.038"/><geometry><box size="0.026 0.008 0.008"/></geometry></collision>
    <visual><origin xyz="0 -0.0505 0.038"/><geometry><box size="0.018 0.059 0.008"/></geometry></visual>
    <collision><origin xyz="0 -0.0505 0.038"/><geometry><box size="0.018 0.059 0.008"/></geometry></collision>
    <visual><origin xyz="0 -0.15 0.0225"/><geometry><box size="0.1 0.14 0.045"/></geometry></visual>
    <collision><origin xyz="0 -0.15 0.0225"/><geometry><box size="0.1 0.14 0.045"/></geometry></collision>
  </link>
</robot>
