<?xml version="1.0"?>
<robot name="frame">
  <link name="base">
    <visual><origin xyz="0.108 0 0.005"/><geometry><box size="0.01 0.226 0.01"/></geometry></visual>
    <collision><origin xyz="0.108 0 0.005"/><geometry><box size="0.01 0.226 0.01"/></geometry></collision>
    <visual><origin xyz="-0.108 0 0.005"/><geometry><box size="0.01 0.226 0.01"/></geometry></visual>
    <collision><origin xyz="-0.108 0 0.005"/><geometry><box size="0.01 0.226 0.01"/></geometry></collision>
    <visual><origin xyz="0 0.108 0.005"/><geometry><box size="0.206 0.01 0.01"/></geometry></visual>
    <collision><origin xyz="0 0.108 0.005"/><geometry><box size="0.206 0.01 0.01"/></geometry></collision>
    <visual><origin xyz="0 -0.108 0.005"/><geometry><box size="0.206 0.01 0.01"/></geometry></visual>
    <collision><origin xyz="0 -0.108 0.005"/><geometry><box size="0.206 0.01 0.01"/></geometry></collision>
  </link>
</robot>
