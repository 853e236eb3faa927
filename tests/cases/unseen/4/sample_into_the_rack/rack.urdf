<?xml version="1.0"?>
<robot name="rack">
  <link name="base">
    <visual><origin xyz="0 0 0.004"/><geometry><box size="0.08 0.08 0.008"/></geometry></visual>
    <collision><origin xyz="0 0 0.004"/><geometry><box size="0.08 0.08 0.008"/></geometry></collision>
    <visual><origin xyz="0.018 0 0.0305"/><geometry><box size="0.008 0.044 0.045"/></geometry></visual>
    <collision><origin xyz="0.018 0 0.0305"/><geometry><box size="0.008 0.044 0.045"/></geometry></collision>
    <visual><origin xyz="-0.018 0 0.0305"/><geometry><box size="0.008 0.044 0.045"/></geometry></visual>
    <collision><origin xyz="-0.018 0 0.0305"/><geometry><box size="0.008 0.044 0.045"/></geometry></collision>
    <visual><origin xyz="0 0.018 0.0305"/><geometry><box size="0.028 0.008 0.045"/></geometry></visual>
    <collision><origin xyz="0 0.018 0.0305"/><geometry><box size="0.028 0.008 0.045"/></geometry></collision>
    <visual><origin xyz="0 -0.018 0.0305"/><geometry><box size="0.028 0.008 0.045"/></geometry></visual>
    <collision><origin xyz="0 -0.018 0.0305"/><geometry><box size="0.028 0.008 0.045"/></geometry></collision>
  </link>
</robot>
