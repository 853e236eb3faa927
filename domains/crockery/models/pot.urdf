<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.0025" rpy="0 0 0"/><geometry><cylinder radius="0.0680" length="0.0050"/></geometry></collision>
    <collision><origin xyz="0.0655 0 0.035" rpy="0 0 0"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0.0567 0.0327 0.035" rpy="0 0 0.5236"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0.0328 0.0567 0.035" rpy="0 0 1.0472"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0 0.0655 0.035" rpy="0 0 1.5708"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="-0.0327 0.0567 0.035" rpy="0 0 2.0944"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="-0.0567 0.0327 0.035" rpy="0 0 2.618"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="-0.0655 0 0.035" rpy="0 0 3.1416"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="-0.0567 -0.0327 0.035" rpy="0 0 3.6652"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="-0.0328 -0.0567 0.035" rpy="0 0 4.1888"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0 -0.0655 0.035" rpy="0 0 4.7124"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0.0328 -0.0567 0.035" rpy="0 0 5.236"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0.0567 -0.0328 0.035" rpy="0 0 5.7596"/><geometry><box size="0.005 0.0364 0.07"/></geometry></collision>
    <collision><origin xyz="0.077 0 0.058" rpy="0 0 0"/><geometry><box size="0.02 0.04 0.006"/></geometry></collision>
    <collision><origin xyz="-0.077 0 0.058" rpy="0 0 0"/><geometry><box size="0.02 0.04 0.006"/></geometry></collision>
  </link>
</robot>
