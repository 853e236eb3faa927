<?xml version="1.0"?>
<robot name="key">
  <link name="base">
    <visual><origin xyz="0 0 0.05"/><geometry><box size="0.026 0.007 0.1"/></geometry></visual>
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.026 0.007 0.1"/></geometry></collision>
    <visual><origin xyz="0 0 0.1125"/><geometry><box size="0.06 0.016 0.025"/></geometry></visual>
    <collision><origin xyz="0 0 0.1125"/><geometry><box size="0.06 0.016 0.025"/></geometry></collision>
  </link>
</robot>
