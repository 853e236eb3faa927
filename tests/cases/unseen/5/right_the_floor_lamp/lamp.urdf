<?xml version="1.0"?>
<robot name="lamp">
  <link name="base">
    <visual><origin xyz="0 0 0.015"/><geometry><box size="0.3 0.3 0.03"/></geometry></visual>
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.3 0.3 0.03"/></geometry></collision>
    <visual><origin xyz="0 0 0.59"/><geometry><box size="0.03 0.03 1.12"/></geometry></visual>
    <collision><origin xyz="0 0 0.59"/><geometry><box size="0.03 0.03 1.12"/></geometry></collision>
    <visual><origin xyz="0 0 1.225"/><geometry><box size="0.2 0.2 0.15"/></geometry></visual>
    <collision><origin xyz="0 0 1.225"/><geometry><box size="0.2 0.2 0.15"/></geometry></collision>
  </link>
</robot>
