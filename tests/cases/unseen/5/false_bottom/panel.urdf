<?xml version="1.0"?>
<robot name="panel">
  <link name="base">
    <visual><origin xyz="0 0 0.0365"/><geometry><box size="0.192 0.232 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 0.0365"/><geometry><box size="0.192 0.232 0.005"/></geometry></collision>
    <visual><origin xyz="0 0 0.054"/><geometry><box size="0.02 0.02 0.03"/></geometry></visual>
    <collision><origin xyz="0 0 0.054"/><geometry><box size="0.02 0.02 0.03"/></geometry></collision>
  </link>
</robot>
