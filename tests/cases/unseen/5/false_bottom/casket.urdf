<?xml version="1.0"?>
<robot name="casket">
  <link name="base">
    <visual><origin xyz="0 0 0.003"/><geometry><box size="0.212 0.252 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 0.003"/><geometry><box size="0.212 0.252 0.006"/></geometry></collision>
    <visual><origin xyz="0.103 0 0.0305"/><geometry><box size="0.006 0.252 0.049"/></geometry></visual>
    <collision><origin xyz="0.103 0 0.0305"/><geometry><box size="0.006 0.252 0.049"/></geometry></collision>
    <visual><origin xyz="-0.103 0 0.0305"/><geometry><box size="0.006 0.252 0.049"/></geometry></visual>
    <collision><origin xyz="-0.103 0 0.0305"/><geometry><box size="0.006 0.252 0.049"/></geometry></collision>
    <visual><origin xyz="0 0.123 0.0305"/><geometry><box size="0.2 0.006 0.049"/></geometry></visual>
    <collision><origin xyz="0 0.123 0.0305"/><geometry><box size="0.2 0.006 0.049"/></geometry></collision>
    <visual><origin xyz="0 -0.123 0.0305"/><geometry><box size="0.2 0.006 0.049"/></geometry></visual>
    <collision><origin xyz="0 -0.123 0.0305"/><geometry><box size="0.2 0.006 0.049"/></geometry></collision>
    <visual><origin xyz="0 0.114 0.02"/><geometry><box size="0.2 0.012 0.028"/></geometry></visual>
    <collision><origin xyz="0 0.114 0.02"/><geometry><box size="0.2 0.012 0.028"/></geometry></collision>
    <visual><origin xyz="0 -0.114 0.02"/><geometry><box size="0.2 0.012 0.028"/></geometry></visual>
    <collision><origin xyz="0 -0.114 0.02"/><geometry><box size="0.2 0.012 0.028"/></geometry></collision>
  </link>
</robot>
