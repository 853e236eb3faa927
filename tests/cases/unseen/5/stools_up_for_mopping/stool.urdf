<?xml version="1.0"?>
<robot name="stool">
  <link name="base">
    <visual><origin xyz="0 0 0.369"/><geometry><box size="0.24 0.24 0.018"/></geometry></visual>
    <collision><origin xyz="0 0 0.369"/><geometry><box size="0.24 0.24 0.018"/></geometry></collision>
    <visual><origin xyz="0.1075 0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></visual>
    <collision><origin xyz="0.1075 0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></collision>
    <visual><origin xyz="0.1075 -0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></visual>
    <collision><origin xyz="0.1075 -0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></collision>
    <visual><origin xyz="-0.1075 0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></visual>
    <collision><origin xyz="-0.1075 0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></collision>
    <visual><origin xyz="-0.1075 -0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></visual>
    <collision><origin xyz="-0.1075 -0.1075 0.18"/><geometry><box size="0.025 0.025 0.36"/></geometry></collision>
    <visual><origin xyz="0 0.108 0.23"/><geometry><box size="0.19 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="0 0.108 0.23"/><geometry><box size="0.19 0.02 0.02"/></geometry></collision>
    <visual><origin xyz="0 -0.108 0.23"/><geometry><box size="0.19 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="0 -0.108 0.23"/><geometry><box size="0.19 0.02 0.02"/></geometry></collision>
    <visual><origin xyz="0 0 0.23"/><geometry><box size="0.024 0.196 0.02"/></geometry></visual>
    <collision><origin xyz="0 0 0.23"/><geometry><box size="0.024 0.196 0.02"/></geometry></collision>
  </link>
</robot>
