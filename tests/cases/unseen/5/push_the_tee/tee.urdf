<?xml version="1.0"?>
<robot name="tee">
  <link name="base">
    <visual><origin xyz="0.0425 0 0.015"/><geometry><box size="0.085 0.24 0.03"/></geometry></visual>
    <collision><origin xyz="0.0425 0 0.015"/><geometry><box size="0.085 0.24 0.03"/></geometry></collision>
    <visual><origin xyz="-0.065 0 0.015"/><geometry><box size="0.13 0.085 0.03"/></geometry></visual>
    <collision><origin xyz="-0.065 0 0.015"/><geometry><box size="0.13 0.085 0.03"/></geometry></collision>
  </link>
</robot>
