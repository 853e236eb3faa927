<?xml version="1.0"?>
<robot name="canister">
  <link name="base">
    <visual><origin xyz="0 0 0.003"/><geometry><box size="0.122 0.122 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 0.003"/><geometry><box size="0.122 0.122 0.006"/></geometry></collision>
    <visual><origin xyz="0.058 0 0.028"/><geometry><box size="0.006 0.122 0.044"/></geometry></visual>
    <collision><origin xyz="0.058 0 0.028"/><geometry><box size="0.006 0.122 0.044"/></geometry></collision>
    <visual><origin xyz="-0.058 0 0.028"/><geometry><box size="0.006 0.122 0.044"/></geometry></visual>
    <collision><origin xyz="-0.058 0 0.028"/><geometry><box size="0.006 0.122 0.044"/></geometry></collision>
    <visual><origin xyz="0 0.058 0.028"/><geometry><box size="0.11 0.006 0.044"/></geometry></visual>
    <collision><origin xyz="0 0.058 0.028"/><geometry><box size="0.11 0.006 0.044"/></geometry></collision>
    <visual><origin xyz="0 -0.058 0.028"/><geometry><box size="0.11 0.006 0.044"/></geometry></visual>
    <collision><origin xyz="0 -0.058 0.028"/><geometry><box size="0.11 0.006 0.044"/></geometry></collision>
    <visual><origin xyz="0 0.0455 0.053"/><geometry><box size="0.122 0.031 0.006"/></geometry></visual>
    <collision><origin xyz="0 0.0455 0.053"/><geometry><box size="0.122 0.031 0.006"/></geometry></collision>
    <visual><origin xyz="0 -0.0455 0.053"/><geometry><box size="0.122 0.031 0.006"/></geometry></visual>
    <collision><origin xyz="0 -0.0455 0.053"/><geometry><box size="0.122 0.031 0.006"/></geometry></collision>
    <visual><origin xyz="0.0555 0 0.053"/><geometry><box size="0.011 0.06 0.006"/></geometry></visual>
    <collision><origin xyz="0.0555 0 0.053"/><geometry><box size="0.011 0.06 0.006"/></geometry></collision>
    <visual><origin xyz="-0.0555 0 0.053"/><geometry><box size="0.011 0.06 0.006"/></geometry></visual>
    <collision><origin xyz="-0.0555 0 0.053"/><geometry><box size="0.011 0.06 0.006"/></geometry></collision>
  </link>
</robot>
