<?xml version="1.0"?>
<robot name="loop">
  <link name="base">
    <visual><origin xyz="0.034 0 0.006"/><geometry><box size="0.008 0.076 0.012"/></geometry></visual>
    <collision><origin xyz="0.034 0 0.006"/><geometry><box size="0.008 0.076 0.012"/></geometry></collision>
    <visual><origin xyz="-0.034 0 0.006"/><geometry><box size="0.008 0.076 0.012"/></geometry></visual>
    <collision><origin xyz="-0.034 0 0.006"/><geometry><box size="0.008 0.076 0.012"/></geometry></collision>
    <visual><origin xyz="0 0.034 0.006"/><geometry><box size="0.06 0.008 0.012"/></geometry></visual>
    <collision><origin xyz="0 0.034 0.006"/><geometry><box size="0.06 0.008 0.012"/></geometry></collision>
    <visual><origin xyz="0 -0.034 0.006"/><geometry><box size="0.06 0.008 0.012"/></geometry></visual>
    <collision><origin xyz="0 -0.034 0.006"/><geometry><box size="0.06 0.008 0.012"/></geometry></collision>
    <visual><origin xyz="-0.078 0 0.006"/><geometry><box size="0.08 0.018 0.012"/></geometry></visual>
    <collision><origin xyz="-0.078 0 0.006"/><geometry><box size="0.08 0.018 0.012"/></geometry></collision>
  </link>
</robot>
