<?xml version="1.0"?>
<robot name="bulkhead">
  <link name="base">
    <visual><origin xyz="0.1175 0 0.6"/><geometry><box size="0.615 0.024 1.2"/></geometry></visual>
    <collision><origin xyz="0.1175 0 0.6"/><geometry><box size="0.615 0.024 1.2"/></geometry></collision>
    <visual><origin xyz="0.7075 0 0.6"/><geometry><box size="0.465 0.024 1.2"/></geometry></visual>
    <collision><origin xyz="0.7075 0 0.6"/><geometry><box size="0.465 0.024 1.2"/></geometry></collision>
    <visual><origin xyz="0.45 0 0.1"/><geometry><box size="0.05 0.024 0.2"/></geometry></visual>
    <collision><origin xyz="0.45 0 0.1"/><geometry><box size="0.05 0.024 0.2"/></geometry></collision>
    <visual><origin xyz="0.45 0 0.725"/><geometry><box size="0.05 0.024 0.95"/></geometry></visual>
    <collision><origin xyz="0.45 0 0.725"/><geometry><box size="0.05 0.024 0.95"/></geometry></collision>
  </link>
</robot>
