<?xml version="1.0"?>
<robot name="bracket">
  <link name="base">
    <visual><origin xyz="0 -0.08 0.01"/><geometry><box size="0.04 0.16 0.02"/></geometry></visual>
    <collision><origin xyz="0 -0.08 0.01"/><geometry><box size="0.04 0.16 0.02"/></geometry></collision>
    <visual><origin xyz="0 -0.165 0.02"/><geometry><box size="0.04 0.01 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.165 0.02"/><geometry><box size="0.04 0.01 0.04"/></geometry></collision>
  </link>
</robot>
