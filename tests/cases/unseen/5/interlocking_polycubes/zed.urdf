<?xml version="1.0"?>
<robot name="zed">
  <link name="base">
    <visual><origin xyz="0.064 0.048 0.015"/><geometry><box size="0.062 0.03 0.03"/></geometry></visual>
    <collision><origin xyz="0.064 0.048 0.015"/><geometry><box size="0.062 0.03 0.03"/></geometry></collision>
    <visual><origin xyz="0.032 0.048 0.045"/><geometry><box size="0.062 0.03 0.03"/></geometry></visual>
    <collision><origin xyz="0.032 0.048 0.045"/><geometry><box size="0.062 0.03 0.03"/></geometry></collision>
  </link>
</robot>
