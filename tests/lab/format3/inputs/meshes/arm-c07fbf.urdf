<robot name="arm">
  <link name="base">
    <inertial><origin xyz="0 0 0.04" /><mass value="2" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.04" /><geometry><cylinder radius="0.06" length="0.08" /></geometry></visual>
    <collision><origin xyz="0 0 0.04" /><geometry><cylinder radius="0.06" length="0.08" /></geometry></collision>
  </link>
  <joint name="turn" type="revolute"><parent link="base" /><child link="turret" /><origin xyz="0 0 0.08" rpy="0 0 0" /><axis xyz="0 0 1" /><limit effort="60" velocity="2.5" lower="-3" upper="3" /></joint>
  <link name="turret">
    <inertial><origin xyz="0 0 0.03" /><mass value="1" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.03" /><geometry><cylinder radius="0.045" length="0.06" /></geometry></visual>
    <collision><origin xyz="0 0 0.03" /><geometry><cylinder radius="0.045" length="0.06" /></geometry></collision>
  </link>
  <joint name="lift" type="revolute"><parent link="turret" /><child link="upper" /><origin xyz="0 0 0.07" rpy="0 0 0" /><axis xyz="0 1 0" /><limit effort="60" velocity="2.5" lower="-2" upper="2" /></joint>
  <link name="upper">
    <inertial><origin xyz="0 0 0.18" /><mass value="1" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.18" /><geometry><cylinder radius="0.03" length="0.3" /></geometry></visual>
    <collision><origin xyz="0 0 0.18" /><geometry><cylinder radius="0.03" length="0.3" /></geometry></collision>
  </link>
  <joint name="bend" type="revolute"><parent link="upper" /><child link="lower" /><origin xyz="0 0 0.36" rpy="0 0 0" /><axis xyz="0 1 0" /><limit effort="60" velocity="2.5" lower="-2.7" upper="2.7" /></joint>
  <link name="lower">
    <inertial><origin xyz="0 0 0.1" /><mass value="0.6" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.1" /><geometry><cylinder radius="0.028" length="0.14" /></geometry></visual>
    <collision><origin xyz="0 0 0.1" /><geometry><cylinder radius="0.028" length="0.14" /></geometry></collision>
  </link>
  <joint name="roll" type="revolute"><parent link="lower" /><child link="tube" /><origin xyz="0 0 0.17" rpy="0 0 0" /><axis xyz="0 0 1" /><limit effort="60" velocity="2.5" lower="-3.0" upper="3.0" /></joint>
  <link name="tube">
    <inertial><origin xyz="0 0 0.07" /><mass value="0.4" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.07" /><geometry><cylinder radius="0.025" length="0.14" /></geometry></visual>
    <collision><origin xyz="0 0 0.07" /><geometry><cylinder radius="0.025" length="0.14" /></geometry></collision>
  </link>
  <joint name="pitch" type="revolute"><parent link="tube" /><child link="wrist" /><origin xyz="0 0 0.17" rpy="0 0 0" /><axis xyz="0 1 0" /><limit effort="60" velocity="2.5" lower="-2.1" upper="2.1" /></joint>
  <link name="wrist">
    <inertial><origin xyz="0 0 0.045" /><mass value="0.2" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.045" /><geometry><cylinder radius="0.024" length="0.05" /></geometry></visual>
    <collision><origin xyz="0 0 0.045" /><geometry><cylinder radius="0.024" length="0.05" /></geometry></collision>
  </link>
  <joint name="twist" type="revolute"><parent link="wrist" /><child link="hand" /><origin xyz="0 0 0.07" rpy="0 0 0" /><axis xyz="0 0 1" /><limit effort="60" velocity="2.5" lower="-3.3" upper="3.3" /></joint>
  <link name="hand">
    <inertial><origin xyz="0 0 0.025" /><mass value="0.3" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0.025" /><geometry><box size="0.04 0.11 0.05" /></geometry></visual>
    <collision><origin xyz="0 0 0.025" /><geometry><box size="0.04 0.11 0.05" /></geometry></collision>
  </link>
  <joint name="drive" type="continuous"><parent link="hand" /><child link="drive_wheel" /><origin xyz="0 0 0.045" rpy="0 0 0" /><axis xyz="0 0 1" /><limit effort="1" velocity="2.5" /></joint>
  <link name="drive_wheel">
    <inertial><origin xyz="0 0 0" /><mass value="0.005" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0 0" /><geometry><cylinder radius="0.008" length="0.004" /></geometry></visual>
    <collision><origin xyz="0 0 0" /><geometry><cylinder radius="0.008" length="0.004" /></geometry></collision>
  </link>
  <joint name="left_slide" type="prismatic"><parent link="hand" /><child link="left_finger" /><origin xyz="0 0 0.05" rpy="0 0 0" /><axis xyz="0 1 0" /><limit effort="30" velocity="0.2" lower="0" upper="0.04" /></joint>
  <link name="left_finger">
    <inertial><origin xyz="0 0.005 0.03" /><mass value="0.03" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 0.005 0.03" /><geometry><box size="0.018 0.01 0.06" /></geometry></visual>
    <collision><origin xyz="0 0.005 0.03" /><geometry><box size="0.018 0.01 0.06" /></geometry></collision>
  </link>
  <joint name="right_slide" type="prismatic"><parent link="hand" /><child link="right_finger" /><origin xyz="0 0 0.05" rpy="0 0 0" /><axis xyz="0 -1 0" /><limit effort="30" velocity="0.2" lower="0" upper="0.04" /><mimic joint="left_slide" /></joint>
  <link name="right_finger">
    <inertial><origin xyz="0 -0.005 0.03" /><mass value="0.03" /><inertia ixx="0.003" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.003" /></inertial>
    <visual><origin xyz="0 -0.005 0.03" /><geometry><box size="0.018 0.01 0.06" /></geometry></visual>
    <collision><origin xyz="0 -0.005 0.03" /><geometry><box size="0.018 0.01 0.06" /></geometry></collision>
  </link>
</robot>