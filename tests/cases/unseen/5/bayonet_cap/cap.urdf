<?xml version="1.0"?>
<robot name="cap">
  <link name="base">
    <visual><origin xyz="0 0 0.059"/><geometry><cylinder radius="0.065" length="0.006"/></geometry></visual>
    <collision><origin xyz="0 0 0.059"/><geometry><cylinder radius="0.065" length="0.006"/></geometry></collision>
    <visual><origin xyz="0 0 0.051"/><geometry><cylinder radius="0.025" length="0.01"/></geometry></visual>
    <collision><origin xyz="0 0 0.051"/><geometry><cylinder radius="0.025" length="0.01"/></geometry></collision>
    <visual><origin xyz="0 0 0.042"/><geometry><box size="0.024 0.088 0.008"/></geometry></visual>
    <collision><origin xyz="0 0 0.042"/><geometry><box size="0.024 0.088 0.008"/></geometry></collision>
    <visual><origin xyz="0 0 0.077"/><geometry><box size="0.06 0.016 0.03"/></geometry></visual>
    <collision><origin xyz="0 0 0.077"/><geometry><box size="0.06 0.016 0.03"/></geometry></collision>
  </link>
</robot>
