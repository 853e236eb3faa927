<robot name="pan">
  <link name="pan">
    <collision>
      <geometry><cylinder radius="0.055" length="0.03"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.075 0 0"/>
      <geometry><box size="0.05 0.022 0.03"/></geometry>
    </collision>
  </link>
</robot>
