<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.0025" rpy="0 0 0"/><geometry><cylinder radius="0.0350" length="0.0050"/></geometry></collision>
    <collision><origin xyz="0.0325 0 0.045" rpy="0 0 0"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0.0281 0.0162 0.045" rpy="0 0 0.5236"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0.0163 0.0281 0.045" rpy="0 0 1.0472"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0 0.0325 0.045" rpy="0 0 1.5708"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="-0.0162 0.0281 0.045" rpy="0 0 2.0944"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="-0.0281 0.0162 0.045" rpy="0 0 2.618"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="-0.0325 0 0.045" rpy="0 0 3.1416"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="-0.0281 -0.0162 0.045" rpy="0 0 3.6652"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="-0.0163 -0.0281 0.045" rpy="0 0 4.1888"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0 -0.0325 0.045" rpy="0 0 4.7124"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0.0163 -0.0281 0.045" rpy="0 0 5.236"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0.0281 -0.0163 0.045" rpy="0 0 5.7596"/><geometry><box size="0.005 0.0188 0.09"/></geometry></collision>
    <collision><origin xyz="0.052 0 0.018" rpy="0 0 0"/><geometry><box size="0.038 0.01 0.007"/></geometry></collision>
    <collision><origin xyz="0.052 0 0.0765" rpy="0 0 0"/><geometry><box size="0.038 0.01 0.007"/></geometry></collision>
    <collision><origin xyz="0.068 0 0.0473" rpy="0 0 0"/><geometry><box size="0.007 0.01 0.0585"/></geometry></collision>
  </link>
</robot>
