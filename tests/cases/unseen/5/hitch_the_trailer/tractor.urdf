<?xml version="1.0"?>
<robot name="tractor">
  <link name="base">
    <visual><origin xyz="0 0 0.002"/><geometry><box size="0.05 0.05 0.004"/></geometry></visual>
    <collision><origin xyz="0 0 0.002"/><geometry><box size="0.05 0.05 0.004"/></geometry></collision>
    <visual><origin xyz="0.0175 0 0.017"/><geometry><box size="0.015 0.05 0.026"/></geometry></visual>
    <collision><origin xyz="0.0175 0 0.017"/><geometry><box size="0.015 0.05 0.026"/></geometry></collision>
    <visual><origin xyz="-0.0175 0 0.017"/><geometry><box size="0.015 0.05 0.026"/></geometry></visual>
    <collision><origin xyz="-0.0175 0 0.017"/><geometry><box size="0.015 0.05 0.026"/></geometry></collision>
    <visual><origin xyz="0 0.0175 0.017"/><geometry><box size="0.02 0.015 0.026"/></geometry></visual>
    <collision><origin xyz="0 0.0175 0.017"/><geometry><box size="0.02 0.015 0.026"/></geometry></collision>
    <visual><origin xyz="0 -0.0175 0.017"/><geometry><box size="0.02 0.015 0.026"/></geometry></visual>
    <collision><origin xyz="0 -0.0175 0.017"/><geometry><box size="0.02 0.015 0.026"/></geometry></collision>
    <visual><origin xyz="0 0.0425 0.015"/><geometry><box size="0.04 0.035 0.02"/></geometry></visual>
    <collision><origin xyz="0 0.0425 0.015"/><geometry><box size="0.04 0.035 0.02"/></geometry></collision>
    <visual><origin xyz="0 0.12 0.0225"/><geometry><box size="0.09 0.12 0.045"/></geometry></visual>
    <collision><origin xyz="0 0.12 0.0225"/><geometry><box size="0.09 0.12 0.045"/></geometry></collision>
  </link>
</robot>
