<robot name="model">
  <link name="body">
    <collision><origin xyz="0.0225 0 0.0085" rpy="0 0 0"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="0.0159 0.0159 0.0085" rpy="0 0 0.7854"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="0 0.0225 0.0085" rpy="0 0 1.5708"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="-0.0159 0.0159 0.0085" rpy="0 0 2.3562"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="-0.0225 0 0.0085" rpy="0 0 3.1416"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="-0.0159 -0.0159 0.0085" rpy="0 0 3.927"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="0 -0.0225 0.0085" rpy="0 0 4.7124"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
    <collision><origin xyz="0.0159 -0.0159 0.0085" rpy="0 0 5.4978"/><geometry><box size="0.024 0.0286 0.017"/></geometry></collision>
  </link>
</robot>
