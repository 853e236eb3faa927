<?xml version="1.0"?>
<robot name="culvert">
  <link name="base">
    <visual><origin xyz="0.021 0 0.017"/><geometry><box size="0.008 0.3 0.034"/></geometry></visual>
    <collision><origin xyz="0.021 0 0.017"/><geometry><box size="0.008 0.3 0.034"/></geometry></collision>
    <visual><origin xyz="-0.021 0 0.017"/><geometry><box size="0.008 0.3 0.034"/></geometry></visual>
    <collision><origin xyz="-0.021 0 0.017"/><geometry><box size="0.008 0.3 0.034"/></geometry></collision>
    <visual><origin xyz="0.0145 0 0.037"/><geometry><box size="0.021 0.3 0.006"/></geometry></visual>
    <collision><origin xyz="0.0145 0 0.037"/><geometry><box size="0.021 0.3 0.006"/></geometry></collision>
    <visual><origin xyz="-0.0145 0 0.037"/><geometry><box size="0.021 0.3 0.006"/></geometry></visual>
    <collision><origin xyz="-0.0145 0 0.037"/><geometry><box size="0.021 0.3 0.006"/></geometry></collision>
  </link>
</robot>
