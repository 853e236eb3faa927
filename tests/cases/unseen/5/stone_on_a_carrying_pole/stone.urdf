<?xml version="1.0"?>
<robot name="stone">
  <link name="base">
    <visual><origin xyz="0 0 0.0425"/><geometry><box size="0.14 0.12 0.085"/></geometry></visual>
    <collision><origin xyz="0 0 0.0425"/><geometry><box size="0.14 0.12 0.085"/></geometry></collision>
    <visual><origin xyz="0.043 0 0.101"/><geometry><box size="0.054 0.12 0.032"/></geometry></visual>
    <collision><origin xyz="0.043 0 0.101"/><geometry><box size="0.054 0.12 0.032"/></geometry></collision>
    <visual><origin xyz="-0.043 0 0.101"/><geometry><box size="0.054 0.12 0.032"/></geometry></visual>
    <collision><origin xyz="-0.043 0 0.101"/><geometry><box size="0.054 0.12 0.032"/></geometry></collision>
    <visual><origin xyz="0 0 0.1385"/><geometry><box size="0.14 0.12 0.043"/></geometry></visual>
    <collision><origin xyz="0 0 0.1385"/><geometry><box size="0.14 0.12 0.043"/></geometry></collision>
  </link>
</robot>
