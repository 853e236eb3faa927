<?xml version="1.0"?>
<robot name="ell">
  <link name="base">
    <visual><origin xyz="0.048 0.016 0.015"/><geometry><box size="0.094 0.03 0.03"/></geometry></visual>
    <collision><origin xyz="0.048 0.016 0.015"/><geometry><box size="0.094 0.03 0.03"/></geometry></collision>
    <visual><origin xyz="0.016 0.047 0.015"/><geometry><box size="0.03 0.032 0.03"/></geometry></visual>
    <collision><origin xyz="0.016 0.047 0.015"/><geometry><box size="0.03 0.032 0.03"/></geometry></collision>
  </link>
</robot>
