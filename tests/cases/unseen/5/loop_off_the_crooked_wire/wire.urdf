<?xml version="1.0"?>
<robot name="wire">
  <link name="base">
    <visual><origin xyz="0 0 0.06"/><geometry><box size="0.008 0.008 0.12"/></geometry></visual>
    <collision><origin xyz="0 0 0.06"/><geometry><box size="0.008 0.008 0.12"/></geometry></collision>
    <visual><origin xyz="0 0.06 0.116"/><geometry><box size="0.008 0.128 0.008"/></geometry></visual>
    <collision><origin xyz="0 0.06 0.116"/><geometry><box size="0.008 0.128 0.008"/></geometry></collision>
    <visual><origin xyz="0 0.12 0.151"/><geometry><box size="0.008 0.008 0.078"/></geometry></visual>
    <collision><origin xyz="0 0.12 0.151"/><geometry><box size="0.008 0.008 0.078"/></geometry></collision>
  </link>
</robot>
