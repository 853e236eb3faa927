<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.006" rpy="0 0 0"/><geometry><box size="0.1 0.1 0.012"/></geometry></collision>
    <collision><origin xyz="0 0 0.13" rpy="0 0 0"/><geometry><box size="0.02 0.02 0.26"/></geometry></collision>
    <collision><origin xyz="-0.0637 0 0.2229" rpy="0 0.2 0"/><geometry><box size="0.13 0.008 0.008"/></geometry></collision>
  </link>
</robot>
