<?xml version="1.0"?>
<robot name="caddy">
  <link name="base">
    <visual><origin xyz="0 0 0.0025"/><geometry><box size="0.16 0.28 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 0.0025"/><geometry><box size="0.16 0.28 0.005"/></geometry></collision>
    <visual><origin xyz="0.0775 0 0.025"/><geometry><box size="0.005 0.28 0.04"/></geometry></visual>
    <collision><origin xyz="0.0775 0 0.025"/><geometry><box size="0.005 0.28 0.04"/></geometry></collision>
    <visual><origin xyz="-0.0775 0 0.025"/><geometry><box size="0.005 0.28 0.04"/></geometry></visual>
    <collision><origin xyz="-0.0775 0 0.025"/><geometry><box size="0.005 0.28 0.04"/></geometry></collision>
    <visual><origin xyz="0 0.1375 0.025"/><geometry><box size="0.15 0.005 0.04"/></geometry></visual>
    <collision><origin xyz="0 0.1375 0.025"/><geometry><box size="0.15 0.005 0.04"/></geometry></collision>
    <visual><origin xyz="0 -0.1375 0.025"/><geometry><box size="0.15 0.005 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.1375 0.025"/><geometry><box size="0.15 0.005 0.04"/></geometry></collision>
    <visual><origin xyz="0.077 0 0.095"/><geometry><box size="0.006 0.016 0.1"/></geometry></visual>
    <collision><origin xyz="0.077 0 0.095"/><geometry><box size="0.006 0.016 0.1"/></geometry></collision>
    <visual><origin xyz="-0.077 0 0.095"/><geometry><box size="0.006 0.016 0.1"/></geometry></visual>
    <collision><origin xyz="-0.077 0 0.095"/><geometry><box size="0.006 0.016 0.1"/></geometry></collision>
    <visual><origin xyz="0 0 0.154"/><geometry><box size="0.16 0.018 0.018"/></geometry></visual>
    <collision><origin xyz="0 0 0.154"/><geometry><box size="0.16 0.018 0.018"/></geometry></collision>
  </link>
</robot>
