<?xml version="1.0"?>
<robot name="spindle">
  <link name="base">
    <visual><origin xyz="0 0 0.055"/><geometry><box size="0.05 0.05 0.11"/></geometry></visual>
    <collision><origin xyz="0 0 0.055"/><geometry><box size="0.05 0.05 0.11"/></geometry></collision>
    <visual><origin xyz="0 0 0.14"/><geometry><cylinder radius="0.007" length="0.06"/></geometry></visual>
    <collision><origin xyz="0 0 0.14"/><geometry><cylinder radius="0.007" length="0.06"/></geometry></collision>
  </link>
</robot>
