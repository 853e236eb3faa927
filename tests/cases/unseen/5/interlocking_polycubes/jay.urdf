<?xml version="1.0"?>
<robot name="jay">
  <link name="base">
    <visual><origin xyz="0.048 0.016 0.045"/><geometry><box size="0.094 0.03 0.03"/></geometry></visual>
    <collision><origin xyz="0.048 0.016 0.045"/><geometry><box size="0.094 0.03 0.03"/></geometry></collision>
    <visual><origin xyz="0.08 0.047 0.045"/><geometry><box size="0.03 0.032 0.03"/></geometry></visual>
    <collision><origin xyz="0.08 0.047 0.045"/><geometry><box size="0.03 0.032 0.03"/></geometry></collision>
  </link>
</robot>
